from tests.xsession.access.table import Route, admins, anyone, page

READ, WRITE = "members:read", "tenant:write"


def group(team):
    return {"id": team.admin.create("groups/", name="Legal", members=[team.member.principal.id])["id"]}


def its_member(team):
    return group(team) | {"member": team.member.principal.id}


def teammate(team, arguments):
    return {"member": team.teammate.principal.id}


ROUTES = [
    Route("group-list", "GET", anyone(), scopes=READ),
    Route("group-list", "POST", admins(201), body={"name": "Legal"}, scopes=WRITE),
    Route("group-detail", "GET", anyone(outsider=404), group, scopes=READ),
    Route("group-detail", "PATCH", admins(outsider=404), group, {"name": "Law"}, scopes=WRITE),
    Route("group-detail", "DELETE", admins(204, outsider=404), group, scopes=WRITE),
    Route("group-members", "GET", anyone(outsider=404), group, scopes=READ),
    Route("group-members", "POST", admins(201, outsider=404), group, teammate, scopes=WRITE),
    Route("group-remove-member", "DELETE", admins(204, outsider=404), its_member, scopes=WRITE),
    Route("group-given", "GET", admins(outsider=404), group, scopes=f"{READ} {WRITE}"),
    Route("settings-groups", "GET", page(), cookie_only=True),
]
