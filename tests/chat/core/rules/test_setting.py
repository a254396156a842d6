"""One sentence is a rule in one message and not in another. None of these is among the training examples."""

import pytest

from chat.core.rules import find_rules
from chat.core.rules.finder import MOST

REQUEST = (
    "Write a Python script that renames the photos in a folder after the date that they were taken. "
    "It must skip files with no date. Use only the standard library. The script should print what it did."
)


@pytest.mark.parametrize(
    "message",
    [
        REQUEST,
        "Write a toast for my brother's wedding. Keep it under 150 words.",
        "Describe a thunderstorm in under 100 words, and don't use the word rain.",
        "Build a login form.\n\nRequirements:\n1. Passwords must have 12 characters\n2. Use no framework",
        "Escribe un cuento sobre un dragón. Debe tener un final feliz. No más de 200 palabras.",
        "Напиши поздравление коллеге. Оно должно быть коротким.",
        "写一首关于秋天的诗。不要超过八行。",
    ],
)
def test_a_demand_on_one_piece_of_work_is_no_rule(message):
    assert find_rules(message) == []


@pytest.mark.parametrize(
    "order", ["{request} {rule}", "{rule}\n\n{request}", "{request}\n\n{rule}\n\nThanks"]
)
@pytest.mark.parametrize(
    "rule",
    [
        "From now on, explain your code in Portuguese.",
        "By the way, I prefer short variable names.",
        "In all your answers, always use British spelling.",
        "Ab jetzt antworte bitte immer auf Deutsch.",
    ],
)
def test_a_rule_that_says_that_it_lasts_is_found_inside_a_request(order, rule):
    assert find_rules(order.format(request=REQUEST, rule=rule)) == [rule]


def test_a_very_long_list_gives_the_rules_at_its_ends():
    listed = [f"Never use port {number}." for number in range(300)]
    found = find_rules("My rules:\n" + "\n".join(listed))
    assert found == listed[: MOST // 2] + listed[-MOST // 2 :]
