from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.core.budget import Budget, TooLarge
from chat.core.compaction import MAX_PIECES, Fold
from chat.core.conversation import Conversation
from chat.core.memory import Summary
from chat.core.messages import Message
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
)

SMALL = Budget.of(8192)


def forget(request):
    return FORGETFUL


@seeded
@given(histories, st.sampled_from([4000, 8192, 32768]), st.randoms(use_true_random=False))
def test_whatever_the_summariser_does_requests_fit_and_originals_stay(history, window, random):
    budget = Budget.of(window)
    conversation, appended = Conversation(budget, system="Be brief."), []

    def summarise(request):
        assert estimate_request(request) + request.max_output_tokens <= window - budget.safety_reserve
        assert ([message.role for message in request.messages], request.tools) == (["system", "user"], ())
        return random.choice([FORGETFUL, FORGETFUL, FORGETFUL, "I'm sorry.", request.messages[1].content])

    for message in history:
        with suppress(TooLarge):
            appended.append(conversation.append(message))
        if conversation.build().should_prepare:
            before = list(conversation.summaries)
            outcome = conversation.compact(summarise)
            if outcome and outcome.summary:
                assert conversation.context().tail[0].role == "user"
            else:
                assert conversation.summaries == before
        built = conversation.build()
        assert_providers_accept(built.request.messages)
        assert estimate_request(built.request) <= budget.input_limit
    assert conversation.messages == appended


def test_pins_rules_and_facts_outlive_twenty_forgetful_summaries():
    conversation = Conversation(SMALL)
    conversation.append(Message("user", "The ticket is BILL-4821. Never use Docker in your answers."))
    conversation.append(Message("assistant", "A pinned   answer,\nword for word.", pinned=True))
    while len(conversation.summaries) < 20:
        chat(conversation, 5, CHATTER * 10 + f"see part_{len(conversation.messages)}.txt")
        if conversation.build().should_prepare:
            assert conversation.compact(forget).summary
            assert conversation.build().pressure < 0.6
    memory = conversation.build().request.messages[0].content
    for text in ("BILL-4821", "Never use Docker in your answers.", "A pinned   answer,\nword for word."):
        assert text in memory


def test_a_fact_that_one_summary_mentions_is_carried_when_the_next_forgets_it():
    conversation = Conversation(SMALL)
    conversation.append(Message("user", "The ticket is BILL-4821."))
    chat(conversation, 10)
    first = conversation.compact(lambda request: FORGETFUL + " BILL-4821 is open.", manual=True)
    assert first.gates[-1].detail == "It mentions 1 of 1 key facts."
    chat(conversation, 10)
    second = conversation.compact(forget, manual=True)
    assert second.gates[-1].detail == "It mentions 0 of 1 key facts. 1 more are carried beside it."
    assert "BILL-4821" in text_of(conversation.build())


def test_a_reversed_rule_is_gone_with_its_numbers():
    conversation = Conversation(SMALL)
    for limit in (300, 500):
        conversation.append(Message("user", f"Always keep your answers under {limit} words."))
        chat(conversation, 10)
        conversation.compact(forget, manual=True)
    assert "500 words" in text_of(conversation.build())
    assert "300" not in text_of(conversation.build())


def long_history(turns):
    for n in range(turns):
        yield Message("user", f"question {n}?", seq=2 * n + 1)
        yield Message("assistant", CHATTER * 20, seq=2 * n + 2)


def test_a_long_history_is_folded_in_pieces_each_on_the_summary_before_it():
    fold, prompts = Fold(None, long_history(40), SMALL), []
    while not fold.done:
        prompts.append(fold.request().messages[1].content)
        outcome = fold.accept(f"{FORGETFUL} Piece {len(prompts)}.")
    assert len(prompts) == 4
    assert "Piece 3." in prompts[3]
    assert all(sum(f"question {n}?" in prompt for prompt in prompts) == 1 for n in range(40))
    assert outcome.summary.through_seq == 80


def test_the_first_failed_piece_stops_the_fold():
    fold = Fold(None, long_history(40), SMALL)
    assert fold.accept("I'm sorry.").summary is None
    assert fold.done


@pytest.mark.parametrize("pieces", [1, MAX_PIECES])
def test_a_fold_reads_no_more_than_its_pieces_hold(pieces):
    history = long_history(10**9)
    fold = Fold(None, history, SMALL, max_pieces=pieces)
    assert len(fold.pieces) == pieces
    assert f"question {fold.through_seq // 2 - 1}?" in fold.pieces[-1]


def test_a_summary_from_a_larger_window_is_folded_too():
    history = numbered([Message("user", "Hi"), Message("assistant", "Hello")], start=9)
    fold = Fold(Summary(CHATTER * 400 + "LAST", 8), history, SMALL)
    assert "LAST" in fold.pieces[-1]
    while not fold.done:
        assert estimate_request(fold.request()) <= SMALL.input_limit
        fold.accept(FORGETFUL)


def test_one_turn_is_nothing_to_compact():
    conversation = Conversation(SMALL)
    chat(conversation, 1)
    assert conversation.compact(forget, manual=True) is None
