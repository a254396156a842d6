"""Has the threads that do short work on SQLite run one at a time.

Python runs one thread at a time anyway, and SQLite's module lets go of that lock for every step of a query.
With several threads at work, each step then wakes another on a cold core, which costs a third of their CPU.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE_SECONDS = 0.02
"""Work that takes longer is slow or waits for something, and the next thread starts beside it."""


class _Place:
    def __init__(self) -> None:
        self.begun, self.ended = threading.Event(), threading.Event()
        self.overdue_at = 0.0


class ThreadLine:
    """First come, first served. It saves CPU and protects nothing, since it is no lock."""

    def __init__(self) -> None:
        self._last: _Place | None = None
        self._joining = threading.Lock()

    @contextmanager
    def wait(self) -> Iterator[None]:
        mine = _Place()
        with self._joining:
            before, self._last = self._last, mine
        if before:
            before.begun.wait()
            before.ended.wait(before.overdue_at - time.monotonic())
        mine.overdue_at = time.monotonic() + PATIENCE_SECONDS
        mine.begun.set()
        try:
            yield
        finally:
            mine.ended.set()
