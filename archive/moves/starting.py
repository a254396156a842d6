"""Starts a move. The caller holds the conversation's lock, and has checked who may ask for it."""

from django.utils import timezone

from archive.models import Archive
from archive.moves import steps
from archive.retention.models import Authorship, Review
from chat.index.terms import fold
from chat.jobs import queue
from chat.jobs.kinds import KINDS
from chat.models import Conversation, Job, Message
from chat.stream import events
from profiles.audit.log import Who
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Principal


def start_archiving(conversation: Conversation, who: Who, reason: str | None) -> Archive:
    """Takes an active conversation out of use, and queues the job that archives it."""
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
    if conversation.several_authors:
        _note_authors(conversation)
    conversation.status = Conversation.Status.ARCHIVING
    archive = Archive(
        tenant_id=conversation.tenant_id,
        conversation=conversation,
        owner_id=conversation.owner_id,
        folded_title=fold(conversation.title),
        session_id=conversation.session_id,
        message_count=conversation.last_seq,
    )
    start_move(steps.ARCHIVE, archive, who, reason)
    return archive


def _note_authors(conversation: Conversation) -> None:
    authors = Message.objects.filter(conversation=conversation).values("author_id")
    rows = [
        Authorship(tenant_id=conversation.tenant_id, conversation=conversation, member=member)
        for member in Principal.objects.filter(pk__in=authors)
    ]
    Authorship.objects.bulk_create(rows, ignore_conflicts=True)


def start_restoring(archive: Archive, who: Who, reason: str | None) -> None:
    """Queues the job that brings a stored archive's conversation back."""
    conversation = archive.conversation
    conversation.status, archive.status = Conversation.Status.RESTORING, Archive.Status.RESTORING
    # A keep-until date outlasts a restore, or the owner could restore and then delete.
    Review.objects.filter(conversation=conversation).exclude(keep_until__gt=timezone.localdate()).delete()
    start_move(steps.RESTORE, archive, who, reason)


def start_move(kind: str, archive: Archive, who: Who, reason: str | None) -> None:
    """Saves who asked for a move and why, and queues its job."""
    conversation = archive.conversation
    conversation.save(update_fields=["status", "profile"])
    archive.requester_id, archive.requester, archive.requester_address = who.id, who.label, who.address
    archive.reason = (reason or "").strip()
    archive.progress, archive.error_code, archive.error_message, archive.failed_at = 0, "", "", None
    archive.save()
    queue.enqueue(kind=kind, subject_id=archive.id, conversation=conversation, holds_slot=True)
    events.emit(conversation, "conversation.updated", conversation)
