import json
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
import requests
from yarl import URL

from tests.support.tooling import Tooled, audit_rows

pytestmark = pytest.mark.one_process


@pytest.fixture
def chat(api, model, server):
    server.tokens = set()
    server.offer("tick")
    return Tooled(api, model, server, shared=True)


def authorized(api, server_id):
    """Where the authorization server sends the browser back to."""
    address = api.post(f"tool-servers/{server_id}/connect/")["authorization_url"]
    return URL(requests.get(address, allow_redirects=False, timeout=30).headers["Location"])


def connect(api, server_id):
    return api.post("tool-servers/callback/", **authorized(api, server_id).query)


def problem(api, server_id):
    return (api.get(f"tool-servers/{server_id}/tools/")["problem"] or {}).get("code")


def test_each_person_has_their_own_grant_and_no_token_is_shown(chat, api, server, stack):
    teammate = stack.client("member", tenant=api.tenant)
    assert problem(api, chat.server) == "authorization_required"

    connected = connect(api, chat.server)

    assert connected["connected"]
    assert chat.run("tick") == ["ok"]
    assert not teammate.get(f"tool-servers/{chat.server}/")["connected"]
    assert problem(teammate, chat.server) == "authorization_required"
    connect(teammate, chat.server)
    assert problem(teammate, chat.server) is None
    assert server.requests[-1][2] == f"Bearer {server.oauth.issued[2]}"
    stored = stack.python(f"result = str(list(ToolLink.objects.filter(server={chat.server!r}).values()))")
    everything = str([connected, stored, audit_rows(stack, api), stack.log()])
    assert not [token for token in server.oauth.issued if token in everything]
    assert not api.post(f"tool-servers/{chat.server}/disconnect/")["connected"]
    assert (problem(api, chat.server), problem(teammate, chat.server)) == ("authorization_required", None)


def test_the_browser_comes_back_to_the_person_who_started(chat, api, stack):
    person = stack.client("member", tenant=api.tenant, password="a long password")
    browser = requests.Session()
    browser.get(login := f"{stack.url}/accounts/login/")
    form = {
        "login": person.email,
        "password": "a long password",
        "csrfmiddlewaretoken": browser.cookies["csrftoken"],
    }
    browser.post(login, form)

    lured = browser.get(str(authorized(api, chat.server)))
    back = str(authorized(person, chat.server))
    first, second = (browser.get(back, allow_redirects=False) for _ in range(2))

    assert (lured.status_code, second.status_code) == (400, 400)
    assert first.headers["Location"] == f"/settings/tools/?connected={chat.server}"
    assert [caller.get(f"tool-servers/{chat.server}/")["connected"] for caller in (person, api)] == [
        True,
        False,
    ]


def test_a_grant_is_renewed_once_however_many_ask_and_forgotten_when_refused(chat, api, server):
    connect(api, chat.server)
    server.tokens.clear()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: problem(api, chat.server), range(4))) == [None] * 4

    assert server.oauth.refreshes == 1
    server.tokens.clear()
    assert (chat.run("tick"), server.oauth.refreshes) == (["ok"], 2)
    server.tokens.clear()
    server.oauth.refresh_tokens.clear()
    assert problem(api, chat.server) == "authorization_required"
    assert not api.get(f"tool-servers/{chat.server}/")["connected"]


def test_a_token_that_is_due_is_renewed_before_it_is_used(chat, api, server):
    server.oauth.expires_in = -1
    connect(api, chat.server)
    server.oauth.expires_in = 3600

    assert chat.run("tick") == ["ok"]
    assert f"Bearer {server.oauth.issued[0]}" not in [token for _, _, token in server.requests]


def test_a_client_registered_by_hand_is_used(chat, api, server):
    server.oauth.metadata_changes = {"registration_endpoint": None}
    refused = api.request("POST", f"tool-servers/{chat.server}/connect/").json()
    assert f"{api.url}/tool-servers/callback/" in refused["message"]
    server.oauth.clients["by-hand"] = "made-up-secret"
    api.patch(f"tool-servers/{chat.server}/", oauth_client_id="by-hand", oauth_client_secret="made-up-secret")

    assert connect(api, chat.server)["connected"]


def test_a_change_of_address_ends_every_grant(chat, api, server):
    connect(api, chat.server)

    assert not api.patch(f"tool-servers/{chat.server}/", url=f"{server.origin}/other")["connected"]
    problem(api, chat.server)
    assert {token for _, path, token in server.requests if path.startswith("/other")} == {None}


def test_metadata_and_answers_that_do_not_add_up_are_refused(chat, api, server):
    def refusal(path, body=None):
        return api.request("POST", f"tool-servers/{path}/", json=body).json()["message"]

    back = dict(authorized(api, chat.server).query)
    assert "another authorization server" in refusal("callback", back | {"iss": f"{server.origin}/other"})
    assert "not granted" in refusal("callback", {"state": authorized(api, chat.server).query["state"]})
    server.oauth.metadata_changes = {"code_challenge_methods_supported": ["plain"]}
    assert "PKCE" in refusal(f"{chat.server}/connect")
    server.oauth.metadata_changes = {"issuer": f"{server.origin}/other"}
    assert "another issuer" in refusal(f"{chat.server}/connect")
    server.oauth.metadata_changes = {"authorization_endpoint": "javascript:alert(1)"}
    assert "no OAuth metadata" in refusal(f"{chat.server}/connect")
    server.oauth.resource_changes = {"resource": f"{server.origin}/other"}
    assert "metadata is for" in refusal(f"{chat.server}/connect")


def test_rotating_keys_covers_tokens_and_grants(team):
    from django.test import override_settings

    from chat.models import ToolLink, ToolServer
    from chat.tools import links
    from profiles import sealed
    from tests.support.stack import new_key

    old, new = new_key(), new_key()
    with override_settings(XSESSION_ENCRYPTION_KEYS=old), team.member.scope():
        team.member.create("tool-servers/", name="x", url="https://tools.test", token="secret-token")
        link = links.lock_link(team.member.principal.id, ToolServer.objects.get())
        links.write_json(link, "sealed_grant", {"access_token": "granted"})
        link.save()

    with override_settings(XSESSION_ENCRYPTION_KEYS=f"{new},{old}"):
        assert sealed.rotate_keys(forget_unreadable=False).rewritten == 2

    with override_settings(XSESSION_ENCRYPTION_KEYS=new), team.member.scope():
        assert sealed.read_secret(ToolServer.objects.get(), "sealed_token") == "secret-token"
        assert links.read_json(ToolLink.objects.get(), "sealed_grant") == {"access_token": "granted"}


class Entra(BaseHTTPRequestHandler):
    """Microsoft Entra ID's habits: OpenID discovery alone, no word of PKCE, and no `resource`."""

    def do_GET(self):
        origin = f"http://127.0.0.1:{self.server.server_port}"
        if self.path != "/organizations/v2.0/.well-known/openid-configuration":
            return self.answer(404, {})
        about = {
            "issuer": f"{origin}/{{tenantid}}/v2.0",
            "authorization_endpoint": f"{origin}/organizations/oauth2/v2.0/authorize",
            "token_endpoint": f"{origin}/organizations/oauth2/v2.0/token",
            "token_endpoint_auth_methods_supported": ["client_secret_post", "client_secret_basic"],
            "scopes_supported": ["openid", "profile", "email", "offline_access"],
            "tenant_region_scope": None,
            "cloud_instance_name": "microsoftonline.com",
        }
        return self.answer(200, about)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.forms.append(form)
        if "resource" in form:
            return self.answer(400, {"error": "invalid_target"})
        self.server.tokens.add(token := f"entra-{len(self.server.forms)}")
        return self.answer(200, {"token_type": "Bearer", "access_token": token, "refresh_token": "again"})

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


def test_a_server_behind_entra_id(chat, api, server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Entra) as entra, ThreadPoolExecutor(1) as pool:
        entra.forms, entra.tokens = [], server.tokens
        pool.submit(entra.serve_forever, 0.01)
        try:
            server.oauth.resource_changes = {
                "authorization_servers": [f"http://127.0.0.1:{entra.server_port}/organizations/v2.0"],
                "scopes_supported": ["api://tools/use"],
            }
            api.patch(f"tool-servers/{chat.server}/", oauth_client_id="app", oauth_client_secret="made-up")
            asked = URL(api.post(f"tool-servers/{chat.server}/connect/")["authorization_url"]).query
            assert api.post("tool-servers/callback/", code="granted", state=asked["state"])["connected"]
            server.tokens.clear()
            assert chat.run("tick") == ["ok"]
        finally:
            entra.shutdown()

    assert (asked["code_challenge_method"], "resource" in asked) == ("S256", False)
    assert [form["grant_type"] for form in entra.forms] == ["authorization_code", "refresh_token"]
    assert entra.forms[0]["code_verifier"]
    assert {each["scope"] for each in (asked, *entra.forms)} == {"api://tools/use offline_access"}


def test_any_other_server_that_is_silent_about_pkce_gets_it_and_the_resource(chat, api, server):
    server.oauth.metadata_changes = {"code_challenge_methods_supported": None}
    assert connect(api, chat.server)["connected"]
