import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.core.budget import Budget, Correction, TooLarge
from chat.core.constraints import Rule
from chat.core.conversation import Conversation
from chat.core.memory import LEFT_OUT, RULES_OVER, Context, Summary
from chat.core.messages import Message, Tool, ToolCall
from chat.core.request import build, check_turn, to_unpin
from chat.core.tokens import estimate_request
from tests.chat.core.histories import (
    CHATTER,
    FORGETFUL,
    assert_providers_accept,
    chat,
    histories,
    numbered,
    seeded,
    text_of,
    texts,
)

SMALL = Budget.of(8192)
RECALL = (Tool("recall", "Reads earlier messages.", {"type": "object"}),)
budgets = st.builds(
    lambda window, ratio: replace(Budget.of(window), correction=Correction(ratio)),
    st.sampled_from([2048, 3000, 8192, 12000, 32768]),
    st.sampled_from([1.0, 1.0, 1.4]),
)


@seeded
@given(histories, budgets, texts, st.data())
def test_every_request_fits_and_keeps_the_providers_rules_and_the_pins(history, budget, summary, data):
    pins = [m for m in history if m.content.strip() and len(m.content) < 150 and data.draw(st.booleans())][:2]
    pins = [replace(pin, tool_calls=()) for pin in pins if not pin.tool_calls]
    context = Context(
        "Be brief.",
        history,
        Summary(summary, 0) if summary.strip() else None,
        pins,
        [Rule(1, "Use tabs.", edited=True)],
        recall_tools=RECALL,
        gap=data.draw(st.booleans()),
    )
    asked = [m.content for m in history if m.role == "user" and m.content.strip()][-1:]
    try:
        built = build(context, budget)
    except TooLarge:
        with pytest.raises(TooLarge):
            check_turn(asked[0], context, budget)
        return
    assert_providers_accept(built.request.messages)
    assert built.budget.count(estimate_request(built.request)) <= built.tokens <= budget.input_limit
    for text in ["Be brief.", "Use tabs.", *asked, *(pin.content for pin in pins)]:
        assert text in text_of(built)
    said = [m.content for m in history if m.role != "tool" and m.content.strip()]
    if any(text not in text_of(built) for text in said):
        assert built.left_out
        assert LEFT_OUT in built.request.messages[0].content


def test_a_short_conversation_is_sent_as_it_is():
    history = numbered([Message("user", "Never use Docker.")])
    built = build(Context(tail=history, rules=[Rule(1, "Never use Docker.", 1)], recall_tools=RECALL), SMALL)
    assert (built.request.messages, built.request.tools, built.level) == (tuple(history), (), "green")


def test_the_largest_message_that_is_accepted_is_sent_whole_and_the_summary_gives_way():
    context = Context("Be brief.", summary=Summary(FORGETFUL, 4), rules=[Rule(1, "Use tabs.", 1)])
    with pytest.raises(TooLarge) as refusal:
        check_turn("word " * 10_000, context, SMALL)
    assert refusal.value.tokens == 10_006
    content = "word " * (refusal.value.limit - 6)
    check_turn(content, context, SMALL)
    built = build(replace(context, tail=[Message("user", content, seq=5)]), SMALL)
    assert built.request.messages[-1].content == content
    assert built.summary_left_out
    assert "Use tabs." in text_of(built)


def test_a_wild_correction_cannot_lock_a_conversation():
    budget = replace(SMALL, correction=Correction(3.0, 100_000))
    context = Context("word " * 2000, [Message("user", "Hi", seq=1)])
    check_turn("Hi", context, budget)
    assert build(context, budget).request.messages[-1].content == "Hi"


def test_old_turns_are_left_out_whole_at_a_cut_that_seldom_moves():
    conversation, cuts = Conversation(SMALL), []
    chat(conversation, 70)
    for _ in range(40):
        chat(conversation, 1)
        built = conversation.build()
        assert conversation.messages[built.first_seq - 1].role == "user"
        assert (built.left_out, built.level, built.pressure) == (True, "red", 1)
        assert built.tokens > SMALL.input_limit * 0.75
        cuts.append(built.first_seq)
    assert len(set(cuts)) <= 7


def exchange(result, arguments="{}"):
    call = ToolCall("a", "look", arguments)
    return [Message("assistant", tool_calls=(call,)), Message("tool", result, tool_call_id="a")]


def test_a_large_tool_result_is_a_marked_excerpt_and_brings_the_recall_tools():
    result = "START " + CHATTER * 40_000 + " END"
    built = build(
        Context(tail=numbered([Message("user", "Go"), *exchange(result)]), recall_tools=RECALL), SMALL
    )
    head, mark, tail = built.request.messages[-1].content.split("\n")
    assert (head[:5], tail[-3:], built.request.tools, built.left_out) == ("START", "END", RECALL, False)
    missing = len(result) - len(head) - len(tail)
    assert mark == f"[excerpt: {missing} characters left out at offset {len(head)} of message 3]"


def test_a_turn_of_many_steps_keeps_its_question_and_its_last_result():
    steps = [
        message for _ in range(60) for message in exchange(CHATTER * 50, json.dumps({"a": CHATTER * 50}))
    ]
    built = build(Context(tail=numbered([Message("user", "Go"), *steps, *exchange(CHATTER * 30)])), SMALL)
    sent = built.request.messages
    assert (sent[1].content, sent[-1].content, built.left_out) == ("Go", CHATTER * 30, True)
    assert all(isinstance(json.loads(call.arguments), dict) for m in sent for call in m.tool_calls)


def test_an_answer_longer_than_the_window_can_be_continued_from_its_end():
    history = numbered(
        [Message("user", "Write"), Message("assistant", CHATTER * 1000 + "STOPPED", partial=True)]
    )
    assert build(Context(tail=history), SMALL).request.messages[-2].content.endswith("STOPPED")


def test_rules_past_their_share_are_reported_and_a_persons_own_go_first():
    rules = [Rule(n, f"Rule {n}: {CHATTER}", n, edited=n == 100) for n in range(1, 201)]
    built = build(Context(tail=[Message("user", "Hi", seq=300)], rules=rules), SMALL)
    assert [rule for rule in rules if rule.text not in text_of(built)] == list(built.rules_left_out)
    assert {1, 100, 200}.isdisjoint(rule.number for rule in built.rules_left_out)
    assert RULES_OVER in text_of(built)


@pytest.mark.parametrize(
    "text",
    [
        "所有回答都请控制在三百字以内，并且不要使用任何表情符号。",
        "Пожалуйста, отвечай не длиннее 300 слов и не используй Docker в примерах.",
    ],
)
def test_forty_rules_fit_the_smallest_window(text):
    assert not build(Context(rules=[Rule(n, text, n) for n in range(1, 41)]), SMALL).rules_left_out


def test_the_largest_pins_are_the_ones_to_unpin():
    pins = numbered(Message("user", "word " * n) for n in (500, 2000, 900))
    assert [pin.seq for pin in to_unpin("", pins, SMALL)] == [2]
    assert to_unpin("", pins, Budget.of(32768)) == []
