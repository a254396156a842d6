"""A provider that refuses a request for its size."""

import json

import pytest

from tests.chat.context.talk import Talk, told
from tests.chat.provider.test_cases import CASES, play
from tests.support.model import ANSWER, Fail

pytestmark = pytest.mark.one_process

OVERFLOWS = [name for name in CASES if name.startswith("overflow")]


def size(request):
    return len(json.dumps([request.messages, request.body.get("tools")]))


@pytest.fixture
def roomy(stack, model):
    return Talk.on(stack.client(), model, context_window=32_768)


@pytest.mark.parametrize("name", OVERFLOWS)
def test_the_turn_shrinks_and_retries_and_the_limit_is_remembered(roomy, model, name):
    roomy.add("user", "Never use tabs.")
    roomy.fill(5, 1800)
    play(model, name)

    turn = roomy.say("Last question")

    refused, retried = model.of("turn")
    assert turn["status"] == "completed"
    assert size(retried) < size(refused)
    assert "Never use tabs." in retried.text
    assert retried.messages[-1]["content"] == "Last question"
    assert [message["content"] for message in roomy.messages()[-2:]] == ["Last question", ANSWER]
    limit = 6000 if "tpm" in name else 8192
    assert Talk(roomy.api, roomy.api.conversation()).get("context/")["context_window"] == limit


def test_a_request_that_cannot_shrink_is_not_sent_again(roomy, model):
    play(model, "overflow-openai")

    turn = roomy.say("Hello")

    assert (turn["status"], turn["error"]["code"]) == ("failed", "context_overflow")
    assert len(model.of("turn")) == 1
    assert roomy.say("Hello again")["status"] == "completed"


def test_a_limit_that_the_provider_does_not_name_is_found_and_can_be_forgotten(roomy, model):
    too_long = Fail(400, "Your input exceeds the context window of this model.", "context_length_exceeded")
    model.always(lambda body: too_long if len(told(body)) > 25_000 else "It fits.")
    roomy.fill(6, 1500)

    assert roomy.say()["status"] == "completed"

    [profile] = roomy.api.all("profiles/")
    assert profile["observed_window"] < 32_768
    calls = len(model.of("turn"))
    assert roomy.say()["status"] == "completed"
    assert len(model.of("turn")) == calls + 1
    assert roomy.api.patch(f"profiles/{profile['id']}/", context_window=32_768)["observed_window"] is None


def test_a_provider_that_refuses_every_size_gets_a_few_ever_smaller_requests(roomy, model):
    model.always(Fail(400, "Too long.", "context_length_exceeded"))
    roomy.fill(6, 1500)

    assert roomy.say()["error"]["code"] == "context_overflow"

    asked = [(size(request), request.body["max_tokens"]) for request in model.of("turn")]
    assert asked == sorted(set(asked), reverse=True)
    assert 2 <= len(asked) <= 5
    assert roomy.get("context/")["context_window"] == 32_768
