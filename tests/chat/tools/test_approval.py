import pytest

from tests.support.model import ANSWER
from tests.support.tooling import Tooled, audit_rows


@pytest.fixture
def chat(api, model, server):
    server.offer("look", "seen", read_only=True)
    server.offer("change", lambda **arguments: "changed")
    return Tooled(api, model, server, approval="writes")


def test_the_policy_decides_which_tools_ask(chat, api, server):
    def asking(**changes):
        api.patch(f"tool-servers/{chat.server}/", **changes)
        return [
            tool["name"]
            for tool in api.get(chat.path + "tools/")["servers"][0]["tools"]
            if tool["needs_approval"]
        ]

    assert api.post("tool-servers/", name="Default", url=server.url)["approval"] == "writes"
    assert asking() == ["change"]
    assert asking(approval=" Never ") == []
    assert asking(approval="ask") == ["look", "change"]
    chat.waiting(chat.start("look"))
    assert server.calls == []


def test_a_waiting_turn_keeps_its_slot_and_no_worker_and_runs_its_calls_in_order(chat, api, server, stack):
    turn = chat.waiting(chat.start("look", ("change", {"n": 1}), ("change", {"n": 2}), "look"))

    assert stack.python(f"result = Job.objects.get(subject_id={turn['id']!r}).lease") is None
    assert (
        api.request("POST", chat.path + "turns/", json={"content": "Hi"}).json()["code"]
        == "conversation_busy"
    )
    first, second, behind = chat.calls(open=True)
    assert [call["status"] for call in (first, second, behind)] == ["awaiting_approval"] * 2 + ["queued"]
    api.post(f"tool-calls/{second['id']}/approve/")
    assert api.get(f"turns/{turn['id']}/")["status"] == "awaiting_approval"
    assert api.request("POST", f"tool-calls/{second['id']}/deny/").status_code == 409
    api.post(f"tool-calls/{first['id']}/deny/", reason="Not that one.")

    assert api.ended(turn)["status"] == "completed"
    assert server.calls == [("look", {}), ("change", {"n": 2}), ("look", {})]
    assert [message["content"] for message in chat.request.messages[-4:]] == [
        "seen",
        "The user denied this call, so it was not run. Their reason: Not that one.",
        "changed",
        "seen",
    ]
    assert {"tool_call.approved", "tool_call.denied"} <= {action for action, _ in audit_rows(stack, api)}


def test_the_socket_approves_and_denies(chat, api, server):
    with api.socket(chat.id) as socket:
        socket.until("ready")
        chat.start("change", "change", "change")
        socket.until("turn.awaiting_approval")
        socket.send(type="approve", call="not an id")
        assert socket.until("error")["code"] == "invalid"
        socket.send(type="approve", call=chat.calls()[0]["id"])
        socket.until("turn.resumed")
        socket.until("turn.awaiting_approval")
        socket.send(type="deny")
        assert socket.until("turn.ended")["data"]["status"] == "completed"
        socket.send(type="approve")
        assert socket.until("error")["code"] == "not_awaiting_approval"

    assert (chat.statuses(), server.count("change")) == (["completed", "denied", "denied"], 1)
    assert socket.text() == ANSWER


def test_stop_ends_a_waiting_turn_and_its_call_can_no_longer_be_approved(chat, api, server):
    turn = chat.waiting(chat.start("change"))

    assert api.post(f"turns/{turn['id']}/stop/")["status"] == "stopped"

    assert api.request("POST", f"turns/{turn['id']}/approve/").status_code == 409
    assert api.say(chat.id, "Hello")["status"] == "completed"
    assert (chat.statuses(), server.calls) == (["not_run"], [])


@pytest.mark.parametrize("withdrawn", ["tool", "server"])
def test_an_approved_call_is_not_sent_once_its_tool_is_gone(chat, api, server, withdrawn):
    turn = chat.waiting(chat.start("change"))
    if withdrawn == "tool":
        api.post(chat.path + "tools/", server=chat.server, enabled={"change": False})
    else:
        api.delete(f"tool-servers/{chat.server}/")

    assert api.ended(api.post(f"turns/{turn['id']}/approve/"))["status"] == "completed"

    assert (chat.statuses(), server.calls) == (["not_run"], [])


def test_an_apps_calls_pass_the_same_approval_and_add_no_message(chat, api, server, stack):
    server.offer("for_model", _meta={"ui": {"visibility": ["model"]}})
    server.offer("for_app", "private", read_only=True, _meta={"ui": {"visibility": ["app"]}})
    page = {"mimeType": "text/html;profile=mcp-app", "text": "<p>", "_meta": {"ui": {"csp": {}}}}
    server.resources["ui://page"] = page

    assert chat.ended(chat.from_app("for_app"))["result"]["text"] == "private"
    approved, denied = chat.from_app("change", n=1), chat.from_app("change", n=2)
    assert (approved["status"], server.count("change")) == ("awaiting_approval", 0)
    api.post(f"tool-calls/{approved['id']}/approve/")
    api.post(f"tool-calls/{denied['id']}/deny/")

    assert [chat.ended(call)["status"] for call in (approved, denied)] == ["completed", "denied"]
    refused = api.request(
        "POST", chat.path + "tool-calls/", json={"server": chat.server, "name": "for_model"}
    )
    assert refused.status_code == 403
    assert (server.calls, api.messages(chat.id)) == ([("for_app", {}), ("change", {"n": 1})], [])
    assert [action for action, _ in audit_rows(stack, api)].count("tool_call.ended") == 3
    read = api.post(chat.path + "read-resource/", server=chat.server, uri="ui://page")
    assert read["contents"] == [page | {"uri": "ui://page"}]
    missing = api.request(
        "POST", chat.path + "read-resource/", json={"server": chat.server, "uri": "ui://no"}
    )
    assert (missing.status_code, missing.json()["code"]) == (400, "tool_server_error")
