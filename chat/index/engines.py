"""The inverted index over the pieces: FTS5 on SQLite, GIN on PostgreSQL.

Every indexed term starts with the first six digits of its owner's id, so a search reads only that
person's entries, however large the server is.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from typing import Any, Protocol
from uuid import UUID

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

Key = tuple[str, bool]


class Engine(Protocol):
    def add(self, ids: Sequence[int]) -> None:
        """After these pieces were inserted."""

    def remove(self, ids: Sequence[int]) -> None:
        """Before these pieces are deleted."""

    def candidates(self, owner_id: UUID, keys: Sequence[Key]) -> RawSQL:
        """The ids of the pieces that have all of the keys."""

    def scrub(self) -> Iterator[None]:
        """Rewrites the index without the words of removed pieces, a step at a time."""

    def alone(self) -> AbstractContextManager[bool]:
        """False while another process scrubs."""

    def is_sound(self) -> bool:
        """Whether the index agrees with the pieces."""

    def refill(self) -> None:
        """Makes the index again from the pieces."""


def engine() -> Engine:
    return Gin() if connection.vendor == "postgresql" else Fts5()


def empty_the_log() -> None:
    """SQLite zeroes deleted text in its pages, but its write-ahead log still has their earlier versions."""
    if connection.vendor == "sqlite":
        # Writers wait while this does, so it gives up soon. Later writes then overwrite the log.
        brief = sqlite3.connect(connection.settings_dict["NAME"], timeout=0.1)
        with closing(brief), suppress(sqlite3.OperationalError):
            brief.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _tag(owner_id: UUID) -> str:
    return owner_id.hex[:6]


def _run(sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)  # type: ignore[arg-type]
        return list(cursor.fetchall()) if cursor.description else []


class Fts5:
    """The table keeps no text, so an entry is removed by giving its terms again."""

    TAGGED = "replace(rtrim(terms), ' ', ' ' || substr(owner_id, 1, 6))"
    CHOSEN = f"id, {TAGGED} FROM chat_piece WHERE id IN (SELECT value FROM json_each(%s))"
    PAGES_A_STEP = 100

    def add(self, ids: Sequence[int]) -> None:
        _run(f"INSERT INTO chat_terms(rowid, terms) SELECT {self.CHOSEN}", json.dumps(ids))

    def remove(self, ids: Sequence[int]) -> None:
        _run(
            f"INSERT INTO chat_terms(chat_terms, rowid, terms) SELECT 'delete', {self.CHOSEN}",
            json.dumps(ids),
        )

    def candidates(self, owner_id: UUID, keys: Sequence[Key]) -> RawSQL:
        quoted = ('"' + _tag(owner_id) + term.replace('"', '""') + '"' + "*" * stem for term, stem in keys)
        return RawSQL("SELECT rowid FROM chat_terms WHERE chat_terms MATCH %s", [" AND ".join(quoted)])

    def scrub(self) -> Iterator[None]:
        # A negative count starts a merge of all segments into one, and positive ones carry it on.
        self._merge(-self.PAGES_A_STEP)
        while self._merge(self.PAGES_A_STEP):
            yield
        empty_the_log()

    def alone(self) -> AbstractContextManager[bool]:
        return nullcontext(True)

    @transaction.atomic
    def _merge(self, pages: int) -> bool:
        """Whether there was work to do: the command itself counts as one change."""
        before = connection.connection.total_changes
        _run("INSERT INTO chat_terms(chat_terms, rank) VALUES ('merge', %s)", pages)
        return bool(connection.connection.total_changes - before > 1)

    def is_sound(self) -> bool:
        _run("CREATE VIRTUAL TABLE IF NOT EXISTS temp.chat_words USING fts5vocab(main, chat_terms, row)")
        connection.connection.create_function("checksum", 1, self._checksum)
        # One statement, so that it sees one state of a database that is being written.
        [(same,)] = _run(
            "SELECT (SELECT sum(checksum(term) * doc) FROM temp.chat_words)"
            f" IS (SELECT sum(checksum({self.TAGGED})) FROM chat_piece)"
        )
        return bool(same)

    @staticmethod
    def _checksum(terms: str) -> int:
        return sum(zlib.crc32(term) >> 8 for term in set(terms.encode().split()))

    @transaction.atomic
    def refill(self) -> None:
        _run("INSERT INTO chat_terms(chat_terms) VALUES ('delete-all')")
        _run(f"INSERT INTO chat_terms(rowid, terms) SELECT id, {self.TAGGED} FROM chat_piece")


class Gin:
    """An index on an expression, which PostgreSQL itself keeps in step with the pieces."""

    def add(self, ids: Sequence[int]) -> None:
        pass

    def remove(self, ids: Sequence[int]) -> None:
        pass

    def candidates(self, owner_id: UUID, keys: Sequence[Key]) -> RawSQL:
        quoted = (
            "'" + _tag(owner_id) + term.replace("\\", "\\\\").replace("'", "''") + "'" + ":*" * stem
            for term, stem in keys
        )
        # The array keeps the planner from working out the expression for each row of another plan.
        found = "SELECT id FROM chat_piece WHERE chat_tagged(owner_id, terms) @@ %s::tsquery"
        return RawSQL(f"SELECT unnest(ARRAY({found}))", [" & ".join(quoted)])

    def scrub(self) -> Iterator[None]:
        # GIN never drops a word that it has once held, not even in a vacuum.
        for (leftover,) in _run("SELECT relname FROM pg_class WHERE relname ~ '^chat_terms_cc'"):
            _run(f"DROP INDEX CONCURRENTLY IF EXISTS {connection.ops.quote_name(leftover)}")
        _run("REINDEX INDEX CONCURRENTLY chat_terms")
        yield
        _run("VACUUM (TRUNCATE false) chat_piece")

    @contextmanager
    def alone(self) -> Iterator[bool]:
        # Never waited for: a concurrent reindex would in turn wait for the waiting statement.
        [(ours,)] = _run("SELECT pg_try_advisory_lock(hashtext('chat_terms'))")
        try:
            yield ours
        finally:
            if ours:
                _run("SELECT pg_advisory_unlock(hashtext('chat_terms'))")

    def is_sound(self) -> bool:
        return _run("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('chat_terms')") == [
            (True,)
        ]

    def refill(self) -> None:
        _run("REINDEX INDEX chat_terms")
