"""What the readers of a shared conversation see: its path, and no session's id, which may be a key."""

import copy
import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar
from uuid import UUID

from chat.conversations.access import as_seen_by, viewer_has_session
from chat.core import messages as core
from chat.models import Conversation, Message, ToolRun, Turn

Row = TypeVar("Row")
BLANK = "•"
ID_FIELDS = ("session_id", "logical_session_id")
_NAMED = re.compile(r"""(?<=session_id)(\\?["']?\s{0,3}[:=]\s{0,3}\\?["'])((?:[^\s"'\\]|\\{1,2}u){1,1200})""")
_PLAIN_WORD = re.compile(r"[^\W\d_]{1,15}|\d{1,5}")


class Mask:
    """Blanks out the ids, a sign for each character, so that offsets into a text stay true.

    An id that is a plain word or a small number is blanked only where it is quoted or stands alone:
    it is no secret, and the same word in a sentence is the user's text. The id of a session that the
    viewer has is left as it is, if the conversation comes from `access.as_seen_by`.
    """

    def __init__(self, conversation: Conversation) -> None:
        self._known = conversation.session_id if viewer_has_session(conversation) else ""
        ids = {conversation.session_id, *conversation.known_session_ids} - {"", self._known}
        # A tool's arguments are raw JSON, where some providers escape all that is not ASCII.
        self._ids = sorted(ids | {json.dumps(id)[1:-1] for id in ids}, key=len)
        patterns = (
            rf"""(?<=["'`]){re.escape(id)}(?=\\?["'`])"""
            if _PLAIN_WORD.fullmatch(id)
            else rf"(?:(?<![A-Za-z0-9])|(?<=\\[nt])){re.escape(id)}(?![A-Za-z0-9])"
            for id in reversed(self._ids)
        )
        self._pattern = re.compile("|".join(patterns))

    def text(self, text: str, *, whole: bool = True) -> str:
        """Blanks the ids in a text.

        If it is not `whole`, an ending that may yet become an id is held back.
        """
        masked = self._pattern.sub(_blank, text) if self._ids else text
        if whole:
            return masked
        held = (size for id in self._ids for size in range(len(id) + 1) if text.endswith(id[:size]))
        return masked[: len(text) - max(held, default=0)]

    def tool_text(self, text: str) -> str:
        """Blanks the ids in a tool's arguments or result, also those of sessions that were never attached."""
        return _NAMED.sub(self._blank_named, self.text(text))

    def _blank_named(self, found: re.Match[str]) -> str:
        return found[0] if found[2] == self._known else found[1] + BLANK * len(found[2])

    def tool_data(self, value: Any) -> Any:
        """A copy of a tool's arguments or result."""
        if isinstance(value, dict):
            return {name: None if name in ID_FIELDS else self.tool_data(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.tool_data(item) for item in value]
        if isinstance(value, str):
            return BLANK * len(value) if value in self._ids else self.tool_text(value)
        return value

    def row(self, row: Row) -> Row:
        """A copy of a conversation, a message or a tool call, as a reader may see it."""
        shown = copy.copy(row)
        if isinstance(shown, Conversation):
            shown.title, shown.system_prompt = self.text(shown.title), self.text(shown.system_prompt)
            shown.session_id, shown.known_session_ids = self._known, []
        elif isinstance(shown, Message):
            mask = self.tool_text if shown.role == Message.Role.TOOL else self.text
            shown.content, shown.reasoning = mask(shown.content), self.text(shown.reasoning)
            shown.tool_calls = [
                call | {"arguments": self.tool_text(call["arguments"])} for call in shown.tool_calls
            ]
        elif isinstance(shown, ToolRun):
            shown.arguments, shown.result = self.tool_text(shown.arguments), self.tool_data(shown.result)
        return shown


def may_see(conversation: Conversation, row: object) -> bool:
    """Whether a reader may see this row now: the conversation, its last turn, and its path with the calls."""
    if isinstance(row, Message | ToolRun):
        message_id = row.id if isinstance(row, Message) else row.message_id
        return message_id is not None and Message.objects.filter(pk=message_id, on_path=True).exists()
    if isinstance(row, Turn):
        # A writer must hear of their turn's end, even if the next has begun by then.
        return row.id == conversation.last_turn_id or getattr(conversation, "viewer_may_write", False)
    return isinstance(row, Conversation)


def seen_by(principal_id: UUID, conversation: Conversation) -> Callable[[Row], Row]:
    """Gives a row of the conversation as this principal may see it. The owner sees everything."""
    return (lambda row: row) if conversation.owner_id == principal_id else Mask(conversation).row


def usable_session_id(conversation: Conversation) -> str:
    """The id that the model and the tools are given: none in the turn of a writer who lacks the session."""
    if conversation.acts_for_owner or not conversation.session_id:
        return conversation.session_id
    return (
        conversation.session_id if viewer_has_session(_seen(conversation.id, conversation.acting_id)) else ""
    )


def request_of_writer(request: core.Request, conversation_id: UUID, writer_id: UUID) -> core.Request:
    """Blanks the ids that a writer may not see: the model could spell them out, or be the writer's own."""
    mask = Mask(_seen(conversation_id, writer_id))
    return replace(request, messages=tuple(_blanked(message, mask) for message in request.messages))


def _blanked(message: core.Message, mask: Mask) -> core.Message:
    thought = f"{message.reasoning}\n{json.dumps(dict(message.extra))}"
    if mask.text(thought) != thought:
        # Reasoning may be signed, so it is left out whole, as another profile's is.
        message = replace(message, reasoning="", extra={}, profile="")
    return replace(
        message,
        content=(mask.tool_text if message.role == "tool" else mask.text)(message.content),
        tool_calls=tuple(
            replace(call, arguments=mask.tool_text(call.arguments)) for call in message.tool_calls
        ),
    )


def _seen(conversation_id: UUID, viewer_id: UUID) -> Conversation:
    return as_seen_by(viewer_id, Conversation.objects.filter(pk=conversation_id)).get()


def remember_session_id(conversation: Conversation, session_id: str) -> None:
    """Keeps an id that the conversation's messages may hold, so that it stays hidden once it is detached."""
    if session_id and session_id not in conversation.known_session_ids:
        conversation.known_session_ids.append(session_id)
        conversation.save(update_fields=["known_session_ids"])


def _blank(found: re.Match[str]) -> str:
    return BLANK * len(found[0])
