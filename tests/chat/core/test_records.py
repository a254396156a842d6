"""The place of recalled records in a request."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.core.budget import RECALL_SHARE, Budget, Correction, TooLarge
from chat.core.conversation import Conversation
from chat.core.memory import Context, Summary
from chat.core.messages import Message, Tool, ToolCall
from chat.core.records import Record
from chat.core.request import add_recall, build
from chat.core.tokens import estimate_request
from tests.chat.core.histories import (
    CHATTER,
    FORGETFUL,
    assert_providers_accept,
    histories,
    seeded,
    texts,
)

SMALL = Budget.of(8192)
ASKED = Message("user", "When did we go?", seq=900)
COMPACTED = Context(tail=[ASKED], summary=Summary(FORGETFUL, 899))
SAID = (
    "Hey Jo! We went to the lake last Friday, and it was great. The kids loved the boats, so we'll go back "
)


def found(count, start=1):
    return [
        Record(f"{SAID}in the spring, if the weather holds.", "User", f"2031-04-{seq // 4 % 28 + 1:02}", seq)
        for seq in range(start, start + count)
    ]


def test_records_are_dated_numbered_by_rank_and_come_before_the_users_words():
    records = [
        Record("On Friday.", "Assistant", "2031-04-02", 8, ref="a"),
        Record(ASKED.content, "User", "2031-05-01", ASKED.seq),
        Record(CHATTER * 400, "User", "2031-04-01", 1),
        Record("When?", "User", "2031-04-02", 7, ref="b"),
        Record("We like lakes.", "User", "2030-01-01", where="the chat Trips", ref="c"),
    ]
    built = build(replace(COMPACTED, recall=records), SMALL)
    assert [(record.number, record.ref) for record in built.recalled] == [(1, "a"), (2, "b"), (3, "c")]
    assert built.request.messages[-1].content.splitlines()[2:] == [
        "[From 2031-04-02]",
        "[2] User: When?",
        "[1] Assistant: On Friday.",
        "[From 2030-01-01, the chat Trips]",
        "[3] User: We like lakes.",
        "</recalled_records>",
        "",
        ASKED.content,
    ]


def test_a_small_window_has_room_for_thousands_of_characters():
    built = build(replace(COMPACTED, recall=found(200)), SMALL)
    assert sum(len(record.text) for record in built.recalled) > 7500
    assert built.parts["recall"] <= SMALL.input_limit * RECALL_SHARE


@seeded
@given(histories, st.sampled_from([2048, 8192]), st.sampled_from([1.0, 1.4]), st.lists(texts, max_size=9))
def test_recall_fits_and_changes_nothing_but_the_last_user_message(history, window, ratio, said):
    budget = replace(Budget.of(window), correction=Correction(ratio))
    context = Context("Be brief.", history, Summary(FORGETFUL, 0), recall=())
    try:
        without = build(context, budget)
    except TooLarge:
        return
    built = build(replace(context, recall=[Record(text, "User", "2031-04-01") for text in said]), budget)
    assert_providers_accept(built.request.messages)
    assert built.budget.count(estimate_request(built.request)) <= built.tokens <= budget.input_limit
    assert (built.pressure, built.left_out) == (without.pressure, without.left_out)
    pairs = enumerate(zip(built.request.messages, without.request.messages, strict=True))
    changed = [index for index, (one, other) in pairs if one != other]
    assert changed == ([built.request.stable_messages] if built.recalled else [])


@pytest.mark.parametrize("window", [2048, 8192])
def test_the_stable_prefix_is_sent_again_until_the_next_compaction(window):
    conversation, prefix = Conversation(Budget.of(window), system="Be brief."), ()
    for turn in range(90):
        conversation.append(Message("user", f"Never use tool {turn}." if turn % 30 == 0 else "And then?"))
        if conversation.build().should_prepare:
            assert conversation.compact(lambda request: FORGETFUL).summary
            prefix = ()
        built = add_recall(conversation.build(), found(30, start=1000 + turn))
        assert built.recalled
        assert built.request.messages[: len(prefix)] == prefix
        prefix = built.request.messages[: built.request.stable_messages]
        assert len(prefix) == len(built.request.messages) - 1
        conversation.append(Message("assistant", CHATTER * 5))
    assert conversation.summaries


def test_a_turn_keeps_its_records_until_a_result_needs_their_room():
    earlier = [Message("user", "Go", seq=898), Message("assistant", CHATTER * 200, seq=899)]
    context = Context(tail=[*earlier, ASKED], tools=[Tool("look", "Looks.", {})], recall=found(200))
    first = build(context, SMALL)

    def after(result):
        call = Message("assistant", tool_calls=(ToolCall("a", "look", "{}"),), seq=901)
        tail = [*context.tail, call, Message("tool", result, tool_call_id="a", seq=902)]
        return build(replace(context, tail=tail, recall=first.recalled), SMALL)

    assert after(CHATTER * 5).request.messages[:-2] == first.request.messages
    crowded = after(CHATTER * 60)
    assert 0 < len(crowded.recalled) < len(first.recalled)
    assert (crowded.recalled, crowded.left_out) == (first.recalled[: len(crowded.recalled)], False)


def test_turns_that_are_left_out_anyway_leave_recall_its_share():
    tail = [Message(("assistant", "user")[seq % 2], CHATTER * 5, seq=seq) for seq in range(301, 502)]
    built = build(Context(tail=tail, recall=found(200)), SMALL)
    assert built.parts["recall"] > SMALL.input_limit * RECALL_SHARE * 0.95
