"""Moving a conversation back: write the rows, read them back, and only then let go of the file."""

from django.utils import timezone

from archive.format import document
from archive.format.content import ATTACHMENTS, MESSAGES, MOVED, Section
from archive.format.records import Values
from archive.models import Archive
from archive.moves import rows, steps
from archive.moves.fetching import fetch
from archive.moves.incoming_files import IncomingFiles
from archive.moves.steps import Steps
from chat.index import writer
from chat.models import Conversation, Job
from profiles.tenants.errors import Refusal


def move_back(job: Job) -> Steps:
    try:
        steps.check_attempts(job)
        yield from _copy(job, Archive.objects.select_related("conversation").get(pk=job.subject_id))
    except Exception as error:
        refusal = steps.as_refusal(error)
        yield from _clear(job)
        with steps.ending(job, Conversation.Status.ARCHIVED, "conversation.restore_failed", refusal) as kept:
            kept.status = Archive.Status.STORED
        return
    with steps.ending(job, Conversation.Status.ACTIVE, "conversation.restored") as restored:
        restored.status, restored.restored_at = Archive.Status.RESTORED, timezone.now()
        writer.index_title(restored.conversation)


def _clear(job: Job) -> Steps:
    for _ in rows.remove(job, keep_events=True):
        yield


def _copy(job: Job, archive: Archive) -> Steps:
    document.check_size(archive.unpacked_size)
    with fetch(archive) as file, IncomingFiles(capped=False) as files:
        yield from _clear(job)
        messages = 0
        for section, batch in rows.batched(document.read(file)):
            if section in IncomingFiles.SECTIONS:
                files.add(section, batch)
            elif section in MOVED:
                rows.insert(job, section, [rows.build(archive.conversation, section, row) for row in batch])
                _read_back(section, batch)
            if section is MESSAGES:
                messages += len(batch)
                steps.report_progress(job, 0.99 * messages / max(archive.message_count, 1))
            yield
        for values in files.store(job, archive.conversation):
            _read_back(ATTACHMENTS, [values])
            yield


def _read_back(section: Section, batch: list[Values]) -> None:
    found = section.model.objects.filter(pk__in=[values["id"] for values in batch]).values(*batch[0])
    if {row["id"]: row for row in found} != {values["id"]: values for values in batch}:
        raise Refusal("restore_differs", f"The database did not store the {section.name} as they were.")


steps.register(steps.RESTORE, move_back)
