"""Starting and stopping a turn."""

from uuid import UUID

from django.db import transaction

from chat import ledger
from chat.access import access_turn, lock_active_conversation, lock_own_conversation
from chat.calls import profile_for
from chat.jobs import queue
from chat.models import Job, Message, Turn
from chat.turns import records
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid


@transaction.atomic
def start_turn(
    *, actor: Actor, conversation_id: UUID, content: str | None, idempotency_key: str = ""
) -> Turn:
    """With no content, the model goes on from the head: after a Stop, a crash or a failure."""
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    if idempotency_key := idempotency_key.strip():
        if len(idempotency_key) > 255 or not idempotency_key.isprintable():
            raise invalid("Idempotency-Key", "An idempotency key is at most 255 printable characters.")
        # The second condition lets the database use the partial index.
        same_key = Turn.objects.filter(idempotency_key=idempotency_key, idempotency_key__gt="")
        for first in same_key.filter(conversation=conversation):
            return first
    if content is not None:
        ledger.check_size(content, what="message", code="turn_too_large")
    elif conversation.head_id is None:
        raise Refusal("nothing_to_continue", "This conversation has no message yet.", status=409)
    queue.require_free_slot(conversation)
    profile = profile_for(conversation, conversation.profile_id)
    turn = Turn.objects.create(
        tenant_id=actor.tenant_id,
        conversation=conversation,
        principal=actor.principal,
        profile_id=profile.id,
        idempotency_key=idempotency_key,
    )
    conversation.last_turn = turn
    conversation.save(update_fields=["last_turn"])
    if content is not None:
        ledger.append(
            conversation,
            ledger.next_message(conversation, turn=turn, role=Message.Role.USER, content=content),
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
