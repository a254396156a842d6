"""Reading a stored archive without restoring it. Whoever calls this for an admin audits the read."""

from collections.abc import Iterator
from itertools import islice
from typing import IO
from uuid import UUID

from archive import document, records, rows, storage
from archive.access import access_archive, require_stored
from archive.content import MESSAGES
from archive.models import Archive
from chat.models import Message
from profiles.tenants.actor import Actor


def message_page(archive: Archive, *, before: int | None = None, size: int) -> list[Message]:
    """Unsaved messages of the path to the head, newest first, whose `seq` is below `before`."""
    require_stored(archive)
    below = archive.conversation.last_seq + 1 if before is None else before

    def newest_first(file: IO[bytes]) -> Iterator[Message]:
        for span in map(document.Span._make, reversed(archive.spans)):
            if span.first_seq < below:
                for record in document.read_span(file, span):
                    if record["on_path"] and record["seq"] < below:
                        yield rows.build(archive.conversation, MESSAGES, records.to_values(MESSAGES, record))

    with storage.opened(archive.file) as file:
        return list(islice(newest_first(file), size))


def download_archive(*, actor: Actor, archive_id: UUID) -> tuple[Archive, IO[bytes]]:
    """The file has been checked against its checksum. The caller closes it."""
    archive = access_archive(actor=actor, archive_id=archive_id)
    require_stored(archive)
    file = storage.fetch(archive)
    actor.audit("conversation.exported", archive.conversation, format="archive", archive=archive.id)
    return archive, file
