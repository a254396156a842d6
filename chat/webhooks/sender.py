"""Sends the deliveries that are due. It runs beside each worker, and shares no thread or place with turns."""

import asyncio
import contextlib
from collections import Counter
from uuid import UUID

from django.conf import settings

from chat import bus, runtime
from chat.models import Delivery
from chat.webhooks import deliveries, outbox, request
from profiles.guard import guarded_session

POLL_SECONDS = 1
"""Finds retries, and deliveries whose broadcast was lost."""
ROUND_SECONDS = 0.05
"""A round is one write, for all the attempts that began or ended since the last."""


class Sender:
    def __init__(self) -> None:
        self._in_thread = runtime.Threads("webhooks", 1)
        self._wake = asyncio.Event()
        self._sending: dict[asyncio.Task[None], UUID] = {}
        self._ended: list[deliveries.Attempt] = []

    async def start(self) -> None:
        self._session = guarded_session(settings.XSESSION_ENDPOINT_POLICY)
        bus.subscribe(outbox.SENDERS, lambda _: self._wake.set())
        self._rounds = runtime.spawn(runtime.repeat(self._round, seconds=ROUND_SECONDS))

    async def close(self) -> None:
        """Leaves the attempts under way to be made again, when their leases end."""
        for task in (self._rounds, *self._sending):
            task.cancel()
        await self._session.close()

    async def _round(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._wake.wait(), POLL_SECONDS)
        self._wake.clear()
        ended, self._ended = self._ended, []
        busy = Counter(self._sending.values())
        for delivery in await self._in_thread(deliveries.record_and_claim, ended, busy):
            task = runtime.spawn(self._send(delivery))
            self._sending[task] = delivery.webhook_id
            task.add_done_callback(self._forget)

    async def _send(self, delivery: Delivery) -> None:
        # Not in one statement: the list is replaced during the wait.
        attempt = await request.attempt(self._session, delivery)
        self._ended.append(attempt)

    def _forget(self, task: asyncio.Task[None]) -> None:
        del self._sending[task]
        self._wake.set()


sender = Sender()
