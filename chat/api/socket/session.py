"""The websocket of a session: its changes, its reports, and the frames of all its live conversations."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from chat import runtime
from chat.api.serializers.conversations import ConversationSerializer
from chat.api.serializers.sessions import SessionReportSerializer, StoredSessionSerializer
from chat.api.socket import commands, handshake
from chat.api.socket.base import Consumer, next_check
from chat.api.socket.viewer import SocketViewer, encode
from chat.conversations.readers import seen_by
from chat.models import Conversation, LogicalSession
from chat.sessions import services
from chat.stream.feed import Feed, Frame
from chat.stream.hub import hub
from profiles.strict_input import refuse_unknown
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.rate import count_request
from profiles.tenants.scoping import tenant_scope

MOST_FOLLOWED = 100
"""Of a session's live conversations, those with the latest messages."""


class _Member(SocketViewer):
    """One conversation of the session. Its frames name it, and its own `ready` is kept back."""

    task: asyncio.Task[None]

    def __init__(
        self, conversation: Conversation, principal_id: UUID, send: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__(conversation, principal_id, send)
        self.caught_up = asyncio.Event()

    async def send(self, frame: Frame) -> None:
        if frame["type"] == "ready":
            self.caught_up.set()
        else:
            await super().send(frame | {"conversation": str(self._id)})


@dataclass(frozen=True)
class _State:
    session: Any
    reports: list[Any]
    conversations: dict[UUID, Conversation]
    newcomers: dict[UUID, Any]
    """Those that are not followed yet, as the caller sees them."""


class SessionConsumer(Consumer):
    _session_id: UUID | None = None

    async def connect(self) -> None:
        query = handshake.as_request(self.scope).GET
        self._reported: datetime = timezone.now()
        self._members: dict[UUID, _Member] = {}
        self._changed, self._shown = asyncio.Event(), None
        try:
            refuse_unknown(query, ["after", "tenant"], kind="query parameter")
            pairs = (each.split(":") for each in query.getlist("after") if each.strip())
            positions = {UUID(id.strip()): int(seq) for id, seq in pairs}
            actor, session = await runtime.unlocked(self._admit)
        except (Refusal, ValueError):
            await self.close()
            return
        self._session_id = session.id
        await self.accept()
        with tenant_scope(actor.tenant_id):
            self.start(self._follow(actor, session.id, positions))

    def run_command(self, frame: str | bytes) -> None:
        actor, session = self._admit()
        command = commands.read(frame)
        try:
            conversation_id = UUID(str(command.pop("conversation", "")).strip())
        except ValueError:
            raise invalid("conversation", "Give the id of one of the session's conversations.") from None
        with tenant_scope(actor.tenant_id):
            if not services.visible_conversations(actor=actor, session=session).filter(pk=conversation_id):
                raise not_found("conversation")
            commands.run(actor, conversation_id, command)

    def _admit(self) -> tuple[Actor, LogicalSession]:
        actor, session = self._access()
        count_request(actor)
        return actor, session

    def _access(self) -> tuple[Actor, LogicalSession]:
        actor = handshake.identify_actor(self.scope)
        with tenant_scope(actor.tenant_id):
            session = services.access_session(actor=actor, session_id=self.scope["url_route"]["kwargs"]["id"])
        if self._session_id not in (None, session.id):
            raise not_found("session")  # The id names another one now.
        return actor, session

    def _read(self) -> _State:
        actor, session = self._access()
        visible = services.visible_conversations(actor=actor, session=session)
        live = visible.filter(status__in=[Conversation.Status.ACTIVE, Conversation.Status.ARCHIVING])
        latest = list(live.select_related("last_turn").order_by("-updated_at")[:MOST_FOLLOWED])[::-1]
        reports = list(
            services.reports_of(session).filter(created_at__gt=self._reported).order_by("created_at")
        )
        if reports:
            self._reported = reports[-1].created_at
            # A report may have come since the session was read, and what it changed is sent first.
            _, session = self._access()
        return _State(
            StoredSessionSerializer(session, context={"actor": actor}).data,
            [SessionReportSerializer(report).data for report in reports],
            {each.id: each for each in latest},
            {
                each.id: ConversationSerializer(seen_by(actor.principal.id, each)(each)).data
                for each in latest
                if each.id not in self._members
            },
        )

    async def _follow(self, actor: Actor, session_id: UUID, positions: dict[UUID, int]) -> None:
        with hub.following(session_id, actor.principal.id, self._changed):
            # A client that resumes has missed all of a conversation that it does not name.
            await self._update(actor, positions, from_start=bool(positions))
            for member in list(self._members.values()):
                await member.caught_up.wait()
            await self._send(type="ready")
            while True:
                await next_check(actor, self._changed)
                await self._update(actor, {}, from_start=True)

    async def _update(self, actor: Actor, positions: dict[UUID, int], *, from_start: bool) -> None:
        """Reads the session again, and sends what has changed."""
        state = await runtime.unlocked(self._read)
        left = self._members.keys() - state.conversations.keys()
        for id in left:
            self._members.pop(id).task.cancel()
        for id, member in self._members.items():
            member.look_again(state.conversations[id])
        if state.session != self._shown:
            self._shown = state.session
            await self._send(type="session.updated", data=state.session)
        for report in state.reports:
            await self._send(type="session.reported", data=report)
        for id in left:
            await self._send(type="conversation.left", conversation=str(id))
        for id, data in state.newcomers.items():
            conversation = state.conversations[id]
            await self._send(type="conversation.joined", conversation=str(id), data=data)
            after = positions.get(id, 0 if from_start else conversation.last_event)
            self._members[id] = member = _Member(conversation, actor.principal.id, self.send)
            member.task = self.start(self._relay(Feed(id, actor.principal.id, member), member, after))

    async def _relay(self, feed: Feed, member: _Member, after: int) -> None:
        feed.recheck = self._changed
        with contextlib.suppress(Conversation.DoesNotExist):
            await feed.run(after)
        member.caught_up.set()
        self._changed.set()

    async def _send(self, **frame: Any) -> None:
        await self.send(encode(frame))
