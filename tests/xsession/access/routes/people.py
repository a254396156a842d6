from tests.xsession.access.table import Route, admins, anyone, own

WRITE = "tenant:write"


def member(team):
    return {"id": team.member.principal.id}


def invitation(team):
    return {"id": team.admin.create("invitations/", email="new@example.com")["id"]}


def token(team):
    return {"id": team.member.create("tokens/", name="script")["id"]}


ROUTES = [
    Route("me", "GET", anyone()),
    Route("tenant", "GET", anyone()),
    Route("tenant", "PATCH", admins(), body={"name": "Renamed"}, scopes=WRITE),
    Route("member-list", "GET", anyone(), scopes="members:read"),
    Route("member-detail", "GET", anyone(outsider=404), member, scopes="members:read"),
    Route("member-detail", "PATCH", admins(outsider=404), member, {"role": "admin"}, scopes=WRITE),
    Route("member-detail", "DELETE", admins(204, outsider=404), member, scopes=WRITE),
    Route("member-password-link", "POST", admins(outsider=404), member, scopes=WRITE),
    Route("invitation-list", "GET", admins(), scopes=WRITE),
    Route("invitation-list", "POST", admins(201), body={"email": "new@example.com"}, scopes=WRITE),
    Route("invitation-detail", "GET", admins(outsider=404), invitation, scopes=WRITE),
    Route("invitation-detail", "DELETE", admins(204, outsider=404), invitation, scopes=WRITE),
    Route("token-list", "GET", anyone(), scopes="tokens:read"),
    Route("token-list", "POST", anyone(201), body={"name": "script"}, scopes="tokens:write"),
    Route("token-detail", "GET", own(), token, scopes="tokens:read"),
    Route("token-detail", "DELETE", own(204, owner=204, admin=204), token, scopes="tokens:write"),
]
