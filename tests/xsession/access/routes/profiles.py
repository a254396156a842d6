from tests.xsession.access.table import Route, admins, anyone, own, own_write, writers

READ, WRITE = "profiles:read", "profiles:write"
URL = "https://models.test/v1"


def private(team):
    return {"id": team.member.profile()["id"]}


def shared(team):
    return {"id": team.admin.profile(shared=True)["id"]}


ROUTES = [
    Route("profile-list", "GET", anyone(), scopes=READ),
    Route("profile-list", "POST", writers(), body={"name": "n", "base_url": URL, "model": "m"}, scopes=WRITE),
    Route(
        "profile-bulk", "POST", writers(), body={"base_url": URL, "models": [{"model": "m"}]}, scopes=WRITE
    ),
    # The address is refused for who may ask, so nothing is called.
    Route("profile-probe", "POST", writers(400), body={"base_url": "ftp://models.test"}),
    Route("profile-detail", "GET", own(), private, scopes=READ),
    Route("profile-detail", "PATCH", own_write(), private, {"name": "Other"}, scopes=WRITE),
    Route("profile-detail", "DELETE", own_write(204), private, scopes=WRITE),
    Route("profile-detail", "GET", anyone(outsider=404), shared, scopes=READ),
    Route("profile-detail", "PATCH", admins(outsider=404), shared, {"name": "Other"}),
    Route("profile-detail", "DELETE", admins(204, outsider=404), shared),
]
