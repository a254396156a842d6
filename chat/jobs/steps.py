"""Long jobs, written as generators of short steps. One that is cut short starts afresh."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any

from chat import runtime
from chat.jobs import kinds, leases, queue
from chat.models import Job

Steps = Iterator[None]
PAUSE_SECONDS = 0.2


def register(
    name: str,
    make_steps: Callable[[Job], Steps],
    *,
    threads: runtime.Threads = runtime.in_background,
    paused: Callable[[], bool] = lambda: False,
    **options: Any,
) -> None:
    """Registers a kind of job. No step starts while `paused`, and `options` are those of `kinds.Kind`."""

    def begin(job: Job, conversation: object) -> Steps:
        with leases.held(job):  # The job may be removed before its first step.
            pass
        yield from make_steps(job)

    def step(steps: Steps) -> bool | None:
        """True at the end, and False if it must wait."""
        return False if paused() else next(steps, True)

    def hand_over(job: Job) -> None:
        with leases.held(job):
            queue.hand_over(job)

    async def run(running: kinds.Running, steps: Steps) -> None:
        while not running.leaving:
            if ended := await threads(step, steps):
                return
            if ended is False:
                await asyncio.sleep(PAUSE_SECONDS)
        await runtime.in_database(hand_over, running.job)

    kinds.register(kinds.Kind(name, begin=begin, run=run, **options))
