"""Small, slow and separate summarisers, and what stays beside a summary, on the running product."""

import json

import pytest

from chat.core.memory import FILES
from tests.chat.context.talk import Talk, prose, told
from tests.chat.core.test_fold import FIELDS, MISSED, TYPED, quoting
from tests.support.files import png
from tests.support.model import SUMMARY, Fail, Say
from tests.support.waiting import wait_until

OPTIONS = "Options: A by rail, B by road."


def test_a_summary_of_the_wrong_form_is_asked_for_again_with_a_schema(talk, model):
    talk.fill(4)
    model.queue("They went for a walk.", json.dumps(FIELDS), purpose="summary")

    summary = talk.compact()

    assert (summary["status"], summary["text"][:26]) == ("committed", "## Goal\nDescribe the walk.")
    first, second = (request.body for request in model.of("summary"))
    assert "response_format" not in first
    assert second["response_format"]["json_schema"]["schema"]["required"] == list(FIELDS)


def test_an_endpoint_that_takes_no_schema_is_not_asked_twice_again(talk, model):
    talk.fill(4)
    model.always(
        lambda body: Fail(400, "response_format is not supported") if "response_format" in body else "Walks.",
        purpose="summary",
    )
    assert talk.compact()["status"] == "rejected"
    calls = len(model.of("summary"))

    assert (talk.compact()["status"], len(model.of("summary"))) == ("rejected", calls + 1)


def test_another_profile_writes_summaries_and_titles_in_its_own_window_while_it_may(stack, model):
    api = stack.client()
    writer = api.profile(model, name="Writer", model="small", context_window=2048)["id"]
    own = api.profile(model, context_window=32_768, summary_profile=writer)["id"]
    talk = Talk(api, api.conversation(profile=own))
    talk.say()
    wait_until(lambda: talk.get()["title"], "the title")
    talk.fill(6, 600)

    assert (talk.compact()["model"], talk.get("context/")["context_window"]) == ("small", 32_768)
    asked = [request.body for request in model.of("title") + model.of("summary")]
    assert {body["model"] for body in asked} == {"small"}
    assert len(asked) > 3
    assert all(len(told(body)) // 5 + body["max_tokens"] < 2048 for body in asked)

    api.call("DELETE", f"profiles/{writer}/")
    talk.fill(6, 600)
    assert (talk.compact()["status"], model.of("summary")[-1].body["model"]) == ("committed", "scripted")


@pytest.mark.one_process
def test_an_endpoint_that_is_silent_on_long_prompts_gets_short_ones(new_stack, model):
    talk = Talk.on(new_stack(XSESSION_SILENCE_SECONDS="2").start().client(), model, context_window=65_536)
    talk.fill(3, 2500)
    model.queue(Say(SUMMARY, pause_after=0), purpose="summary")

    assert talk.compact()["status"] == "committed"

    silent, shorter, *_ = (len(request.text) for request in model.of("summary"))
    assert shorter < silent / 3


def test_the_answer_of_a_long_tool_turn_is_sent_with_the_next_message(talk, model):
    talk.add("user", "Plan the delivery to Oslo.")
    for _ in range(22):
        talk.add("assistant", prose(400), tool_calls=[{"id": "a", "name": "look", "arguments": "{}"}])
        talk.add("tool", "Clear.", tool_call_id="a")
    talk.add("assistant", OPTIONS)

    turn = talk.say("Take option B.")

    assert (turn["notices"], [summary["status"] for summary in talk.settled()]) == ([], ["committed"])
    *_, asked, answered, last = (message["content"] for message in model.of("turn")[-1].messages)
    assert (asked, answered, last[-14:]) == ("Plan the delivery to Oslo.", OPTIONS, "Take option B.")


def test_an_edited_question_is_sent_with_the_exchange_before_it(offline):
    offline.fill(3)
    offline.add("user", "Which ways are there?")
    offline.add("assistant", OPTIONS)
    question = offline.add("user", "Take option A.")
    offline.add("assistant", prose(2000))
    assert offline.write_summary()["plan"]["through_seq"] == question["seq"] - 1
    assert "assistant" not in [
        m["role"] for m in offline.get("request/")["messages"] if m["content"] == OPTIONS
    ]

    turn = offline.api.post(f"messages/{question['id']}/edit/", content="Take option B.")
    offline.api.post(f"turns/{turn['id']}/stop/")

    assert {"role": "assistant", "content": OPTIONS} in offline.get("request/")["messages"]


def test_the_files_of_summarised_turns_are_named_and_can_be_read_again(talk, model):
    files = [
        talk.api.call("POST", f"{talk.route}attachments/", files={"file": file})["id"]
        for file in (("wiring.png", png()), ("prices.csv", b"item,price\nbolt,0.4071\n"))
    ]
    talk.api.ended(talk.post("turns/", content="Look at these.", attachments=files))
    talk.fill(4)
    assert talk.compact()["status"] == "committed"
    model.queue(Say(calls=[("read_attachment", {"name": "prices.csv"})]))

    talk.say()

    first, second = model.of("turn")[-2:]
    assert f"{FILES}\n- wiring.png (with message 1)\n- prices.csv (with message 1)" in first.text
    assert "bolt,0.4071" in second.messages[-1]["content"]


@pytest.mark.parametrize(("find_rules", "rules"), [(True, [MISSED]), (False, [])])
def test_a_summariser_nominates_rules_only_where_rules_are_found(talk, model, find_rules, rules):
    talk.api.patch(talk.route, find_rules=find_rules)
    talk.add("user", TYPED)
    talk.fill(4)
    model.queue(quoting(f'- "{MISSED}"'), purpose="summary")

    assert (talk.compact()["status"], talk.rules()) == ("committed", rules)


def test_a_programs_own_summariser_nominates_rules_too(offline):
    offline.add("user", TYPED)
    offline.fill(4)
    assert (offline.write_summary(quoting(f'- "{MISSED}"'))["status"], offline.rules()) == (
        "committed",
        [MISSED],
    )
