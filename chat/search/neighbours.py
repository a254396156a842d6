"""Lets a passage lend score to those around it: an answer seldom repeats the words of its question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db import connection
from django.db.models.expressions import RawSQL

from chat.models import Passage
from chat.search.ranking import FIELDS, Ranked, Reach

LENT = {1: 0.3, 2: 0.25, -1: 0.25, -2: 0.2} | dict.fromkeys((-6, -5, -4, -3, 3, 4, 5, 6), 0.05)
"""By distance in messages, the share of its score that a passage lends."""
PASSED_ON = 0.3
"""The share that a question also hands to the next message, and no longer has itself."""
LENDERS = 150

Place = tuple[UUID, int, int]
"""A source, a message's number, and the start of a passage in it."""


def with_neighbours(ranked: Sequence[Ranked], reach: Reach, most: int) -> list[Ranked]:
    """The best passages once each has lent, among them some that have none of the query's words."""
    known = {(passage.source, passage.seq, passage.start): passage for passage in ranked}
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
        rows = Passage.objects.filter(reach.where, scope=reach.scope, pk__in=_at(unknown)).values_list(
            *FIELDS
        )
        known |= {(row[1], row[2], row[3]): Ranked(*row) for row in rows}
    return [
        known[place]._replace(score=scores[place])
        for place in order
        if place in known and known[place].id not in reach.without
    ][:most]


def _borrowers(passage: Ranked) -> Iterator[tuple[Place, float]]:
    yield (passage.source, passage.seq, passage.end), LENT[1]
    for distance, share in LENT.items():
        if passage.seq + distance > 0:
            yield (
                (passage.source, passage.seq + distance, 0),
                share + PASSED_ON * (passage.asks and distance == 1),
            )


def _at(places: Sequence[Place]) -> RawSQL:
    """The ids of the passages at these places, in SQL that the ORM would be slow to build."""
    row = "(%s::uuid, %s, %s)" if connection.vendor == "postgresql" else "(%s, %s, %s)"
    return RawSQL(
        "SELECT (SELECT id FROM chat_passage WHERE source_id = column1 AND seq = column2 AND start = column3"
        f" LIMIT 1) FROM (VALUES {', '.join([row] * len(places))}) AS places",
        [value for source, seq, start in places for value in (source.hex, seq, start)],
    )
