"""Moving a conversation out: write, sync, read back, and only then remove the live rows."""

from collections import Counter
from contextlib import suppress

from django.utils import timezone

from archive.format import document, records
from archive.format.content import CONVERSATION, MESSAGES
from archive.models import Archive
from archive.moves import outgoing, rows, steps
from archive.moves.fetching import fetch
from archive.moves.steps import Steps
from chat.jobs import leases, queue
from chat.models import Conversation, Job
from profiles import storage
from profiles.tenants.errors import Refusal

WRITTEN, VERIFIED = 0.5, 0.6


def move_out(job: Job) -> Steps:
    archive = Archive.objects.get(pk=job.subject_id)
    if archive.sha256:
        _check_again(job, archive)
    else:
        try:
            yield from _copy(job, archive)
        except Exception as error:
            refusal = steps.as_refusal(error)
            with steps.ending(
                job, Conversation.Status.ACTIVE, "conversation.archive_failed", refusal
            ) as failed:
                failed.status = Archive.Status.FAILED
            return
    yield
    for share in rows.remove(job):
        steps.report_progress(job, VERIFIED + share * (1 - VERIFIED))
        yield
    with steps.ending(job, Conversation.Status.ARCHIVED, "conversation.archived") as stored:
        stored.status, stored.stored_at = Archive.Status.STORED, stored.stored_at or timezone.now()


def discard(job: Job) -> Steps:
    """Deletes the file of an archive whose conversation is live again."""
    archive = Archive.objects.get(pk=job.subject_id)
    if archive.file:
        storage.delete(archive.file)
    yield
    with leases.fenced(job):
        Archive.objects.filter(pk=archive.pk).update(file="")
        queue.finish(job)


def _copy(job: Job, archive: Archive) -> Steps:
    steps.check_attempts(job)
    if archive.file:
        storage.delete(archive.file)
    # A name for each attempt, so that a worker that lost its lease cannot overwrite the next one's file.
    archive.file = f"{job.tenant_id}/{archive.id}.{str(job.lease)[:8]}.json.zst"
    with leases.fenced(job) as conversation:
        archive.save(update_fields=["file"])
    plans = outgoing.plan(conversation.id)
    expected = Counter({section.name: sum(map(len, batches)) for section, batches in plans})
    expected[CONVERSATION.name] = 1
    with storage.scratch() as file:
        writer = document.Writer(file, records.to_record(CONVERSATION, vars(conversation)))
        done = 0
        for section, batches in plans:
            writer.begin(section)
            for batch in batches:
                for record in batch.records():
                    writer.add(section, record)
                done += len(batch)
                steps.report_progress(job, WRITTEN * done / expected.total())
                yield
        writer.close()
        yield
        try:
            storage.save(archive.file, file)
            steps.report_progress(job, WRITTEN)
        except Exception:
            # The conversation may have been deleted meanwhile, and then nobody else knows of this file.
            with suppress(Refusal):
                storage.delete(archive.file)
            raise
    archive.sha256, archive.spans = writer.digest.hexdigest(), writer.spans
    archive.size, archive.unpacked_size = writer.size, writer.unpacked_size
    archive.message_count = expected[MESSAGES.name]
    yield
    found: Counter[str] = Counter()
    with fetch(archive) as copy:
        for section, values in rows.batched(document.read(copy)):
            found[section.name] += len(values)
            yield
    if found != expected:
        raise document.damaged("it does not hold every row.")
    archive.progress = VERIFIED
    with leases.fenced(job):
        archive.save(update_fields=["sha256", "spans", "size", "unpacked_size", "message_count", "progress"])


def _check_again(job: Job, archive: Archive) -> None:
    """Checks after a restart that the file is still there, before any further row is removed."""
    try:
        fetch(archive).close()
    except Refusal as refusal:
        archive.error_code, archive.error_message = refusal.code, refusal.message
        archive.failed_at = timezone.now()
        with leases.fenced(job):
            archive.save(update_fields=["error_code", "error_message", "failed_at"])
        raise


steps.register(steps.ARCHIVE, move_out)
steps.register(steps.DISCARD, discard)
