import uuid

from profiles.identity.models import SignInProvider
from profiles.identity.oauth import clients, grants
from tests.xsession.access.routes.pages import shown
from tests.xsession.access.table import Route, admins, anyone, own, page, public

WRITE = "tenant:write"


def grant(team):
    client, _ = clients.make_client(name="App", public=True, grant_types=[], scopes=[], redirect_uris=[])
    id = uuid.uuid4()
    grants.consent(actor=team.member.actor, grant_id=id.hex, client=client, scopes=["conversations:read"])
    return {"id": id}


def service(team):
    return {"id": team.admin.create("services/", name="Nightly", scopes=[WRITE], role="admin")["id"]}


def provider(team):
    SignInProvider.objects.create(tenant_id=team.admin.tenant_id, issuer="https://id.test", client_id="c")
    return {}


def for_programs(name, status):
    return Route(name, "POST", public(status), body={}, format="multipart")


ROUTES = [
    Route("grant-list", "GET", anyone(), scopes="tokens:read"),
    Route("grant-detail", "GET", own(), grant, scopes="tokens:read"),
    Route("grant-detail", "DELETE", own(204, owner=204, admin=204), grant, scopes="tokens:write"),
    Route("service-list", "GET", admins(), scopes=WRITE),
    Route("service-list", "POST", admins(201), body={"name": "Nightly", "role": "admin"}, scopes=WRITE),
    Route("service-detail", "GET", admins(outsider=404), service, scopes=WRITE),
    Route("service-detail", "DELETE", admins(204, outsider=404), service, scopes=WRITE),
    Route("service-secret", "POST", admins(outsider=404), service, scopes=WRITE),
    Route("sign-in", "GET", admins(), scopes=WRITE),
    Route("sign-in", "PATCH", admins(), body={"require_second_factor": False}, scopes=WRITE),
    # Saving one calls the provider, which tests/xsession/identity/test_sso.py runs.
    Route("sign-in-sso", "PUT", admins(400), body={}),
    Route("sign-in-sso", "DELETE", admins(204, outsider=404), provider, scopes=WRITE),
    shown("two-step", page(302)),
    shown("two-step-setup", page()),
    shown("two-step-code", page(302)),
    shown("sso", public()),
    shown("sso-link", public(400)),
    shown("sso-start", public(404), lambda team: {"team": "acme"}),
    shown("sso-callback", public(400), lambda team: provider(team) | {"team": "acme"}),
    shown("oauth-authorize", page(400)),
    shown("oauth-device", page()),
    shown("settings-apps", page()),
    shown("settings-sign-in", page()),
    for_programs("oauth-token", 400),
    for_programs("oauth-revoke", 400),
    for_programs("oauth-register", 400),
    for_programs("oauth-device-code", 400),
    Route("oauth-metadata", "GET", public()),
    Route("resource-metadata", "GET", public(), lambda team: {"path": "/mcp"}),
]
