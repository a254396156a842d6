"""The websocket of one conversation."""

import asyncio
from uuid import UUID

from chat import runtime
from chat.api.socket import commands, handshake
from chat.api.socket.base import Consumer, next_check
from chat.api.socket.viewer import SocketViewer
from chat.models import Conversation
from chat.stream.feed import Feed
from profiles.strict_input import refuse_unknown
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.rate import count_request
from profiles.tenants.scoping import tenant_scope


class ConversationConsumer(Consumer):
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
        viewer = SocketViewer(conversation, actor.principal.id, self.send)
        feed = Feed(self._id, actor.principal.id, viewer)
        with tenant_scope(actor.tenant_id):
            self.start(feed.run(position))
            self.start(self._watch_access(actor, viewer, feed.recheck))

    def run_command(self, frame: str | bytes) -> None:
        actor, _ = self._admit()
        with tenant_scope(actor.tenant_id):
            commands.run(actor, self._id, commands.read(frame))

    def _admit(self) -> tuple[Actor, Conversation]:
        actor, conversation = handshake.admit(self.scope, self._id)
        count_request(actor)
        return actor, conversation

    async def _watch_access(self, actor: Actor, viewer: SocketViewer, recheck: asyncio.Event) -> None:
        while True:
            await next_check(actor, recheck)
            _, conversation = await runtime.in_database(handshake.admit, self.scope, self._id)
            viewer.look_again(conversation)
