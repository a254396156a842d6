import pytest

from chat.core.constraints import (
    MOST_NOMINATED,
    NOMINATIONS,
    Nomination,
    Rule,
    adopt_nominated,
    nominated,
    standing,
)
from chat.core.messages import Message
from chat.core.rules import find_rules

# In a language that the finder has no word of.
MISSED = "Vastaa minulle jatkossa pelkästään suomeksi, kiitos paljon ja hyvää päivänjatkoa sinullekin."
TYPED = f"Write a short note to the plumber about the tap. {MISSED}"


def user(text, seq=1):
    return Message("user", text, seq=seq)


@pytest.mark.parametrize("quote", [MISSED, f"- “{MISSED.upper()}”", "1. vastaa minulle  jatkossa"])
def test_a_quotation_of_the_user_gives_their_whole_sentence(quote):
    assert find_rules(TYPED) == []
    assert nominated([quote], [user(TYPED, 3)]) == [Nomination(MISSED, 3)]


@pytest.mark.parametrize(
    "message",
    [
        user("Write a short note to the plumber."),
        Message("assistant", MISSED, seq=2),
        Message("tool", MISSED, seq=2),
        user(f"What does this mean?\n```\n{MISSED}\n```"),
        user(f"> {MISSED}\n\nIs that Finnish?"),
        user(f'He ended with "{MISSED}" and left.'),
        user(f"Here is the mail that I got:\n\n{MISSED}\n\nWhat do I say?"),
    ],
)
def test_what_the_user_did_not_type_is_never_accepted(message):
    assert nominated([MISSED], [message]) == []


def test_nor_is_a_question_a_task_or_what_the_finder_has_already():
    said = ["What is the capital of Peru?", "Write a poem about the sea.", "Never use tabs."]
    assert nominated([*said, "use tabs"], [user(text, seq) for seq, text in enumerate(said, 1)]) == []


def test_a_summariser_that_nominates_everything_adds_few():
    rules = []
    for start in range(1, 100, 10):
        messages = [
            user(TYPED.replace("kiitos", f"kiitos{'a' * seq}"), seq) for seq in range(start, start + 10)
        ]
        accepted = nominated([message.content for message in messages], messages)
        assert len(accepted) <= NOMINATIONS
        rules += adopt_nominated(accepted, rules, number=len(rules) + 1)
    assert len(rules) == MOST_NOMINATED


def test_an_old_rule_takes_its_place_before_newer_ones():
    rules = [Rule(1, "Be brief.", 1), Rule(2, "Prices in yen.", 9), Rule(3, "No tables.", 12, edited=True)]
    rules += adopt_nominated([Nomination("Prices in euros.", 5)], rules, number=4)
    assert [rule.number for rule in standing(rules)] == [1, 4, 2, 3]


def test_it_reverses_an_older_rule_and_is_refused_after_a_newer_reversal():
    nomination = [Nomination("Don't use tabs.", 5)]
    assert adopt_nominated(nomination, [Rule(1, "Use tabs.", 1)], number=2)[0].replaces == (1,)
    assert adopt_nominated(nomination, [Rule(1, "Use tabs.", 9)], number=2) == []


@pytest.mark.parametrize(
    ("rules", "dropped"),
    [
        ([Rule(1, "Prices in euros.", 5)], []),
        ([], [Rule(1, "prices in euros", 2)]),
        ([], [Rule(1, "in euros", 5)]),
        ([Rule(1, "Use pounds.", 5, edited=True)], []),
        ([], [Rule(1, "Use pounds.", 5, edited=True)]),
    ],
)
def test_a_rule_that_is_listed_dropped_or_reworded_does_not_come_again(rules, dropped):
    assert adopt_nominated([Nomination("Prices in euros.", 5)], rules, number=2, dropped=dropped) == []
