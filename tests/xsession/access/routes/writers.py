"""What a share to write opens, offers, and a session's own routes."""

from tests.xsession.access.routes.conversations import READ, WRITE, conversation, stopped_conversation, turn
from tests.xsession.access.routes.tools import BOTH, session, shared_session
from tests.xsession.access.table import Route, anyone, own, own_write, public


def share_to_write(team, id):
    team.member.create(f"conversations/{id}/shares/", member=team.teammate.principal.id, access="write")


def writable(team):
    made = stopped_conversation(team)
    share_to_write(team, made["id"])
    return made


def writable_turn(team):
    made = turn(team)
    share_to_write(team, team.member.api.get(f"/api/v1/turns/{made['id']}/").json()["conversation"])
    return made


def to_teammate(team, arguments):
    return {"member": team.teammate.principal.id}


def offered(team):
    made = conversation(team)
    team.member.create(f"conversations/{made['id']}/offer/", **to_teammate(team, made))
    return made


ANSWER = {"role": "assistant", "content": "In my own words."}

ROUTES = [
    Route("conversation-messages", "POST", own_write(201, teammate=201), writable, ANSWER),
    Route("turn-stop", "POST", own_write(teammate=200), writable_turn),
    Route("conversation-detail", "PATCH", own_write(), writable, {"title": "Mine"}),
    Route("conversation-detail", "DELETE", own_write(204), writable),
    Route("conversation-shares", "POST", own_write(201), writable, {"member": None}),
    Route("conversation-offer", "POST", own_write(), writable, to_teammate, scopes=WRITE),
    Route("conversation-offer", "DELETE", own_write(204, teammate=204), offered, scopes=BOTH),
    Route("conversation-accept", "POST", own_write(404, teammate=202), offered, scopes=BOTH),
    Route("tool-call-list", "GET", anyone(), scopes=READ),
    Route("session-usage", "GET", own(), session, scopes=READ),
    Route("session-close", "POST", own_write(teammate=403), shared_session, scopes=BOTH),
    Route("me", "PATCH", anyone(), body={"name": "Sam"}, scopes="tokens:write"),
    Route("frame-schema", "GET", public()),
]
