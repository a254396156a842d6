"""Slow work stays out of write transactions, and off the threads that run them."""

import asyncio
import json
import threading

import pytest

from chat.api.socket.consumer import ConversationConsumer
from chat.conversations import ledger
from chat.index import writer
from chat.models import Conversation, LogicalSession, Turn
from chat.sessions import agent_tools
from chat.tools import runs
from chat.turns import tool_calls


@pytest.fixture
def call(team):
    """Records a call of a built-in tool, as a model's step would."""
    id = team.member.create("conversations/", profile=team.member.profile()["id"], session_tools=True)["id"]
    team.member.create("sessions/", id="ticket-1")
    team.member.create(f"conversations/{id}/turns/", content="Find the lease")

    def call(name, **arguments):
        conversation, turn = Conversation.objects.get(pk=id), Turn.objects.get()
        made = {"name": name, "arguments": json.dumps(arguments)}
        step = ledger.new_message(conversation, role="assistant", tool_calls=[{"id": "c1", **made}])
        ledger.append(conversation, step)
        run = runs.new_run(conversation, turn_id=turn.id, message_id=step.id, position=0, **made)
        runs.record(conversation, run)
        return conversation, turn, run

    with team.member.scope():
        yield call


@pytest.mark.parametrize(
    ("name", "arguments", "found", "hidden"),
    [
        ("conversations_search", {"query": "lease"}, "Find the lease", []),
        ("session_list", {}, "ticket-1", ["ticket-1"]),
    ],
)
def test_a_tool_that_only_reads_has_done_its_work_before_the_write(
    call, monkeypatch, name, arguments, found, hidden
):
    conversation, turn, run = call(name, **arguments)

    answer = tool_calls.read_built_in(conversation, conversation.profile, run)
    monkeypatch.delattr(agent_tools, "call")
    monkeypatch.delattr(writer, "prepare")
    tool_calls.store_built_in(conversation, turn, run, answer)

    stored = Conversation.objects.get()
    assert (stored.head.role, stored.head.tool_call_id, run.status) == ("tool", "c1", "completed")
    assert found in stored.head.content
    assert stored.known_session_ids == hidden


def test_a_tool_that_writes_does_so_with_its_result(call):
    conversation, turn, run = call("session_start", session_id="ticket-2")

    assert tool_calls.read_built_in(conversation, conversation.profile, run) is None
    assert LogicalSession.objects.count() == 1
    tool_calls.store_built_in(conversation, turn, run, None)

    stored = Conversation.objects.get()
    assert (stored.session_id, stored.known_session_ids) == ("ticket-2", ["ticket-2"])
    assert "ticket-2" in stored.head.content


@pytest.mark.parametrize(("size", "pool"), [(10, "database"), (100_000, "background")])
def test_a_long_frame_is_read_on_a_thread_that_no_turn_needs(monkeypatch, size, pool):
    consumer, threads = ConversationConsumer(), []
    monkeypatch.setattr("chat.runtime.close_old_connections", lambda: None)
    consumer.run_command = lambda frame: threads.append(threading.current_thread().name)

    asyncio.run(consumer.receive(json.dumps({"type": "send", "content": "x" * size})))

    assert [name.rpartition("_")[0] for name in threads] == [pool]
