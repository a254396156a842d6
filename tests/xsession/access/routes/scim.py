from tests.profiles.scim.provider import GROUP, USER, Provider, op, patch_of
from tests.xsession.access.table import Route, admins

RENAME = patch_of(op("replace", "displayName", "Renamed"))
SEARCH = {"schemas": ["urn:ietf:params:scim:api:messages:2.0:SearchRequest"]}


def at(path):
    return lambda team: {"path": path}


def user(team):
    return {"path": f"Users/{team.member.principal.id}"}


def group(team):
    return {"path": f"Groups/{Provider(team.admin.api).group()}"}


def scim(*given):
    """Either of two scopes is enough, which tests/profiles/scim/test_tokens.py shows."""
    return Route("scim", *given, token_only=True)


ROUTES = [scim("GET", admins(), at("ServiceProviderConfig")), scim("POST", admins(), at(".search"), SEARCH)]
for kind, one, body in (
    ("Users", user, {"schemas": [USER], "userName": "new@example.com"}),
    ("Groups", group, {"schemas": [GROUP], "displayName": "New"}),
):
    ROUTES += [
        scim("GET", admins(), at(kind)),
        scim("POST", admins(201), at(kind), body),
        scim("GET", admins(outsider=404), one),
        scim("PUT", admins(outsider=404), one, body),
        scim("PATCH", admins(200 if kind == "Users" else 204, outsider=404), one, RENAME),
        scim("DELETE", admins(204, outsider=404), one),
    ]
