"""The part of a text that shows why it was found: plain text, and the offsets of the matches in it."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chat.index.forms import stems_of
from chat.index.terms import TERM, fold, fold_for_index, spaced
from chat.search.query import Needle

BEFORE = 60
LENGTH = 240

Span = tuple[int, int]


@dataclass(frozen=True)
class Snippet:
    text: str
    start: int
    matches: list[Span]


def snippet_of(text: str, needles: Sequence[Needle]) -> Snippet:
    """Begins shortly before the first match."""
    spans = sorted(_folded_spans(fold_for_index(text), needles)) or [(0, 0)]
    first = _unfold(text, spans[0][0])
    start = max(0, min(first - BEFORE, len(text) - LENGTH))
    if start:
        start = text.find(" ", start, first) + 1 or start
    end = min(len(text), max(start + LENGTH, _unfold(text, spans[0][1])))
    shown = text[start:end]
    skipped, length = len(fold(text[:start])), len(fold(shown))
    matches: list[Span] = []
    for left, right in itertools.takewhile(lambda span: span[0] < skipped + length, spans):
        left, right = _unfold(shown, left - skipped), _unfold(shown, right - skipped)
        if matches and left <= matches[-1][1]:
            left, right = matches[-1][0], max(right, matches.pop()[1])
        if left < right:
            matches.append((left, right))
    return Snippet(shown, start, matches)


def _folded_spans(folded: str, needles: Sequence[Needle]) -> Iterator[Span]:
    found = list(TERM.finditer(folded))
    terms = spaced([term[1] for term in found])
    offsets = list(itertools.accumulate((len(term[1]) + 1 for term in found), initial=0))
    for needle in needles:
        spans = [
            term.span() for term in found if needle.forms and needle.forms.intersection(stems_of(term[1]))
        ]
        at = -1
        while (at := terms.find(needle.text, at + 1)) >= 0:
            first = bisect.bisect_left(offsets, at)
            spans.append((found[first].start(), found[first + len(needle.terms) - 1].end()))
        # With none of those, it was found inside a compound.
        yield from spans or (inner.span() for inner in re.finditer(re.escape("".join(needle.terms)), folded))


def _unfold(text: str, offset: int) -> int:
    """The last place in the text that folds to no more than this offset, which keeps accents with letters."""
    if text.isascii():
        return max(0, min(offset, len(text)))
    return bisect.bisect_right(range(1, len(text) + 1), offset, key=lambda end: len(fold(text[:end])))
