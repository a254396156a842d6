"""Work that every server process repeats, such as pruning. Its owner registers it on import."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from chat import runtime

REST_FACTOR = 30

Step = Callable[[], Awaitable[object]]
_steps: list[tuple[Step, float]] = []
_tasks: list[asyncio.Task[None]] = []


def register(step: Step, *, seconds: float) -> None:
    _steps.append((step, seconds))


def register_scan(scan: Callable[[], bool], thread: runtime.Threads, *, seconds: float) -> None:
    """Registers a search for work whose cost grows with the data, and which returns whether it found any.

    After finding none it rests in proportion to its quickest recent run, so that one stall delays nothing.
    """
    took = deque([0.0], maxlen=3)

    def timed() -> bool:
        started = time.monotonic()
        if not (found := scan()):
            took.append(time.monotonic() - started)
        return found

    async def step() -> None:
        while await thread(timed):
            pass
        await asyncio.sleep(min(took) * REST_FACTOR)

    register(step, seconds=seconds)


def start() -> None:
    _tasks.extend(runtime.spawn(runtime.repeat(step, seconds=seconds)) for step, seconds in _steps)


async def stop() -> None:
    """Ends the work, which would otherwise meet thread pools that have been shut down."""
    while _tasks:
        _tasks.pop().cancel()
