"""Renders a conversation's events for one viewer. A frame holds only what REST would show that viewer."""

import copy
import json
from collections.abc import Awaitable, Callable
from typing import Any
from uuid import UUID

from rest_framework.serializers import BaseSerializer

from chat import runtime
from chat.api.serializers.context import ConstraintSerializer, SummarySerializer
from chat.api.serializers.conversations import MESSAGE, TURN, ConversationSerializer
from chat.api.serializers.tool_calls import ToolRunSerializer
from chat.conversations import readers
from chat.conversations.access import as_seen_by
from chat.models import Conversation, Message, Rule, Summary, ToolRun, Turn
from chat.search import sources
from chat.stream.events import Change
from chat.stream.feed import Frame

SHAPES: dict[type, BaseSerializer[Any]] = {
    Conversation: ConversationSerializer(),
    Message: MESSAGE,
    ToolRun: ToolRunSerializer(),
    Turn: TURN,
    Summary: SummarySerializer(),
    Rule: ConstraintSerializer(),
}


def encode(frame: Frame) -> str:
    return json.dumps(frame, ensure_ascii=False, separators=(",", ":"))


class SocketViewer:
    def __init__(
        self, conversation: Conversation, principal_id: UUID, send: Callable[[str], Awaitable[None]]
    ) -> None:
        self._id, self._principal_id, self._send = conversation.id, principal_id, send
        self.look_again(conversation)

    def look_again(self, conversation: Conversation) -> None:
        """Takes the conversation as it is now: it may have another owner, or another session."""
        self._mask = None if conversation.owner_id == self._principal_id else readers.Mask(conversation)

    async def send(self, frame: Frame) -> None:
        await self._send(encode(frame))

    async def show(self, change: Change) -> Any:
        row = change.subject
        if not self._mask and (isinstance(row, Turn) or (isinstance(row, Message) and not row.sources)):
            # The usual frames need no query, and so no change of thread.
            return SHAPES[type(row)].to_representation(row)
        return await runtime.unlocked(self._render, row)

    def show_text(self, text: str, *, whole: bool) -> str:
        return self._mask.text(text, whole=whole) if self._mask else text

    def _render(self, row: Any) -> Any:
        # An owner's socket reads nothing, unless this is the event by which they gave it away.
        if self._mask or (isinstance(row, Conversation) and row.owner_id != self._principal_id):
            conversation = as_seen_by(self._principal_id, Conversation.objects.filter(pk=self._id)).get()
            self.look_again(conversation)
            row = conversation if isinstance(row, Conversation) else row
            if mask := self._mask:
                if not readers.may_see(conversation, row):
                    return None
                row = mask.row(row)
        if isinstance(row, Message):
            # A copy, since every viewer is handed the same row.
            sources.resolve([row := copy.copy(row)], self._principal_id)
        return SHAPES[type(row)].to_representation(row)
