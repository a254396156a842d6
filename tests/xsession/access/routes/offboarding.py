from archive.offboarding.models import Offboarding
from tests.xsession.access.routes.erasure import WRITE, member
from tests.xsession.access.table import Route, admins

NAME = "member-offboarding"


def terms(team, arguments):
    return {"to": team.teammate.principal.id, "hand_over": ["conversations"], "reason": "Left"}


def requested(team):
    with team.owner.scope():
        people = {"member": team.member, "receiver": team.teammate, "requested_by": team.owner}
        principals = {name: person.principal for name, person in people.items()}
        Offboarding.objects.create(tenant_id=team.owner.tenant_id, **principals)
    return member(team)


ROUTES = [
    Route(NAME, "GET", admins(auditor=200, outsider=404), member, scopes="audit:read"),
    Route(NAME, "POST", admins(202, outsider=404), member, terms, scopes=f"{WRITE} audit:read"),
    Route(NAME, "DELETE", admins(204, outsider=404), requested, scopes=WRITE),
]
