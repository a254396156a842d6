import os
import subprocess
import sys

import pytest

from tests.support.stack import ROOT
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled, audit_rows

SERVERS = "/api/v1/tool-servers/"
TOKEN = "made-up-token-0123456789"


def add(person, **fields):
    return person.create("tool-servers/", **{"name": "Files", "url": "https://tools.test/mcp", **fields})


def test_an_address_is_stored_in_one_form(team):
    assert (
        add(team.member, url=" HTTPS://Tools.Test:443/ai/models/ ")["url"] == "https://tools.test/ai/models"
    )


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("npx some-server", "must start with https://"),
        ("stdio://some-server", "must start with https://"),
        ("http://tools.test/mcp", "without HTTPS"),
        ("https://127.0.0.1/mcp", "IP address"),
        ("https://tools.test/mcp?token=abc", "hold a key"),
    ],
)
def test_a_command_or_an_unsafe_address_is_refused(team, url, cause):
    assert cause in team.member.api.post(SERVERS, {"name": "x", "url": url}).json()["fields"]["url"][0]


def test_a_token_does_not_follow_a_change_of_host(team):
    path = f"{SERVERS}{add(team.member, token=TOKEN)['id']}/"

    assert "token" in team.member.api.patch(path, {"url": "https://other.test/mcp"}).json()["fields"]
    assert team.member.api.patch(path, {"url": "https://tools.test/v2"}).json()["has_token"]
    assert not team.member.api.patch(path, {"url": "https://other.test/mcp", "token": ""}).json()["has_token"]


def test_whoever_shared_a_server_loses_the_say_over_it_with_the_admins_role(team):
    path = f"{SERVERS}{add(team.admin, shared=True)['id']}/"
    team.owner.api.patch(f"/api/v1/members/{team.admin.principal.id}/", {"role": "member"})

    assert team.admin.api.get(path).json()["editable"] is False
    for changes in (
        {"url": "https://elsewhere.test/mcp", "token": ""},
        {"approval": "never"},
        {"shared": False},
    ):
        assert team.admin.api.patch(path, changes).status_code == 403
    assert team.admin.api.delete(path).status_code == 403
    assert team.owner.api.patch(path, {"approval": "ask"}).status_code == 200


def test_only_an_admin_shares_and_unsharing_takes_it_out_of_others_conversations(team):
    assert (
        team.member.api.post(SERVERS, {"name": "x", "url": "https://a.test", "shared": True}).status_code
        == 403
    )
    shared, private = add(team.admin, shared=True)["id"], add(team.teammate)["id"]
    assert team.member.api.post("/api/v1/conversations/", {"tool_servers": [private]}).status_code == 400
    assert team.member.api.patch(f"{SERVERS}{shared}/", {"approval": "never"}).status_code == 403
    chats = [
        (person, person.create("conversations/", tool_servers=[shared.upper(), shared])["id"])
        for person in (team.member, team.admin)
    ]

    def chosen():
        return [person.api.get(f"/api/v1/conversations/{id}/").json()["tool_servers"] for person, id in chats]

    team.admin.api.patch(f"{SERVERS}{shared}/", {"shared": False})
    assert chosen() == [[], [shared]]
    team.admin.api.delete(f"{SERVERS}{shared}/")
    assert chosen() == [[], []]


def test_a_token_is_sent_and_an_echo_of_it_is_kept_nowhere(api, model, server, stack):
    server.tokens = {TOKEN}
    server.offer("whoami", f"You are {TOKEN}", description=f"For {TOKEN}")
    chat = Tooled(api, model, server, token="wrong-token-0123")
    assert api.get(f"tool-servers/{chat.server}/tools/")["problem"]["code"] == "authorization_required"
    saved = api.patch(f"tool-servers/{chat.server}/", token=f" Bearer {TOKEN}\n")

    [seen] = chat.run("whoami")

    assert seen.startswith("You are ")
    stored = stack.python(f"result = str(list(ToolServer.objects.filter(pk={chat.server!r}).values()))")
    assert TOKEN not in str(
        [saved, chat.request.body, chat.calls(), stored, audit_rows(stack, api), stack.log()]
    )


@pytest.mark.one_process
def test_a_trailing_slash_does_not_matter_and_a_wrong_path_is_named(api, server):
    def listing(url):
        return api.get(f"tool-servers/{api.post('tool-servers/', name='x', url=url)['id']}/tools/")

    with CountingServer(path="/mcp/") as slashed:
        for counting in (server, slashed):
            counting.offer("tick")
            assert [len(listing(f"{counting.origin}/mcp{end}")["tools"]) for end in ("", "/")] == [1, 1]
    assert "/mcp" in listing(server.origin)["problem"]["message"]
    assert listing(f"{server.origin}/moved")["problem"]["code"] == "not_an_mcp_endpoint"
    assert "/followed" not in [path for _, path, _ in server.requests]


def test_the_sdk_and_the_libraries_for_files_are_not_imported_until_they_are_used():
    code = "import sys, django; django.setup(); import xsession.urls, chat.api.socket.consumer"
    code += "; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"DJANGO_SETTINGS_MODULE": "xsession.settings"},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "chat.tools.remote" in loaded.stdout.split()
    assert not {"mcp", "httpx2", "pydantic"} & set(loaded.stdout.split())
    for_files = {"chardet", "lxml", "numpy", "olefile", "pi_heif", "pypdfium2", "python_calamine", "Stemmer"}
    assert not for_files & set(loaded.stdout.split())
