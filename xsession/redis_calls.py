"""Keeps a Redis that has stopped answering from holding up every thread in turn.

Each call has a time limit. Once one has run into it, the others fail at once, and one thread of this module's
waits for Redis to come back.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import redis
from django.conf import settings
from django.core.cache.backends import redis as redis_cache

logger = logging.getLogger(__name__)

_stalled = threading.Lock()


@contextmanager
def unless_stalled() -> Iterator[None]:
    """Goes around a blocking call to Redis."""
    if _stalled.locked():
        raise redis.TimeoutError("Redis has stopped answering.")
    started = time.monotonic()
    try:
        yield
    except Exception:
        slow = time.monotonic() - started >= settings.REDIS_OPTIONS["socket_timeout"] / 2
        if slow and settings.XSESSION_SCALED_OUT and _stalled.acquire(blocking=False):
            logger.warning("Redis has stopped answering. Requests go on without it, and turns wait.")
            threading.Thread(target=_wait_for_redis, name="redis", daemon=True).start()
        raise


def _wait_for_redis() -> None:
    try:
        with redis.Redis.from_url(settings.REDIS_URL, **settings.REDIS_OPTIONS) as client:
            while True:
                try:
                    client.ping()
                    return
                except redis.RedisError:
                    time.sleep(0.2)
    finally:
        _stalled.release()


def _guarded(method: Callable[..., Any]) -> Any:
    return unless_stalled()(method)


class RedisCache(redis_cache.RedisCache):
    add = _guarded(redis_cache.RedisCache.add)
    get = _guarded(redis_cache.RedisCache.get)
    set = _guarded(redis_cache.RedisCache.set)
    touch = _guarded(redis_cache.RedisCache.touch)
    delete = _guarded(redis_cache.RedisCache.delete)
    get_many = _guarded(redis_cache.RedisCache.get_many)
    has_key = _guarded(redis_cache.RedisCache.has_key)
    incr = _guarded(redis_cache.RedisCache.incr)
    set_many = _guarded(redis_cache.RedisCache.set_many)
    delete_many = _guarded(redis_cache.RedisCache.delete_many)
    clear = _guarded(redis_cache.RedisCache.clear)
