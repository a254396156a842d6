"""The lock that every write to the SQLite file holds, in every thread and process of xsession.

Before 3.51.3, SQLite can lose committed pages if one connection starts a checkpoint while another commits
("The WAL-Reset Bug", sqlite.org/wal.html). Its own write lock does not cover a checkpoint. This one does: an
automatic checkpoint runs inside the commit that causes it, and so before the lock is released.
"""

import fcntl
import os
import threading
import time

from django.db import OperationalError

POLL_SECONDS = 0.002

# SQLite's own busy handler polls with sleeps of up to 100 ms and starves unlucky threads.
_among_threads = threading.Lock()


class WriteLock:
    """One for each connection."""

    def __init__(self) -> None:
        self.held = False

    def acquire(self, database: str, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        if not _among_threads.acquire(timeout=seconds):
            raise OperationalError("database is locked")
        try:
            self._file = _lock_among_processes(f"{database}.lock", deadline)
        except BaseException:
            _among_threads.release()
            raise
        self.held = True

    def release(self) -> None:
        if self.held:
            self.held = False
            # Closing is not enough while a child that was just forked still shares the descriptor.
            fcntl.flock(self._file, fcntl.LOCK_UN)
            os.close(self._file)
            _among_threads.release()


def _lock_among_processes(path: str, deadline: float) -> int:
    try:
        # Read-only, so that it still serves the server if root's command made it.
        file = os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)
    except OSError as error:
        raise OperationalError(f"cannot open {path}: {error.strerror}") from None
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                os.close(file)
                raise OperationalError("database is locked") from None
            time.sleep(POLL_SECONDS)
        else:
            return file
