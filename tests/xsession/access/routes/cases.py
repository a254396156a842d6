from tests.support import cases
from tests.xsession.access.table import Route, admins, anyone

SCOPES = "cases:read"
OF_THE_TENANT = admins(auditor=200, outsider=404)


def case(team):
    team.member.create("prompts/", name="Greeting", text="Hello")
    return {"id": cases.search(team.admin).split("/")[-2]}


def hit(team):
    made = case(team)
    return made | {"hit": cases.hits(team.admin, f"/api/v1/cases/{made['id']}/")[0]["id"]}


ROUTES = [
    Route("case-list", "GET", admins(auditor=200), scopes=SCOPES),
    Route("case-list", "POST", admins(201, auditor=201), body={"name": "A", "reason": "B"}, scopes=SCOPES),
    Route("case-detail", "GET", OF_THE_TENANT, case, scopes=SCOPES),
    Route("case-detail", "DELETE", admins(204, outsider=404), case, scopes=f"{SCOPES} tenant:write"),
    Route("case-hits", "GET", OF_THE_TENANT, case, scopes=SCOPES),
    Route("case-hit", "GET", OF_THE_TENANT, hit, scopes=SCOPES),
    Route("case-export", "GET", OF_THE_TENANT, case, scopes=SCOPES),
    Route("archive-search", "GET", anyone(), query="q=word", scopes="conversations:read"),
]
