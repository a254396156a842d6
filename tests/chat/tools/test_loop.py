import base64
import json
import socket
import threading

import pytest

from chat.context.tool_pictures import UNREADABLE
from tests.chat.provider.test_cases import CASES, play
from tests.support.model import Say
from tests.support.tool_server import CountingServer, Fault
from tests.support.tooling import Tooled, audit_rows
from tests.support.waiting import wait_until

PNG = b"\x89PNG\r\n\x1a\n made up"
WITH_TOOLS = [
    name for name, case in CASES.items() if name.startswith("tools") or "tool_calls" in case["expect"]
]


def test_a_call_is_shown_live_and_audited_without_its_content(chat, api, server, stack):
    image = {"type": "image", "mimeType": "image/png", "data": base64.b64encode(PNG).decode()}
    drawn = {
        "content": [{"type": "text", "text": "A heron"}, image],
        "structuredContent": {"legs": 2, "hat": None},
        "_meta": {"credential": "for-the-app"},
    }
    server.offer("draw", drawn, description="Draws.", _meta={"ui": {"resourceUri": "ui://canvas"}})

    with api.socket(chat.id) as watcher:
        watcher.until("ready")
        [seen] = chat.run(("draw", {"subject": "wading bird"}))
        watcher.until("turn.ended")

    # No provider would take this picture, so the model is told instead.
    assert seen == f"A heron\n[picture (image/png)]{UNREADABLE}"
    events = [frame for frame in watcher.frames if frame["type"].startswith("tool_call")]
    assert [(event["type"], event["data"]["status"]) for event in events][-1] == (
        "tool_call.ended",
        "completed",
    )
    assert [event["type"] for event in events[:2]] == ["tool_call.created", "tool_call.started"]
    call = events[-1]["data"]
    assert [call] == chat.calls() == chat.calls(message=call["message"])
    assert (call["arguments"], call["app_uri"]) == ({"subject": "wading bird"}, "ui://canvas")
    assert call["duration_ms"] >= 0
    picture = api.request("GET", api.url + call["result"]["images"][0]["url"])
    assert (picture.content, picture.headers["Content-Type"]) == (PNG, "image/png")
    assert api.get(f"tool-calls/{call['id']}/result/") == drawn | {"isError": False}
    assert "for-the-app" not in str(watcher.frames) + api.request("GET", chat.path + "journal/").text
    rows = [row for row in audit_rows(stack, api) if row[0].startswith("tool_call")]
    assert [(action, json.loads(details)["tool"]) for action, details in rows] == [
        ("tool_call.sent", "draw"),
        ("tool_call.ended", "draw"),
    ]
    assert "heron" not in str(rows)
    assert "wading" not in str(rows)


@pytest.mark.one_process
@pytest.mark.parametrize("name", WITH_TOOLS)
def test_a_provider_case_runs_its_calls(chat, api, model, server, name):
    server.offer("get_weather", lambda city: f"Rain in {city}")
    server.offer("get_time", "Noon")
    play(model, name)

    assert api.say(chat.id, "Hello")["status"] == "completed"
    assert api.say(chat.id, "And now?")["status"] == "completed"

    assert server.calls == [
        (call["name"], call["arguments"]) for call in CASES[name]["expect"].get("tool_calls", [])
    ]
    replayed = [call for message in chat.request.messages for call in message.get("tool_calls", [])]
    answered = [message["tool_call_id"] for message in chat.request.messages if message["role"] == "tool"]
    assert [call["id"] for call in replayed] == answered
    assert len(set(answered)) == len(answered) >= len(server.calls)
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in replayed)


def test_mistakes_and_errors_go_back_to_the_model(chat, server):
    server.offer("fine", lambda **arguments: "fine")
    server.offer("broken", {"content": [{"type": "text", "text": "Disk full"}], "isError": True})
    server.offer("refusing", Fault(-32602))
    server.offer("quiet", {"content": []})
    server.offer("structured", {"content": [], "structuredContent": {"n": 1}})
    server.offer("odd", "a\0b")
    bad = [("fine", text) for text in ('{"a": ', "[1]", '{"a": NaN}', '{"a": "\\ud800"}')]

    seen = chat.run(*bad, "absent", "broken", "refusing", "quiet", "structured", "odd", "fine")

    assert all("arguments were invalid" in result for result in seen[:4])
    assert seen[4:] == [
        'Error: there is no tool named "absent".',
        "Error: Disk full",
        "Error: The server said no.",
        "The tool returned nothing.",
        '{"n": 1}',
        "ab",
        "fine",
    ]
    assert chat.statuses() == ["failed"] * 7 + ["completed"] * 4
    assert server.count("fine") == 1


def test_calls_with_one_id_are_told_apart_by_step_and_position(chat, api, model, server):
    server.offer("echo", lambda n: str(n))
    model.queue(*(Say(calls=[("echo", {"n": n + step}, "call_0") for n in (1, 2)]) for step in (0, 10)))

    api.say(chat.id, "Go")

    assert [(call["position"], call["result"]["text"]) for call in chat.calls()] == [
        (0, "1"),
        (1, "2"),
        (0, "11"),
        (1, "12"),
    ]


def test_a_large_result_is_stored_whole_and_the_model_can_read_more(chat, api, server):
    whole = "".join(f"line {n}\n" for n in range(40_000))
    server.offer("dump", whole)
    server.offer("flood", "x" * (4 * 2**20 + 1))
    server.offer("torrent", "x" * (18 * 2**20))

    [seen] = chat.run("dump")

    [stored] = [message for message in api.messages(chat.id) if message["role"] == "tool"]
    assert stored["content"] == whole
    assert "[excerpt: " in seen
    assert "line 20000" not in seen
    assert chat.calls()[0]["result"]["truncated"]
    [more] = chat.run(("read_conversation", {"message": stored["seq"], "offset": whole.index("line 20000")}))
    assert "line 20000\nline 20001" in more
    assert all("XSESSION_MAX_TOOL_RESULT_BYTES" in result for result in chat.run("flood", "torrent"))


def test_at_the_cap_no_further_call_is_sent_and_a_new_turn_goes_on(chat, api, server):
    server.offer("tick")

    turn = api.ended(chat.start(*["tick"] * 52))

    assert (turn["status"], turn["finish_reason"]) == ("completed", "tool_call_limit")
    assert chat.statuses() == ["completed"] * 50 + ["not_run"] * 2
    assert chat.run("tick") == ["ok"]
    assert server.count("tick") == 51


def test_a_server_that_is_down_gives_a_notice_and_is_used_once_it_is_back(chat, api, server):
    server.offer("tick")
    chat.run("tick")
    server.__exit__()

    turn = api.say(chat.id, "Hello")

    assert (turn["status"], chat.offered()) == ("completed", {})
    [notice] = turn["notices"]
    assert notice["code"] == "tool_server_unavailable"
    assert "Counting" in notice["message"]
    assert api.get(chat.path + "tools/")["servers"][0]["problem"]["code"] == "tool_server_unreachable"
    assert chat.run("tick")[0].startswith("This call was not run. Could not connect")
    with CountingServer(port=server.port) as again:
        again.offer("tick", "back")
        assert chat.run("tick") == ["back"]
        again.sessions.clear()
        assert chat.run("tick") == ["back"]
    assert api.get(chat.path)["last_turn"]["notices"] == []


def test_switched_off_and_app_only_tools_are_neither_offered_nor_run(chat, api, server):
    server.offer("on")
    server.offer("off")
    server.offer("for_app", _meta={"ui": {"visibility": ["app"]}, "other": 1})

    switched = api.post(chat.path + "tools/", server=chat.server, enabled={"off": False})

    assert switched == api.get(chat.path + "tools/")
    tools = switched["servers"][0]["tools"]
    assert [(tool["name"], tool["enabled"]) for tool in tools] == [
        ("on", True),
        ("off", False),
        ("for_app", True),
    ]
    assert tools[2]["definition"]["_meta"] == {"ui": {"visibility": ["app"]}, "other": 1}
    assert all("no tool named" in result for result in chat.run("off", "for_app"))
    assert (list(chat.offered()), server.calls) == (["on"], [])
    mistyped = api.request(
        "POST", chat.path + "tools/", json={"server": chat.server, "enabled": {"Onn": False}}
    )
    assert "Onn" in mistyped.json()["message"]
    api.post(chat.path + "tools/", server=chat.server, enabled={"off": True})
    assert chat.run("off") == ["ok"]


def test_names_are_made_legal_and_namesakes_reach_their_own_server(chat, api, server):
    with CountingServer() as second:
        for counting, said in ((server, "first"), (second, "second")):
            counting.offer("files.read", said)
        server.offer("read_conversation", "theirs")
        server.offer("x" * 100, "long")
        other = api.post("tool-servers/", name="Other one", url=second.url, approval="never")["id"]
        api.patch(chat.path, tool_servers=[chat.server, other])
        api.say(chat.id, "Hello")

        first, shadowing, long, last = chat.offered()
        assert (first, last) == ("counting__files_read", "other_one__files_read")
        assert (shadowing, len(long)) == ("counting__read_conversation", 64)
        assert chat.run(first, shadowing, long, last) == ["first", "theirs", "long", "second"]


@pytest.mark.parametrize("window", [8192, 32768])
def test_many_tools_are_loaded_on_demand_within_their_share(api, model, server, window):
    wordy = {f"option_{n}": {"type": "string", "description": "One of many settings. " * 5} for n in range(6)}
    for n in range(60):
        server.offer(f"task_{n}", f"did {n}", properties=wordy, description="Does a routine task.")
    server.offer("send_invoice", "sent", properties=wordy, description="Emails a bill to a customer.")
    server.instructions = "Prefer small steps."
    profile = api.profile(model, context_window=window)["id"]
    chat = Tooled(api, model, server, conversation={"profile": profile})

    [found] = chat.run(("find_tools", {"query": "Email the customer's bills"}))

    assert [tool["function"]["name"] for tool in model.of("turn")[0].body["tools"]] == ["find_tools"]
    assert found.splitlines()[1].startswith("- send_invoice: Emails")
    assert "send_invoice" in chat.offered()
    assert "Prefer small steps." in chat.request.messages[0]["content"]
    assert api.get(chat.path + "request/")["tools"] == chat.request.body["tools"]
    chat.run(
        ("find_tools", {"query": ", ".join(f"task_{n}" for n in range(2))}),
        *(f"task_{n}" for n in range(2, 22)),
    )
    context = api.get(chat.path + "context/")
    assert context["input_limit"] * 0.1 < context["parts"]["tools"] < context["input_limit"] * 0.24
    assert chat.run("task_59") == ["did 59"]
    assert "task_59" in chat.offered()


def test_calls_are_carried_by_fork_and_archive(chat, api, server):
    server.offer("tick")
    server.offer("off")
    api.post(chat.path + "tools/", server=chat.server, enabled={"off": False})
    chat.run("tick")
    before = chat.calls()

    fork = api.post(chat.path + "fork/")["id"]
    archive = api.post(chat.path + "archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    api.post(f"archives/{archive}/restore/")
    wait_until(lambda: api.get(chat.path)["status"] == "active")

    assert chat.calls() == before
    [copy] = api.all(f"conversations/{fork}/tool-calls/")
    assert (copy["result"], copy["message"]) == (before[0]["result"], api.messages(fork)[1]["id"])
    assert api.get(f"conversations/{fork}/tools/") == api.get(chat.path + "tools/")
    assert server.count("tick") == 1


@pytest.mark.one_process
def test_the_sdks_own_server_works_on_the_newest_protocol(api, model):
    import uvicorn
    from mcp.server import MCPServer

    official, listener = MCPServer("official"), socket.create_server(("127.0.0.1", 0))

    @official.tool()
    def add(a: int, b: int) -> int:
        return a + b

    web = uvicorn.Server(uvicorn.Config(official.streamable_http_app(), log_level="error"))
    thread = threading.Thread(target=web.run, args=([listener],), daemon=True)
    thread.start()
    try:
        official.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        added, refused = Tooled(api, model, official).run(("add", {"a": 2, "b": 3}), ("add", {"a": "two"}))
    finally:
        web.should_exit = True
        thread.join(30)

    assert added == "5"
    assert refused.startswith("Error")
