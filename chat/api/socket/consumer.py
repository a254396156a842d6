"""The websocket of one conversation."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable
from typing import Any
from uuid import UUID

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError
from django.utils import timezone
from rest_framework.serializers import Serializer

from chat import runtime
from chat.api.serializers.conversations import NewTurnSerializer
from chat.api.serializers.tool_calls import DecisionFrameSerializer
from chat.api.socket import handshake
from chat.api.socket.viewer import SocketViewer, encode
from chat.conversations.access import access_conversation
from chat.models import Conversation
from chat.stream.feed import Feed
from chat.turns.approvals import decide
from chat.turns.start import start_turn
from chat.turns.stop import stop_turn
from profiles.strict_input import parse_json, refuse_unknown, refuse_unknown_fields
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.rate import count_request
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import tenant_scope

logger = logging.getLogger(__name__)

RECHECK_SECONDS = 30
"""Bounds the life of a revoked socket when the broadcast of the revocation is lost."""
SERVER_TROUBLE = 4500
LONG_FRAME = 64_000
"""Reading a longer message takes a while, and must not hold a thread that every turn's writes need."""


def _parsed(form: Serializer[Any], *besides: str) -> dict[str, Any]:
    refuse_unknown_fields(form, form.initial_data, besides=("type", *besides))
    if not form.is_valid():
        field, problems = next(iter(form.errors.items()))
        raise invalid(field, f"{field}: {problems[0]}")
    return dict(form.validated_data)


class ConversationConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    # The hub feeds all of a process's sockets from one subscription.
    channel_layer_alias = "none"

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        self._tasks: list[asyncio.Task[None]] = []
        try:
            await super().__call__(scope, receive, send)
        finally:
            for task in self._tasks:
                task.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels' own first waits for its one database thread, behind every other socket.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        query = handshake.as_request(self.scope).GET
        after = query.get("after", "").strip()
        try:
            refuse_unknown(query, ["after", "tenant"], kind="query parameter")
            self._id = UUID(self.scope["url_route"]["kwargs"]["id"])
            position = int(after) if after else None
            actor, conversation = await runtime.unlocked(self._admit)
        except (Refusal, ValueError):
            await self.close()
            return
        await self.accept()
        feed = Feed(self._id, actor.principal.id, SocketViewer(conversation, actor.principal.id, self.send))
        with tenant_scope(actor.tenant_id):
            self._tasks = [
                asyncio.create_task(self._close_when_it_ends(work))
                for work in (feed.run(position), self._watch_access(actor, feed.recheck))
            ]

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        frame = text_data or bytes_data or ""
        threads = runtime.in_background if len(frame) > LONG_FRAME else runtime.in_database
        try:
            await threads(self._run_command, frame)
        except Refusal as refusal:
            await self.send(encode({"type": "error", **refusal.body()}))

    def _admit(self) -> tuple[Actor, Conversation]:
        actor, conversation = handshake.admit(self.scope, self._id)
        count_request(actor)
        return actor, conversation

    def _run_command(self, frame: str | bytes) -> None:
        actor, _ = self._admit()
        try:
            command = parse_json(frame)
        except ValueError:
            raise Refusal("parse_error", "A frame must be a JSON object.") from None
        kind = command.get("type") if isinstance(command, dict) else None
        with tenant_scope(actor.tenant_id):
            if kind == "send":
                turn = _parsed(NewTurnSerializer(data=command), "idempotency_key")
                key = str(command.get("idempotency_key") or "")
                start_turn(actor=actor, conversation_id=self._id, idempotency_key=key, **turn)
            elif kind == "stop":
                actor.require(Scope.CONVERSATIONS_WRITE)
                refuse_unknown(command, ["type"])
                if turn_id := access_conversation(actor=actor, conversation_id=self._id).last_turn_id:
                    stop_turn(actor=actor, turn_id=turn_id)
            elif kind in ("approve", "deny"):
                decision = _parsed(DecisionFrameSerializer(data=command))
                decide(actor=actor, conversation_id=self._id, approve=kind == "approve", **decision)
            else:
                raise invalid("type", 'The type must be "send", "stop", "approve" or "deny".')

    async def _watch_access(self, actor: Actor, recheck: asyncio.Event) -> None:
        expiry = actor.token.expires_at if actor.token else None
        while True:
            left = (expiry - timezone.now()).total_seconds() if expiry else RECHECK_SECONDS
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(recheck.wait(), min(left, RECHECK_SECONDS))
            recheck.clear()
            await runtime.in_database(handshake.admit, self.scope, self._id)

    async def _close_when_it_ends(self, work: Awaitable[None]) -> None:
        code = SERVER_TROUBLE
        try:
            await work
        except Refusal as refusal:
            code = 4000 + refusal.status
        except Conversation.DoesNotExist:
            code = 4404
        except DatabaseError as error:
            logger.warning("Closing a socket, whose client will resume: %r", error)
        except Exception:
            logger.exception("A socket failed")
        for task in self._tasks:
            if task is not asyncio.current_task():
                task.cancel()
        await self.close(code)
