"""Finds the vectors whose signs are most like a question's: 48 bytes to compare where a vector has 384.

Reading 100,000 vectors' signs takes ten times as long as comparing them. So a process keeps those of the
large reaches that it last searched, and reads only the rows that have changed since.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from chat.index.engines import engine
from chat.models import Sketch
from chat.search.ranking import Reach
from profiles.tenants import prepared

ID = np.dtype("<i8")
WORD = np.dtype("<u8")
FEWEST_KEPT = 5000
"""Vectors. Fewer are read for each question."""
REACHES_KEPT = 8
MOST_CHANGED = 25
"""Rows, beyond which all are read again."""


@dataclass(frozen=True)
class Block:
    """The signs in some rows of `Sketch`."""

    sizes: Mapping[int, int]
    """By row, the bytes of ids that it had. A row only ever grows."""
    ids: np.ndarray
    words: np.ndarray
    """A column for each vector."""

    def distances(self, signs: np.ndarray) -> np.ndarray:
        total = np.zeros(len(self.ids), np.uint16)
        for theirs, ours in zip(self.words, _words(signs[None])[:, 0], strict=True):
            total += np.bitwise_count(theirs ^ ours)
        return total


def nearest(signs: np.ndarray, model: str, reach: Reach, most: int) -> list[int]:
    """The ids of up to `most` passages, nearest first. Some may since have been deleted."""
    blocks = _blocks(model, reach, len(signs))
    distances = np.concatenate([block.distances(signs) for block in blocks])
    # A passage in a row that has grown is in both blocks.
    enough = min(most * len(blocks), len(distances))
    if not enough:
        return []
    near = np.flatnonzero(distances <= np.partition(distances, enough - 1)[enough - 1])
    near = near[np.argsort(distances[near], kind="stable")[:enough]]
    return list(dict.fromkeys(np.concatenate([block.ids for block in blocks])[near].tolist()))[:most]


def has_width(ids: bytes | memoryview, signs: bytes | memoryview, width: int) -> bool:
    """Whether a row's vectors have `width` bytes of signs. A model's name may come to mean another model."""
    return len(signs) * ID.itemsize == len(ids) * width


def _blocks(model: str, reach: Reach, width: int) -> list[Block]:
    sizes = _sizes(model, reach)
    if sum(sizes.values()) < FEWEST_KEPT * ID.itemsize:
        return [_read(sizes, width)]
    kept = _kept(reach.scope, reach.source, model, width)
    for block in kept[:1]:
        changed = [pk for pk, size in sizes.items() if block.sizes.get(pk) != size]
        if len(changed) <= MOST_CHANGED and block.sizes.keys() <= sizes.keys():
            return [block, _read(changed, width)] if changed else [block]
    kept[:] = fresh = [_read(sizes, width)]
    return fresh


@lru_cache(maxsize=REACHES_KEPT)
def _kept(scope: UUID, source: UUID | None, model: str, width: int) -> list[Block]:
    """A place for the reach's one block."""
    return []


def _read(pks: Collection[int], width: int) -> Block:
    rows = _rows(json.dumps(list(pks))) if pks else []
    usable = [(ids, signs) for _, ids, signs in rows if has_width(ids, signs, width)]
    return Block(
        {pk: len(ids) for pk, ids, _ in rows},
        np.frombuffer(b"".join(ids for ids, _ in usable), ID),
        _words(np.frombuffer(b"".join(signs for _, signs in usable), np.uint8).reshape(-1, width)),
    )


def _words(signs: np.ndarray) -> np.ndarray:
    """Turns a row of bytes for each vector into a column of words, which numpy compares far faster."""
    padded = np.zeros((len(signs), -(-signs.shape[1] // WORD.itemsize)), WORD)
    padded.view(np.uint8)[:, : signs.shape[1]] = signs
    return np.ascontiguousarray(padded.T)


def _sizes(model: str, reach: Reach) -> dict[int, int]:
    """By row, its bytes of ids. The ORM would have SQLite read all of each row, to get at its tenant."""
    sql = "SELECT id, length(passage_ids) FROM chat_sketch WHERE embedded_with = %s AND {} = %s"
    with connection.cursor() as cursor:
        column, id = ("source_id", reach.source) if reach.source else ("scope", reach.scope)
        cursor.execute(sql.format(column), [model, id.hex])
        return dict(cursor.fetchall())


@prepared.select
def _rows(pks: str) -> QuerySet[Sketch, Any]:
    return Sketch.objects.filter(pk__in=engine().listed(pks)).values_list("pk", "passage_ids", "signs")
