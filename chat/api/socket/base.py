"""What the sockets share: their tasks, their commands' errors, and closing with the reason's code."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable
from typing import Any

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError
from django.utils import timezone

from chat import runtime
from chat.api.socket.viewer import encode
from chat.models import Conversation
from chat.stream import suspensions
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

RECHECK_SECONDS = 30
"""Bounds the life of a revoked socket when the broadcast of the revocation is lost."""
SERVER_TROUBLE = 4500
LONG_FRAME = 64_000
"""Reading a longer message takes a while, and must not hold a thread that every turn's writes need."""


class Consumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        self._tasks: set[asyncio.Task[None]] = set()
        try:
            await super().__call__(scope, receive, send)
        finally:
            for task in self._tasks:
                task.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels' own first waits for its one database thread, behind every other socket.
        await getattr(self, get_handler_name(message))(message)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        frame = text_data or bytes_data or ""
        threads = runtime.in_background if len(frame) > LONG_FRAME else runtime.in_database
        try:
            await threads(self.run_command, frame)
        except Refusal as refusal:
            await self.send(encode({"type": "error", **refusal.body()}))

    def run_command(self, frame: str | bytes) -> None:
        raise NotImplementedError

    def start(self, work: Awaitable[None]) -> asyncio.Task[None]:
        """Runs the work for as long as the socket is open. If it fails, the socket is closed."""
        task = asyncio.create_task(self._close_if_it_fails(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _close_if_it_fails(self, work: Awaitable[None]) -> None:
        code = SERVER_TROUBLE
        try:
            await work
            return
        except Refusal as refusal:
            code = 4000 + refusal.status
        except Conversation.DoesNotExist:
            code = 4404
        except DatabaseError as error:
            logger.warning("Closing a socket, whose client will resume: %r", error)
        except Exception:
            logger.exception("A socket failed")
        for task in self._tasks - {asyncio.current_task()}:
            task.cancel()
        await self.close(code)


async def next_check(actor: Actor, changed: asyncio.Event) -> None:
    """Waits until access must be proved again: something changed, the token expired, or time has passed."""
    expiry = actor.token.expires_at if actor.token else None
    left = (expiry - timezone.now()).total_seconds() if expiry else RECHECK_SECONDS
    with contextlib.suppress(TimeoutError), suspensions.watching(actor.tenant_id, changed):
        await asyncio.wait_for(changed.wait(), min(left, RECHECK_SECONDS))
    changed.clear()
