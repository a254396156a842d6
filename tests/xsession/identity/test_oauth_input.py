import json
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from allauth.idp.oidc.models import Client as OAuthClient
from django.contrib.auth.models import AnonymousUser
from django.core.cache import cache
from django.test import Client, RequestFactory
from django.utils import timezone

from profiles.tenants.middleware import identify
from profiles.tenants.models import Token

pytestmark = pytest.mark.one_process

APP = {"redirect_uris": ["https://app.test/back"]}


def register(body):
    return Client().post("/oauth/api/register", json.dumps(body), "application/json")


def post(name, **form):
    return Client().post(f"/oauth/api/{name}", urlencode(form), "application/x-www-form-urlencoded")


def credentials(team, **fields):
    service = team.admin.create("services/", name="Nightly", **fields)
    return {"grant_type": "client_credentials"} | {
        key: service[key] for key in ("client_id", "client_secret")
    }


def test_which_redirect_addresses_an_app_may_register(team):
    good = ["https://app.test/a?b=c", "http://localhost:8123/", "http://[::1]/x", "com.example.app:/back"]
    bad = [
        "http://app.test/",
        "JavaScript:x()",
        "/back",
        "https://a.test/#x",
        "https://a.test/\nb",
        "https://",
    ]
    bad += ["http://localhost@app.test/", "https://a.test:port/", "https://[x"]
    assert [uri for uri in good + bad if register({"redirect_uris": [uri]}).status_code == 201] == good


def test_bad_registrations_are_refused(team):
    bodies = [[], {}, {"redirect_uris": "https://app.test/"}, APP | {"grant_types": ["client_credentials"]}]
    bodies += [APP | {"client_name": name} for name in ("a\0b", "\ud800", "x" * 70_000)]
    bodies += [APP | {"token_endpoint_auth_method": {}} | {"grant_types": [1]}]
    assert [register(body).json().get("error") is None for body in bodies] == [False] * len(bodies)
    assert not OAuthClient.objects.exists()


def test_registration_is_limited_and_unused_clients_are_forgotten(team, monkeypatch):
    monkeypatch.setattr("xsession.identity.endpoints.OPEN_REQUESTS", [(2, timedelta(minutes=1))])
    kept = credentials(team)["client_id"]
    register(APP)
    OAuthClient.objects.update(created_at=timezone.now() - timedelta(days=31))
    newest = register(APP).json()["client_id"]
    assert {client.pk for client in OAuthClient.objects.all()} == {kept, newest}
    assert register(APP).status_code == 429


def test_bad_requests_get_oauth_errors(team):
    good = credentials(team, scopes=["conversations:read"])
    app = register(APP | {"grant_types": ["authorization_code", "client_credentials"]}).json()
    cases = [
        (good | {"grant_type": "password"}, "unsupported_grant_type"),
        (good | {"client_secret": "wrong"}, "invalid_client"),
        (good | {"client_id": "a\0"}, "invalid_request"),
        (good | {"scope": "tenant:write"}, "invalid_scope"),
        (good | {"resource": "https://else.test/mcp"}, "invalid_target"),
        (good | {"resource": "http://["}, "invalid_request"),
        (good | {key: app[key] for key in ("client_id", "client_secret")}, "unauthorized_client"),
    ]
    assert [post("token", **form).json()["error"] for form, _ in cases] == [error for _, error in cases]
    assert post("device", client_id="unknown").status_code in (400, 401)
    with team.admin.scope():
        assert not Token.objects.filter(prefix="").exists()


def test_one_client_cannot_revoke_the_token_of_another(team):
    ours, theirs = credentials(team), credentials(team)
    token = post("token", **ours).json()["access_token"]
    assert post("revoke", token=token, **theirs).status_code == 200
    assert Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {token}"}).status_code == 200


PATHS = ["/api/v1/me/", "/ws/v1/conversations/1/", "/v1/models", "/mcp", "/mcp/", "/mcpx", "/admin/"]


@pytest.mark.parametrize(
    ("resource", "taken"),
    [(None, PATHS[:5]), ("/", PATHS[:5]), ("/api/v1/", PATHS[:2]), ("/v1", PATHS[2:3]), ("/mcp", PATHS[3:5])],
)
def test_a_token_is_taken_only_by_the_resource_that_it_names(team, settings, resource, taken):
    named = {"resource": settings.XSESSION_PUBLIC_URL + resource} if resource else {}
    token = post("token", **credentials(team), **named).json()["access_token"]

    def known(path):
        request = RequestFactory().get(path, headers={"Authorization": f"Bearer {token}"})
        request.user = AnonymousUser()
        return identify(request, tenant="")

    assert list(filter(known, PATHS)) == taken


def test_a_401_points_at_the_metadata(db, settings):
    url = f"{settings.XSESSION_PUBLIC_URL}/.well-known/oauth-protected-resource/api/v1"
    assert Client().get("/api/v1/me/")["WWW-Authenticate"] == f'Bearer resource_metadata="{url}"'
    assert Client().get(url).json()["authorization_servers"] == [settings.XSESSION_PUBLIC_URL]


def test_a_device_code_outlasts_the_cache_paces_its_polls_and_keeps_its_resource(team, settings):
    kind, mcp = "urn:ietf:params:oauth:grant-type:device_code", f"{settings.XSESSION_PUBLIC_URL}/mcp"
    app = {
        "client_id": register({"grant_types": [kind], "token_endpoint_auth_method": "none"}).json()[
            "client_id"
        ]
    }
    assert post("device", scope="everything", **app).json()["error"] == "invalid_scope"
    device = post("device", resource=mcp, **app).json()

    def poll(**more):
        return post("token", grant_type=kind, device_code=device["device_code"], **app, **more).json()

    assert [poll()["error"] for _ in range(2)] == ["authorization_pending", "slow_down"]
    cache.clear()
    answer = {"action": "grant", "scopes": "conversations:read"}
    team.member.browser().post(device["verification_uri_complete"], answer, format="multipart")
    assert poll(resource=settings.XSESSION_PUBLIC_URL)["error"] == "invalid_target"
    assert poll()["scope"] == "conversations:read"
    with team.member.scope():
        assert Token.objects.get(prefix="").resources == ["/mcp"]
