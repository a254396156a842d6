"""Reads all of a live conversation as the records of an archive or a journal, a batch at a time."""

import base64
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from archive.format.content import ATTACHMENT_PARTS, ATTACHMENTS, MESSAGES, SECTIONS, Section
from archive.format.records import Record, to_record
from archive.moves import rows
from chat.files import blobs
from chat.models import Attachment
from profiles import storage

PART = 192 * 1024


class Records(Protocol):
    def __len__(self) -> int: ...

    def records(self) -> Iterable[Record]: ...


def plan(conversation_id: UUID, *, through_seq: int | None = None) -> list[tuple[Section, list[Records]]]:
    """Lists each section's batches, in the order of the file."""
    attached = rows.of(ATTACHMENTS, conversation_id).select_related("original", "extracted")
    files = list(attached.order_by("created_at", "id"))
    plans: list[tuple[Section, list[Records]]] = []
    for section in SECTIONS:
        if section is ATTACHMENTS:
            plans.append((section, [_WithText(file) for file in files]))
        elif section is ATTACHMENT_PARTS:
            plans.append((section, [_Parts(file) for file in files]))
        else:
            wanted = rows.of(section, conversation_id)
            if section is MESSAGES and through_seq is not None:
                wanted = wanted.filter(seq__lte=through_seq)
            plans.append((section, [*rows.plan(section, wanted)]))
    return plans


@dataclass(frozen=True)
class _WithText:
    attachment: Attachment

    def __len__(self) -> int:
        return 1

    def records(self) -> Iterator[Record]:
        text = blobs.read_text(self.attachment.extracted, self.attachment.name)
        yield to_record(ATTACHMENTS, vars(self.attachment) | {"text": text})


@dataclass(frozen=True)
class _Parts:
    attachment: Attachment

    def __len__(self) -> int:
        original = self.attachment.original
        return -(-original.size // PART) if original else 0

    def records(self) -> Iterator[Record]:
        attachment = self.attachment
        if attachment.original is None:
            return
        with storage.reporting(), blobs.open_blob(attachment.original, attachment.name) as file:
            for number in range(len(self)):
                part = {
                    "id": uuid.uuid5(attachment.id, str(number)),
                    "created_at": attachment.created_at,
                    "attachment": attachment.id,
                    "number": number,
                    "data": base64.b64encode(file.read(PART)).decode(),
                }
                yield to_record(ATTACHMENT_PARTS, part)
