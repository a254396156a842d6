"""Cuts a text into passages, and works out their terms. Nothing here touches the database.

A passage is what ranking scores and recall quotes. A piece is a run of passages, and is what a search
matches: its words may stand far apart, and a phrase may cross from one passage into the next.
"""

import base64
import hashlib
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from django.utils.crypto import salted_hmac

from chat.index.forms import STEMMERS_VERSION, inner_runs, ranked_terms, stems_of
from chat.index.terms import LONGEST_TERM, spaced, terms_of

FORMAT = 3
"""Raise it when the same text would get other terms. Every source is then indexed again."""
PASSAGE = 800
"""Bytes of UTF-8, which cost about as many tokens in any script."""
PIECE = 16_000
"""Characters. PostgreSQL refuses a megabyte of terms in one row, and a snippet reads a whole piece."""
OVERLAP = 500
"""Characters that two pieces share, which is more than the longest query."""
STEP = 30_000
"""Characters after which a transaction indexes no further piece."""
STEM_MARK = "~"
SAMPLE_MARK = "@@"
"""A stem that one passage in `SAMPLED` has. From those, ranking learns which terms are common."""
SAMPLED = 128

_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_LAST_BREAKS = (
    re.compile(r".*\n\s*\n", re.DOTALL),
    re.compile(r".*(?:\n|[.!?؟।]\s|[。！？])", re.DOTALL),
    _LAST_SPACE,
)
_QUESTION = re.compile("[?？؟]")


@dataclass(frozen=True, slots=True)
class Cut:
    """A passage before it has a row."""

    start: int
    end: int
    asks: bool
    stems: list[str]
    terms: str


@dataclass(frozen=True, slots=True)
class Prepared:
    cuts: list[Cut]
    rest: int | None
    """Where the part begins that is left for another transaction."""


def prepare(text: str, start: int = 0) -> Prepared:
    """Works out a text's terms. Call it before the write transaction, and off the event loop."""
    cuts: list[Cut] = []
    for end, spans in pieces_of(text, start):
        begin = spans[0][0]
        if begin - start >= STEP:
            return Prepared(cuts, begin)
        terms = searched_terms(text[begin:end])
        for left, right in spans:
            if (stems := ranked_terms(text[left:right])) or terms:
                asks = bool(_QUESTION.search(text, max(left, right - 60), right))
                cuts.append(Cut(left, right, asks, stems, terms))
            terms = ""
    return Prepared(cuts, None)


def pieces_of(text: str, start: int = 0) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Where each piece ends, and the spans of its passages up to the one that begins the next piece."""
    while start < len(text):
        last = len(text) - start <= PIECE
        end = len(text) if last else _cut_before(text, start + PIECE)
        spans = []
        while start < end and ((cut := _passage_end(text, start)) <= end - OVERLAP or last):
            spans.append((start, cut))
            start = cut
        yield end, spans


def version(*, hashed: bool) -> str:
    """What a source's terms depend on. For hashes that includes the server's secret."""
    secret = salted_hmac("chat.index.version", "", algorithm="sha256").hexdigest()[:8] if hashed else ""
    return f"{FORMAT}:{STEMMERS_VERSION}:{secret}"


def hasher(scope: UUID) -> Callable[[str], str]:
    """Makes the keyed hashes that stand for an archive's stems. Each scope has its own key."""
    key = salted_hmac("chat.index.archives", scope.bytes, algorithm="sha256").digest()

    @lru_cache(maxsize=20_000)
    def hashed(stem: str) -> str:
        digest = hashlib.blake2b(stem.encode(errors="replace"), key=key, digest_size=5).digest()
        return base64.b32encode(digest)[:6].decode().lower()

    return hashed


def source_mark(source_id: UUID) -> str:
    """A stem that every passage of the source has, by which a lookup keeps to it."""
    return "@" + source_id.hex[-8:]


def sample_marks(source_id: UUID, seq: int, start: int) -> list[str]:
    return [SAMPLE_MARK] * (zlib.crc32(f"{source_id.int} {seq} {start}".encode()) % SAMPLED == 0)


def searched_terms(text: str) -> str:
    """The terms in order, and after them the other forms that find them. No phrase crosses two spaces."""
    if not (terms := terms_of(text)):
        return ""
    inner = list(inner_runs(text))
    words = dict.fromkeys([*terms, *(run[0] for run in inner)])
    stems = dict.fromkeys(STEM_MARK + stem for word in words for stem in stems_of(word) if stem != word)
    return "".join(spaced(run) for run in (terms, *inner, list(stems)) if run)


def _passage_end(text: str, start: int) -> int:
    size = len(text[start : start + PASSAGE].encode(errors="replace"))
    if size <= PASSAGE and len(text) - start <= PASSAGE:
        return len(text)
    length = min(len(text) - start, PASSAGE) * PASSAGE // size
    for pattern in _LAST_BREAKS:
        if found := pattern.match(text, start + length // 3, start + length):
            return found.end()
    return start + length


def _cut_before(text: str, at: int) -> int:
    found = _LAST_SPACE.match(text, at - 2 * LONGEST_TERM, at)
    return found.end() if found else at
