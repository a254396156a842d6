"""Django's SQLite backend, with one writer at a time, checkpoints included."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError
from django.db.backends.sqlite3 import base, operations

from xsession.sqlite.write_lock import WriteLock

READS = re.compile(
    r"\s*(SELECT|EXPLAIN|PRAGMA (?!wal_checkpoint)|WITH(?!.*\b(INSERT|UPDATE|DELETE|REPLACE INTO)\b))",
    re.IGNORECASE | re.DOTALL,
)
WAIT_FOR_READERS_MS = 100


def moved_note(database: str | Path) -> Path:
    """The file in which `move-database` records where a database went."""
    return Path(f"{database}.moved")


def refuse_if_moved(database: str | Path) -> None:
    if (note := moved_note(database)).exists():
        raise ImproperlyConfigured(
            f"{database} is out of use: it was moved to {note.read_text().strip()}, which holds data from "
            f"then on. Set DATABASE_URL to that. To go back to the file as it was, delete {note}."
        )


class DatabaseOperations(operations.DatabaseOperations):
    def sql_flush(self, style: Any, tables: Any, **options: Any) -> list[str]:
        # The search index is no model's table, so `flush` would leave it full.
        index = ["INSERT INTO chat_terms(chat_terms) VALUES ('delete-all');"] * ("chat_passage" in tables)
        return [*super().sql_flush(style, tables, **options), *index]


class Cursor(base.SQLiteCursorWrapper):
    """Takes the lock for a write outside any transaction, which commits by itself."""

    database: "DatabaseWrapper"
    _returned: Iterator[Any] | None = None

    def execute(self, query: str, params: Any = None) -> Any:
        self._returned = None
        if self.database.write_lock.held or READS.match(query):
            return super().execute(query, params)
        with self.database.writing():
            super().execute(query, params)
            # With RETURNING, the commit comes only when the last row is read.
            self._returned = iter(super().fetchall())
        return self

    def executemany(self, query: str, param_list: Any) -> Any:
        self._returned = None
        with self.database.writing():
            return super().executemany(query, param_list)

    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        # Django's regular expression takes longer on a long query than SQLite does to run it.
        if param_names is None and "%%s" not in query:
            return query.replace("%s", "?").replace("%%", "%")
        return str(super().convert_query(query, param_names=param_names))  # type: ignore[misc]

    def fetchone(self) -> Any:
        return super().fetchone() if self._returned is None else next(self._returned, None)

    def fetchmany(self, size: int | None = 1) -> list[Any]:
        return super().fetchmany(size) if self._returned is None else list(islice(self._returned, size))

    def fetchall(self) -> list[Any]:
        return super().fetchall() if self._returned is None else list(self._returned)

    def __iter__(self) -> Any:
        return self if self._returned is None else self._returned


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.write_lock = WriteLock()

    def empty_write_ahead_log(self) -> None:
        """Removes the earlier versions of pages, and the deleted text in them, once this has committed.

        Writers wait meanwhile, so it soon gives up on a reader. Later writes then overwrite the log.
        """
        self.on_commit(self.truncate_log)

    def truncate_log(self) -> bool:
        """Empties the log now. Returns False if a reader was in the way."""
        with suppress(OperationalError), self.cursor() as cursor:
            cursor.execute(f"PRAGMA busy_timeout={WAIT_FOR_READERS_MS}")
            try:
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                return not cursor.fetchone()[0]
            finally:
                cursor.execute(f"PRAGMA busy_timeout={round(1000 * self._timeout)}")
        return False

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self.write_lock.held:
            yield
            return
        self.write_lock.acquire(self.settings_dict["NAME"], self._timeout)
        try:
            yield
        finally:
            self.write_lock.release()

    @property
    def _timeout(self) -> float:
        return float(self.settings_dict["OPTIONS"]["timeout"])

    def get_new_connection(self, conn_params: Any) -> Any:
        refuse_if_moved(self.settings_dict["NAME"])
        if not self.is_in_memory_db():
            # SQLite would let everyone read a new file, in a folder that the operator may have made.
            with suppress(OSError):
                Path(self.settings_dict["NAME"]).touch(mode=0o600, exist_ok=False)
        return super().get_new_connection(conn_params)

    def create_cursor(self, name: str | None = None) -> Cursor:
        cursor: Cursor = self.connection.cursor(factory=Cursor)
        cursor.database = self
        return cursor

    def _start_transaction_under_autocommit(self) -> None:
        self.write_lock.acquire(self.settings_dict["NAME"], self._timeout)
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self.write_lock.release()
            raise

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        # `atomic` turns autocommit back on after its commit or rollback, and then runs the commit hooks.
        if autocommit:
            self.write_lock.release()
        super().set_autocommit(autocommit, *args, **kwargs)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self.write_lock.release()
