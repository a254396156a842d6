"""The inverted index over the passages: FTS5 on SQLite, GIN on PostgreSQL.

Every indexed term starts with the first six digits of its scope's id, so a search reads only that
scope's entries, however large the server is.
"""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol
from uuid import UUID

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

from profiles.advisory_locks import advisory_lock

Key = tuple[str, bool]
"""A term, and whether any term that begins with it will do."""
Lookup = Sequence[Sequence[Key]]
"""A passage must have one key of each of the inner sequences."""


AT = "SELECT id FROM chat_passage WHERE source_id = {} AND seq = {} AND start = {} LIMIT 1"


class Engine(Protocol):
    def add(self, ids: Sequence[int]) -> None:
        """Indexes passages that have just been inserted."""

    def remove(self, ids: Sequence[int]) -> None:
        """Takes passages out of the index, before they are deleted."""

    def candidates(self, scope: UUID, lookup: Lookup) -> RawSQL:
        """The ids of the passages whose `terms` have these keys."""

    def postings(self, scope: UUID, lookups: Sequence[Lookup], most: int) -> list[list[int]]:
        """For each lookup, the ids of up to `most` passages whose `stems` have its keys."""

    def listed(self, ids: str) -> RawSQL:
        """The ids in a JSON array, which is one parameter however long it is."""

    def at(self, places: str) -> RawSQL:
        """The ids of the passages at the places in a JSON array, each `[source, seq, start]`."""

    def scrub(self) -> Iterator[None]:
        """Rewrites the index without the words of removed passages, a step at a time."""

    def alone(self) -> AbstractContextManager[bool]:
        """False while another process scrubs."""

    def is_sound(self) -> bool:
        """Whether the index agrees with the passages."""

    def refill(self) -> None:
        """Makes the index again from the passages."""


def engine() -> Engine:
    return Gin() if connection.vendor == "postgresql" else Fts5()


def empty_the_log() -> None:
    """Empties SQLite's write-ahead log, which still has earlier versions of pages with deleted text."""
    if connection.vendor == "sqlite":
        connection.empty_write_ahead_log()  # type: ignore[attr-defined]


def _tag(scope: UUID) -> str:
    return scope.hex[:6]


def _run(sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)  # type: ignore[arg-type]
        return list(cursor.fetchall()) if cursor.description else []


class Fts5:
    """The table keeps no text, so an entry is removed by giving its terms again."""

    TAGGED = (
        "replace(rtrim(terms), ' ', ' ' || substr(scope, 1, 6))"
        " || replace(rtrim(stems), ' ', ' ' || substr(scope, 1, 6) || '=')"
    )
    CHOSEN = f"id, {TAGGED} FROM chat_passage WHERE id IN (SELECT value FROM json_each(%s))"
    PAGES_A_STEP = 100

    def add(self, ids: Sequence[int]) -> None:
        _run(f"INSERT INTO chat_terms(rowid, terms) SELECT {self.CHOSEN}", json.dumps(ids))

    def remove(self, ids: Sequence[int]) -> None:
        _run(
            f"INSERT INTO chat_terms(chat_terms, rowid, terms) SELECT 'delete', {self.CHOSEN}",
            json.dumps(ids),
        )

    def candidates(self, scope: UUID, lookup: Lookup) -> RawSQL:
        return RawSQL(
            "SELECT rowid FROM chat_terms WHERE chat_terms MATCH %s", [self._query(_tag(scope), lookup)]
        )

    def postings(self, scope: UUID, lookups: Sequence[Lookup], most: int) -> list[list[int]]:
        newest = "SELECT rowid FROM chat_terms WHERE chat_terms MATCH value ORDER BY rowid DESC LIMIT %s"
        queries = json.dumps([self._query(_tag(scope) + "=", each) for each in lookups])
        lists = _run(
            f"SELECT (SELECT json_group_array(rowid) FROM ({newest})) FROM json_each(%s)", most, queries
        )
        return [json.loads(ids) for (ids,) in lists]

    def listed(self, ids: str) -> RawSQL:
        return RawSQL("SELECT value FROM json_each(%s)", [ids])

    def at(self, places: str) -> RawSQL:
        found = AT.format(*(f"json_extract(value, '$[{at}]')" for at in range(3)))
        return RawSQL(f"SELECT ({found}) FROM json_each(%s)", [places])

    @staticmethod
    def _query(tag: str, lookup: Lookup) -> str:
        def quoted(term: str, prefix: bool) -> str:
            return '"' + tag + term.replace('"', '""') + '"' + "*" * prefix

        return " AND ".join(f"({' OR '.join(quoted(*key) for key in keys)})" for keys in lookup)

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
            f" IS (SELECT sum(checksum({self.TAGGED})) FROM chat_passage)"
        )
        return bool(same)

    @staticmethod
    def _checksum(terms: str) -> int:
        return sum(zlib.crc32(term) >> 8 for term in set(terms.encode().split()))

    @transaction.atomic
    def refill(self) -> None:
        _run("INSERT INTO chat_terms(chat_terms) VALUES ('delete-all')")
        _run(f"INSERT INTO chat_terms(rowid, terms) SELECT id, {self.TAGGED} FROM chat_passage")


class Gin:
    """Two indexes on expressions, which PostgreSQL itself keeps in step with the passages."""

    INDEXES = ("chat_terms", "chat_stems")

    def add(self, ids: Sequence[int]) -> None:
        pass

    def remove(self, ids: Sequence[int]) -> None:
        pass

    def candidates(self, scope: UUID, lookup: Lookup) -> RawSQL:
        # The array keeps the planner from working out the expression for each row of another plan.
        found = "SELECT id FROM chat_passage WHERE chat_tagged(scope, terms) @@ %s::tsquery"
        return RawSQL(f"SELECT unnest(ARRAY({found}))", [self._query(_tag(scope), lookup)])

    def postings(self, scope: UUID, lookups: Sequence[Lookup], most: int) -> list[list[int]]:
        found = "SELECT id FROM chat_passage WHERE chat_tagged(scope, stems) @@ query LIMIT %s"
        queries = [self._query(_tag(scope), each) for each in lookups]
        lists = _run(f"SELECT array_to_json(ARRAY({found})) FROM unnest(%s::tsquery[]) query", most, queries)
        return [ids for (ids,) in lists]

    def listed(self, ids: str) -> RawSQL:
        return RawSQL("SELECT jsonb_array_elements_text(%s::jsonb)::bigint", [ids])

    def at(self, places: str) -> RawSQL:
        found = AT.format("(value->>0)::uuid", "(value->>1)::bigint", "(value->>2)::int")
        return RawSQL(f"SELECT ({found}) FROM jsonb_array_elements(%s::jsonb)", [places])

    @staticmethod
    def _query(tag: str, lookup: Lookup) -> str:
        def quoted(term: str, prefix: bool) -> str:
            return "'" + tag + term.replace("\\", "\\\\").replace("'", "''") + "'" + ":*" * prefix

        return " & ".join(f"({' | '.join(quoted(*key) for key in keys)})" for keys in lookup)

    def scrub(self) -> Iterator[None]:
        # GIN never drops a word that it has once held, not even in a vacuum.
        for (leftover,) in _run("SELECT relname FROM pg_class WHERE relname ~ '^chat_(terms|stems)_cc'"):
            _run(f"DROP INDEX CONCURRENTLY IF EXISTS {connection.ops.quote_name(leftover)}")
        for index in self.INDEXES:
            _run(f"REINDEX INDEX CONCURRENTLY {index}")
            yield
        _run("VACUUM (TRUNCATE false) chat_passage")

    def alone(self) -> AbstractContextManager[bool]:
        return advisory_lock("chat_terms")

    def is_sound(self) -> bool:
        valid = "SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(%s)"
        return all(_run(valid, index) == [(True,)] for index in self.INDEXES)

    def refill(self) -> None:
        for index in self.INDEXES:
            _run(f"REINDEX INDEX {index}")
