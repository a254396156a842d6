"""Changes to a conversation's messages that call no model: appending, pinning and choosing a version."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from django.conf import settings
from django.db import transaction

from chat.context import admission, compaction, rules, snapshot
from chat.conversations import ledger, tree
from chat.conversations.access import access_message, lock_active_conversation
from chat.core.messages import ToolCall
from chat.jobs import queue
from chat.models import Conversation, Message, Summary
from chat.stream import events
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid

MOST_CALLS = 128
"""In one appended message."""


@transaction.atomic
def append_message(
    *,
    actor: Actor,
    conversation_id: UUID,
    role: str,
    content: str = "",
    reasoning: str = "",
    model: str = "",
    tool_calls: Sequence[ToolCall] = (),
    tool_call_id: str = "",
    pinned: bool = False,
) -> Message:
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    queue.require_free_slot(conversation)
    known = None
    if role == Message.Role.TOOL:
        ledger.check_size(
            content, what="tool result", code="message_too_large", setting="XSESSION_MAX_TOOL_RESULT_BYTES"
        )
        _require_open_call(conversation, tool_call_id)
    elif role == Message.Role.ASSISTANT:
        whole = "".join([content, reasoning, *(call.arguments for call in tool_calls)])
        ledger.check_size(whole, what="answer", code="message_too_large", setting="XSESSION_MAX_ANSWER_BYTES")
    message = ledger.next_message(
        conversation,
        role=role,
        content=content,
        reasoning=reasoning,
        model=model,
        tool_calls=[ledger.stored_call(call) for call in tool_calls],
        tool_call_id=tool_call_id,
        pinned=pinned,
    )
    if role == Message.Role.USER:
        known = admission.admit_message(conversation, snapshot.current_profile(conversation), message)
    if pinned:
        admission.admit_pin(conversation, message)
    ledger.append(conversation, message)
    rules.record_rules(conversation, message, known)
    if Summary.objects.filter(conversation=conversation, status=Summary.Status.PREPARED).exists():
        compaction.check(conversation, prepare=False)
    return message


@transaction.atomic
def set_pinned(*, actor: Actor, message_id: UUID, pinned: bool) -> Message:
    conversation, message = lock_with_message(actor, message_id)
    if message.seq > conversation.last_seq:
        raise Refusal(
            "conversation_busy", "This answer is still arriving. Pin it when it has ended.", status=409
        )
    if message.pinned != pinned:
        if pinned:
            admission.admit_pin(conversation, message)
        message.pinned = pinned
        message.save(update_fields=["pinned"])
        events.emit(conversation, "message.updated", message)
    return message


@transaction.atomic
def select_version(*, actor: Actor, message_id: UUID) -> Conversation:
    """Puts the message on the path, with the newest of what followed it."""
    conversation, message = lock_with_message(actor, message_id)
    queue.require_free_slot(conversation)
    if not message.on_path or message.id == conversation.head_id:
        tree.move_head(conversation, tree.newest_under(message))
    return conversation


def lock_with_message(actor: Actor, message_id: UUID) -> tuple[Conversation, Message]:
    """The message is read again under the lock, since the path may have changed."""
    conversation_id = access_message(actor=actor, message_id=message_id).conversation_id
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    return conversation, access_message(actor=actor, message_id=message_id)


def _require_open_call(conversation: Conversation, call_id: str) -> None:
    """A result that answers no call could never be sent, and would be forgotten in silence."""
    unanswered: Counter[str] = Counter()
    newest = ledger.path(conversation).order_by("-seq").values_list("role", "tool_calls", "tool_call_id")
    for role, calls, answered in newest[: max(settings.XSESSION_MAX_TOOL_CALLS, MOST_CALLS) + 1]:
        if role != Message.Role.TOOL:
            unanswered.update(call["id"] for call in calls)
            break
        unanswered[answered] -= 1
    if unanswered[call_id] <= 0:
        raise invalid("tool_call_id", "The last assistant message has no unanswered call with this id.")
