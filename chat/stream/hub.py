"""What one web process knows of the live conversations, and which of its sockets to wake."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Protocol
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.dispatch import receiver

from chat import bus, runtime
from chat.models import Conversation, Message
from chat.stream import resending
from chat.stream.live import LiveAnswer
from profiles.tenants.actor import access_changed
from profiles.tenants.scoping import all_tenants

COMPARE_SECONDS = 2
FORGET_SECONDS = 120
RECENT_EVENTS = 16
RESEND_SECONDS = 2


class Listener(Protocol):
    principal_id: UUID
    turn: str | None
    wake: asyncio.Event
    recheck: asyncio.Event


@dataclass
class Room:
    listeners: set[Listener] = field(default_factory=set)
    last_event: int = 0
    recent: dict[int, bus.Broadcast] = field(default_factory=dict)
    subscribed: asyncio.Future[bool] | None = None
    """Scaled out, a conversation's broadcasts are heard only while it has a room."""
    may_lack_text: bool = False
    """Whether an answer may have begun before the subscription, and has not been asked for again."""
    caught_up: asyncio.Event = field(default_factory=asyncio.Event)

    async def until_subscribed(self) -> None:
        if self.subscribed and not await asyncio.shield(self.subscribed):
            # Without Redis the text comes from the checkpoints, and there is nothing to wait for.
            self.caught_up.set()

    def wake(self) -> None:
        for listener in self.listeners:
            listener.wake.set()

    def recheck_access(self) -> None:
        # A new owner must not be replayed the rows as the last one had them.
        self.recent.clear()
        for listener in self.listeners:
            listener.recheck.set()


class Hub:
    def __init__(self) -> None:
        self.rooms: dict[str, Room] = {}
        # One process keeps them even if nobody is watching, so that a socket that opens mid-answer has all.
        self.answers: dict[str, LiveAnswer] = {}
        # The sockets that follow a session, under its id and under their principal's.
        self.followers: dict[str, set[asyncio.Event]] = {}

    async def start(self) -> None:
        bus.subscribe(bus.SOCKETS, self._on_broadcasts)
        bus.subscribe(bus.ACCESS, self._on_access)
        runtime.spawn(runtime.repeat(self._compare, seconds=COMPARE_SECONDS))

    def join(self, conversation: str, listener: Listener) -> Room:
        if (room := self.rooms.get(conversation)) is None:
            room = self.rooms[conversation] = Room()
            if settings.XSESSION_SCALED_OUT:
                room.subscribed, room.may_lack_text = bus.watch(conversation), True
            else:
                room.caught_up.set()
        room.listeners.add(listener)
        return room

    def leave(self, conversation: str, listener: Listener) -> None:
        room = self.rooms[conversation]
        room.listeners.discard(listener)
        if not room.listeners:
            del self.rooms[conversation]
            if room.subscribed:
                bus.unwatch(conversation)
                self.answers.pop(conversation, None)

    async def catch_up(self, conversation: str, *, running: bool) -> None:
        """Gets the text that is newer than the checkpoint, and was broadcast before the room subscribed.

        If the worker does not send it in time, the next checkpoint brings it.
        """
        room = self.rooms[conversation]
        if running and room.may_lack_text:
            resending.ask(conversation)
        room.may_lack_text = False
        if running and not room.caught_up.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(RESEND_SECONDS):
                    await room.caught_up.wait()
        room.caught_up.set()

    @contextmanager
    def following(self, session_id: UUID, principal_id: UUID, changed: asyncio.Event) -> Iterator[None]:
        """Sets `changed` whenever the session, or the principal's access, may have changed."""
        keys = (str(session_id), str(principal_id))
        for key in keys:
            self.followers.setdefault(key, set()).add(changed)
        try:
            yield
        finally:
            for key in keys:
                self.followers[key].discard(changed)
                if not self.followers[key]:
                    del self.followers[key]

    def add_checkpoint(self, row: Message, *, last_event: int) -> None:
        key = str(row.conversation_id)
        if answer := self._answer(key, LiveAnswer(str(row.turn_id), str(row.id), row.seq, last_event)):
            answer.add_checkpoint(row)

    def _answer(self, conversation: str, heard: LiveAnswer) -> LiveAnswer | None:
        """The answer to add to; None if `heard` is from an older one, as from a worker that was paused."""
        known = self.answers.get(conversation)
        if known and known.message == heard.message:
            return known
        if known and known.after_event > heard.after_event:
            return None
        self.answers[conversation] = heard
        return heard

    def _on_broadcasts(self, broadcasts: list[bus.Broadcast]) -> None:
        for broadcast in broadcasts:
            if broadcast["kind"] == "delta":
                self._on_delta(broadcast)
            elif broadcast["kind"] == "event":
                self._on_event(broadcast)
            elif room := self.rooms.get(broadcast["conversation"]):
                room.caught_up.set()

    def _on_delta(self, broadcast: bus.Broadcast) -> None:
        key = broadcast["conversation"]
        answer = self.answers.get(key)
        if answer is None or answer.message != broadcast["message"]:
            heard = LiveAnswer(
                broadcast["turn"], broadcast["message"], broadcast["message_seq"], broadcast["after_event"]
            )
            answer = self._answer(key, heard)
            if answer is None:
                return
        answer.heard_at = time.monotonic()
        answer.fields[broadcast["field"]].add(broadcast["offset"], broadcast["text"])
        if room := self.rooms.get(key):
            room.last_event = max(room.last_event, answer.after_event)
            room.wake()
            if not (room.caught_up.is_set() or answer.has_gap()):
                room.caught_up.set()

    def _on_event(self, broadcast: bus.Broadcast) -> None:
        key, seq = broadcast["conversation"], broadcast["seq"]
        answer = self.answers.get(key)
        if answer and seq > answer.after_event and broadcast["type"] in {"message.created", "turn.ended"}:
            del self.answers[key]
        if room := self.rooms.get(key):
            room.last_event = max(room.last_event, seq)
            if broadcast["type"] == "turn.ended":
                room.caught_up.set()
            if broadcast["row"]:
                room.recent[seq] = broadcast
            if len(room.recent) > RECENT_EVENTS:
                del room.recent[min(room.recent)]
            room.wake()

    def _on_access(self, broadcasts: list[bus.Broadcast]) -> None:
        for broadcast in broadcasts:
            for changed in self.followers.get(broadcast.get("session") or broadcast.get("principal", ""), ()):
                changed.set()
            if room := self.rooms.get(broadcast.get("conversation", "")):
                room.recheck_access()
            if "principal" in broadcast:
                for room in self.rooms.values():
                    for listener in room.listeners:
                        if str(listener.principal_id) == broadcast["principal"]:
                            listener.recheck.set()

    async def _compare(self) -> None:
        """Makes up for lost broadcasts, the last of a turn among them."""
        now = time.monotonic()
        self.answers = {
            key: live for key, live in self.answers.items() if now - live.heard_at < FORGET_SECONDS
        }
        rooms = dict(self.rooms)
        if not rooms:
            return
        stalled = [key for key, room in rooms.items() if self._lacks_text(key, room, now)]
        last_events, checkpoints = await runtime.in_database(_stored_state, list(rooms), stalled)
        for row in checkpoints:
            self.add_checkpoint(row, last_event=last_events[str(row.conversation_id)])
        for key, room in rooms.items():
            if key not in last_events:
                room.recheck_access()
            elif last_events[key] > room.last_event or key in stalled:
                room.last_event = max(room.last_event, last_events[key])
                room.wake()

    def _lacks_text(self, key: str, room: Room, now: float) -> bool:
        answer = self.answers.get(key)
        flowing = answer and not answer.has_gap() and now - answer.heard_at < COMPARE_SECONDS
        return not flowing and any(listener.turn for listener in room.listeners)


def _stored_state(watched: list[str], stalled: list[str]) -> tuple[dict[str, int], list[Message]]:
    with all_tenants():
        unfinished = Q(conversation__in=stalled, seq=F("conversation__last_seq") + 1)
        checkpoints = list(Message.objects.filter(unfinished)) if stalled else []
        counters = dict(Conversation.objects.filter(pk__in=watched).values_list("pk", "last_event"))
    return (
        {str(key): last_event for key, last_event in counters.items()},
        [row for row in checkpoints if row.conversation_id in counters],
    )


def recheck_sockets(conversation_id: UUID) -> None:
    """Has the conversation's sockets prove their access again, after the commit."""
    broadcast = {"conversation": str(conversation_id)}
    transaction.on_commit(lambda: bus.publish(bus.ACCESS, broadcast))


def recheck_session(session_id: UUID) -> None:
    """Has the session's sockets read it again, with its reports and its conversations, after the commit."""
    broadcast = {"session": str(session_id)}
    transaction.on_commit(lambda: bus.publish(bus.ACCESS, broadcast))


@receiver(access_changed)
def _access_changed(principal_id: UUID, **kwargs: Any) -> None:
    bus.publish(bus.ACCESS, {"principal": str(principal_id)})


hub = Hub()
