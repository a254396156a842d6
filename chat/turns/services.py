"""Starting and stopping a turn."""

import logging
from collections.abc import Sequence
from uuid import UUID

from django.db import transaction

from chat.actions.messages import lock_with_message
from chat.calls import profile_for
from chat.context import admission, rules
from chat.conversations import ledger, tree
from chat.conversations.access import access_turn, lock_active_conversation, lock_own_conversation
from chat.files.attachments import give
from chat.jobs import queue
from chat.models import Conversation, Job, Message, Turn
from chat.turns import records
from chat.usage.allowance import require_allowance
from profiles.tenants import prepared
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid

logger = logging.getLogger(__name__)


@transaction.atomic
def start_turn(
    *,
    actor: Actor,
    conversation_id: UUID,
    content: str | None,
    attachments: Sequence[UUID] = (),
    profile_id: UUID | None = None,
    idempotency_key: str = "",
) -> Turn:
    """With no content, the model goes on from the head: after a Stop, a crash or a failure."""
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    if first := _started_with(conversation, idempotency_key):
        return first
    if content is None and conversation.head_id is None:
        raise Refusal("nothing_to_continue", "This conversation has no message yet.", status=409)
    queue.require_free_slot(conversation)
    return start(
        actor,
        conversation,
        content,
        attachments=attachments,
        profile_id=profile_id,
        idempotency_key=idempotency_key,
    )


@transaction.atomic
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
    conversation, message = lock_with_message(actor, message_id)
    if first := _started_with(conversation, idempotency_key):
        return first
    queue.require_free_slot(conversation)
    if content is None:
        tree.move_head(conversation, tree.question_of(message))
    elif message.role == Message.Role.USER:
        tree.move_head(conversation, message.parent)
    else:
        raise Refusal(
            "not_editable", "Only a user's message can be edited. Regenerate an answer.", status=409
        )
    files = [file["id"] for file in message.attachments] if attachments is None else attachments
    return start(
        actor,
        conversation,
        content,
        attachments=files,
        profile_id=profile_id,
        idempotency_key=idempotency_key,
    )


def _started_with(conversation: Conversation, key: str) -> Turn | None:
    if not (key := key.strip()):
        return None
    if len(key) > 255 or not key.isprintable():
        raise invalid("Idempotency-Key", "An idempotency key is at most 255 printable characters.")
    # The last condition lets the database use the partial index.
    return next(
        iter(Turn.objects.filter(conversation=conversation, idempotency_key=key, idempotency_key__gt="")),
        None,
    )


def start(
    actor: Actor,
    conversation: Conversation,
    content: str | None,
    *,
    attachments: Sequence[UUID] = (),
    profile_id: UUID | None = None,
    idempotency_key: str = "",
    client: str = "",
) -> Turn:
    """The caller holds the conversation's lock, and has found the slot free."""
    profile = profile_for(conversation, profile_id or conversation.profile_id)
    require_allowance(conversation.owner_id)
    turn = Turn(
        tenant_id=actor.tenant_id,
        conversation=conversation,
        principal=actor.principal,
        profile_id=profile.id,
        idempotency_key=idempotency_key.strip(),
    )
    prepared.insert(turn)
    conversation.last_turn, conversation.client = turn, client
    prepared.save(conversation, "last_turn", "client")
    if content is not None:
        message = ledger.next_message(conversation, turn=turn, role=Message.Role.USER, content=content)
        give(conversation, message, attachments)
        if not (content.strip() or message.attachments):
            raise invalid("content", "This field may not be blank.")
        known = admission.admit_message(conversation, profile, message)
        rules.record_rules(conversation, ledger.append(conversation, message), known)
    logger.info(
        "A turn was queued", extra={"fields": {"turn_id": turn.id, "conversation_id": conversation.id}}
    )
    queue.enqueue(kind=records.JOB, subject_id=turn.id, conversation=conversation, holds_slot=True)
    return turn


@transaction.atomic
def stop_turn(*, actor: Actor, turn_id: UUID) -> Turn:
    """A running turn is ended by its worker, which has the newest text. One that has ended is left alone."""
    turn = access_turn(actor=actor, turn_id=turn_id)
    conversation = lock_own_conversation(actor=actor, conversation_id=turn.conversation_id)
    turn.refresh_from_db()
    for job in Job.objects.filter(kind=records.JOB, subject_id=turn.id):
        if job.lease:
            queue.request_stop(job)
        else:
            records.end_turn(conversation, turn, Turn.Status.STOPPED)
            queue.finish(job)
    return turn
