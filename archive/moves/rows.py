"""A conversation's rows in batches that are small in number and in bytes.

No cursor or transaction stays open from one batch to the next, so each may run on another thread.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from django.db import models
from django.db.models import QuerySet, Value
from django.db.models.functions import Cast, Coalesce, Length

from archive.format import records
from archive.format.content import ATTACHMENTS, MESSAGES, MOVED, Section
from archive.format.records import Values
from chat.files import blobs
from chat.index import writer
from chat.jobs import leases
from chat.models import Conversation, Event, Job, Mark
from chat.usage import storage_cap

ROWS = 200
CHARACTERS = 400_000

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    section: Section
    packed_ids: bytes
    """Sixteen bytes a row: all that is held in memory for the whole of a conversation."""

    def __len__(self) -> int:
        return len(self.packed_ids) // 16

    def rows(self) -> QuerySet[Any]:
        ids = [UUID(bytes=self.packed_ids[at : at + 16]) for at in range(0, len(self.packed_ids), 16)]
        found: QuerySet[Any] = self.section.model.objects.filter(pk__in=ids)
        return found

    def records(self) -> list[records.Record]:
        values = self.rows().order_by(self.section.order, "id").values()
        return [records.to_record(self.section, row) for row in values]


def of(section: Section, conversation_id: UUID) -> QuerySet[Any]:
    found: QuerySet[Any] = section.model.objects.filter(conversation_id=conversation_id)
    return found


def plan(section: Section, rows: QuerySet[Any]) -> list[Batch]:
    size: Any = Value(0)
    for field in records.columns_of(section):
        if isinstance(field, models.TextField | models.JSONField):
            size += Coalesce(Length(Cast(field.name, models.TextField())), 0)
    sizes = rows.order_by(section.order, "id").values_list("id", size).iterator(2000)
    return [Batch(section, b"".join(id.bytes for id in ids)) for ids in grouped(sizes)]


def batched(rows: Iterable[tuple[Section, Values]]) -> Iterator[tuple[Section, list[Values]]]:
    """Rows from a file, in batches of one section."""
    batch: list[Values] = []
    current, characters = MESSAGES, 0
    for section, values in rows:
        if batch and (section is not current or len(batch) >= ROWS or characters >= CHARACTERS):
            yield current, batch
            batch, characters = [], 0
        current = section
        batch.append(values)
        characters += sum(
            len(str(value)) for value in values.values() if isinstance(value, str | list | dict)
        )
    if batch:
        yield current, batch


def build(conversation: Conversation, section: Section, values: Values) -> Any:
    if section is MESSAGES and values["role"] == "user" and "author_id" not in values:
        values = values | {"author_id": conversation.owner_id}  # Only owners wrote, before files had authors.
    return section.model(tenant_id=conversation.tenant_id, conversation_id=conversation.id, **values)


def insert(job: Job, section: Section, rows: list[Any]) -> None:
    """Writes rows of the job's conversation in one transaction."""
    with leases.fenced(job) as conversation:
        write(conversation, section, rows)


def write(conversation: Conversation, section: Section, rows: list[Any]) -> None:
    """Writes rows in the caller's transaction. Messages' search terms are worked out after its commit."""
    if section is ATTACHMENTS:
        blobs.require(id for row in rows for id in (row.original_id, row.extracted_id))
    section.model.objects.bulk_create(rows)
    if section is MESSAGES:
        writer.index_messages(conversation, rows)
        # Imports and forks bring text faster than it is measured.
        storage_cap.count(
            conversation.tenant_id, sum(len((row.content + row.reasoning).encode()) for row in rows)
        )


def remove(job: Job, *, keep_events: bool = False) -> Iterator[float]:
    """Takes the job's conversation out of the index and the tables. Yields the share done, by batch."""
    batches = [
        batch for section in MOVED for batch in plan(section, of(section, job.required_conversation_id))
    ]
    expected = 1 + sum(batch.section is MESSAGES for batch in batches)
    done = 0
    while True:
        with leases.fenced(job) as conversation:
            if not writer.remove_batch(conversation):
                break
        done += 1
        yield min(done / expected, 1) / 2
    with leases.fenced(job):
        Mark.objects.filter(conversation_id=job.required_conversation_id).delete()
    for done, batch in enumerate(batches, 1):
        for _ in delete(job, batch):
            yield (1 + done / len(batches)) / 2
    events = Event.objects.filter(conversation_id=job.required_conversation_id)
    while not keep_events and (ids := list(events.values_list("pk", flat=True)[: 10 * ROWS])):
        with leases.fenced(job):
            Event.objects.filter(pk__in=ids).delete()
        yield 1


def delete(job: Job, batch: Batch) -> Iterator[None]:
    """Deletes the rows, and then the stored files that only they kept, one a step."""
    with leases.fenced(job):
        files = blobs.pointed_at(batch.rows())
        batch.rows().delete()
    for id in files:
        blobs.collect([id])
        yield
    yield


def grouped(sizes: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    """Makes batches of things that are given with their sizes in characters."""
    batch: list[T] = []
    characters = 0
    for item, size in sizes:
        batch.append(item)
        characters += size
        if len(batch) >= ROWS or characters >= CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
