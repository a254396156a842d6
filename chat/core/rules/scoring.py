"""The classifier: logistic regression on a sentence's words and cues, and on the message around it."""

import zlib
from array import array
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import combinations, pairwise

from chat.core.rules.pastes import Sentence

WEIGHTS = "weights.bin"
"""One signed byte for each slot, deflated. `python -m bench.fit_rules` writes it."""
SLOTS = 1 << 19
STEPS = 50
"""Of a weight's byte, to one unit of log odds."""

EXPLICIT = ("lasting", "taste", "always")
"""The cues by which a sentence itself says that it lasts."""
_NEAR = frozenset(
    {"task", "question", "request", "lasting", "taste", "social", "moment", "me", "we", "pointing"}
)


@dataclass(frozen=True, slots=True)
class Setting:
    """What is known of a sentence from the message that it is in."""

    size: int
    """Of the whole message, in characters."""
    before: tuple[Sentence, ...]
    after: tuple[Sentence, ...]
    pasted: bool
    """The message has code, a quotation or a document."""


def score(sentence: Sentence, setting: Setting) -> float:
    """The log odds that it is a standing rule."""
    weights, groups = _weights(), slots(sentence, setting)
    sums = (sum(weights[slot] for slot in group) for group in groups)
    return sum(total * value for total, value in zip(sums, values(*map(len, groups)), strict=True)) / STEPS


def slots(sentence: Sentence, setting: Setting) -> list[set[int]]:
    """Its features, in four groups. They are hashed, so the weights are of one size and hold no text."""
    signs = _signs(sentence)
    groups = (
        _of_words(sentence),
        _of_ends(sentence),
        _of_cues(sentence, signs),
        _of_setting(sentence, setting, signs),
    )
    return [{zlib.crc32(name.encode(errors="replace")) % SLOTS for name in group} for group in groups]


def values(words: int, ends: int, cues: int, setting: int) -> tuple[float, ...]:
    """What a feature of each group counts for, given how many there are.

    The words of a long sentence each count for less, or its topic would outweigh "I prefer".
    """
    return 4 / words**0.5, 0.6, 1, 0.5


@cache
def _weights() -> "array[int]":
    return array("b", zlib.decompress(files(__package__).joinpath(WEIGHTS).read_bytes()))


def _of_words(sentence: Sentence) -> Iterator[str]:
    words = sentence.reading.words
    yield from words
    yield from map(" ".join, pairwise(words))
    for word in words:
        yield from (f"{word[:size]}-" for size in (4, 6) if len(word) >= size)
        yield from (f"-{word[-size:]}" for size in (2, 3, 4) if len(word) > size)


def _of_ends(sentence: Sentence) -> Iterator[str]:
    """The verb's mood shows in the first word, or in the last."""
    words = sentence.reading.words
    first, last = words[1], words[-2]
    yield from (f"^{first}", "^" + " ".join(words[1:3]), f"{last}$")
    yield from (f"^-{first[-size:]}" for size in (1, 2, 3))
    yield from (f"-{last[-size:]}$" for size in (1, 2, 3, 4))


def _signs(sentence: Sentence) -> list[str]:
    reading = sentence.reading
    marks = {"asked": sentence.asked, "number": "0" in reading.words, "symbols": "=" in reading.words}
    return sorted({*reading.cues, *(f"^{cue}" for cue in reading.opens), *filter(marks.get, marks)})


def _of_cues(sentence: Sentence, signs: list[str]) -> Iterator[str]:
    language = sentence.reading.language
    length = bisect((4, 5, 7, 10, 40), len(sentence.reading.words))
    yield from ("=", f"={language}", f"=length {length}", f"={language} length {length}")
    yield from (f"={sign}" for sign in signs)
    yield from (f"={language} {sign}" for sign in signs)
    yield from (f"={one} {other}" for one, other in combinations(signs, 2))
    if sentence.passage.text[-1] in ":：!！":
        yield f"=ends {sentence.passage.text[-1]}"


def _of_setting(sentence: Sentence, setting: Setting, signs: list[str]) -> Iterator[str]:
    """A long request says much against "keep it short", and little against "from now on, keep it short"."""
    before, after = setting.before, setting.after
    kind = next((cue for cue in EXPLICIT if cue in sentence.reading.cues), "plain")
    rest = bisect((1, 60, 120, 200, 350, 700, 1500), setting.size - len(sentence.passage.text))
    broad = [
        *(["long"] if rest > 3 else []),
        *(["pasted"] if setting.pasted else []),
        *(["after task"] if any(other.asks_for_work for other in before) else []),
        *(["item"] if sentence.item else []),
    ]
    fine = [
        f"rest {rest}",
        f"before {bisect((1, 2, 3, 5), len(before))}",
        f"after {bisect((1, 2, 3, 5), len(after))}",
        *(["inside"] if len(before) > 1 and len(after) > 1 else []),
        *(f"earlier {cue}" for other in before[-3:] for cue in other.reading.cues & _NEAR),
        *(f"later {cue}" for other in after[:3] for cue in other.reading.cues & _NEAR),
        *(f"last asked {other.asked}" for other in after[-1:]),
        *(f"opening {word}" for other in before[:1] for word in other.reading.words[1:4]),
        *(f"near {sign}" for other in (*before[-1:], *after[:1]) for sign in other.reading.cues),
    ]
    yield from (f"~{kind} {feature}" for feature in (*broad, *fine))
    for feature in broad or ["chat"]:
        yield from (f"~{feature} {sign}" for sign in signs)
