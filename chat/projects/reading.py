"""The job that reads a project's waiting files, one a step, and what a turn does about them meanwhile."""

import asyncio
import io
from contextlib import suppress
from uuid import UUID

from django.db.models import QuerySet

from chat import runtime
from chat.files import blobs, extraction
from chat.files.extraction import Extracted
from chat.jobs import leases, queue, steps
from chat.models import Attachment, Job, ProjectFile
from chat.projects import access, files
from chat.projects.files import Status
from profiles.tenants.errors import Refusal

LONGEST_WAIT, POLL_SECONDS = 60, 0.1
FOR_GOOD = ("attachment_unreadable", "attachment_too_large", blobs.LOST)
"""Any other refusal, as of a storage that is away, fails the job, which is tried again."""


def _waiting(project_id: UUID) -> QuerySet[ProjectFile]:
    return ProjectFile.objects.filter(project_id=project_id, status=Status.READING)


def _read_all(job: Job) -> steps.Steps:
    waiting = _waiting(job.subject_id).select_related("original").order_by("-awaited", "created_at")
    while True:
        if file := waiting.first():
            _read(job, file)
            yield
            continue
        with leases.held(job):
            # Under the lock, an upload either is seen here or finds no job, and adds one.
            access.lock(job.subject_id)
            if not waiting.exists():
                queue.finish(job)
                return


def _read(job: Job, file: ProjectFile) -> None:
    found = _text_or_error(file)
    if isinstance(found, str):
        with leases.held(job):
            _waiting(file.project_id).filter(pk=file.pk).update(status=Status.FAILED, error=found)
        return
    with (
        blobs.reserved(file.tenant_id, io.BytesIO(found.text.encode()), capped=False) as text,
        leases.held(job),
    ):
        access.lock(file.project_id)
        # It may have been removed or replaced meanwhile.
        if _waiting(file.project_id).filter(pk=file.pk).exists():
            file.status, file.extracted, file.media_type = Status.READY, text, found.media_type
            file.characters, file.warnings = len(found.text), list(found.warnings)
            file.save()
            files.publish(file)


def _text_or_error(file: ProjectFile) -> Extracted | str:
    if file.original is None:
        return "Its original is missing. Upload it again."
    try:
        with blobs.open_blob(file.original, file.name) as original:
            found = extraction.extract(file.name, original)
    except Refusal as refusal:
        if refusal.code not in FOR_GOOD:
            raise
        return refusal.message
    return found if found.kind == Attachment.Kind.DOCUMENT else files.NO_PICTURES


async def wait_for_uploads(project_id: UUID, principal_id: UUID) -> None:
    """Waits a while for the files that the principal has just uploaded, so that a question finds them."""
    awaited = _waiting(project_id).filter(uploader_id=principal_id, awaited=True)
    with suppress(TimeoutError):
        async with asyncio.timeout(LONGEST_WAIT):
            while await runtime.unlocked(awaited.exists):  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)


# Threads of its own, since one file can take minutes.
steps.register(files.JOB, _read_all, threads=runtime.Threads("reading", 2))
