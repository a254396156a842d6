"""Django's PostgreSQL backend, made to work behind a pooler and to outlast a process that freezes.

A pooler in transaction mode gives each transaction another session, so nothing here relies on a session's
settings or cursors there. `profiles/advisory_locks.py` does the same for locks.
"""

import re
from collections.abc import Iterable
from typing import Any

from django.db.backends.postgresql import base
from django.db.backends.utils import debug_transaction  # type: ignore[attr-defined]
from psycopg.pq import TransactionStatus

# The cost of the search index's function would have PostgreSQL compile queries, which takes half a second.
NO_COMPILING = "SET LOCAL jit = off; "
READS = re.compile(r"[\s(]*(SELECT|WITH)\b", re.IGNORECASE)
ABOUT_THE_SERVER = (
    "SELECT pg_backend_pid(), strpos(version(), 'linux') > 0, setting::int "
    "FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout'"
)


class Cursor(base.Cursor):  # type: ignore[name-defined,misc]
    def executemany(self, query: Any, params_seq: Iterable[Any], **options: Any) -> None:
        """Sends one message. psycopg would use a pipeline, in the middle of which no time limit applies."""
        if statements := [self.mogrify(query, params) for params in params_seq]:
            self.execute(";\n".join(statements))


class PooledCursor(Cursor):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        outside = self.connection.info.transaction_status == TransactionStatus.IDLE
        if not (outside and isinstance(query, str) and READS.match(query)):
            return super().execute(query, params, **options)
        # The statements of one message are one transaction.
        super().execute(NO_COMPILING + query, params, **options)
        self.nextset()
        return self


class DatabaseWrapper(base.DatabaseWrapper):
    frozen_seconds: float = 0
    """How long a transaction may wait for this process, unless the database has a limit. 0 is for ever."""
    pooled = False

    def init_connection_state(self) -> None:
        super().init_connection_state()
        pid, on_linux, own_limit = self.connection.execute(ABOUT_THE_SERVER).fetchone()
        # A pooler makes up the process id that it tells a client.
        self.pooled = pid != self.connection.info.backend_pid
        self.connection.cursor_factory = PooledCursor if self.pooled else Cursor
        if not self.pooled:
            self.connection.execute("SET jit = off")
        self._begin = "BEGIN; " + NO_COMPILING * self.pooled
        if self.frozen_seconds:
            limit = own_limit or round(1000 * self.frozen_seconds)
            self._begin += f"SET LOCAL idle_in_transaction_session_timeout = {limit}; "
            # A session that is sending a large result to a frozen process is not idle.
            self._begin += f"SET LOCAL tcp_user_timeout = {limit}" * on_linux

    def _start_transaction_under_autocommit(self) -> None:
        """Begins an `atomic` block. Its settings travel with the BEGIN, and so cost no round trip."""
        with self.wrap_database_errors, debug_transaction(self, "BEGIN"):
            self.connection.execute(self._begin)

    def create_cursor(self, name: str | None = None) -> Any:
        """`iterator()` asks for a named cursor. Outside a transaction that belongs to the session."""
        if name and not self.autocommit:
            return base.ServerSideCursor(self.connection, name=name, scrollable=False)  # type: ignore[attr-defined]
        return super().create_cursor(None if self.pooled else name)
