"""Asking for a conversation to be archived or restored. A job then moves it.

Without a `reason` the actor acts as the owner. With one, an admin acts on anyone's in the tenant.
"""

from uuid import UUID

from django.db import transaction

from archive.access import lock_archive_for, lock_for, require_stored
from archive.models import Archive
from archive.moves import steps
from archive.retention.models import Review
from chat.index.terms import fold
from chat.jobs import queue
from chat.jobs.kinds import KINDS
from chat.models import Conversation, Job
from chat.models.locks import lock_conversation
from chat.stream import events
from profiles.audit.log import Who
from profiles.services import usable_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found

POLICY = Who(None, "retention policy")


@transaction.atomic
def archive_conversation(*, actor: Actor, conversation_id: UUID, reason: str | None = None) -> Archive:
    conversation = lock_for(actor=actor, conversation_id=conversation_id, reason=reason)
    archive = _start_archiving(conversation, actor.who, reason)
    actor.audit("conversation.archive_requested", conversation, reason=archive.reason, archive=archive.id)
    return archive


@transaction.atomic
def archive_by_policy(*, conversation_id: UUID, reason: str) -> Archive:
    """For the schedule, inside the tenant's scope. A busy conversation is refused like any other."""
    conversation = lock_conversation(conversation_id)
    if conversation is None:
        raise not_found("conversation")
    return _start_archiving(conversation, POLICY, reason)


@transaction.atomic
def restore_archive(
    *, actor: Actor, archive_id: UUID, profile_id: UUID | None = None, reason: str | None = None
) -> Archive:
    """`profile_id` replaces the conversation's profile, which may be gone by now."""
    archive = lock_archive_for(actor=actor, archive_id=archive_id, reason=reason)
    conversation = archive.conversation
    if profile_id and not usable_profiles(conversation.owner_id).filter(pk=profile_id).exists():
        raise invalid("profile", "No such profile.")
    require_stored(archive)
    conversation.profile_id = profile_id or conversation.profile_id
    conversation.status, archive.status = Conversation.Status.RESTORING, Archive.Status.RESTORING
    Review.objects.filter(conversation=conversation).delete()
    _start(steps.RESTORE, archive, actor.who, reason)
    actor.audit("conversation.restore_requested", conversation, reason=archive.reason, archive=archive.id)
    return archive


def _start_archiving(conversation: Conversation, who: Who, reason: str | None) -> Archive:
    if conversation.status == Conversation.Status.ARCHIVED:
        raise Refusal("conversation_archived", "This conversation is already archived.", status=409)
    if conversation.status != Conversation.Status.ACTIVE:
        raise Refusal("conversation_busy", f"This conversation is {conversation.status}.", status=409)
    queue.require_free_slot(conversation)
    # A title or a background summary takes no slot, and would write behind the copy.
    for job in Job.objects.filter(conversation=conversation).exclude(kind=steps.DISCARD):
        if abandon := KINDS[job.kind].abandon:
            abandon(job, conversation)
        queue.finish(job)
    conversation.status = Conversation.Status.ARCHIVING
    archive = Archive(
        tenant_id=conversation.tenant_id,
        conversation=conversation,
        owner_id=conversation.owner_id,
        folded_title=fold(conversation.title),
        message_count=conversation.last_seq,
    )
    _start(steps.ARCHIVE, archive, who, reason)
    return archive


def _start(kind: str, archive: Archive, who: Who, reason: str | None) -> None:
    conversation = archive.conversation
    conversation.save(update_fields=["status", "profile"])
    archive.requester_id, archive.requester, archive.requester_address = who.id, who.label, who.address
    archive.reason = (reason or "").strip()
    archive.progress, archive.error_code, archive.error_message, archive.failed_at = 0, "", "", None
    archive.save()
    queue.enqueue(kind=kind, subject_id=archive.id, conversation=conversation, holds_slot=True)
    events.emit(conversation, "conversation.updated", conversation)
