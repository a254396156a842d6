"""What one viewer has been sent, and what it is owed.

A feed keeps positions, not a queue. A slow client falls behind and then gets larger deltas, at no
cost in memory and no delay to any other.
"""

import asyncio
from dataclasses import dataclass
from typing import Any, Protocol
from uuid import UUID

from chat import runtime
from chat.models import Conversation, Message, Turn
from chat.stream import events
from chat.stream.drafts import checkpoint_of
from chat.stream.hub import hub

LARGEST_DELTA = 100_000
"""In code points. Common clients refuse a frame above 1 MiB."""
HIDDEN = "hidden"
"""The type of an event that the viewer may not see. It keeps its number, so that the numbers have no gap."""
Frame = dict[str, Any]


class Viewer(Protocol):
    async def send(self, frame: Frame) -> None: ...

    async def show(self, change: events.Change) -> Any:
        """The `data` of the event's frame, or None if this viewer may not see it."""

    def show_text(self, text: str, *, whole: bool) -> str:
        """What the viewer may see of an answer: the same positions, and less of one that is not `whole`."""


@dataclass(frozen=True)
class _Start:
    last_event: int
    last_seq: int
    turn: str | None
    checkpoint: Message | None
    running: bool = False


class Feed:
    def __init__(self, conversation_id: UUID, principal_id: UUID, viewer: Viewer) -> None:
        self.principal_id = principal_id
        self.turn: str | None = None
        self.wake = asyncio.Event()
        self.recheck = asyncio.Event()
        """Set when the viewer may have lost access."""
        self._id, self._key = conversation_id, str(conversation_id)
        self._viewer = viewer
        self._seq = 0
        self._last_final = 0
        self._offsets: dict[tuple[str, str], int] = {}

    async def run(self, after: int | None) -> None:
        # Subscribing before reading the database leaves no moment in which an event could be missed.
        self._room = hub.join(self._key, self)
        try:
            await self._room.until_subscribed()
            await self._open(after)
            while True:
                await self.wake.wait()
                self.wake.clear()
                if await self._send_events(self._room.last_event, live=True):
                    await self._send_live_text()
                else:
                    await self._open(after=-1)
        finally:
            hub.leave(self._key, self)

    async def _open(self, after: int | None) -> None:
        start = await runtime.unlocked(self._read_start)
        self._seq = start.last_event if after is None else after
        if not (0 <= self._seq <= start.last_event and await self._send_events(start.last_event, live=False)):
            self._seq = start.last_event
            await self._viewer.send({"type": "reset", "seq": self._seq})
        self.turn, self._last_final, self._offsets = start.turn, start.last_seq, {}
        if start.checkpoint:
            hub.add_checkpoint(start.checkpoint, last_event=start.last_event)
        await self._send_live_text()
        await hub.catch_up(self._key, running=start.running)
        await self._send_live_text()
        await self._viewer.send({"type": "ready", "seq": self._seq})

    def _read_start(self) -> _Start:
        conversation = Conversation.objects.select_related("last_turn").get(pk=self._id)
        turn = conversation.last_turn
        if turn is None or turn.status not in Turn.LIVE:
            return _Start(conversation.last_event, conversation.last_seq, None, None)
        checkpoint, running = checkpoint_of(conversation), turn.status == Turn.Status.RUNNING
        return _Start(conversation.last_event, conversation.last_seq, str(turn.id), checkpoint, running)

    async def _send_events(self, through: int, *, live: bool) -> bool:
        """False if one of them no longer exists."""
        while self._seq < through:
            if broadcast := self._room.recent.get(self._seq + 1):
                changes = [events.carried_by(broadcast)]
            else:
                changes = await runtime.unlocked(events.read, self._id, after=self._seq)
            if not changes:
                return False
            for change in changes[: through - self._seq]:
                data = await self._viewer.show(change)
                if live:
                    await self._follow(change, visible=data is not None)
                type, data = (HIDDEN, {}) if data is None else (change.type, data)
                await self._viewer.send({"type": type, "seq": change.seq, "data": data})
                self._seq = change.seq
        return True

    async def _follow(self, change: events.Change, *, visible: bool) -> None:
        row = change.subject
        if change.type == "turn.started":
            self.turn = str(row.id)
        elif change.type == "turn.ended":
            self.turn = None
        elif change.type == "message.created":
            if visible and row.role == Message.Role.ASSISTANT and row.turn_id:
                # The deltas alone add up to the whole answer, however many broadcasts were lost.
                for field in ("reasoning", "content"):
                    text = self._viewer.show_text(getattr(row, field), whole=True)
                    await self._send_text(str(row.turn_id), str(row.id), field, text)
            self._last_final, self._offsets = row.seq, {}

    async def _send_live_text(self) -> None:
        answer = hub.answers.get(self._key)
        if (
            answer
            and answer.turn == self.turn
            and answer.message_seq > self._last_final
            and answer.after_event <= self._seq
        ):
            for field, live in answer.fields.items():
                text = self._viewer.show_text(live.text, whole=False)
                await self._send_text(answer.turn, answer.message, field, text)

    async def _send_text(self, turn: str, message: str, field: str, text: str) -> None:
        for offset in range(self._offsets.get((message, field), 0), len(text), LARGEST_DELTA):
            piece = text[offset : offset + LARGEST_DELTA]
            self._offsets[message, field] = offset + len(piece)
            delta = {"type": "delta", "turn": turn, "message": message, "field": field, "offset": offset}
            await self._viewer.send(delta | {"text": piece})
