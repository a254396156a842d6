"""Starting a turn. The slow work on its message is done before the conversation is locked."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.actions.messages import NewMessage, add_message, move_head, prepare_message
from chat.calls import no_profile, profile_for, profile_of
from chat.context import admission
from chat.conversations import authors, ledger, tree
from chat.conversations.access import access_message, lock_for_writer, writable_conversation
from chat.files.attachments import listing
from chat.jobs import queue
from chat.models import Conversation, Message, Turn
from chat.turns import records, writers
from chat.usage.allowance import require_allowance
from profiles.models import Profile
from profiles.services import require_allowed, usable_profiles
from profiles.tenants import prepared
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Asked:
    content: str | None
    attachments: Sequence[UUID | str]
    profile_id: UUID | None
    idempotency_key: str
    redo: Message | None = None
    """The message that is edited, or whose question is answered again."""

    @property
    def digest(self) -> str:
        if not self.idempotency_key:
            return ""
        parts = [self.content, list(self.attachments), self.profile_id, self.redo and self.redo.id]
        return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


def start_turn(
    *,
    actor: Actor,
    conversation_id: UUID,
    content: str | None,
    attachments: Sequence[UUID] = (),
    profile_id: UUID | None = None,
    idempotency_key: str = "",
) -> Turn:
    """Stores the message and queues its answer. With no content, the model goes on from the head."""
    return _start(actor, conversation_id, _Asked(content, attachments, profile_id, idempotency_key.strip()))


def redo_turn(
    *,
    actor: Actor,
    message_id: UUID,
    content: str | None,
    attachments: Sequence[UUID] | None = None,
    profile_id: UUID | None = None,
    idempotency_key: str = "",
) -> Turn:
    """Starts a new branch: from a new version of a user's message or, with no content, of its answer.

    The new version keeps the files unless others are named. `profile_id` answers this turn alone.
    """
    message = access_message(actor=actor, message_id=message_id)
    if content is not None and message.role != Message.Role.USER:
        raise Refusal(
            "not_editable", "Only a user's message can be edited. Regenerate an answer.", status=409
        )
    files = [file["id"] for file in message.attachments] if attachments is None else attachments
    asked = _Asked(content, files, profile_id, idempotency_key.strip(), message)
    return _start(actor, message.conversation_id, asked)


def queue_turn(
    actor: Actor, conversation: Conversation, profile: Profile, *, client: str = "", **fields: Any
) -> Turn:
    """Makes a turn and its job. The caller holds the conversation's lock, and has found the slot free."""
    turn = Turn(
        tenant_id=actor.tenant_id,
        conversation=conversation,
        principal=actor.principal,
        profile_id=profile.id,
        **fields,
    )
    prepared.insert(turn)
    conversation.last_turn, conversation.client = turn, client
    prepared.save(conversation, "last_turn", "client")
    queue.enqueue(kind=records.JOB, subject_id=turn.id, conversation=conversation, holds_slot=True)
    logger.info(
        "A turn was queued", extra={"fields": {"turn_id": turn.id, "conversation_id": conversation.id}}
    )
    return turn


def _start(actor: Actor, conversation_id: UUID, asked: _Asked) -> Turn:
    conversation, digest = writable_conversation(actor=actor, conversation_id=conversation_id), asked.digest
    if first := _started_before(conversation, asked, digest):
        return first
    if asked.content is None and not asked.redo:
        asked = _resumed(conversation, asked)
    profile = _profile(conversation, asked)
    require_allowed(actor.principal.id, profile, profile.tenant)
    require_allowance(actor.principal.id)
    message = None if asked.content is None else _question(actor, conversation, profile, asked)
    notices = writers.notices_for(conversation, profile, named=bool(asked.profile_id))
    with transaction.atomic():
        conversation = lock_for_writer(actor=actor, conversation_id=conversation_id)
        if first := _started_before(conversation, asked, digest):
            return first
        queue.require_free_slot(conversation)
        fields: dict[str, Any] = {"idempotency_key": asked.idempotency_key, "request_digest": digest}
        if profile.id != conversation.profile_id:
            fields["usual_profile_id"] = conversation.profile_id
        if asked.redo:
            # Read again under the lock, since the path may have changed.
            redone = access_message(actor=actor, message_id=asked.redo.id)
            previous = conversation.head_id
            move_head(conversation, redone.parent if message else tree.question_of(redone))
            if not message and previous != conversation.head_id:
                fields |= {"question_id": conversation.head_id, "previous_head_id": previous}
        turn = queue_turn(actor, conversation, profile, notices=notices, **fields)
        if message:
            message.row.turn = turn
            add_message(conversation, message, asked.attachments)
    return turn


def _profile(conversation: Conversation, asked: _Asked) -> Profile:
    if asked.profile_id:
        return profile_for(conversation.acting_id, asked.profile_id)
    if profile := profile_of(conversation):
        return profile
    raise no_profile()


def _resumed(conversation: Conversation, asked: _Asked) -> _Asked:
    """Says what going on means: the last turn's model, and its regenerate again if that wrote nothing."""
    if conversation.head_id is None:
        raise Refusal("nothing_to_continue", "This conversation has no message yet.", status=409)
    if not (last := conversation.last_turn):
        return asked
    messages = Message.objects.filter(conversation=conversation)
    if last.question_id and last.previous_head_id == conversation.head_id and conversation.acts_for_owner:
        asked = replace(asked, redo=messages.get(pk=last.question_id))
    # A model that was chosen for the conversation since then comes first.
    if asked.profile_id or not last.usual_profile_id or last.usual_profile_id != conversation.profile_id:
        return asked
    unfinished = asked.redo or last.status != Turn.Status.COMPLETED
    if unfinished or messages.filter(pk=conversation.head_id, turn=last).exists():
        usable = usable_profiles(conversation.acting_id).filter(pk=str(last.profile_id))
        return replace(asked, profile_id=usable.values_list("id", flat=True).first())
    return asked


def _question(actor: Actor, conversation: Conversation, profile: Profile, asked: _Asked) -> NewMessage:
    files = listing(conversation, asked.attachments)
    row = ledger.new_message(
        conversation,
        role=Message.Role.USER,
        content=asked.content,
        attachments=files,
        **authors.signature(conversation, actor.principal),
    )
    if not (row.content.strip() or files):
        raise invalid("content", "This field may not be blank.")
    conversation.client = ""  # This turn is offered the conversation's own tools.
    admission.admit_message(conversation, profile, row)
    return prepare_message(conversation, row, actor)


def _started_before(conversation: Conversation, asked: _Asked, digest: str) -> Turn | None:
    """The turn that the same request started. Another request with the same key is refused."""
    if not (key := asked.idempotency_key):
        return None
    if len(key) > 255 or not key.isprintable():
        raise invalid("Idempotency-Key", "An idempotency key is at most 255 printable characters.")
    for turn in _with_key(conversation.id, key):
        same = turn.request_digest == digest if turn.request_digest else _content_of(turn) == asked.content
        if same and turn.principal_id == conversation.acting_id:
            return turn
        message = "This idempotency key was used for another request. Nothing was stored: use a new key."
        raise Refusal("idempotency_conflict", message, status=422)
    return None


@prepared.select
def _with_key(conversation_id: UUID, key: str) -> QuerySet[Turn]:
    # The last condition lets the database use the partial index.
    return Turn.objects.filter(conversation=conversation_id, idempotency_key=key, idempotency_key__gt="")


def _content_of(turn: Turn) -> str | None:
    """The turn's question, by which one that was stored with no digest is compared."""
    asked = Message.objects.filter(conversation_id=turn.conversation_id, turn=turn, role=Message.Role.USER)
    return asked.values_list("content", flat=True).first()
