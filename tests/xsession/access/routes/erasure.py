from archive.erasure.models import Erasure
from tests.xsession.access.table import Route, admins

WRITE = "tenant:write"


def member(team):
    return {"id": team.member.principal.id}


def requested(team):
    with team.owner.scope():
        people = {"member": team.member.principal, "requested_by": team.owner.principal}
        Erasure.objects.create(tenant_id=team.owner.tenant_id, **people)
    return member(team)


ROUTES = [
    Route("member-erase", "GET", admins(auditor=200, outsider=404), member, scopes="audit:read"),
    Route("member-erase", "POST", admins(202, outsider=404), member, {"reason": "Asked"}, scopes=WRITE),
    Route("member-erase", "DELETE", admins(204, outsider=404), requested, scopes=WRITE),
]
