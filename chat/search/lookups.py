"""Asks the inverted index about a query's terms, at a cost that does not grow with what it holds."""

import itertools
import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from uuid import UUID

from chat.index.engines import Lookup, engine
from chat.index.passages import SAMPLE_MARK, source_mark
from chat.models import Passage

LARGE = 10_000
"""Passages, beyond which a common term's list is too long to read."""
FREQUENT = 50
"""Passages with a term, beyond which those that have another term too are worth asking for."""
PAIRED = 4
SAMPLE, SMALLEST_SAMPLE = 400, 50
COMMON, EVERYWHERE = 0.04, 0.2
"""A term in these shares of all passages is not looked up alone; and not in a pair either."""


@dataclass
class Lookups:
    scope: UUID
    source: UUID | None
    spellings: Mapping[str, Sequence[str]]
    """Each term, and how the index may hold it."""
    size: int
    """How many passages there are to look among."""
    span: int
    """The range of their ids."""
    postings: dict[str, set[int]] = field(default_factory=dict)
    """For each term that occurs, the ids of some passages that have it."""
    counts: dict[str, float] = field(default_factory=dict)
    """For each of those terms, about how many have it."""

    def run(self, most: int) -> None:
        """Reads up to `most` ids for a term. Where a list is longer, it also asks for pairs of terms."""
        large = self.size >= LARGE
        shares = _common_terms(self.scope, self.size.bit_length()) if large else {}
        for term, spellings in self.spellings.items():
            if share := sum(shares.get(spelling, 0) for spelling in spellings):
                self.postings[term], self.counts[term] = set(), min(share, 1) * self.size
        # A long list is of little use, so a short look first tells which are worth reading.
        glance = most // 5 if large else most
        self._look_up([term for term in self.spellings if term not in self.counts], glance)
        by_rarity = sorted(self.counts, key=self.counts.__getitem__)
        if large:
            cut = (term for term in by_rarity if len(self.postings[term]) == glance)
            self._look_up([term for term in cut if self.counts[term] < 2 * most][:PAIRED], most)
        rarest = [term for term in by_rarity if self.counts[term] > FREQUENT and not term.endswith("-")]
        if sum(map(len, self.postings.values())) < glance:
            # The other words found little, so the common ones are what the query is about.
            self._look_up_together([[term] for term in rarest[:1] if not self.postings[term]], glance)
        elif large:
            rarest = [term for term in rarest if self.counts[term] <= self.size * EVERYWHERE]
        rarest = rarest[:PAIRED]
        groups = [*itertools.combinations(rarest, 2), *([rarest[:3]] if len(rarest) > 2 else [])]
        partial = {term for term in rarest if len(self.postings[term]) in (0, glance, most)}
        self._look_up_together([group for group in groups if partial.intersection(group)], glance)

    def _look_up(self, terms: Sequence[str], most: int) -> None:
        for term, ids in zip(terms, self._ask([[term] for term in terms], most), strict=True):
            if ids:
                self.postings[term] = set(ids)
                self.counts[term] = self._estimated_count(ids) if len(ids) == most else len(ids)

    def _look_up_together(self, groups: Sequence[Sequence[str]], most: int) -> None:
        for group, ids in zip(groups, self._ask(groups, most), strict=True):
            for term in group:
                self.postings[term].update(ids)

    def _ask(self, groups: Sequence[Sequence[str]], most: int) -> list[list[int]]:
        within = [[(source_mark(self.source), False)]] if self.source else []
        lookups: list[Lookup] = [
            [*([(each, False) for each in self.spellings[term]] for term in group), *within]
            for group in groups
        ]
        return engine().postings(self.scope, lookups, most) if lookups else []

    def _estimated_count(self, ids: Collection[int]) -> float:
        """How many passages have a term whose list was cut, going by how close together its ids lie."""
        # In a large scope, the sample has shown that it is not common.
        most = self.size * (COMMON if self.size >= LARGE else 0.5)
        return max(len(ids), min(len(ids) * self.span / (max(ids) - min(ids) + 1), most))


@lru_cache(maxsize=500)
def _common_terms(scope: UUID, magnitude: int) -> dict[str, float]:
    """The share of passages that each common term is in, by a sample. It is taken again when they double."""
    [ids] = engine().postings(scope, [[[(SAMPLE_MARK, False)]]], SAMPLE)
    sample = Passage.objects.filter(scope=scope, pk__in=engine().listed(json.dumps(ids)))
    found = [set(stems.split()) for stems in sample.values_list("stems", flat=True)]
    if len(found) < SMALLEST_SAMPLE:
        return {}
    counts = Counter(itertools.chain.from_iterable(found))
    return {
        term: count / len(found) for term, count in counts.items() if count >= max(COMMON * len(found), 5)
    }
