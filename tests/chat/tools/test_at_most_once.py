"""A call whose outcome is unknown is never sent again. The server's own count is the proof."""

import signal
import time

import pytest

from tests.support.model import Say
from tests.support.tool_server import CountingServer, Fault, Hold
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until

UNKNOWN, NOT_RUN = "The outcome of this call is unknown.", "This call was not run."
FAULTS = {
    **dict.fromkeys(["cut", "cut_stream", "garbage", 202, 307, 408, 500, 502, 503], "unknown"),
    **dict.fromkeys([401, 403, 404], "not_run"),
    429: "failed",
    # The SDK's own `call_tool` answers this one, a header mismatch, by sending the call again.
    -32020: "failed",
    "resumable": "completed",
}


def started(new_stack, model, **settings):
    stack = new_stack(XSESSION_LEASE_SECONDS="4", **settings).start()
    api = stack.client()
    api.profile(model)
    return stack, api


def told_on_continuing(chat):
    assert chat.api.ended(chat.api.post(chat.path + "continue/"))["status"] == "completed"
    return [message["content"] for message in chat.request.messages if message["role"] == "tool"]


def test_no_failure_of_the_exchange_sends_a_call_twice(chat, server):
    for kind in FAULTS:
        server.offer(f"fault_{kind}", Fault(kind))

    seen = chat.run(*server.handlers)

    assert [name for name, _ in server.calls] == list(server.handlers)
    assert dict(zip(FAULTS, chat.statuses(), strict=True)) == FAULTS
    for said, call in zip(seen, chat.calls(), strict=True):
        assert (
            said.startswith(UNKNOWN)
            == call["result"]["text"].startswith(UNKNOWN)
            == (call["status"] == "unknown")
        )


def test_stop_during_a_call_leaves_it_unknown_and_the_next_unsent(chat, api, server):
    held = server.offer("slow", Hold())
    server.offer("next")
    turn = chat.start("slow", "next")
    held.wait_arrived()

    api.post(f"turns/{turn['id']}/stop/")

    assert api.ended(turn)["status"] == "stopped"
    assert chat.statuses() == ["unknown", "not_run"]
    first, second = told_on_continuing(chat)
    assert first.startswith(UNKNOWN)
    assert second.startswith(NOT_RUN)
    assert server.calls == [("slow", {})]


def test_archiving_settles_an_apps_call_in_flight(chat, api, server):
    held = server.offer("slow", Hold())
    chat.from_app("slow")
    held.wait_arrived()

    archive = api.post(chat.path + "archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    api.post(f"archives/{archive}/restore/")
    wait_until(lambda: api.get(chat.path)["status"] == "active")

    assert (chat.statuses(), server.count("slow")) == (["unknown"], 1)


@pytest.mark.slow
def test_kill_at_each_point(new_stack, model, server):
    """Every point is reached in a conversation of its own, so that two kills cover them all."""
    stack, api = started(new_stack, model)
    for name in ("unrecorded", "stored", "behind", "waiting"):
        server.offer(name)
    in_flight, answered, from_app = (
        server.offer(name, Hold()) for name in ("in_flight", "answered", "from_app")
    )
    chats = {
        name: Tooled(api, model, server) for name in ("unrecorded", "stored", "in_flight", "answered", "app")
    }
    chats["waiting"] = Tooled(api, model, server, approval="ask")
    with CountingServer() as slow_to_list:
        slow_to_list.offer("unsent")
        chats["unsent"] = Tooled(api, model, slow_to_list, approval="ask")
        turns = {name: chats[name].waiting(chats[name].start(name)) for name in ("waiting", "unsent")}
        model.queue(arriving := Say("one two", calls=[("unrecorded", {})], pause_after=1))
        turns["unrecorded"] = api.start(chats["unrecorded"].id, "Go")
        arriving.wait_paused()
        model.queue(Say(calls=[("stored", {})]), after_result := Say("one two", pause_after=1))
        turns["stored"] = api.start(chats["stored"].id, "Go")
        after_result.wait_paused()
        for name, held in (("in_flight", in_flight), ("answered", answered)):
            turns[name] = chats[name].start(name, "behind")
            held.wait_arrived()
        app_call = chats["app"].from_app("from_app")
        from_app.wait_arrived()
        # Frozen, it is sent the answer and cannot store it.
        stack.worker.send_signal(signal.SIGSTOP)
        answered.release()
        assert answered.answered.wait(30)

        stack.kill()
        stack.start()

        assert chats["app"].ended(app_call)["status"] == "unknown"
        slow_to_list.hold_listing = listing = Hold()
        api.post(f"turns/{turns['unsent']['id']}/approve/")
        listing.wait_arrived()

        stack.kill()
        listing.release()
        stack.start()

        waiting = turns.pop("waiting")
        assert {api.ended(turn)["status"] for turn in turns.values()} == {"interrupted"}
        assert api.get(f"turns/{waiting['id']}/")["status"] == "awaiting_approval"
        assert api.ended(api.post(f"turns/{waiting['id']}/approve/"))["status"] == "completed"
        told = {
            name: [text.split(". ")[0] + "." for text in told_on_continuing(chats[name])] for name in turns
        }

    assert told == {
        "unrecorded": [],
        "unsent": [NOT_RUN],
        "in_flight": [UNKNOWN, NOT_RUN],
        "answered": [UNKNOWN, NOT_RUN],
        "stored": ["ok."],
    }
    assert chats["in_flight"].statuses() == chats["answered"].statuses() == ["unknown", "not_run"]
    assert sorted(name for name, _ in server.calls) == [
        "answered",
        "from_app",
        "in_flight",
        "stored",
        "waiting",
    ]
    assert slow_to_list.calls == []


@pytest.mark.one_process
def test_silence_ends_a_call_and_progress_keeps_one_alive(new_stack, model, server):
    _, api = started(new_stack, model, XSESSION_SILENCE_SECONDS="2")
    working = server.offer("working", Hold("finished", progress_every=0.1))
    server.offer("silent", Hold())
    patient, cut = Tooled(api, model, server), Tooled(api, model, server)
    call = patient.from_app("working")
    working.wait_arrived()
    began = time.monotonic()

    [seen] = cut.run("silent")

    assert seen.startswith(f"{UNKNOWN} The server was silent for 2 s.")
    assert time.monotonic() - began >= 2
    working.release()
    assert patient.ended(call)["result"]["text"] == "finished"
    assert (server.count("silent"), server.count("working")) == (1, 1)


@pytest.mark.scaled_out
def test_a_worker_that_lost_its_lease_stores_and_sends_nothing_more(new_stack, model, server):
    stack, api = started(new_stack, model)
    held = server.offer("slow", Hold())
    server.offer("next")
    chat = Tooled(api, model, server)
    turn = chat.start("slow", "next")
    held.wait_arrived()

    stack.worker.send_signal(signal.SIGSTOP)
    held.release()
    assert api.ended(turn)["status"] == "interrupted"
    stack.worker.send_signal(signal.SIGCONT)

    assert told_on_continuing(chat)[0].startswith(UNKNOWN)
    assert (chat.statuses(), server.calls) == (["unknown", "not_run"], [("slow", {})])
