"""Adding to a conversation's messages, and reading them. Writers hold the conversation's lock."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from chat.conversations import authors
from chat.core import messages as core
from chat.core.tokens import estimate_message
from chat.index import writer
from chat.models import Conversation, Message
from chat.stream import events
from chat.stream.drafts import save_row
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal


def check_size(text: str, *, what: str, code: str, setting: str = "XSESSION_MAX_MESSAGE_BYTES") -> None:
    size, limit = len(text.encode()), getattr(settings, setting)
    if size > limit:
        raise Refusal(
            code,
            f"This {what} is {size:,} bytes, and the limit is {limit:,} ({setting}).",
            status=413,
            extra={"size": size, "limit": limit},
        )


def path(conversation: Conversation) -> QuerySet[Message]:
    """The messages from the root to the head, and the checkpoint of an answer that is arriving."""
    return Message.objects.filter(conversation=conversation, on_path=True).order_by("seq")


def new_message(conversation: Conversation, **fields: Any) -> Message:
    """An unsaved child of the head. A user's message is the owner's, unless the fields name its author."""
    if fields.get("role") == Message.Role.USER:
        fields.setdefault("author_id", conversation.owner_id)
    return Message(
        tenant_id=conversation.tenant_id,
        conversation_id=conversation.id,
        seq=conversation.last_seq + 1,
        parent_id=conversation.head_id,
        **fields,
    )


def prepare(message: Message) -> writer.Prepared:
    """Does the slow part of appending, before any lock is taken: counts the tokens and finds the terms."""
    message.tokens = estimate_message(to_core(message))
    return writer.prepare(message.content)


def append(conversation: Conversation, message: Message, terms: writer.Prepared | None = None) -> Message:
    """Makes the message final, and the head. `terms` is from `prepare`, which only short text may skip."""
    terms = prepare(message) if terms is None else terms
    message.seq, message.parent_id = conversation.last_seq + 1, conversation.head_id
    save_row(message)
    writer.add(conversation, message, terms)
    conversation.head_id, conversation.last_seq = message.id, message.seq
    conversation.updated_at = timezone.now()
    prepared.save(conversation, "head", "last_seq", "updated_at")
    if message.author_name and not conversation.several_authors:
        conversation.several_authors = True
        prepared.save(conversation, "several_authors")
    events.emit(conversation, "message.created", message)
    return message


def stored_call(call: core.ToolCall) -> dict[str, Any]:
    return {"id": call.id, "name": call.name, "arguments": call.arguments, "extra": dict(call.extra)}


def to_core(message: Message) -> core.Message:
    """Converts a row to the core's message. Its files are only named: `chat/files/for_model.py` adds them."""
    named = "".join(f"[Attached: {file['name']}]\n" for file in message.attachments)
    return core.Message(
        role=message.role,  # type: ignore[arg-type]
        content=authors.labelled(message, named + message.content),
        reasoning=message.reasoning,
        tool_calls=tuple(core.ToolCall(**call) for call in message.tool_calls),
        tool_call_id=message.tool_call_id,
        seq=message.seq,
        profile=str(message.profile_id or ""),
        extra=message.provider_fields,
        partial=message.partial,
        pinned=message.pinned,
        tokens=message.tokens,
    )
