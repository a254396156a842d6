"""Scaled out, a web process hears a conversation only while one of its sockets watches it."""

import pytest
import redis

from tests.support.model import Say
from tests.support.waiting import wait_until

pytestmark = pytest.mark.scaled_out


def heard(stack, conversation):
    with redis.Redis.from_url(stack.redis.url) as client:
        return bool(client.pubsub_channels(f"*{conversation}")) or bool(client.pubsub_numpat())


def test_a_conversation_is_heard_from_its_first_socket_to_its_last(stack, api):
    watched, other = api.conversation(title="t"), api.conversation(title="t")
    with api.socket(watched) as first:
        with api.socket(watched) as second:
            second.until("ready")
            assert (heard(stack, watched), heard(stack, other)) == (True, False)
        first.until("ready")
        api.start(watched, "Hello")
        first.until("turn.ended")
        assert heard(stack, watched)
    wait_until(lambda: not heard(stack, watched), "the subscription to end")


def test_text_from_before_the_subscription_comes_from_the_worker(stack, api, model):
    model.queue(held := Say("one two three", reasoning="Let me count.", pause_after=2))
    conversation = api.conversation(title="t")
    api.start(conversation, "Count")
    # The checkpoint is made to lag: a worker saves no other while the answer does not grow.
    saved = f"Message.objects.filter(conversation={conversation!r}, partial=True, content='one two ')"
    wait_until(lambda: stack.python(f"result = {saved}.update(content='o', reasoning='')"), "the checkpoint")

    with api.socket(conversation) as socket:
        socket.until_text("one two ")
        assert socket.text("reasoning") == "Let me count."
        held.release()
        socket.until("turn.ended")
    assert socket.text() == "one two three"


def test_no_text_is_lost_when_redis_restarts(new_stack, model):
    stack = new_stack().start()
    api = stack.client()
    api.profile(model)
    model.queue(reply := Say("Counting: ", forever=True, pace=0.02))
    conversation, other = api.conversation(title="t"), api.conversation(title="t")
    with api.socket(conversation) as early:
        api.start(conversation, "Count")
        early.until_text("tick3 ")
        stack.redis.stop()
        with api.socket(conversation) as late, api.socket(other) as idle:
            late.until("ready")
            idle.until("ready")
            stack.redis.start()
            wait_until(lambda: heard(stack, conversation) and heard(stack, other), "the subscriptions")
            so_far = api.socket(conversation)
            with so_far:
                so_far.until("ready")
            # The gap is filled while the answer still arrives.
            for socket in (early, late):
                socket.until_text(f"tick{so_far.text().count('tick') + 40} ")
            reply.release()
            for socket in (early, late):
                socket.until("turn.ended")

    assert early.text() == late.text() == api.messages(conversation)[-1]["content"]
