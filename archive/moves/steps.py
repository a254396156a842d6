"""What the jobs that move or purge a conversation share."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.utils import timezone

from archive.models import Archive
from chat.jobs import leases, queue
from chat.jobs import steps as job_steps
from chat.models import Conversation, Job
from chat.notifications.notify import Kind, admins, notify
from chat.stream import events
from chat.webhooks import outbox
from profiles import storage
from profiles.audit import log
from profiles.backup_lock import backup_is_running
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

Steps = job_steps.Steps

ARCHIVE, RESTORE, DISCARD, DELETION = "archive", "restore", "discard", "deletion"
MOST_COPIES = 10
"""A copy that is cut this often may be what brings the worker down, so it then fails."""


def register(name: str, make_steps: Callable[[Job], Steps]) -> None:
    """Registers a job that waits for backups, and never gives up: half of a move cannot be abandoned."""
    job_steps.register(name, make_steps, paused=backup_is_running, delayed=_show_delay)


def _show_delay(job: Job, conversation: Conversation) -> None:
    """Says on the archive that its job will be tried again, unless the step has put a cause there."""
    Archive.objects.filter(pk=job.subject_id, error_code="", status__in=Archive.CURRENT).update(
        error_code="delayed",
        error_message="This work has failed, and is being tried again. The server's log says why.",
        failed_at=timezone.now(),
    )


def lease_now(kind: str, conversation: Conversation) -> Job:
    """Makes a job that the caller holds from the start. A worker gets it only if that lease lapses."""
    return Job.objects.create(
        tenant_id=conversation.tenant_id,
        kind=kind,
        subject_id=conversation.id,
        conversation=conversation,
        principal_id=conversation.owner_id,
        holds_slot=True,
        lease=uuid.uuid4(),
        due_at=leases.lease_end(),
    )


def check_attempts(job: Job) -> None:
    if job.attempts > MOST_COPIES:
        raise Refusal("interrupted", f"The server stopped {MOST_COPIES} times during this work.")


@contextmanager
def keeping_lease(job: Job) -> Iterator[None]:
    """Renews the lease of a job that no worker runs, from a thread, since one step may outlast a lease."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(settings.XSESSION_LEASE_SECONDS / 3):
            try:
                leases.renew([job], {})
            except Exception as error:
                logger.warning("Could not renew the lease of job %s: %r", job.id, error)
            finally:
                connection.close()

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def report_progress(job: Job, progress: float) -> None:
    with leases.fenced(job):
        Archive.objects.filter(pk=job.subject_id).update(progress=round(progress, 3))


def as_refusal(error: Exception) -> Refusal:
    """Turns the error of a copy into what the user is told."""
    if isinstance(error, leases.LeaseLost):
        raise error
    if isinstance(error, Refusal):
        return error
    logger.error("A copy failed", exc_info=error)
    return storage.failure(error)


@contextmanager
def ending(
    job: Job, status: Conversation.Status, action: str, error: Refusal | None = None
) -> Iterator[Archive]:
    """The last transaction of a move. The caller sets what it changes on the archive."""
    with leases.fenced(job) as conversation:
        archive = Archive.objects.get(pk=job.subject_id)
        archive.conversation, conversation.status = conversation, status
        archive.progress, archive.error_code, archive.error_message = 1, "", ""
        details: dict[str, str | UUID] = {"archive": archive.id}
        if error:
            archive.error_code, archive.error_message = error.code, error.message
            archive.failed_at, details["error"] = timezone.now(), error.code
        yield archive
        conversation.save(update_fields=["status"])
        queue.finish(job)
        if status == Conversation.Status.ACTIVE:
            archive.folded_title, archive.spans = "", []
            queue.enqueue(kind=DISCARD, subject_id=archive.id, conversation=conversation, holds_slot=False)
        archive.save()
        events.emit(conversation, "conversation.updated", conversation)
        _tell_of_ending(job, archive, error)
        log.record(
            tenant_id=job.tenant_id,
            who=archive.who,
            action=action,
            target=conversation,
            reason=archive.reason,
            **details,
        )


def _tell_of_ending(job: Job, archive: Archive, error: Refusal | None) -> None:
    conversation = archive.conversation
    if error:
        if archive.requester_id:
            notify(
                Kind.JOB_FAILED, to=[archive.requester_id], about=conversation, job=job.kind, retrying=False
            )
        else:
            # A policy may fail on hundreds of conversations, and tries each again every hour.
            today = f"policies failing on {timezone.localdate()}"
            notify(Kind.JOB_FAILED, to=admins(), about=conversation, once=today, job=job.kind, retrying=True)
        event = outbox.Event.ARCHIVE_FAILED
    else:
        event = outbox.Event.ARCHIVE_STORED if job.kind == ARCHIVE else outbox.Event.ARCHIVE_RESTORED
    outbox.of_conversation(event, conversation, archive_id=archive.id, error_code=error and error.code)
