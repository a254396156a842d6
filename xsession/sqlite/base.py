import threading
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base, operations

# SQLite's own busy handler polls with sleeps of up to 100 ms and starves unlucky threads.
_writer = threading.Lock()


class DatabaseOperations(operations.DatabaseOperations):
    def sql_flush(self, style: Any, tables: Any, **options: Any) -> list[str]:
        # The search index is no model's table, so `flush` would leave it full.
        index = ["INSERT INTO chat_terms(chat_terms) VALUES ('delete-all');"] * ("chat_piece" in tables)
        return [*super().sql_flush(style, tables, **options), *index]


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    _writing = False

    def _start_transaction_under_autocommit(self) -> None:
        if not _writer.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self._writing = True
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._release()
            raise

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        # `atomic` turns autocommit back on after its commit or rollback, and then runs the commit hooks.
        if autocommit:
            self._release()
        super().set_autocommit(autocommit, *args, **kwargs)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._release()

    def _release(self) -> None:
        if self._writing:
            self._writing = False
            _writer.release()
