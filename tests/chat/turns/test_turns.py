from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.model import ANSWER, TITLE, Fail, Say
from tests.support.usage import usage_of
from tests.support.waiting import wait_until


def title_of(api, conversation):
    return wait_until(lambda: api.get(f"conversations/{conversation}/")["title"], "a title")


def test_a_turn_stores_the_answer_with_its_reasoning_usage_and_model(api, model):
    model.queue(Say("Four.", reasoning="Two plus two.", usage=(12, 3)))
    conversation = api.conversation(system_prompt="Be brief.")

    turn = api.say(conversation, "  2+2?\n")

    assert (turn["status"], turn["finish_reason"], turn["error"]) == ("completed", "stop", None)
    assert turn["usage"] == usage_of(12, 3)
    question, answer = api.messages(conversation)
    assert question["content"] == "  2+2?\n"
    assert (answer["content"], answer["reasoning"], answer["model"]) == ("Four.", "Two plus two.", "scripted")
    assert (answer["parent"], answer["turn"], answer["partial"]) == (question["id"], turn["id"], False)
    assert api.get(f"conversations/{conversation}/")["head"] == answer["id"]
    assert model.of("turn")[0].body["messages"][0] == {"role": "system", "content": "Be brief."}


def test_a_conversation_switches_models_between_turns(api, model):
    conversation = api.conversation()
    api.say(conversation, "First")
    api.patch(f"conversations/{conversation}/", profile=api.profile(model, model="other")["id"])
    api.say(conversation, "Second")

    assert [message["model"] for message in api.messages(conversation)[1::2]] == ["scripted", "other"]
    sent = model.of("turn")[1].body
    assert sent["model"] == "other"
    assert [message["content"] for message in sent["messages"]] == ["First", ANSWER, "Second"]


def test_stop_keeps_the_text_and_hangs_up_on_the_model(api, model):
    model.queue(Say("Counting: ", forever=True))
    conversation = api.conversation()
    with api.socket(conversation) as socket:
        socket.until("ready")
        turn = api.start(conversation, "Count")
        socket.until_text("Counting: ")
        api.post(f"turns/{turn['id']}/stop/")
        assert socket.until("turn.ended")["data"]["status"] == "stopped"

    model.wait_for(1).wait_disconnected()
    answer = api.messages(conversation)[-1]
    assert (answer["content"], answer["partial"]) == (socket.text(), True)
    assert api.post(f"turns/{turn['id']}/stop/")["status"] == "stopped"


def test_of_simultaneous_turns_one_is_taken(api, model):
    held = Say("one two", pause_after=1)
    model.queue(held)
    conversation = api.conversation()

    def send(number):
        return api.request("POST", f"conversations/{conversation}/turns/", json={"content": f"n{number}"})

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(send, range(8)))
    held.release()

    assert sorted(answer.status_code for answer in answers) == [202] + [409] * 7
    assert {answer.json()["code"] for answer in answers if not answer.ok} == {"conversation_busy"}
    assert [message["role"] for message in api.messages(conversation)].count("user") == 1


def test_a_repeated_idempotency_key_returns_the_first_turn(api, model):
    conversation = api.conversation()

    def send(_):
        path = f"conversations/{conversation}/turns/"
        return api.call("POST", path, {"content": "Once"}, headers={"Idempotency-Key": "k-1"})

    with ThreadPoolExecutor(4) as pool:
        turns = list(pool.map(send, range(4)))
    api.ended(turns[0])

    assert {turn["id"] for turn in turns} == {send(None)["id"]}
    assert len(model.of("turn")) == 1
    assert len(api.messages(conversation)) == 2


def test_turns_past_a_users_limit_wait_and_can_be_stopped(api, model):
    held = [Say("one two", pause_after=1) for _ in range(8)]
    model.queue(*held)
    running = [api.start(api.conversation(title="t"), "Go") for _ in held]
    model.wait_for(8)
    waiting, unwanted = (api.start(api.conversation(title="t"), "Wait") for _ in range(2))

    assert api.post(f"turns/{unwanted['id']}/stop/")["status"] == "stopped"
    assert api.get(f"turns/{waiting['id']}/")["status"] == "queued"
    for reply in held:
        reply.release()
    ended = [api.ended(turn) for turn in running]
    assert api.ended(waiting)["started_at"] >= min(turn["ended_at"] for turn in ended)
    assert len(model.of("turn")) == 9


def test_a_failed_turn_names_its_cause_and_can_be_tried_again(api, model):
    model.queue(Fail(401, "Bad key."))
    conversation = api.conversation()

    failed = api.say(conversation, "Hello")
    again = api.ended(api.post(f"conversations/{conversation}/continue/"))

    assert failed["status"] == "failed"
    assert "401" in failed["error"]["message"]
    assert again["status"] == "completed"
    assert [message["content"] for message in api.messages(conversation)] == ["Hello", ANSWER]


def test_deleting_a_conversation_ends_its_turn(api, model):
    model.queue(Say("On ", forever=True))
    conversation = api.conversation()
    turn = api.start(conversation, "Go")
    request = model.wait_for(1)

    api.delete(f"conversations/{conversation}/")

    request.wait_disconnected()
    assert api.request("GET", f"turns/{turn['id']}/").status_code == 404


def test_a_conversation_whose_profile_is_gone_asks_for_another(api):
    conversation = api.conversation()
    api.delete(f"profiles/{api.get(f'conversations/{conversation}/')['profile']}/")

    refused = api.request("POST", f"conversations/{conversation}/turns/", json={"content": "Hello"})

    assert (refused.status_code, refused.json()["code"]) == (409, "no_profile")
    assert api.messages(conversation) == []


@pytest.mark.parametrize(
    ("reply", "title"),
    [
        (TITLE, TITLE),
        ('**Title: "Rainy days"**', "Rainy days"),
        ("Sure!\nHere is a long answer.", "What about the weather?"),
        (Fail(400), "What about the weather?"),
    ],
)
def test_an_untitled_conversation_gets_a_title(api, model, reply, title):
    model.queue(reply, purpose="title")
    conversation = api.conversation()
    api.say(conversation, "What about\nthe weather?")
    assert title_of(api, conversation) == title


def test_a_title_that_the_user_gives_meanwhile_wins(api, stack, model):
    slow = Say("Late title", pause_after=1)
    model.queue(slow, purpose="title")
    conversation = api.conversation()
    api.say(conversation, "Hello")
    slow.wait_paused()

    api.patch(f"conversations/{conversation}/", title="Mine")
    slow.release()

    wait_until(lambda: stack.python(f"result = not Job.objects.filter(conversation={conversation!r})"))
    assert title_of(api, conversation) == "Mine"
