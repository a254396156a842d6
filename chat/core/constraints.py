"""The list of standing rules: how it grows, which rules hold, and which fit their share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chat.core.excerpts import from_both_ends
from chat.core.messages import Message
from chat.core.rules import find_rules, reverses
from chat.core.rules.quotes import plain, typed_quotes
from chat.core.tokens import estimate_text

COMPARED = 200
"""A new rule is compared with this many earlier ones, so its cost does not grow with the list."""
NOMINATIONS = 3
"""The most rules that one answer of the summariser can add."""
MOST_NOMINATED = 10
"""The most of the summariser's rules that stand at once."""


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
    """The numbers of the earlier rules that it reverses or repeats."""
    nominated: bool = False
    """The summariser pointed it out, so it is older than its number says."""


@dataclass(frozen=True, slots=True)
class Nomination:
    text: str
    seq: int


def standing(rules: Sequence[Rule]) -> list[Rule]:
    """Those that no later rule has replaced, in the order in which the user said them."""
    replaced = {number for rule in rules for number in rule.replaces}
    holding: list[Rule] = []
    for rule in rules:
        if rule.number not in replaced:
            later = (at for at, other in enumerate(holding) if other.seq > rule.seq) if rule.nominated else ()
            holding.insert(next(iter(later), len(holding)), rule)
    return holding


def stated_in(message: Message) -> list[str]:
    """The rules that a message states. Only users make rules, never an answer or a tool result."""
    return find_rules(message.content) if message.role == "user" else []


def adopt(texts: Sequence[str], rules: Sequence[Rule], *, seq: int, number: int) -> list[Rule]:
    """The rules that `texts` add to `rules`, numbered from `number`.

    A rule that is said again replaces itself, so that it wins over those that came between.
    """
    holding, added = standing(rules), list[Rule]()
    if [plain(rule.text) for rule in holding[-len(texts) :]] == [*map(plain, texts)]:
        return []
    for text in texts:
        if holding and plain(holding[-1].text) == plain(text):
            continue
        replaces = replaced_by(text, holding)
        added.append(Rule(number + len(added), text, seq, replaces=replaces))
        holding = [*(rule for rule in holding if rule.number not in replaces), added[-1]]
    return added


def nominated(quotes: Sequence[str], messages: Iterable[Message]) -> list[Nomination]:
    """The likeliest rules among a summariser's `quotes` that a user typed, and that the finder missed."""
    scores: dict[Nomination, float] = {}
    for message in messages:
        if message.role == "user" and (typed := list(typed_quotes(quotes, message.content))):
            found = stated_in(message)
            scores |= {
                Nomination(text, message.seq): odds for odds, text in typed if not overlaps(text, found)
            }
    last_said = {plain(each.text): each for each in scores}.values()
    best = sorted(last_said, key=lambda each: -scores[each])[:NOMINATIONS]
    return [each for each in scores if each in best]


def adopt_nominated(
    nominations: Sequence[Nomination], rules: Sequence[Rule], *, number: int, dropped: Sequence[Rule] = ()
) -> list[Rule]:
    """The rules that `nominations` add to `rules`. None undoes what the user has said or done since."""
    added: list[Rule] = []
    for each in nominations:
        known = [*rules, *added]
        holding = standing(known)
        since = [rule for rule in known if rule.seq >= each.seq]
        if (
            sum(rule.nominated for rule in holding) >= MOST_NOMINATED
            or overlaps(each.text, (rule.text for rule in (*dropped, *since)))
            or any(reverses(rule.text, each.text) for rule in since[:COMPARED])
            # A reworded rule no longer says which of its message's sentences it was.
            or any(rule.edited and rule.seq == each.seq for rule in (*rules, *dropped))
        ):
            continue
        replaces = replaced_by(each.text, [rule for rule in holding if rule.seq < each.seq])
        added.append(Rule(number + len(added), each.text, each.seq, replaces=replaces, nominated=True))
    return added


def overlaps(text: str, others: Iterable[str]) -> bool:
    """Whether one of `others` is `text`, a clause of it, or the sentence around it."""
    own = plain(text)
    return any(other and (other in own or own in other) for other in map(plain, others))


def replaced_by(text: str, earlier: Sequence[Rule]) -> tuple[int, ...]:
    """The numbers of the rules that `text` reverses or repeats."""
    own, compared = plain(text), from_both_ends(earlier)[:COMPARED]
    return tuple(sorted(r.number for r in compared if plain(r.text) == own or reverses(text, r.text)))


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
