"""A long job as a generator of short steps. It starts afresh after a crash, as often as it takes."""

import asyncio
import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.utils import timezone

from archive.models import Archive
from chat import runtime
from chat.jobs import kinds, leases, queue
from chat.jobs.guarded import fenced
from chat.models import Conversation, Job
from chat.stream import events
from profiles import storage
from profiles.audit import log
from profiles.backup_lock import backup_is_running
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

Steps = Iterator[None]

ARCHIVE, RESTORE, DISCARD, DELETION = "archive", "restore", "discard", "deletion"
MOST_COPIES = 10
"""A copy that is cut this often may be what brings the worker down, so it then fails."""


def register(name: str, make_steps: Callable[[Job], Steps]) -> None:
    def begin(job: Job, conversation: Conversation) -> Steps:
        renew(job)  # The conversation may be deleted before the first step.
        yield from make_steps(job)

    async def run(running: kinds.Running, steps: Steps) -> None:
        while True:
            if running.leaving:
                return await fenced(running, lambda _: queue.hand_over(running.job))
            if backup_is_running():
                await asyncio.sleep(0.2)
            elif await runtime.in_background(next, steps, True):
                return None

    # Half of a move cannot be abandoned, so the attempts never run out.
    kinds.register(kinds.Kind(name, begin=begin, run=run, abandon=lambda *_: None, attempts=2**31))


def lease_now(kind: str, conversation: Conversation) -> Job:
    """A job that the caller holds from the start. A worker gets it only once the caller has let it lapse."""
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


def renew(job: Job) -> None:
    with leases.fenced(job):
        pass


def report(job: Job, progress: float) -> None:
    with leases.fenced(job):
        Archive.objects.filter(pk=job.subject_id).update(progress=round(progress, 3))


def as_refusal(error: Exception) -> Refusal:
    """What the user is told about a copy that failed."""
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
        log.record(
            tenant_id=job.tenant_id,
            who=archive.who,
            action=action,
            target=conversation,
            reason=archive.reason,
            **details,
        )
