"""Lets a passage lend score to those around it: an answer seldom repeats the words of its question."""

from collections import defaultdict
from collections.abc import Sequence

from chat.search.ranking import Ranked, Reach, passages_in

LENT = {1: 0.3, 2: 0.25, -1: 0.25, -2: 0.2} | dict.fromkeys((-6, -5, -4, -3, 3, 4, 5, 6), 0.05)
"""By distance in messages, the share of its score that a passage lends."""
PASSED_ON = 0.3
"""The share that a question also hands to the next message, and no longer has itself."""
_LENT_BY_QUESTION = LENT | {1: LENT[1] + PASSED_ON}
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
        source, seq, score = passage.source.hex, passage.seq, passage.score
        scores[source, seq, passage.end] += score * LENT[1]
        for distance, share in (_LENT_BY_QUESTION if passage.asks else LENT).items():
            if seq + distance > 0:
                scores[source, seq + distance, 0] += score * share
    order = sorted(scores, key=scores.__getitem__, reverse=True)[: 2 * most]
    if unknown := [place for place in order if place not in known]:
        found = passages_in(reach, unknown, by_place=True)
        known |= {(passage.source.hex, passage.seq, passage.start): passage for passage, _ in found}
    return [
        known[place]._replace(score=scores[place])
        for place in order
        if place in known and known[place].id not in reach.without
    ][:most]
