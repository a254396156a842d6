import signal

import pytest

from tests.support.model import ANSWER, Say
from tests.support.waiting import wait_until

SHORT_LEASE = {"XSESSION_LEASE_SECONDS": "5"}


def stored_answer(api, conversation):
    last = api.messages(conversation)[-1]
    return last["content"] if last["role"] == "assistant" else ""


def test_after_kill_the_turn_is_interrupted_its_text_kept_and_a_queued_one_runs(new_stack, model):
    stack = new_stack(XSESSION_TURNS_PER_USER="1", **SHORT_LEASE).start()
    api = stack.client()
    api.profile(model)
    cut, waiting = api.conversation(title="Cut"), api.conversation(title="Waiting")
    model.queue(Say("one two three four", pause_after=2))
    turn = api.start(cut, "Count")
    wait_until(lambda: stored_answer(api, cut) == "one two ", "a checkpoint")
    queued = api.start(waiting, "Next")

    stack.kill()
    stack.start()

    ended = api.ended(turn)
    assert (ended["status"], ended["error"]["code"]) == ("interrupted", "interrupted")
    assert min(ended["usage"]["prompt_tokens"], ended["usage"]["completion_tokens"]) > 0
    assert api.ended(queued)["status"] == "completed"
    assert api.get("usage/")["total"]["calls"] == 2
    with api.socket(cut, after=0) as socket:
        socket.until("ready")
    assert [frame["data"]["status"] for frame in socket.frames if frame["type"] == "turn.ended"] == [
        "interrupted"
    ]
    assert api.ended(api.post(f"conversations/{cut}/continue/"))["status"] == "completed"
    assert model.of("turn")[-1].messages[1] == {"role": "assistant", "content": "one two "}
    answers = [(message["content"], message["partial"]) for message in api.messages(cut)[1:]]
    assert answers == [("one two ", True), (ANSWER, False)]


@pytest.mark.scaled_out
def test_a_worker_that_wakes_after_its_lease_writes_nothing(new_stack, model):
    stack = new_stack(**SHORT_LEASE).start()
    api = stack.client()
    api.profile(model)
    conversation = api.conversation(title="Paused")
    held = Say("one two three four", pause_after=2)
    model.queue(held)
    turn = api.start(conversation, "Count")
    wait_until(lambda: stored_answer(api, conversation) == "one two ", "a checkpoint")

    stack.worker.send_signal(signal.SIGSTOP)
    held.release()
    assert api.ended(turn)["status"] == "interrupted"
    stack.worker.send_signal(signal.SIGCONT)

    assert api.say(conversation, "Again")["status"] == "completed"
    assert api.get(f"turns/{turn['id']}/")["status"] == "interrupted"
    assert [message["content"] for message in api.messages(conversation)] == [
        "Count",
        "one two ",
        "Again",
        ANSWER,
    ]


@pytest.mark.scaled_out
def test_without_redis_a_turn_waits_and_a_socket_heals_from_the_database(new_stack, model):
    stack = new_stack().start()
    api = stack.client()
    api.profile(model)
    conversation = api.conversation(title="Healed")
    held = Say("one two three four", pause_after=2)
    model.queue(held)
    with api.socket(conversation) as socket:
        socket.until("ready")
        api.start(conversation, "Count")
        socket.until_text("one two ")
        stack.redis.stop()
        held.release()
        assert socket.until("turn.ended")["data"]["status"] == "completed"
        assert socket.text() == "one two three four"

        api.start(conversation, "Again")
        stack.redis.start()
        assert socket.until("turn.ended")["data"]["status"] == "completed"
        assert socket.text() == "one two three four" + ANSWER
