from tests.xsession.access.routes.context import RULE, constraint, conversation
from tests.xsession.access.routes.conversations import READ, WRITE
from tests.xsession.access.routes.identity import service
from tests.xsession.access.table import Route, admins, anyone, own, own_write, writers


def personal_rule(team):
    return {"id": team.member.create("personal-rules/", **RULE)["id"]}


ROUTES = [
    Route("conversation-doubtful-constraints", "GET", own(), conversation, scopes=READ),
    Route("constraint-widen", "POST", own_write(204), constraint, {"scope": "personal"}, scopes=WRITE),
    Route("personal-rule-list", "GET", anyone(), scopes=READ),
    Route("personal-rule-list", "POST", writers(), body=RULE, scopes=WRITE),
    Route("personal-rule-detail", "GET", own(), personal_rule, scopes=READ),
    Route("personal-rule-detail", "DELETE", own_write(204), personal_rule, scopes=WRITE),
    Route(
        "service-detail", "PATCH", admins(outsider=404), service, {"find_rules": False}, scopes="tenant:write"
    ),
]
