import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.core.constraints import adopt, standing
from chat.core.rules import find_rules

EUROS, YEN, BRIEF = "Always in euros.", "Always in yen.", "Keep your answers short."


def said(*messages):
    rules = []
    for seq, message in enumerate(messages, 1):
        rules += adopt(find_rules(message), rules, seq=seq, number=len(rules) + 1)
    return rules


def holding(*messages):
    return [rule.text for rule in standing(said(*messages))]


@pytest.mark.parametrize("again", [EUROS, "always in euros", "ALWAYS  in euros!"])
def test_a_rule_said_again_wins_over_those_between(again):
    assert holding(EUROS, YEN, again) == [YEN, again]


def test_so_it_does_within_one_message():
    assert holding(f"{EUROS} {YEN} {EUROS}") == [YEN, EUROS]
    assert holding(EUROS, f"{YEN} {EUROS}") == [YEN, EUROS]


def test_a_rule_that_was_reversed_holds_again_when_it_is_said_again():
    assert holding("Never use emojis.", "You can use emojis now.", "Never use emojis.") == [
        "Never use emojis."
    ]


def test_rules_that_every_message_repeats_are_stored_once():
    assert len(said(*[f"{EUROS} {BRIEF}"] * 5, BRIEF)) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from([EUROS, YEN, BRIEF]), min_size=1, max_size=3), max_size=6))
def test_the_list_is_each_rule_once_in_the_order_last_said(messages):
    every = [text for message in messages for text in message]
    assert holding(*map(" ".join, messages)) == [*dict.fromkeys(reversed(every))][::-1]
