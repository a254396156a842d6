"""The two ways in which a running job waits: for work that Stop may cut, and for a write under its lease."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from chat import runtime
from chat.jobs import leases
from chat.jobs.kinds import Running
from chat.models import Conversation

P = ParamSpec("P")
T = TypeVar("T")


async def unless_stopped(running: Running, work: Coroutine[Any, Any, T]) -> T | None:
    if running.stop.is_set():
        work.close()
        return None
    task, stop = asyncio.create_task(work), asyncio.create_task(running.stop.wait())
    try:
        await asyncio.wait([task, stop], return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() else None
    finally:
        task.cancel()
        stop.cancel()


async def fenced(
    running: Running, write: Callable[Concatenate[Conversation, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    def in_transaction() -> T:
        with leases.fenced(running.job) as conversation:
            return write(conversation, *args, **kwargs)

    return await runtime.in_database(in_transaction)
