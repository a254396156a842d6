"""The model and tool loop, with the two built-in tools."""

import json

import pytest

from tests.chat.context.talk import Talk, prose
from tests.chat.provider.test_cases import CASES, play
from tests.support.model import ANSWER, Fail, Say
from tests.support.usage import usage_of

pytestmark = pytest.mark.one_process

READ = ("read_conversation", {"message": 1})


@pytest.fixture
def talk(stack, model):
    return Talk.on(stack.client(), model)


def offered(request):
    return [tool["function"]["name"] for tool in request.body.get("tools", [])]


def test_after_a_compaction_the_model_can_search_and_read_the_originals(talk, model):
    talk.add("user", f"{prose(300)} the Пароль of the wine cellar is marmalade {prose(1500)} the end")
    talk.add("assistant", "Noted.")
    talk.fill(2)
    talk.say()
    talk.compact()
    talk.api.patch(f"conversations/{talk.id}/", memory="off")
    model.queue(
        Say(calls=[("search_conversation", {"query": "пароль Cellar combination"})], usage=(900, 5)),
        Say("Reading.", calls=[("read_conversation", {"message": "1"})], usage=(1000, 5)),
        Say("Marmalade.", usage=(1100, 5)),
    )

    with talk.api.socket(talk.id) as socket:
        socket.until("ready")
        turn = talk.say("What opens the cellar?")
        socket.until("turn.ended")

    before, asked, searched, read = model.of("turn")
    assert (offered(before), offered(asked)) == ([], ["search_conversation", "read_conversation"])
    assert "marmalade" not in asked.text
    assert "[message 1," in searched.messages[-1]["content"]
    assert "marmalade" in searched.messages[-1]["content"]
    assert "[more at message 1, offset" in read.messages[-1]["content"]
    assert "[excerpt" not in read.messages[-1]["content"]
    assert turn["usage"] == usage_of(3000, 15)
    assert socket.text() == "Reading.Marmalade."
    assert [m["role"] for m in talk.messages()[-5:]] == ["assistant", "tool"] * 2 + ["assistant"]


def test_the_models_mistakes_come_back_as_results(talk, model):
    wrong = [("nothing", {}), ("read_conversation", "{oops"), ("read_conversation", {"message": [1]})]
    model.queue(Say(calls=[*wrong, ("search_conversation", {"query": 7})]))

    assert talk.say()["status"] == "completed"

    results = [message["content"] for message in model.of("turn")[1].messages if message["role"] == "tool"]
    assert [result[:6] for result in results] == ["Error:"] * 4


@pytest.mark.parametrize(
    ("calls", "reason", "steps", "not_run"), [(1, "step_limit", 25, 0), (20, "tool_call_limit", 3, 10)]
)
def test_a_cap_ends_the_turn_cleanly_and_the_next_goes_on(talk, model, calls, reason, steps, not_run):
    model.always(Say(calls=[("read_conversation", {"message": 999}, "same")] * calls))

    turn = talk.say()

    assert (turn["status"], turn["finish_reason"]) == ("completed", reason)
    assert reason in [notice["code"] for notice in turn["notices"]]
    assert len(model.of("turn")) == steps
    results = [message["content"] for message in talk.messages() if message["role"] == "tool"]
    assert (len(results), sum("not run" in result for result in results)) == (calls * steps, not_run)
    model.always(ANSWER)
    assert talk.api.ended(talk.post("continue/"))["finish_reason"] == "stop"


def test_the_budget_is_checked_after_every_tool_step(talk, model):
    talk.fill_to(0.72)
    model.queue(Say(calls=[READ]))

    assert talk.say()["notices"] == []

    assert [request.purpose for request in model.requests] == ["turn", "summary", "turn"]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "tool_calls" in case["expect"]])
def test_a_providers_tool_calls_are_stored_and_replayed(talk, model, name):
    play(model, name)

    assert talk.say()["status"] == "completed"

    expected = CASES[name]["expect"]["tool_calls"]
    stored = [call for message in talk.messages() for call in message["tool_calls"]]
    sent = model.of("turn")[-1].messages
    replayed = [call for message in sent for call in message.get("tool_calls", [])]
    assert [{key: call[key] for key in ("name", "arguments")} for call in stored][
        -len(expected) :
    ] == expected
    assert [json.loads(call["function"]["arguments"]) for call in replayed] == [
        c["arguments"] for c in stored
    ]
    assert [call["id"] for call in replayed] == [m["tool_call_id"] for m in sent if m["role"] == "tool"]


@pytest.mark.parametrize("name", ["tools-length-mid-args", "socket-cut-in-tool-call"])
def test_a_call_that_was_cut_is_neither_stored_nor_run(talk, model, name):
    play(model, name)

    talk.say()

    assert not any(message["tool_calls"] or message["role"] == "tool" for message in talk.messages())
    assert talk.say()["status"] == "completed"


@pytest.mark.parametrize(
    ("name", "field"),
    [("gemini-thought-signature", "thought_signature"), ("deepseek-reasoning-echo", "reasoning_content")],
)
def test_provider_only_fields_go_back_only_to_their_profile(talk, model, name, field):
    play(model, name)
    talk.say()
    assert field in json.dumps(model.of("turn")[1].body)

    talk.api.patch(talk.route, profile=talk.api.profile(model, name="Other")["id"])

    assert field not in json.dumps(talk.get("request/"))


def test_the_user_is_told_when_the_endpoint_refuses_tools(talk, model):
    talk.fill(3)
    talk.compact()
    model.queue(Fail(400, "scripted does not support tools"))

    turn = talk.say()

    assert (turn["status"], [n["code"] for n in turn["notices"]]) == ("completed", ["tools_unsupported"])
    assert talk.get("context/")["parts"]["tools"] == 0


def test_a_profile_without_tools_is_offered_none(stack, model):
    talk = Talk.on(stack.client(), model, tools=False)
    talk.fill(3)
    talk.compact()

    talk.say()

    assert "tools" not in model.of("turn")[0].body
