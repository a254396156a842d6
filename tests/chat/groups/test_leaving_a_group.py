"""Leaving a group acts at once on sockets, turns, tools, search and project files."""

import pytest
import requests
from websockets.exceptions import ConnectionClosed

from tests.support.client import Client
from tests.support.model import Say
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until


@pytest.fixture
def member(stack, api):
    """A teammate of `api`, in a group of their own."""
    client = stack.client("member", tenant=api.tenant)
    client.id = client.get("me/")["id"]
    client.group = api.post("groups/", name="Legal", members=[client.id])["id"]
    client.leave = lambda: api.delete(f"groups/{client.group}/members/{client.id}/")
    client.join = lambda: api.post(f"groups/{client.group}/members/", member=client.id)
    return client


@pytest.fixture
def server():
    with CountingServer() as counting:
        counting.offer("refund")
        yield counting


def closing_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.until("never")
    return closed.value.rcvd.code


def test_deleting_the_group_ends_a_writers_turn_and_sockets(api, model, member):
    team = api.profile(model, shared=True)["id"]
    chat = api.conversation(title="Merger", profile=team, session_id="deal")
    api.post("sessions/deal/shares/", group=member.group, access="write")
    model.queue(Say("Going on", forever=True))

    with member.socket(chat) as socket, member.session_socket("deal") as session:
        session.until("ready")
        turn = member.start(chat, "Go")
        socket.until_text("Going on")
        api.delete(f"groups/{member.group}/")
        assert (closing_code(socket), closing_code(session)) == (4404, 4404)

    assert api.ended(turn)["status"] == "stopped"
    assert api.messages(chat)[-1]["content"].startswith("Going on")


def test_a_turn_loses_the_groups_model_at_its_next_call_and_the_chat_loses_nothing(
    api, model, member, server
):
    profile = api.profile(model, groups=[member.group], api_key="sk-legal")["id"]
    chat = Tooled(member, model, server, approval="ask", conversation={"profile": profile})
    turn = chat.waiting(chat.start("refund"))
    assert "sk-legal" in str(chat.request.headers)

    member.leave()
    member.post(f"tool-calls/{chat.calls()[0]['id']}/approve/")

    assert member.ended(turn)["error"]["code"] == "no_profile"
    refused = member.request("POST", f"{chat.path}turns/", json={"content": "More"})
    assert (refused.status_code, refused.json()["code"], len(model.of("turn"))) == (409, "no_profile", 1)
    member.join()
    assert member.say(chat.id, "More")["status"] == "completed"
    assert [each["content"] for each in member.messages(chat.id) if each["role"] == "user"] == ["Go", "More"]


def test_a_leaver_loses_tools_and_files_is_told_and_has_them_again_on_joining(api, model, member, server):
    api.profile(model, shared=True)
    chat = Tooled(api, model, server, approval="ask", groups=[member.group])
    project = api.post("projects/", name="Leases")["id"]
    api.call("POST", f"projects/{project}/files/", files={"file": ("lease.txt", b"Rent is 900.")})
    wait_until(lambda: api.get(f"projects/{project}/")["files_ready"])
    api.post(f"projects/{project}/shares/", group=member.group)
    chat.api, chat.id = member, member.conversation(title="Mine", project=project, tool_servers=[chat.server])
    chat.path = f"conversations/{chat.id}/"
    turn = chat.waiting(chat.start("refund"))
    assert "Rent is 900." in chat.request.text
    wait_until(lambda: member.all("search/projects/", q="rent"))

    member.leave()
    member.post(f"tool-calls/{chat.calls()[0]['id']}/approve/")
    member.ended(turn)
    notices = member.say(chat.id, "What is the rent?")["notices"]

    assert (server.count("refund"), chat.offered()) == (0, {})
    assert "Rent is 900." not in chat.request.text
    assert member.all("search/projects/", q="rent") == []
    assert {each["code"] for each in notices} == {"project_unavailable", "tool_server_unavailable"}
    member.patch(chat.path, tool_servers=[chat.server])
    member.join()
    assert member.say(chat.id, "And now?")["notices"] == []
    assert "refund" in chat.offered()


@pytest.mark.one_process
def test_a_writer_has_the_owners_tool_server_only_through_their_own_group(api, model, member, server):
    api.profile(model, shared=True)
    chat = Tooled(api, model, server, groups=[member.group])
    api.post(f"{chat.path}shares/", member=member.id, access="write")
    member.say(chat.id, "Hello")
    assert "refund" in chat.offered()

    member.leave()

    assert "tool servers" in member.say(chat.id, "Hello")["notices"][0]["message"]
    assert "refund" not in chat.offered()


@pytest.mark.one_process
def test_a_services_waiting_call_is_told_to_the_group_and_not_to_the_tenant(
    stack, api, model, member, server
):
    api.profile(model, shared=True)
    service = api.post("services/", name="Bot")
    login = service["client_id"], service["client_secret"]
    issued = requests.post(
        f"{stack.url}/oauth/api/token", {"grant_type": "client_credentials"}, auth=login, timeout=60
    )
    chat = Tooled(Client(stack.url, issued.json()["access_token"]), model, server, approval="ask")
    chat.api.post(f"{chat.path}shares/", group=member.group, access="write")

    turn = chat.waiting(chat.start("refund"))

    told = [[each["kind"] for each in person.all("notifications/")] for person in (member, api)]
    assert told == [["tool_call.waiting", "share.created"], []]
    member.post(f"turns/{turn['id']}/stop/")
