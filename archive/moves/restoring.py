"""Moving a conversation back: write the rows, read them back, and only then let go of the file."""

from django.utils import timezone

from archive.format import document
from archive.format.content import MESSAGES, MOVED, Section
from archive.format.records import Values
from archive.models import Archive
from archive.moves import rows, steps
from archive.moves.fetching import fetch
from archive.moves.steps import Steps
from chat.index import writer
from chat.jobs import leases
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
    with fetch(archive) as file:
        yield from _clear(job)
        messages = 0
        for section, batch in rows.batched(document.read(file)):
            if section not in MOVED:
                continue
            made = [rows.build(archive.conversation, section, values) for values in batch]
            messages += len(made) if section is MESSAGES else 0
            with leases.fenced(job) as conversation:
                rows.insert(conversation, section, made)
                archive.progress = round(0.99 * messages / max(archive.message_count, 1), 3)
                archive.save(update_fields=["progress"])
            _read_back(section, batch)
            yield


def _read_back(section: Section, batch: list[Values]) -> None:
    found = section.model.objects.filter(pk__in=[values["id"] for values in batch]).values(*batch[0])
    if {row["id"]: row for row in found} != {values["id"]: values for values in batch}:
        raise Refusal("restore_differs", f"The database did not store the {section.name} as they were.")


steps.register(steps.RESTORE, move_back)
