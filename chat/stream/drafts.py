"""An answer while it arrives, on the worker's side. All of a worker's new text goes out in one batch."""

import asyncio
import copy
import time
from typing import NamedTuple
from weakref import WeakValueDictionary

from django.db import transaction

from chat import bus
from chat.core.messages import TextField
from chat.jobs.kinds import Save
from chat.models import Conversation, Message
from profiles.tenants import prepared

TICK_SECONDS = 0.05

arriving = WeakValueDictionary[str, "Draft"]()
"""By conversation, the latest draft that has some text."""


def save_row(message: Message) -> None:
    """Inserts a message's row, or replaces its checkpoint."""
    growing = ("content", "reasoning", "tool_calls", "provider_fields", "sources", "partial", "tokens")
    prepared.insert(message, replacing=growing)


def checkpoint_of(conversation: Conversation) -> Message | None:
    return next(iter(Message.objects.filter(conversation=conversation, seq=conversation.last_seq + 1)), None)


class Draft:
    def __init__(self, message: Message, *, after_event: int) -> None:
        self.message = message
        self.length = 0
        self.saved_length = 0
        self.final = False
        self.began_at = 0.0
        self._parts: dict[TextField, list[str]] = {"reasoning": [], "content": []}
        # For each field, the parts and the code points that have been sent.
        self._sent = dict.fromkeys(self._parts, (0, 0))
        self._address = {
            "kind": "delta",
            "conversation": str(message.conversation_id),
            "turn": str(message.turn_id),
            "message": str(message.id),
            "message_seq": message.seq,
            "after_event": after_event,
        }

    def add(self, field: TextField, text: str) -> None:
        parts = self._parts[field]
        parts.append(text)
        self.length += len(text)
        if len(parts) == 1:
            self.began_at = self.began_at or time.time()
            arriving[str(self.message.conversation_id)] = self
            bus.publish_on_loop(bus.SOCKETS, self.take_broadcasts())
        else:
            _ticker.add(self)

    def snapshot(self) -> Message:
        """The text so far, as a row of its own that another thread may write."""
        row = copy.copy(self.message)
        row.reasoning, row.content = "".join(self._parts["reasoning"]), "".join(self._parts["content"])
        row.partial = True
        return row

    def checkpoint(self) -> Save | None:
        """The write that saves the text so far, if there is more than was saved."""
        if self.final or self.length == self.saved_length:
            return None
        reasoning, content = "".join(self._parts["reasoning"]), "".join(self._parts["content"])
        first = None if self.saved_length else self.snapshot()
        return Save(_save_checkpoints, _Checkpoint(self, reasoning, content, first))

    def take_broadcasts(self, *, again: bool = False) -> list[bus.Broadcast]:
        """The text that has not been sent, or with `again` all of it."""
        broadcasts = []
        for field, parts in self._parts.items():
            count, offset = (0, 0) if again else self._sent[field]
            if count < len(parts):
                text = "".join(parts[count:])
                self._sent[field] = (len(parts), offset + len(text))
                broadcasts.append({**self._address, "field": field, "offset": offset, "text": text})
        return broadcasts


class _Checkpoint(NamedTuple):
    draft: Draft
    reasoning: str
    content: str
    first: Message | None
    """The whole row, if it has not been inserted yet."""


def _save_checkpoints(checkpoints: list[_Checkpoint]) -> None:
    # `final` is set under the job's lock, which is held here, so no checkpoint replaces a final text.
    wanted = [each for each in checkpoints if not each.draft.final]
    for each in wanted:
        if each.first:
            save_row(each.first)
    later = [(each.draft.message.id, each.reasoning, each.content) for each in wanted if not each.first]
    prepared.update_each(Message, ("reasoning", "content"), later)

    def saved() -> None:
        for each in wanted:
            each.draft.saved_length = len(each.reasoning) + len(each.content)

    transaction.on_commit(saved)


class _Ticker:
    def __init__(self) -> None:
        self._waiting: set[Draft] = set()

    def add(self, draft: Draft) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_later(TICK_SECONDS, self._flush)
        self._waiting.add(draft)

    def _flush(self) -> None:
        drafts, self._waiting = self._waiting, set()
        if broadcasts := [
            broadcast for draft in drafts if not draft.final for broadcast in draft.take_broadcasts()
        ]:
            bus.publish_on_loop(bus.SOCKETS, broadcasts)


_ticker = _Ticker()
