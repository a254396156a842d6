"""The one ranking: BM25 over passages, for search, the model's tools and recall.

The work is bounded whatever the index holds. The inverted index names some passages for each term, and only
the most promising of those are read and scored. The constants are explained in docs/memory.md.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Max, Min, Q, QuerySet, Sum

from chat.index.engines import engine
from chat.index.forms import ROOT, ranked_terms
from chat.index.passages import hasher
from chat.index.terms import UNSPACED
from chat.models import Passage, Source
from chat.search.dates import months_in
from chat.search.lookups import LARGE, Lookups
from profiles.tenants import prepared

K1, B = 1.2, 0.6
RARITY = 1.5
"""The power of a term's inverse document frequency: a question's one rare word is what it is about."""
CONTRAST = 1.5
"""The power of a score as a share of the best, so that a good match's neighbour beats a poor match."""
FULL = 150
"""Characters. A shorter passage gains less by its vector, since greetings lie near every question."""
NAMED_MONTH = 3.0
MOST_TERMS, MOST_TERMS_IF_LARGE = 40, 18
MOST_ROUNDS = 4


@dataclass(frozen=True)
class Reach:
    """Which passages a ranking may return."""

    scope: UUID
    source: UUID | None = None
    """Only this source of the scope."""
    where: Q = field(default_factory=Q)
    fixed: bool = False
    """`where` is the same for everyone, so its SQL is made only once."""
    archives: bool = False
    """Also look up the terms' hashes. It is `where` that lets archives in."""
    without: Collection[int] = ()
    """The ids of passages that would otherwise crowd out the rest, and are not wanted."""
    length: int = 0
    """For a reach of one conversation, how many messages it has, if that is known."""
    dated: bool = True
    """A passage's time is when it was said, so a question that names a month favours that month's."""
    depth: int = 200
    """How many passages are read and scored. Up to three times as many are looked up for a term."""


class Ranked(NamedTuple):
    id: int
    source: UUID
    seq: int
    start: int
    end: int
    asks: bool
    said_at: datetime
    score: float = 0


def rank(query: str, reach: Reach, similar: Mapping[int, float] | None = None) -> list[Ranked]:
    """The passages that bear on the query, best first. `similar` adds to the scores that it names."""
    similar, whole = similar or {}, _extent_of_scope(reach.scope)
    extent = _extent_of_source(reach.source) if reach.source else whole
    if not (whole and extent):
        return []
    # Keeping a lookup to one source doubles its time, which is wasted where that is most of the scope.
    only = reach.source if extent[0][1] * 2 < whole[0][1] or whole[0][1] < LARGE else None
    _, size, first, last = extent[0] if only else whole[0]
    terms = _terms(query, MOST_TERMS if size < LARGE else MOST_TERMS_IF_LARGE)
    spellings = {term: [term] for term in terms}
    if reach.archives:
        hashed = hasher(reach.scope)
        spellings = {term: [term, hashed(term)] for term in terms}
    found = Lookups(reach.scope, only, spellings, int(size), (last or 0) - (first or 0) + 1)
    found.run(3 * reach.depth)
    weights = _weights(terms, found.counts, found.size)
    promise = _promise(weights, found, reach)
    newest_first = sorted(promise, reverse=True)
    rows = _read(sorted(newest_first, key=promise.__getitem__, reverse=True), similar, reach)
    stems = [text.split() for _, text in rows]
    if reach.length and len(promise) <= reach.depth and found.size < LARGE:
        # All were read, so only those in reach are counted. A fork, which lacks the rest, then ranks alike.
        counts = Counter(term for each in stems for term in terms.keys() & each)
        weights = _weights(terms, counts, max(reach.length, len(rows)))
    scores = _bm25(stems, weights, spellings)
    best, months = max(scores, default=0) or 1, months_in(query) if reach.dated else ()
    ranked = []
    for (passage, _), words in zip(rows, scores, strict=True):
        fullness = min((passage.end - passage.start) / FULL, 1) ** 0.5
        score = (words / best) ** CONTRAST + similar.get(passage.id, 0) * fullness
        if score > 0:
            named = months and any(month.holds(passage.said_at) for month in months)
            ranked.append(Ranked(*passage[:-1], score * (NAMED_MONTH if named else 1)))
    return sorted(
        ranked,
        key=lambda passage: (passage.score, passage.said_at, passage.seq, -passage.start),
        reverse=True,
    )


def passages_in(reach: Reach, wanted: Sequence[Any], *, by_place: bool = False) -> list[tuple[Ranked, str]]:
    """Those of these ids, or places, that are in reach. Each comes with its stems."""
    read = _prepared_rows if reach.fixed else _rows
    rows = read(reach.scope, json.dumps(wanted), where=reach.where, by_place=by_place)
    # The source is not in the query, where it would draw the planner to walk all of it.
    return [(Ranked(*row[:-1]), row[-1]) for row in rows if reach.source in (None, row[1])]


def _rows(scope: UUID, wanted: str, *, where: Q, by_place: bool) -> QuerySet[Passage, Any]:
    ids = engine().at(wanted) if by_place else engine().listed(wanted)
    found = Passage.objects.filter(where, scope=scope, pk__in=ids)
    return found.values_list("pk", "source_id", "seq", "start", "end", "asks", "said_at", "stems")


_prepared_rows = prepared.select(_rows)


@prepared.select
def _extent_of_scope(scope: UUID) -> QuerySet[Source, Any]:
    sums = {"size": Sum("passages"), "first": Min("first_passage"), "last": Max("last_passage")}
    return Source.objects.filter(scope=scope).values("scope").annotate(**sums).values_list("scope", *sums)


@prepared.select
def _extent_of_source(source: UUID) -> QuerySet[Source, Any]:
    return Source.objects.filter(pk=source).values_list("scope", "passages", "first_passage", "last_passage")


def _terms(query: str, most: int) -> dict[str, float]:
    """Each with its weight. A long word counts half by its stem, and half by its root."""
    every = list(dict.fromkeys(ranked_terms(query)))
    minor = [term for term in every if term.endswith("-") or (len(term) == 1 and UNSPACED.match(term))]
    terms = [term for term in every if term not in minor]
    if len(terms) > most:
        # What is asked stands before or after what was pasted.
        terms = terms[: most // 2] + terms[-most // 2 :]
    terms += minor[: most - len(terms)]
    return {term: 0.5 if term[:ROOT] + "-" in terms else 1 for term in terms}


def _weights(terms: Mapping[str, float], counts: Mapping[str, float], size: float) -> dict[str, float]:
    size = max([size, *counts.values()])
    return {
        term: terms[term] * math.log(1 + (size - count + 0.5) / (count + 0.5)) ** RARITY
        for term, count in counts.items()
    }


def _promise(weights: Mapping[str, float], found: Lookups, reach: Reach) -> dict[int, float]:
    """For each passage that was found, the sum of the weights of its terms."""
    promise: defaultdict[int, float] = defaultdict(float)
    for term, weight in weights.items():
        for id in found.postings[term].difference(reach.without):
            promise[id] += weight
    return promise


def _read(promising: Sequence[int], also: Collection[int], reach: Reach) -> list[tuple[Ranked, str]]:
    """The first of these passages that are in reach, with their stems."""
    found: dict[int, tuple[Ranked, str]] = {}
    for start in range(0, reach.depth * MOST_ROUNDS, reach.depth):
        ids = [*promising[start : start + reach.depth], *(() if start else also)]
        if not ids or len(found) >= reach.depth / 2:
            break
        found |= {passage.id: (passage, stems) for passage, stems in passages_in(reach, ids)}
    return list(found.values())


def _bm25(
    passages: Sequence[list[str]], weights: Mapping[str, float], spellings: Mapping[str, list[str]]
) -> list[float]:
    weight_of = {spelling: weight for term, weight in weights.items() for spelling in spellings[term]}
    usual = sum(map(len, passages)) / len(passages) if passages else 1
    scores = []
    for stems in passages:
        damping = K1 * (1 - B + B * len(stems) / usual)
        sought = [stem for stem in stems if stem in weight_of]
        scores.append(sum([weight_of[stem] / (sought.count(stem) + damping) for stem in sought]))
    return scores
