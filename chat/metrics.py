"""Counters for the whole installation. Each process adds its own to the shared cache once a second."""

import bisect
import contextlib
import threading
from collections import Counter
from collections.abc import Iterable

from django.core.cache import cache
from django.db import transaction
from redis import RedisError

FIRST_TOKEN_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
WORKER_SEEN = "worker-seen"

_unsent: Counter[str] = Counter()
_lock = threading.Lock()


def count(name: str, amount: int = 1) -> None:
    with _lock:
        _unsent[name] += amount


def count_on_commit(name: str) -> None:
    transaction.on_commit(lambda: count(name))


def first_token(seconds: float) -> None:
    count(f"first_token.{bisect.bisect_left(FIRST_TOKEN_SECONDS, seconds)}")
    count("first_token.microseconds", round(max(seconds, 0) * 1e6))


def flush() -> None:
    """Adds this process's counts to the shared ones. While Redis is away they wait here."""
    with contextlib.suppress(RedisError, ValueError):
        while _unsent:
            with _lock:
                name, amount = next(iter(_unsent.items()), ("", 0))
                _unsent.pop(name, None)
            try:
                cache.add(f"metric:{name}", 0, timeout=None)
                cache.incr(f"metric:{name}", amount)
            except (RedisError, ValueError):
                count(name, amount)
                raise


def read(names: Iterable[str]) -> list[int]:
    keys = [f"metric:{name}" for name in names]
    found = cache.get_many(keys)
    return [found.get(key, 0) for key in keys]


def announce_worker() -> None:
    with contextlib.suppress(RedisError):
        cache.set(WORKER_SEEN, True, timeout=10)
