"""The process's one asyncio loop, and the threads on which its coroutines use the database."""

import asyncio
import contextvars
import logging
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from django.db import close_old_connections

P = ParamSpec("P")
T = TypeVar("T")

logger = logging.getLogger(__name__)

_loop: asyncio.AbstractEventLoop | None = None
_loop_lock = threading.Lock()
_background: set[asyncio.Task[Any]] = set()


class Threads:
    """A fixed pool whose threads keep their database connections. A call carries its tenant's scope."""

    def __init__(self, name: str, size: int) -> None:
        self._pool = ThreadPoolExecutor(size, thread_name_prefix=name)

    async def __call__(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        context = contextvars.copy_context()

        def call() -> T:
            close_old_connections()
            return context.run(function, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._pool, call)


in_database = Threads("database", 4)
"""For short transactions."""

unlocked = Threads("unlocked", 4)
"""For reading and computing with no transaction, which so never waits behind a writer."""
in_background = Threads("background", 2)
"""For long work, which must not hold up a turn."""


def adopt(running: asyncio.AbstractEventLoop) -> None:
    """The web server lends its own loop, so that a delta reaches a socket without changing threads."""
    global _loop
    _loop = running


def loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _loop_lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="loop", daemon=True).start()
    return _loop


def submit(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Runs a coroutine on the loop, from any other thread."""
    return asyncio.run_coroutine_threadsafe(coroutine, loop())


def spawn(coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Starts a task that belongs to the process, outside the scope of whoever caused it."""
    task = asyncio.get_running_loop().create_task(coroutine, context=contextvars.Context())
    _background.add(task)
    task.add_done_callback(_background.discard)
    return task


async def repeat(step: Callable[[], Awaitable[object]], *, seconds: float) -> None:
    """Runs a step for ever, every so many seconds. One that fails is logged, and comes round again."""
    clock = asyncio.get_running_loop().time
    while True:
        started = clock()
        try:
            await step()
        except Exception:
            logger.exception("A periodic step failed")
        await asyncio.sleep(max(seconds - (clock() - started), seconds / 10))


async def unless(stop: asyncio.Event, work: Coroutine[Any, Any, T]) -> T | None:
    """The result of `work`, or None if `stop` is set first, which cancels it."""
    if stop.is_set():
        work.close()
        return None
    task, stopped = asyncio.create_task(work), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() else None
    finally:
        task.cancel()
        stopped.cancel()
