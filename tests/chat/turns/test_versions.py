"""Edit-and-resend, Regenerate, and moving between the versions."""

import pytest

from tests.chat.context.talk import Talk
from tests.support.model import Fail, Say


@pytest.fixture
def talk(stack, model):
    return Talk.on(stack.client(), model)


def redo(talk, message, action, **body):
    return talk.api.ended(talk.api.post(f"messages/{message['id']}/{action}/", **body))


def texts(talk):
    return [message["content"] for message in talk.messages()]


def versions(talk):
    return [message["versions"] for message in talk.get("messages/", versions="True")["results"][::-1]]


def test_an_edit_keeps_the_original_with_its_rules_pins_and_summary(talk, model):
    original = talk.add("user", "Never use tabs.")
    talk.add("assistant", "A pinned answer.", pinned=True)
    talk.fill(3)
    talk.compact()
    before = talk.messages(), talk.get("request/")
    model.queue("Understood.")

    redo(talk, original, "edit", content="Never use semicolons.")

    assert model.of("turn")[0].messages == [{"role": "user", "content": "Never use semicolons."}]
    assert texts(talk) == ["Never use semicolons.", "Understood."]
    assert talk.rules() == ["Never use semicolons."]
    assert versions(talk)[0] == [original["id"], talk.messages()[0]["id"]]
    with talk.api.socket(talk.id) as socket:
        socket.until("ready")
        talk.api.post(f"messages/{original['id']}/select/")
        assert socket.until("conversation.head_moved")["data"]["head"] == before[0][-1]["id"]
    assert (talk.messages(), talk.get("request/")) == before


def test_regenerate_answers_the_question_again_from_any_step_of_its_answer(talk, model):
    model.queue(Say(calls=[("read_conversation", {"message": 1})]), "First.", "Second.")
    talk.say("Why?")
    _, step, _, first = talk.messages()

    redo(talk, first, "regenerate")

    assert model.of("turn")[-1].messages == [{"role": "user", "content": "Why?"}]
    assert texts(talk) == ["Why?", "Second."]
    assert versions(talk)[1] == [step["id"], talk.messages()[1]["id"]]
    assert talk.api.post(f"messages/{step['id']}/select/")["head"] == first["id"]


def test_a_regeneration_that_fails_loses_nothing(talk, model):
    model.queue("First.", Fail(401))
    talk.say("Why?")
    question, answer = talk.messages()

    assert redo(talk, answer, "regenerate")["status"] == "failed"

    assert talk.api.post(f"messages/{question['id']}/select/")["head"] == answer["id"]


def test_a_summarised_question_is_shown_when_it_is_answered_again(talk, model):
    talk.fill(2)
    question = talk.add("user", "Which way did we turn?")
    talk.fill(1, 2000)
    assert talk.compact()["plan"]["through_seq"] == question["seq"]

    redo(talk, question, "regenerate")

    assert model.of("turn")[0].messages[-1]["content"] == "Which way did we turn?"


def test_a_refused_edit_moves_nothing(talk, model):
    talk.say("Why?")
    question, answer = before = talk.messages()

    assert talk.refusal(f"/messages/{question['id']}/edit/", content="9" * 9000)[0] == 413
    assert talk.refusal(f"/messages/{answer['id']}/edit/", content="No")[1]["code"] == "not_editable"
    assert talk.messages() == before

    held = Say("one two", pause_after=1)
    model.queue(held)
    talk.api.start(talk.id, "And?")
    for action in ("regenerate", "select"):
        assert talk.refusal(f"/messages/{answer['id']}/{action}/")[1]["code"] == "conversation_busy"
    held.release()
