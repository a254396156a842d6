"""The list of standing rules: how it grows, which rules hold, and which fit their share."""

from collections.abc import Sequence
from dataclasses import dataclass

from chat.core.excerpts import from_both_ends
from chat.core.messages import Message
from chat.core.rules import find_rules, reverses
from chat.core.tokens import estimate_text

COMPARED = 200
"""A new rule is compared with this many earlier ones, so its cost does not grow with the list."""


@dataclass(frozen=True, slots=True)
class Rule:
    number: int
    """Its place in the order in which a conversation's rules were made."""
    text: str
    seq: int = 0
    """The message that stated it; 0 if it has none."""
    edited: bool = False
    """A person wrote or changed it in the list, so its message does not say it."""
    replaces: tuple[int, ...] = ()
    """The numbers of the earlier rules that it reverses."""


def standing(rules: Sequence[Rule]) -> list[Rule]:
    """Those that no later rule has reversed."""
    replaced = {number for rule in rules for number in rule.replaces}
    return [rule for rule in rules if rule.number not in replaced]


def stated_in(message: Message) -> list[str]:
    """Only users make rules: never an answer or a tool result."""
    return find_rules(message.content) if message.role == "user" else []


def adopt(texts: Sequence[str], rules: Sequence[Rule], *, seq: int, number: int) -> list[Rule]:
    """The rules that `texts` add to `rules`, numbered from `number`. Saying one again adds nothing."""
    holding, added = standing(rules), list[Rule]()
    for text in texts:
        if any(rule.text.casefold() == text.casefold() for rule in holding):
            continue
        replaces = reversed_by(text, holding)
        added.append(Rule(number + len(added), text, seq, replaces=replaces))
        holding = [*(rule for rule in holding if rule.number not in replaces), added[-1]]
    return added


def reversed_by(text: str, earlier: Sequence[Rule]) -> tuple[int, ...]:
    compared = from_both_ends(earlier)[:COMPARED]
    return tuple(sorted(rule.number for rule in compared if reverses(text, rule.text)))


def line_of(rule: Rule) -> str:
    return f"\n- {rule.text}"


def within_share(rules: Sequence[Rule], tokens: int) -> tuple[list[Rule], list[Rule]]:
    """The standing rules that fit, and those that do not. What a person wrote in the list goes first."""
    holding, fitting = standing(rules), set[int]()
    for rule in sorted(from_both_ends(holding), key=lambda rule: not rule.edited):
        size = estimate_text(line_of(rule))
        if size <= tokens:
            tokens -= size
            fitting.add(rule.number)
    return (
        [rule for rule in holding if rule.number in fitting],
        [rule for rule in holding if rule.number not in fitting],
    )
