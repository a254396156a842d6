"""Authlib and the MCP SDK, unchanged, against the running server."""

import asyncio
import html
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from authlib.common.security import generate_token
from authlib.integrations.requests_client import OAuth2Session, OAuthError
from websockets.exceptions import ConnectionClosed

from tests.support.client import Client
from tests.support.stack import ROOT

pytestmark = pytest.mark.one_process

CALLBACK = "http://127.0.0.1:9/callback"
DEVICE = "urn:ietf:params:oauth:grant-type:device_code"
READ, WRITE = "conversations:read", "conversations:write"
NEW_SESSION = """
from django.test import Client

client = Client()
client.force_login(User.objects.get(email={email!r}))
result = client.cookies["xsession"].value
"""


class Person:
    """A signed-in browser, which is never sent on to the app's address."""

    def __init__(self, stack, api):
        self.session = requests.Session()
        self.session.cookies["xsession"] = stack.python(NEW_SESSION.format(email=api.email))

    def open(self, url):
        return self.session.get(url, allow_redirects=False)

    def answer(self, url, action="grant", **changes):
        self.page = self.open(url)
        assert self.page.status_code == 200, self.page.headers.get("Location", self.page.text)
        form = {}
        for name, value in re.findall(r'<input [^>]*name="(\w+)" value="([^"]*)"', self.page.text):
            form.setdefault(name, []).append(html.unescape(value))
        return self.session.post(url, form | {"action": action} | changes, allow_redirects=False)


class App:
    def __init__(self, stack, scope=f"{READ} {WRITE}", **metadata):
        self.url = stack.url
        self.server = requests.get(f"{stack.url}/.well-known/oauth-authorization-server").json()
        metadata = {
            "client_name": "Notes <b>",
            "redirect_uris": ["http://127.0.0.1/callback"],
            "grant_types": ["authorization_code", "refresh_token"],
            "token_endpoint_auth_method": "none",
        } | metadata
        made = requests.post(self.server["registration_endpoint"], json=metadata).json()
        self.oauth = OAuth2Session(
            made["client_id"],
            made.get("client_secret"),
            scope=scope,
            redirect_uri=CALLBACK,
            code_challenge_method="S256",
            token_endpoint_auth_method=metadata["token_endpoint_auth_method"],
            token_endpoint=self.server["token_endpoint"],
        )
        self.verifier = generate_token(48)

    def link(self, **extra):
        endpoint = self.server["authorization_endpoint"]
        return self.oauth.create_authorization_url(endpoint, code_verifier=self.verifier, **extra)[0]

    def redeem(self, answer):
        self.oauth.fetch_token(authorization_response=answer.headers["Location"], code_verifier=self.verifier)
        return self.api()

    def api(self):
        return Client(self.url, self.oauth.token["access_token"])


@pytest.fixture
def person(stack, api):
    return Person(stack, api)


def works(api):
    return api.request("GET", "me/").status_code == 200


def closes(socket):
    with pytest.raises(ConnectionClosed):
        # Sooner than the socket's own check, which comes every 30 s.
        socket.receive(timeout=20)
    return True


def actions(stack, api):
    code = f"Entry.objects.filter(tenant_id={api.get('me/')['tenant']['id']!r}).order_by('seq')"
    return [action for action in stack.python(f"result = [e.action for e in {code}]") if "grant." in action]


@pytest.mark.parametrize("method", ["none", "client_secret_basic", "client_secret_post"])
def test_authlib_gets_refreshes_and_revokes_a_token(stack, api, person, method):
    app = App(stack, token_endpoint_auth_method=method)
    first = app.redeem(person.answer(app.link()))
    assert f"Let <bdi>Notes &lt;b&gt;</bdi> into <bdi>{api.tenant}</bdi>" in person.page.text
    me = app.oauth.get(f"{stack.url}/api/v1/me/").json()
    assert (me["email"], me["scopes"]) == (api.email, [READ, WRITE])
    assert first.request("GET", "members/").json()["code"] == "insufficient_scope"
    assert [token["prefix"] for token in api.all("tokens/")] == [api.token[:7]]

    spent = app.oauth.token["refresh_token"]
    app.oauth.refresh_token()
    with pytest.raises(OAuthError, match="invalid_grant"):
        app.oauth.refresh_token(refresh_token=spent)
    app.oauth.revoke_token(app.server["revocation_endpoint"], first.token).raise_for_status()
    assert (works(first), works(app.api())) == (False, True)

    with app.api().socket(api.conversation()) as socket:
        socket.until("ready")
        app.oauth.revoke_token(app.server["revocation_endpoint"], app.oauth.token["refresh_token"])
        assert closes(socket)
    assert api.all("grants/") == []
    issued = ["grant.token_issued"] * 2
    assert actions(stack, api) == ["grant.created", *issued, "grant.token_revoked", "grant.revoked"]


def test_a_person_sees_and_revokes_a_grant_with_all_that_it_made(stack, api, person):
    app = App(stack, scope=f"{READ} tokens:write")
    granted = app.redeem(person.answer(app.link()))
    child = Client(stack.url, granted.post("tokens/", name="child")["token"])
    [grant] = api.all("grants/")
    assert (grant["name"], grant["scopes"]) == ("Notes <b>", [READ, "tokens:write"])
    with granted.socket(api.conversation()) as socket:
        socket.until("ready")
        api.delete(f"grants/{grant['id']}/")
        assert closes(socket)
    assert not works(child)
    with pytest.raises(OAuthError, match="invalid_grant"):
        app.oauth.refresh_token()


def test_a_grant_is_within_the_role_and_the_choice_and_ends_with_the_membership(stack, api):
    member = stack.client("member", tenant=api.tenant)
    app, id = App(stack, scope=f"{READ} {WRITE} members:read tenant:write"), member.get("me/")["id"]
    app.redeem(Person(stack, member).answer(app.link(), scopes=[READ, WRITE, "tenant:write"]))
    stack.python(
        f"user = User.objects.get(email={member.email!r}); user.set_unusable_password(); user.save()"
    )
    assert app.oauth.refresh_token()["scope"] == f"{READ} {WRITE}"
    api.patch(f"members/{id}/", role="auditor")
    assert app.api().get("me/")["scopes"] == [READ]

    api.delete(f"members/{id}/")
    stack.command("adduser", member.email, "--tenant", api.tenant)
    assert not works(app.api())
    with pytest.raises(OAuthError, match="invalid_grant"):
        app.oauth.refresh_token()


def test_the_grant_is_for_the_tenant_that_the_page_named(stack, api, person):
    home, away, strangers = api.get("me/")["tenant"], stack.client(), stack.client()
    link = stack.command("adduser", api.email, "--tenant", away.tenant)
    person.answer(stack.url + urlsplit(link).path)
    app, there = App(stack), away.get("me/")["tenant"]
    assert (
        app.redeem(person.answer(app.link(tenant=there["id"]))).get("me/")["tenants"][0]["id"] == there["id"]
    )
    assert f"tenant={home['id']}" in person.page.text
    assert person.answer(app.link(), tenant=strangers.get("me/")["tenant"]["id"]).status_code == 403


def test_a_code_needs_its_verifier_and_ends_the_grant_if_used_twice(stack, person):
    app = App(stack)
    answer = person.answer(app.link())
    with pytest.raises(OAuthError, match="invalid_grant"):
        app.oauth.fetch_token(authorization_response=answer.headers["Location"], code_verifier="x" * 43)
    granted = app.redeem(answer)
    with pytest.raises(OAuthError, match="invalid_grant"):
        app.redeem(answer)
    assert not works(granted)


def test_a_refresh_token_is_spent_once_under_a_race(stack, person):
    app = App(stack)
    app.redeem(person.answer(app.link()))
    form = {"grant_type": "refresh_token", "client_id": app.oauth.client_id, **app.oauth.token}
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: requests.post(app.server["token_endpoint"], form).status_code, range(4))
    assert sorted(answers) == [200, 400, 400, 400]


def test_requests_for_consent_that_are_refused(stack, api, person):
    app = App(stack)

    def error(response):
        return parse_qs(urlsplit(response.headers["Location"]).query)["error"]

    assert error(person.answer(app.link(), "deny")) == ["access_denied"]
    assert error(person.open(re.sub("&code_challenge[^&]+", "", app.link()))) == ["invalid_request"]
    assert error(person.open(app.link(scope="everything"))) == ["invalid_scope"]
    assert "Allow at least one" in person.answer(app.link(), scopes=[]).text
    assert person.answer(app.link(), csrfmiddlewaretoken="").status_code == 403
    assert person.open(app.link(prompt="none")).status_code == 200
    for extra in (
        {"redirect_uri": "https://else.test/"},
        {"resource": "https://else.test/"},
        {"nonce": "\0"},
    ):
        assert person.open(app.link(**extra)).status_code == 400
    assert requests.get(app.link(), allow_redirects=False).headers["Location"].startswith("/accounts/login/")
    assert api.all("grants/") == []


def test_the_device_flow(stack, api, person):
    app = App(stack, grant_types=[DEVICE, "refresh_token"], redirect_uris=[])

    def begin():
        form = {"client_id": app.oauth.client_id, "scope": f"{READ} {WRITE}"}
        return requests.post(app.server["device_authorization_endpoint"], form).json()

    def poll(device):
        return app.oauth.fetch_token(grant_type=DEVICE, device_code=device["device_code"])

    with pytest.raises(OAuthError, match="authorization_pending"):
        poll(begin())
    denied, device = begin(), begin()
    person.answer(denied["verification_uri_complete"], "deny")
    with pytest.raises(OAuthError, match="access_denied"):
        poll(denied)
    assert "Incorrect code" in person.open(denied["verification_uri_complete"]).text

    typed = device["user_code"].lower().replace("-", " ")
    assert api.tenant in person.answer(f"{device['verification_uri']}?code={typed}", scopes=[READ]).text
    assert poll(device)["scope"] == READ
    app.oauth.refresh_token()
    assert app.api().get("me/")["scopes"] == [READ]
    with pytest.raises(OAuthError, match="invalid_grant"):
        poll(device)


def test_a_service_chats_as_itself_until_an_admin_removes_it(stack, api, model):
    def connect(service):
        oauth = OAuth2Session(service["client_id"], service["client_secret"])
        return Client(stack.url, oauth.fetch_token(f"{stack.url}/oauth/api/token")["access_token"])

    service = api.post("services/", name="Nightly")
    robot = connect(service)
    me = robot.get("me/")
    assert (me["id"], me["name"], me["role"]) == (service["id"], "Nightly", "member")
    robot.profile(model)
    chat = robot.conversation()
    assert robot.say(chat, "Hello")["status"] == "completed"
    assert api.request("GET", f"conversations/{chat}/").status_code == 404
    assert api.request("POST", "services/", json={"name": "x", "scopes": ["audit:read"]}).status_code == 400

    renewed = api.post(f"services/{service['id']}/secret/")
    assert not works(robot)
    with pytest.raises(OAuthError, match="invalid_client"):
        connect(service)
    with connect(renewed).socket(chat) as socket:
        socket.until("ready")
        api.delete(f"services/{service['id']}/")
        assert closes(socket)
    with pytest.raises(OAuthError, match="invalid_client"):
        connect(renewed)


def test_the_example_in_the_docs(stack, api):
    service = api.post("services/", name="Nightly report")
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/oauth.md").read_text(), re.DOTALL)
    given = {
        "SERVER": stack.url,
        "CLIENT_ID": service["client_id"],
        "CLIENT_SECRET": service["client_secret"],
    }
    printed = subprocess.check_output([sys.executable, "-c", example], env=os.environ | given, text=True)
    assert printed == f"Nightly report in {api.tenant}\n"


@pytest.mark.parametrize(("resource", "on_rest"), [("/mcp", False), ("/api/v1", True)])
async def test_the_mcp_sdk_finds_its_way_to_a_token_for_one_resource(stack, api, person, resource, on_rest):
    from mcp.client.oauth import BrowserAuth

    def browse(url):
        consent = requests.get(url, allow_redirects=False).headers["Location"]
        requests.get(person.answer(consent).headers["Location"])

    browsing = []

    async def open_url(url):
        browsing.append(asyncio.create_task(asyncio.to_thread(browse, url)))

    auth = BrowserAuth("An agent", open_url=open_url).for_server(stack.url + resource)
    await asyncio.wait_for(auth.authorize(), 60)
    await asyncio.gather(*browsing)
    await auth.refresh()
    assert works(Client(stack.url, await auth.get_access_token())) == on_rest
    assert [grant["name"] for grant in api.all("grants/")] == ["An agent"]
    await auth.delete_tokens()
    assert api.all("grants/") == []
