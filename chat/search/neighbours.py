"""Lets a passage lend score to those around it: an answer seldom repeats the words of its question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from chat.search.ranking import Ranked, Reach, passages_in

LENT = {1: 0.3, 2: 0.25, -1: 0.25, -2: 0.2} | dict.fromkeys((-6, -5, -4, -3, 3, 4, 5, 6), 0.05)
"""By distance in messages, the share of its score that a passage lends."""
PASSED_ON = 0.3
"""The share that a question also hands to the next message, and no longer has itself."""
LENDERS = 100

Place = tuple[str, int, int]
"""A source's id in hex, which is quicker to look up by, a `seq`, and a passage's start."""


def with_neighbours(ranked: Sequence[Ranked], reach: Reach, most: int) -> list[Ranked]:
    """The best passages once each has lent, among them some that have none of the query's words."""
    known = {(passage.source.hex, passage.seq, passage.start): passage for passage in ranked}
    scores: defaultdict[Place, float] = defaultdict(float)
    for place, passage in known.items():
        scores[place] = passage.score * (1 - PASSED_ON * passage.asks)
    # A long message lends once, by its best passage, or its many matches would all go to its neighbours.
    best = {(passage.source, passage.seq): passage for passage in reversed(ranked[:LENDERS])}
    for passage in best.values():
        for place, share in _borrowers(passage):
            scores[place] += passage.score * share
    order = sorted(scores, key=lambda place: -scores[place])[: 2 * most]
    if unknown := [place for place in order if place not in known]:
        found = passages_in(reach, unknown, by_place=True)
        known |= {(passage.source.hex, passage.seq, passage.start): passage for passage, _ in found}
    return [
        known[place]._replace(score=scores[place])
        for place in order
        if place in known and known[place].id not in reach.without
    ][:most]


def _borrowers(passage: Ranked) -> Iterator[tuple[Place, float]]:
    source, seq = passage.source.hex, passage.seq
    yield (source, seq, passage.end), LENT[1]
    for distance, share in LENT.items():
        if seq + distance > 0:
            yield (source, seq + distance, 0), share + PASSED_ON * (passage.asks and distance == 1)
