"""Starting and stopping a turn."""

from itertools import chain
from uuid import UUID

from django.db import transaction

from chat import ledger, tree
from chat.access import access_turn, lock_active_conversation, lock_own_conversation
from chat.calls import profile_for
from chat.context import admission, rules
from chat.jobs import queue
from chat.messages import lock_with_message
from chat.models import Conversation, Job, Message, Turn
from chat.turns import records
from chat.usage.allowance import require_allowance
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid


@transaction.atomic
def start_turn(
    *, actor: Actor, conversation_id: UUID, content: str | None, idempotency_key: str = ""
) -> Turn:
    """With no content, the model goes on from the head: after a Stop, a crash or a failure."""
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    if first := _started_with(conversation, idempotency_key):
        return first
    if content is None and conversation.head_id is None:
        raise Refusal("nothing_to_continue", "This conversation has no message yet.", status=409)
    queue.require_free_slot(conversation)
    return _start(actor, conversation, content, idempotency_key)


@transaction.atomic
def redo_turn(*, actor: Actor, message_id: UUID, content: str | None, idempotency_key: str = "") -> Turn:
    """Starts a new branch: from a new version of a user's message or, with no content, of its answer."""
    conversation, message = lock_with_message(actor, message_id)
    if first := _started_with(conversation, idempotency_key):
        return first
    queue.require_free_slot(conversation)
    if content is None:
        tree.move_head(conversation, _question_of(message))
    elif message.role == Message.Role.USER:
        tree.move_head(conversation, message.parent)
    else:
        raise Refusal(
            "not_editable", "Only a user's message can be edited. Regenerate an answer.", status=409
        )
    return _start(actor, conversation, content, idempotency_key)


def _question_of(message: Message) -> Message:
    for earlier in chain.from_iterable(tree.ancestry(message, batch=20)):
        if earlier.role == Message.Role.USER:
            return earlier
    raise Refusal("nothing_to_regenerate", "No user's message comes before this one.", status=409)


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


def _start(actor: Actor, conversation: Conversation, content: str | None, idempotency_key: str) -> Turn:
    profile = profile_for(conversation, conversation.profile_id)
    require_allowance(conversation.owner_id)
    known = None if content is None else admission.admit_message(conversation, profile, content)
    turn = Turn.objects.create(
        tenant_id=actor.tenant_id,
        conversation=conversation,
        principal=actor.principal,
        profile_id=profile.id,
        idempotency_key=idempotency_key.strip(),
    )
    conversation.last_turn = turn
    conversation.save(update_fields=["last_turn"])
    if content is not None:
        message = ledger.next_message(conversation, turn=turn, role=Message.Role.USER, content=content)
        rules.record_rules(conversation, ledger.append(conversation, message), known)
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
