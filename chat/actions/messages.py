"""Changes to a conversation's messages: appending one, pinning it, and choosing a version."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.db import transaction

from chat.context import admission, compaction, rules, snapshot
from chat.conversations import authors, ledger, tree
from chat.conversations.access import (
    access_message,
    lock_active_conversation,
    lock_for_writer,
    writable_conversation,
)
from chat.core.messages import ToolCall
from chat.files import attachments
from chat.index import writer
from chat.jobs import queue
from chat.models import Conversation, Message, Summary
from chat.stream import events
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden, invalid

MOST_CALLS = 128
"""In one appended message."""


@dataclass(frozen=True)
class NewMessage:
    """A message with the slow work on it done, so that adding it holds the lock for a moment only."""

    row: Message
    terms: writer.Prepared
    rules: Sequence[str]


def prepare_message(conversation: Conversation, row: Message, author: Actor | None = None) -> NewMessage:
    # A service that relays strangers' words makes no rules in a chat that it only writes in, either.
    finds_rules = conversation.acts_for_owner or (author and author.principal.find_rules)
    return NewMessage(row, ledger.prepare(row), rules.find_in(conversation, row) if finds_rules else ())


def add_message(conversation: Conversation, new: NewMessage, files: Sequence[UUID | str] = ()) -> Message:
    """Adds a client's message with its files and rules. The caller has the lock and a free slot."""
    new.row.attachments = []
    attachments.give(conversation, new.row, files)
    ledger.append(conversation, new.row, new.terms)
    rules.record_rules(conversation, new.row, new.rules)
    return new.row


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
    """Appends a message and calls no model. An answer with nothing of a model's in it is the actor's own."""
    conversation = writable_conversation(actor=actor, conversation_id=conversation_id)
    own_words = role == Message.Role.USER or not (model or reasoning or tool_calls or tool_call_id)
    if not conversation.acts_for_owner and (pinned or model or not own_words):
        raise forbidden("A writer appends their own words: a role and content, and nothing else.")
    message = ledger.new_message(
        conversation,
        role=role,
        content=content,
        reasoning=reasoning,
        model=model,
        tool_calls=[ledger.stored_call(call) for call in tool_calls],
        tool_call_id=tool_call_id,
        pinned=pinned,
        **(authors.signature(conversation, actor.principal) if own_words else {}),
    )
    if role == Message.Role.TOOL:
        ledger.check_size(
            content, what="tool result", code="message_too_large", setting="XSESSION_MAX_TOOL_RESULT_BYTES"
        )
    elif role == Message.Role.ASSISTANT:
        whole = "".join([content, reasoning, *(call.arguments for call in tool_calls)])
        ledger.check_size(whole, what="answer", code="message_too_large", setting="XSESSION_MAX_ANSWER_BYTES")
    else:
        admission.admit_message(conversation, snapshot.current_profile(conversation), message)
    new = prepare_message(conversation, message, actor)
    with transaction.atomic():
        conversation = lock_for_writer(actor=actor, conversation_id=conversation_id)
        queue.require_free_slot(conversation)
        if role == Message.Role.TOOL:
            _require_open_call(conversation, tool_call_id)
        if pinned:
            admission.admit_pin(conversation, message)
        add_message(conversation, new)
    if Summary.objects.filter(conversation=conversation, status=Summary.Status.PREPARED).exists():
        compaction.check_if_idle(conversation.id, prepare=False)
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
        move_head(conversation, tree.newest_under(message))
    return conversation


def move_head(conversation: Conversation, target: Message | None) -> None:
    """Makes the path end at `target`, and gives up a pending summary of what leaves it."""
    if conversation.head_id != (target.id if target else None):
        tree.set_head(conversation, target)
        compaction.cancel_pending(conversation, off_path_only=True)


def lock_with_message(actor: Actor, message_id: UUID) -> tuple[Conversation, Message]:
    """The message is read again under the lock, since the path may have changed."""
    conversation_id = access_message(actor=actor, message_id=message_id).conversation_id
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    return conversation, access_message(actor=actor, message_id=message_id)


def _require_open_call(conversation: Conversation, call_id: str) -> None:
    """Refuses a result that answers no call, since it could never be sent to a model."""
    unanswered: Counter[str] = Counter()
    newest = ledger.path(conversation).order_by("-seq").values_list("role", "tool_calls", "tool_call_id")
    for role, calls, answered in newest[: max(settings.XSESSION_MAX_TOOL_CALLS, MOST_CALLS) + 1]:
        if role != Message.Role.TOOL:
            unanswered.update(call["id"] for call in calls)
            break
        unanswered[answered] -= 1
    if unanswered[call_id] <= 0:
        raise invalid("tool_call_id", "The last assistant message has no unanswered call with this id.")
