"""The websocket that says when the caller's inbox has changed, and how much of it is unread."""

import asyncio
import functools
from collections import defaultdict

from chat import bus, runtime
from chat.api.socket import handshake
from chat.api.socket.base import Consumer, next_check
from chat.api.socket.viewer import encode
from chat.notifications import inbox
from chat.notifications.notify import INBOXES
from profiles.strict_input import refuse_unknown
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.rate import count_request
from profiles.tenants.scoping import tenant_scope

PAUSE_SECONDS = 0.2
"""Between two frames, so that a burst of notifications costs few queries."""

_watching: defaultdict[str, set[asyncio.Event]] = defaultdict(set)


class InboxConsumer(Consumer):
    async def connect(self) -> None:
        try:
            refuse_unknown(handshake.as_request(self.scope).GET, ["tenant"], kind="query parameter")
            actor = await runtime.unlocked(self._admit)
        except Refusal:
            await self.close()
            return
        await self.accept()
        self.start(self._follow(actor))

    def run_command(self, frame: str | bytes) -> None:
        raise Refusal("invalid", "This socket takes no commands.")

    def _admit(self) -> Actor:
        actor, _ = self._look()
        count_request(actor)
        return actor

    def _look(self) -> tuple[Actor, int]:
        """Reads the credentials afresh, so it also tells whether the socket may stay."""
        actor = handshake.identify_actor(self.scope)
        with tenant_scope(actor.tenant_id):
            return actor, inbox.count_unread(actor)

    async def _follow(self, actor: Actor) -> None:
        _subscribe()
        key, changed = str(actor.principal.id), asyncio.Event()
        _watching[key].add(changed)
        try:
            while True:
                now, unread = await runtime.unlocked(self._look)
                if now.principal.id != actor.principal.id:
                    raise Refusal("not_authenticated", "This browser is in another tenant now.", status=401)
                await self.send(encode({"type": "inbox", "unread": unread}))
                await asyncio.sleep(PAUSE_SECONDS)
                await next_check(actor, changed)
        finally:
            _watching[key].discard(changed)
            if not _watching[key]:
                del _watching[key]


@functools.cache
def _subscribe() -> None:
    """Once in a process, with its first socket."""
    bus.subscribe(INBOXES, _on_broadcasts)


def _on_broadcasts(broadcasts: list[bus.Broadcast]) -> None:
    for broadcast in broadcasts:
        for principal in broadcast["principals"]:
            for changed in _watching.get(principal, ()):
                changed.set()
