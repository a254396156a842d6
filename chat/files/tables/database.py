"""Runs one SELECT over columns, in an SQLite database that is only in memory and allows nothing else."""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from typing import Any

from chat.files.tables.columns import Column, Value, quoted

MOST_ROWS, MOST_COLUMNS, LONGEST_VALUE = 500, 2000, 1_000_000
ALLOWED = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
QUOTED = re.compile(r"""'(?:[^']|'')*'|`[^`]*`|\[[^\]]*\]|--.*|"((?:[^"]|"")*)\"""")
ADDS_OVER_WINDOW = re.compile(r"\b(?:sum|total|avg)\s*\(.*\bover\b", re.IGNORECASE | re.DOTALL)
FRAME_MAY_BE_EMPTY = re.compile(
    r"\band\s+\S+\s+preceding\b|\bfollowing\s+and\b|\bfilter\s*\((?:[^()]|\([^()]*\))*\)\s*over\b",
    re.IGNORECASE,
)
"""Python's sqlite3 crashes when it is asked for the value of a window that has had no row yet."""
DURATION = re.compile(r"(-?)(\d+):(\d\d)(?::(\d\d))?")


class QueryError(Exception):
    """Its text is for the model."""


@dataclass(frozen=True)
class Result:
    names: list[str]
    rows: list[tuple[Any, ...]]
    """At most `MOST_ROWS`."""
    count: int
    used: frozenset[str]
    """The columns that the query read."""


class _Sum:
    """Adds in decimal, so that a million cents come out exact. SQLite's own takes "1,234" for 1."""

    def __init__(self) -> None:
        self.total, self.count = Decimal(0), 0

    def step(self, value: Value, sign: int = 1) -> None:
        if value is not None:
            self.total += sign * Decimal(str(value))
            self.count += sign

    def inverse(self, value: Value) -> None:
        self.step(value, -1)

    def value(self) -> Any:
        return float(self.total) if self.count else None

    def finalize(self) -> Any:
        return self.value()


class _Total(_Sum):
    def value(self) -> Any:
        return float(self.total)


class _Average(_Sum):
    def value(self) -> Any:
        return float(self.total / self.count) if self.count else None


class _Median:
    def __init__(self) -> None:
        self.values: list[float] = []

    def step(self, value: Value) -> None:
        if value is not None:
            self.values.append(float(value))

    def finalize(self) -> Any:
        values = sorted(self.values)
        return (values[len(values) // 2] + values[~(len(values) // 2)]) / 2 if values else None


def run(sql: str, columns: Sequence[tuple[Column, Iterable[Value]]]) -> Result:
    """The table is named `t`."""
    used = set()

    def allow(action: int, table: str | None, column: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ:
            used.add(column or "")
        return sqlite3.SQLITE_OK if action in ALLOWED else sqlite3.SQLITE_DENY

    if len(columns) > MOST_COLUMNS:
        raise QueryError(f"A query takes at most {MOST_COLUMNS:,} columns. Name those that you need.")
    if ADDS_OVER_WINDOW.search(bare := QUOTED.sub("x", sql)) and FRAME_MAY_BE_EMPTY.search(bare):
        raise QueryError(
            "The window of a sum or an average must include the current row, and takes no FILTER. "
            "Use lag(), lead() or CASE, or subtract the current row."
        )
    with closing(_connect()) as database:
        database.execute(f"CREATE TABLE t ({', '.join(_definition(column) for column, _ in columns)})")
        rows = zip(*(values for _, values in columns), strict=True)
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(columns))})", rows)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
        database.set_authorizer(allow)
        try:
            cursor = database.execute(QUOTED.sub(_as_name, sql))
            found = list(islice(cursor, MOST_ROWS))
            count = len(found) + sum(1 for _ in cursor)
        except (sqlite3.Error, ValueError) as error:
            raise QueryError(_explained(str(error))) from None
        names = [name.replace("`", "") for name, *_ in cursor.description or ()]
        return Result(names, found, count, frozenset(used))


def shown(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    return "NULL" if value is None else str(value)


def _connect() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA temp_store = MEMORY")
    aggregates: dict[str, Any] = {"sum": _Sum, "total": _Total, "avg": _Average}
    for name, aggregate in aggregates.items():
        database.create_window_function(name, 1, aggregate)
    database.create_aggregate("median", 1, _Median)
    # SQLite's own know the case of ASCII letters only.
    database.create_collation("caseless", _compare)
    database.create_function("like", 2, _like)
    database.create_function("lower", 1, lambda text: None if text is None else shown(text).lower())
    database.create_function("upper", 1, lambda text: None if text is None else shown(text).upper())
    database.create_function("hours", 1, _hours)
    return database


def _definition(column: Column) -> str:
    if column.kind != "text":
        # Not INTEGER, since 7 / 2 would be 3.
        return f"{quoted(column.name)} {'REAL' if column.kind == 'number' else 'TEXT'}"
    collation = "NOCASE" if all(map(str.isascii, column.cells)) else "caseless"
    return f"{quoted(column.name)} TEXT COLLATE {collation}"


def _as_name(token: re.Match[str]) -> str:
    """SQLite takes a misspelt name in double quotes for a string, and the query then matches no row."""
    return token[0] if token[1] is None else "`" + token[1].replace('""', '"').replace("`", "``") + "`"


def _explained(error: str) -> str:
    if "user-defined aggregate" in error:
        return "Only numbers can be added up, and this is text. hours() turns 1:30 into 1.5."
    if "authoriz" in error or "one statement" in error:
        return "Only one SELECT is allowed."
    if "no such table" in error:
        return f"{error}. The table is named t."
    return (
        f"{error}. Names take double quotes, and text single quotes."
        if "no such column" in error
        else f"{error}."
    )


def _compare(first: str, second: str) -> int:
    first, second = first.casefold(), second.casefold()
    return (first > second) - (first < second)


@cache
def _as_glob(pattern: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", pattern.casefold()).replace("%", "*").replace("_", "?")


def _like(pattern: Value, text: Value) -> bool | None:
    if pattern is None or text is None:
        return None
    return fnmatchcase(shown(text).casefold(), _as_glob(shown(pattern)))


def _hours(text: Value) -> float | None:
    if text is None:
        return None
    if not (found := DURATION.fullmatch(str(text))):
        raise ValueError(text)
    return (-1 if found[1] else 1) * (int(found[2]) + int(found[3]) / 60 + int(found[4] or 0) / 3600)
