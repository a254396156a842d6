"""A regenerate that writes nothing changes nothing, and `continue/` tries it again."""

import pytest

from tests.chat.context.talk import Talk
from tests.support.model import Fail


@pytest.fixture
def talk(stack, model):
    """Three exchanges, whose first answer another model failed to write again."""
    talk = Talk.on(stack.client(), model)
    for number in range(3):
        talk.add("user", f"Question {number}")
        talk.add("assistant", f"Answer {number}")
    talk.before = talk.messages()
    talk.other = talk.api.profile(model, name="Large", model="scripted-large")["id"]
    model.queue(Fail(401))
    route = f"messages/{talk.before[1]['id']}/regenerate/"
    talk.failed = talk.api.ended(talk.api.post(route, profile=talk.other))
    return talk


def test_the_head_goes_back_and_a_retry_asks_the_same_model_the_same_question(talk, model):
    assert (talk.failed["status"], talk.failed["previous_head"]) == ("failed", talk.before[-1]["id"])
    assert talk.messages() == talk.before

    model.queue("Better.")
    again = talk.api.ended(talk.post("continue/"))

    assert (again["profile"], again["previous_head"]) == (talk.other, None)
    assert [message["content"] for message in talk.messages()] == ["Question 0", "Better."]


def test_a_model_that_was_chosen_since_answers_the_retry(talk, model):
    chosen = talk.api.profile(model, name="Third")["id"]
    talk.api.patch(talk.route, profile=chosen)

    assert talk.api.ended(talk.post("continue/"))["profile"] == chosen
