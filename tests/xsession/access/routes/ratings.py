from tests.xsession.access.routes.conversations import READ, WRITE
from tests.xsession.access.table import Route, admins, anyone, own, own_write


def rated_answer(team):
    chat = team.member.create("conversations/")["id"]
    answer = team.member.create(f"conversations/{chat}/messages/", role="assistant", content="Yes.")["id"]
    team.member.api.put(f"/api/v1/ratings/{answer}/", {"value": "up", "send_text": True})
    return {"id": answer}


def some_rating(team):
    rated_answer(team)
    return {}


ROUTES = [
    Route("rating-list", "GET", anyone(), some_rating, scopes=READ),
    Route("rating-detail", "GET", own(), rated_answer, scopes=READ),
    Route("rating-detail", "PUT", own_write(), rated_answer, {"value": "down"}, scopes=f"{READ} {WRITE}"),
    Route("rating-detail", "DELETE", own_write(204), rated_answer, scopes=WRITE),
    Route("rating-counts", "GET", admins(auditor=200), some_rating, scopes="audit:read"),
    Route("rating-sent", "GET", admins(), some_rating, scopes="tenant:write"),
]
