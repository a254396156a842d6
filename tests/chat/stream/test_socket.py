import random
import socket as sockets
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.client import Client
from tests.support.model import ANSWER, Say


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.until("never")
    return closed.value.rcvd.code


def test_a_turn_sent_on_the_socket_streams_back(api, model):
    model.queue(Say("Ünï 😀 code points", reasoning="Let me think."))
    conversation = api.conversation(title="t")
    with api.socket(conversation) as socket:
        assert socket.receive() == {
            "type": "ready",
            "seq": api.get(f"conversations/{conversation}/")["event_seq"],
        }
        socket.send(type="send", content="Hello")
        ended = socket.until("turn.ended")

    durable = [frame["type"] for frame in socket.frames if "data" in frame]
    assert durable == ["message.created", "turn.started", "message.created", "turn.ended"]
    assert (socket.text(), socket.text("reasoning")) == ("Ünï 😀 code points", "Let me think.")
    assert ended["data"] == api.get(f"turns/{ended['data']['id']}/")


def test_tabs_that_open_at_any_moment_get_the_text_with_no_gap_or_repeat(api, model):
    reply = Say("Counting: ", forever=True, pace=0.005)
    model.queue(reply)
    conversation, chance, tabs = api.conversation(title="t"), random.Random(7), []
    api.start(conversation, "Count")
    for number in range(6):
        tabs.append(api.socket(conversation, after=chance.choice([None, 0, 1])))
        tabs[-1].until_text(f"tick{number * 20 + chance.randint(1, 19)} ")
    reply.release()

    for tab in tabs:
        with tab:
            tab.until("turn.ended")
    assert {tab.text() for tab in tabs} == {api.messages(conversation)[-1]["content"]}


def test_the_text_so_far_comes_before_ready(api, model):
    held = Say("one two three", pause_after=2)
    model.queue(held)
    conversation = api.conversation(title="t")
    with api.socket(conversation) as first:
        api.start(conversation, "Count")
        first.until_text("one two ")
    with api.socket(conversation, after=first.seq) as second:
        second.until("ready")
        assert second.text() == "one two "
        second.send(type="stop")
        assert second.until("turn.ended")["data"]["status"] == "stopped"


def test_an_old_state_and_the_events_since_equal_the_fresh_state(api):
    conversation = api.conversation(title="Before")
    api.say(conversation, "First")
    state, messages = api.get(f"conversations/{conversation}/"), api.messages(conversation)
    api.say(conversation, "Second")
    api.patch(f"conversations/{conversation}/", title="After")

    with api.socket(conversation, after=state["event_seq"]) as socket:
        socket.until("ready")
    for frame in socket.frames:
        if frame["type"] == "message.created":
            messages.append(frame["data"])
        elif frame["type"] == "conversation.updated":
            state = frame["data"]

    assert (state, messages) == (api.get(f"conversations/{conversation}/"), api.messages(conversation))


def test_a_position_that_is_pruned_or_ahead_gets_a_reset(api, stack):
    conversation = api.conversation(title="t")
    api.say(conversation, "Hello")
    last = api.get(f"conversations/{conversation}/")["event_seq"]
    stack.python(f"Event.objects.filter(conversation={conversation!r}, seq__lte=2).delete()")

    for after in (0, last + 1, -5, 10**30):
        with api.socket(conversation, after=after) as socket:
            socket.until("ready")
        assert socket.frames == [{"type": "reset", "seq": last}, {"type": "ready", "seq": last}]


def test_a_bad_frame_gets_an_error_and_the_socket_goes_on(api):
    with api.socket(api.conversation(title="t")) as socket:
        for frame, code in [
            ("{", "parse_error"),
            (b"\xff\xfe\x00", "parse_error"),
            ("[]", "invalid"),
            ('{"type": "send"}', "invalid"),
            ('{"type": "send", "content": "\\u0000"}', "invalid"),
            ('{"type": "send", "content": "%s"}' % ("x" * (4 * 2**20 + 1)), "turn_too_large"),
        ]:
            socket.connection.send(frame)
            assert socket.until("error")["code"] == code
        socket.send(type="send", content="Hello")
        socket.until_text(ANSWER)


def test_revoking_a_token_closes_its_sockets_and_no_others(api, stack):
    conversation, token = api.conversation(title="t"), api.post("tokens/", name="script")
    with Client(stack.url, token["token"]).socket(conversation) as revoked, api.socket(conversation) as kept:
        revoked.until("ready")
        api.delete(f"tokens/{token['id']}/")
        assert close_code(revoked) == 4401
        kept.send(type="send", content="Hello")
        kept.until_text(ANSWER)


def test_a_socket_closes_when_its_token_expires(api, stack):
    conversation, expiry = api.conversation(), datetime.now(UTC) + timedelta(seconds=4)
    token = api.post("tokens/", name="brief", expires_at=expiry.isoformat())["token"]
    with Client(stack.url, token).socket(conversation) as socket:
        assert close_code(socket) == 4401


def test_removing_a_member_closes_their_sockets(api, stack):
    member = stack.client("member", tenant=api.tenant)
    with member.socket(member.conversation()) as socket:
        socket.until("ready")
        api.delete(f"members/{member.get('me/')['id']}/")
        assert close_code(socket) == 4401


def test_deleting_a_conversation_closes_its_sockets(api):
    conversation = api.conversation()
    with api.socket(conversation) as socket:
        socket.until("ready")
        api.delete(f"conversations/{conversation}/")
        assert close_code(socket) == 4404


@pytest.mark.one_process
def test_clients_that_read_nothing_hold_up_nobody_and_cost_no_memory(new_stack, model):
    stack = new_stack().start()
    api = stack.client()
    api.profile(model)
    thought = ("😀" * 9_999 + " ") * 25
    model.always(Say("Done.", reasoning=thought))

    def stream(stalled):
        conversation = api.conversation(title="t")
        tabs = []
        for _ in range(stalled):
            connection = sockets.socket()
            connection.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 4096)
            connection.connect(("127.0.0.1", stack.port))
            tabs.append(api.socket(conversation, sock=connection, max_queue=1, compression=None))
        with api.socket(conversation) as reader:
            reader.until("ready")
            for _ in range(8):
                api.start(conversation, "Go")
                reader.until("turn.ended")
        assert reader.text("reasoning") == thought * 8
        return tabs, psutil.Process(stack.processes["web"].pid).memory_info().rss

    _, before = stream(0)
    tabs, after = stream(20)

    # Each is owed 16 MB: eight answers of 1 MB, as deltas and as a message.
    assert after - before < 20 * 5_000_000
    for _ in range(8):
        tabs[0].until("turn.ended")
    assert tabs[0].text("reasoning") == thought * 8
    stack.kill()
    for tab in tabs:
        tab.connection.close_socket()
