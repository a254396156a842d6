"""Apps whose client id is the address of their metadata document, served here on loopback."""

import html
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from allauth.idp.oidc.models import Client as OAuthClient
from mcp.client.auth import PKCEParameters

from profiles.guard import Policy
from tests.profiles.test_guard import LoopbackResolver
from tests.xsession.identity.people import Browser
from tests.xsession.identity.test_oauth_input import post

BACK = "http://localhost:4711/callback"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked += 1
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(self.server.document).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def site(settings, monkeypatch):
    monkeypatch.setattr("aiohttp.ThreadedResolver", LoopbackResolver)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.status, server.asked = f"http://app.test:{server.server_port}/client.json", 200, 0
        server.document = {
            "client_id": server.url,
            "client_name": "Notes",
            "redirect_uris": ["http://localhost/callback"],
            "grant_types": ["authorization_code", "refresh_token"],
        }
        settings.XSESSION_ENDPOINT_POLICY = Policy.parse(server.url)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


PKCE = PKCEParameters.generate()


def link(client_id):
    query = {"response_type": "code", "client_id": client_id, "redirect_uri": BACK}
    query |= {"code_challenge": PKCE.code_challenge, "code_challenge_method": "S256"}
    return f"/oauth/authorize?{urlencode(query)}"


def test_an_app_gets_refreshes_and_revokes_a_token_with_no_registration(team, site):
    assert (
        Browser()
        .get("/.well-known/oauth-authorization-server")
        .json()["client_id_metadata_document_supported"]
    )
    browser = Browser().sign_in(team.member)
    page = browser.get(link(site.url)).text
    assert "described by <strong>app.test</strong>" in page
    request = html.unescape(re.search('name="request" value="([^"]+)', page)[1])
    back = browser.submit(link(site.url), request=request, scopes="conversations:read", action="grant")[
        "Location"
    ]
    [code] = parse_qs(urlsplit(back).query)["code"]

    form = {"client_id": site.url, "redirect_uri": BACK, "code_verifier": PKCE.code_verifier}
    first = post("token", grant_type="authorization_code", code=code, **form).json()
    tokens = post(
        "token", grant_type="refresh_token", refresh_token=first["refresh_token"], client_id=site.url
    ).json()
    app = Browser(headers={"Authorization": f"Bearer {tokens['access_token']}"})
    assert (app.me()["email"], app.me()["scopes"]) == (team.member.email, ["conversations:read"])
    assert site.asked == 1

    site.document["redirect_uris"] = ["https://app.test/moved"]
    assert browser.get(link(site.url)).status_code == 400
    post("revoke", token=tokens["refresh_token"], client_id=site.url)
    assert app.me() is None


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"client_id": "https://else.test/client.json"}, "not that document"),
        ({"token_endpoint_auth_method": "client_secret_basic"}, "method none"),
        ({"client_secret": "public"}, "no secret"),
        ({"redirect_uris": ["javascript:x()"]}, "Give redirect_uris"),
        ({"grant_types": ["client_credentials"]}, "code or the device grant"),
        ({"padding": "x" * 20_000}, "larger than 16 KiB"),
        (404, "HTTP 404"),
        (302, "redirect"),
    ],
)
def test_a_document_that_does_not_add_up_is_refused(team, site, change, reason):
    if isinstance(change, int):
        site.status = change
    else:
        site.document |= change
    response = team.member.browser().get(link(site.url))
    assert (response.status_code, reason in response.text) == (400, True)
    assert not OAuthClient.objects.exists()


def test_no_document_is_fetched_for_a_visitor_or_past_the_guard(team, site, settings):
    browser, origin = team.member.browser(), site.url.rpartition("/")[0]
    assert Browser().get(link(site.url)).url.startswith("/accounts/login/")
    assert post("token", grant_type="authorization_code", code="x", client_id=site.url).status_code in (
        400,
        401,
    )
    for address in (origin, f"{origin}/a/../client.json", f"{site.url}#x", f"{origin}/{'x' * 100}"):
        assert "client id" in browser.get(link(address)).text

    settings.XSESSION_ENDPOINT_POLICY = Policy()
    assert "without HTTPS" in browser.get(link(site.url)).text
    assert "private address" in browser.get(link(site.url.replace("http:", "https:"))).text
    assert site.asked == 0
