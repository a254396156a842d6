"""Whether this process has been told to end. It then finishes what it has, and takes on no more."""

import asyncio
import logging
import signal
import threading
from collections.abc import Awaitable, Callable

from django.conf import settings

from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

SIGNALS = (signal.SIGINT, signal.SIGTERM)

begun = threading.Event()


class Ending:
    """SIGTERM drains. Ctrl-C, or a second signal, does not wait."""

    def __init__(self) -> None:
        self._told, self._hurried = asyncio.Event(), asyncio.Event()

    def hear(self, number: int) -> None:
        if number == signal.SIGINT or self._told.is_set():
            self._hurried.set()
        self._told.set()

    async def after(self, drain: Callable[[], Awaitable[None]]) -> None:
        await self._told.wait()
        begun.set()
        logger.warning("Draining. A second signal ends this process at once.")
        waits = [asyncio.ensure_future(drain()), asyncio.ensure_future(self._hurried.wait())]
        await asyncio.wait(
            waits, timeout=settings.XSESSION_DRAIN_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        for wait in waits:
            wait.cancel()


def refusal() -> Refusal:
    return Refusal(
        "restarting", "The server is restarting. Try again.", status=503, headers={"Retry-After": "2"}
    )
