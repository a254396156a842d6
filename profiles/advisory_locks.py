"""PostgreSQL's advisory locks, which every machine sees and which end with the process that holds them.

Each is held by an open transaction on a connection of its own. A session's lock would not do: behind a pooler
in transaction mode, it would stay with a session that other clients are given next.
"""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.db import connection

RETRY_SECONDS = 0.2
# At this level an open transaction keeps no snapshot, so it holds up no vacuum and no concurrent reindex.
BEGIN = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT set_config(name, '0', true) FROM pg_settings "
    "WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')"
)


@contextmanager
def advisory_lock(key: int | str, *, shared: bool = False, wait: bool = False) -> Iterator[bool]:
    """Gives whether the lock was got. Raises a `DatabaseError` at the end if it was lost on the way."""
    number = "hashtext(%s)" if isinstance(key, str) else "%s"
    take = f"SELECT pg_try_advisory_xact_lock{'_shared' * shared}({number})"
    with connection.wrap_database_errors:
        own = connection.Database.connect(**connection.get_connection_params(), autocommit=True)  # type: ignore[attr-defined]

    def run(sql: str, *parameters: object) -> Any:
        with connection.wrap_database_errors:
            return own.execute(sql, parameters or None)

    def try_to_take() -> bool:
        run(BEGIN)
        if not (taken := bool(run(take, key).fetchone()[0])):
            run("ROLLBACK")
        return taken

    with closing(own):
        # It waits here and not in the database, where a concurrent reindex would wait for it in turn.
        while not (ours := try_to_take()) and wait:
            time.sleep(RETRY_SECONDS)
        yield ours
        if ours:
            run("COMMIT")
