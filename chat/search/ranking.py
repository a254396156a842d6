"""The one ranking: BM25 over passages, for search, the model's tools and recall.

The work is bounded whatever the index holds. The inverted index names some passages for each term, and only
the most promising of those are read and scored. The constants are explained in docs/memory.md.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Max, Min, Q, Sum

from chat.index.engines import Lookup, engine
from chat.index.forms import ROOT, ranked_terms
from chat.index.passages import hasher, source_mark
from chat.models import Passage, Source
from chat.search.dates import months_in

K1, B = 1.2, 0.6
RARITY = 1.5
"""The power of a term's inverse document frequency: a question's one rare word is what it is about."""
CONTRAST = 1.5
"""The power of a score as a share of the best, so that a good match's neighbour beats a poor match."""
FULL = 150
"""Characters. A shorter passage gains less by its vector, since greetings lie near every question."""
NAMED_MONTH = 3.0
MOST_TERMS = 40
PAIRED = 4
"""How many terms are also looked up in pairs, when a term has more postings than are read."""
FREQUENT = 50
MOST_ROUNDS = 4


@dataclass(frozen=True)
class Reach:
    """Which passages a ranking may return."""

    scope: UUID
    source: UUID | None = None
    """Only this source of the scope."""
    where: Q = field(default_factory=Q)
    archives: bool = False
    """Also look up the terms' hashes. It is `where` that lets archives in."""
    without: Collection[int] = ()
    """The ids of passages that would otherwise crowd out the rest, and are not wanted."""
    depth: int = 250
    """How many passages are read and scored. Twice as many are looked up for each term."""


class Ranked(NamedTuple):
    id: int
    source: UUID
    seq: int
    start: int
    end: int
    asks: bool
    said_at: datetime
    score: float = 0


FIELDS = ("pk", "source_id", "seq", "start", "end", "asks", "said_at")


def rank(query: str, reach: Reach, similar: Mapping[int, float] | None = None) -> list[Ranked]:
    """The passages that bear on the query, best first. `similar` adds to the scores that it names."""
    terms, similar = _terms(query), similar or {}
    spellings = {term: [term] for term in terms}
    if reach.archives:
        hashed = hasher(reach.scope)
        spellings = {term: [term, hashed(term)] for term in terms}
    weights, promise = _look_up(terms, spellings, reach)
    rows = _read(sorted(promise, key=lambda id: (-promise[id], -id)), similar, reach)
    scores = _bm25([stems.split() for _, stems in rows], weights, spellings)
    best, months = max(scores, default=0) or 1, months_in(query)
    ranked = []
    for (passage, _), words in zip(rows, scores, strict=True):
        fullness = min((passage.end - passage.start) / FULL, 1) ** 0.5
        score = (words / best) ** CONTRAST + similar.get(passage.id, 0) * fullness
        if score > 0:
            named = months and any(month.holds(passage.said_at) for month in months)
            ranked.append(passage._replace(score=score * (NAMED_MONTH if named else 1)))
    return sorted(ranked, key=lambda passage: (passage.score, passage.said_at), reverse=True)


def _terms(query: str) -> dict[str, float]:
    """Each with its weight. A long word counts half by its stem, and half by its root."""
    terms = list(dict.fromkeys(ranked_terms(query)))
    if len(terms) > MOST_TERMS:
        # What is asked stands before or after what was pasted.
        terms = terms[: MOST_TERMS // 2] + terms[-MOST_TERMS // 2 :]
    return {term: 0.5 if term[:ROOT] + "-" in terms else 1 for term in terms}


def _look_up(
    terms: Mapping[str, float], spellings: Mapping[str, list[str]], reach: Reach
) -> tuple[dict[str, float], dict[int, float]]:
    """Each term's weight in this reach, and for some passages the sum of the weights of their terms."""

    most = 2 * reach.depth

    def postings_of(groups: Sequence[Sequence[str]]) -> list[list[int]]:
        within = [[(source_mark(reach.source), False)]] if reach.source else []
        lookups: list[Lookup] = [
            [*([(each, False) for each in spellings[term]] for term in group), *within] for group in groups
        ]
        return engine().postings(reach.scope, lookups, most) if lookups else []

    postings = dict(zip(terms, map(set, postings_of([[term] for term in terms])), strict=True))
    if not any(postings.values()):
        return {}, {}
    sources = (
        Source.objects.filter(pk=reach.source) if reach.source else Source.objects.filter(scope=reach.scope)
    )
    sums = sources.aggregate(size=Sum("passages"), first=Min("first_passage"), last=Max("last_passage"))
    size = max(int(sums["size"] or 0), *map(len, postings.values()))
    span = (sums["last"] or 0) - (sums["first"] or 0) + 1
    counts = {
        term: _estimated_count(ids, size, span) if len(ids) == most else len(ids)
        for term, ids in postings.items()
        if ids
    }
    weights = {
        term: terms[term] * math.log(1 + (size - count + 0.5) / (count + 0.5)) ** RARITY
        for term, count in counts.items()
    }
    cut = {term for term in counts if len(postings[term]) == most}
    frequent = [term for term in counts if counts[term] > FREQUENT and not term.endswith("-")]
    rarest = sorted(frequent, key=lambda term: counts[term])[:PAIRED]
    groups = [each for length in (2, 3) for each in itertools.combinations(rarest, length) if cut & set(each)]
    for group, ids in zip(groups, postings_of(groups), strict=True):
        for term in group:
            postings[term].update(ids)
    promise: defaultdict[int, float] = defaultdict(float)
    for term, weight in weights.items():
        for id in postings[term].difference(reach.without):
            promise[id] += weight
    return weights, promise


def _estimated_count(ids: Collection[int], size: int, span: int) -> float:
    """How many passages have a term whose list was cut, going by how close together its ids lie."""
    return max(len(ids), min(len(ids) * span / (max(ids) - min(ids) + 1), size / 2))


def _read(promising: Sequence[int], also: Collection[int], reach: Reach) -> list[tuple[Ranked, str]]:
    """The first of these passages that are in reach, with their stems."""
    within = Passage.objects.filter(reach.where, scope=reach.scope).values_list(*FIELDS, "stems")
    found = {}
    for start in range(0, reach.depth * MOST_ROUNDS, reach.depth):
        ids = [*promising[start : start + reach.depth], *(() if start else also)]
        if not ids or len(found) >= reach.depth / 2:
            break
        for *fields, stems in within.filter(pk__in=engine().listed(ids)):
            passage = Ranked(*fields)
            # Not in the query, where it would draw the planner to walk the whole source.
            if reach.source in (None, passage.source):
                found[passage.id] = (passage, stems)
    return list(found.values())


def _bm25(
    passages: Sequence[list[str]], weights: Mapping[str, float], spellings: Mapping[str, list[str]]
) -> list[float]:
    weight_of = {spelling: weight for term, weight in weights.items() for spelling in spellings[term]}
    usual = sum(map(len, passages)) / len(passages) if passages else 1
    scores = []
    for stems in passages:
        damping = K1 * (1 - B + B * len(stems) / usual)
        counts = Counter(filter(weight_of.__contains__, stems))
        scores.append(sum(weight_of[stem] * count / (count + damping) for stem, count in counts.items()))
    return scores
