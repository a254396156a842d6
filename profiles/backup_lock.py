"""How a backup holds off moves and the removal of files: with a lock that ends with its process.

It is a file's lock on SQLite, and an advisory lock on PostgreSQL, which every machine sees.

A look at the lock is enough. A file is deleted only after a commit has made it needless, so a backup
that starts after the look sees that commit too.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from profiles.advisory_locks import advisory_lock

LOCK = "backup.lock"
ADVISORY_LOCK = 0x78736262
IS_HELD = (
    "SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = pg_locks.database "
    "WHERE locktype = 'advisory' AND classid = 0 AND objid = %s AND datname = current_database())"
)


@contextmanager
def holding_off_moves() -> Iterator[None]:
    """Raises at its end if the lock was lost on the way."""
    if connection.vendor != "postgresql":
        with (settings.XSESSION_DATA_DIR / LOCK).open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    with advisory_lock(ADVISORY_LOCK, shared=True, wait=True):
        yield


def backup_is_running() -> bool:
    """Whether a backup holds the lock. It may query the database, so it is not for the event loop."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(IS_HELD, [ADVISORY_LOCK])
            return bool(cursor.fetchone()[0])
    try:
        with (settings.XSESSION_DATA_DIR / LOCK).open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False
