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
        self._mask = None if conversation.owner_id == principal_id else readers.Mask(conversation)

    async def send(self, frame: Frame) -> None:
        await self._send(encode(frame))

    async def show(self, change: Change) -> Any:
        return await runtime.unlocked(self._render, change.subject)

    def show_text(self, text: str, *, whole: bool) -> str:
        return self._mask.text(text, whole=whole) if self._mask else text

    def _render(self, row: Any) -> Any:
        if self._mask:
            conversation = Conversation.objects.get(pk=self._id)
            self._mask = readers.Mask(conversation)
            if not readers.may_see(conversation, row):
                return None
            row = self._mask.row(conversation if isinstance(row, Conversation) else row)
        if isinstance(row, Message):
            # A copy, since every viewer is handed the same row.
            sources.resolve([row := copy.copy(row)], self._principal_id)
        return SHAPES[type(row)].to_representation(row)
