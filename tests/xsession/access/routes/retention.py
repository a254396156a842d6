from archive.retention.models import Hold
from tests.xsession.access.table import Route, admins

READ, WRITE = "audit:read", "tenant:write"
REASON = {"reason": "Case 7"}
TERMS = {"name": "Records", "least_age_days": 30}


def hold(team):
    return {"id": team.admin.create("holds/", **REASON)["id"]}


def contested_hold(team):
    made = hold(team)
    with team.admin.scope():
        Hold.objects.update(lift_requested_by=team.admin.principal)
    return made


def policy(team):
    return {"id": team.admin.create("policies/", **TERMS)["id"]}


ROUTES = [
    Route("hold-list", "GET", admins(auditor=200), scopes=READ),
    Route("hold-list", "POST", admins(201), body=REASON, scopes=WRITE),
    Route("hold-detail", "GET", admins(auditor=200, outsider=404), hold, scopes=READ),
    Route("hold-lift", "POST", admins(outsider=404), hold, REASON, scopes=WRITE),
    Route("hold-keep", "POST", admins(outsider=404), contested_hold, REASON, scopes=WRITE),
    Route("policy-list", "GET", admins(auditor=200), scopes=READ),
    Route("policy-list", "POST", admins(201), body=TERMS, scopes=WRITE),
    Route("policy-detail", "GET", admins(auditor=200, outsider=404), policy, scopes=READ),
    Route("policy-detail", "PATCH", admins(outsider=404), policy, {"least_age_days": 7}, scopes=WRITE),
    Route("policy-detail", "DELETE", admins(204, outsider=404), policy, scopes=WRITE),
    Route("second-admin", "GET", admins(auditor=200), scopes=READ),
]
