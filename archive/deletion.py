"""The one path by which a conversation is deleted."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from archive.access import lock_archive_for, lock_for
from archive.holds.gate import clear_deletion, deletion_attempt
from archive.holds.safeguard import lock_safeguard
from archive.holds.stops import reach_of_conversation
from archive.moves import purging
from archive.retention.models import Review
from chat.conversations import inventory
from chat.jobs import queue
from chat.models import Conversation, Job, ToolRun
from chat.stream.hub import recheck_sockets
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

JUST_MADE = timedelta(hours=1)


@deletion_attempt()
def delete_archive(*, actor: Actor, archive_id: UUID, reason: str | None = None) -> None:
    """Deletes the conversation that the archive holds."""
    archive = lock_archive_for(actor=actor, archive_id=archive_id, reason=reason)
    archive.require_stored()
    delete_conversation(actor=actor, conversation_id=archive.conversation_id, reason=reason)


@deletion_attempt()
def delete_conversation(*, actor: Actor, conversation_id: UUID, reason: str | None = None) -> None:
    """Deletes it for good, and ends its live turn. Usage rows and the audit trail stay."""
    conversation = lock_for(actor=actor, conversation_id=conversation_id, reason=reason)
    clear_deletion(actor=actor, conversation=conversation, reason=reason)
    inventory.before_delete(conversation)
    for job in Job.objects.filter(conversation=conversation):
        queue.request_stop(job)
        queue.finish(job)
    recheck_sockets(conversation.id)
    actor.audit(
        "conversation.deleted", conversation, reason=(reason or "").strip(), messages=conversation.last_seq
    )
    purging.start(conversation)


@transaction.atomic
def discard_unused(*, actor: Actor, conversation_id: UUID) -> None:
    """Takes back a conversation that was just made and holds no message. The audit log gets no deletion."""
    conversation = lock_for(actor=actor, conversation_id=conversation_id, reason=None)
    lock_safeguard(conversation.tenant_id)
    reach = reach_of_conversation(conversation)
    if (
        conversation.last_seq
        or conversation.last_rule
        or conversation.created_at < timezone.now() - JUST_MADE
        or conversation.status != Conversation.Status.ACTIVE
        or reach.holds().exists()
        or reach.least_age()
        or Job.objects.filter(conversation=conversation).exists()
        or ToolRun.objects.filter(conversation=conversation).exists()
        or Review.objects.filter(conversation=conversation).exists()
    ):
        raise Refusal("conversation_used", "This conversation has been used, or is being kept.", status=409)
    inventory.before_delete(conversation)
    recheck_sockets(conversation.id)
    purging.start(conversation)
