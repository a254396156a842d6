"""Puts the attached files of an archive or a journal back into the storage."""

import base64
import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, Self
from uuid import UUID

from archive.format.content import ATTACHMENT_PARTS, ATTACHMENTS, Section
from archive.format.records import Values
from archive.moves import rows
from chat.files import blobs
from chat.models import Conversation, Job
from profiles import storage

Place = tuple[int, int]
"""An offset and a size in the temporary file."""
Reserve = Callable[[UUID, ExitStack], Values]


class IncomingFiles:
    """Keeps texts and parts in a temporary file until all have come, since they may come in any order."""

    SECTIONS = (ATTACHMENTS, ATTACHMENT_PARTS)

    def __init__(self, *, capped: bool = True) -> None:
        self._capped = capped
        self._attachments: list[tuple[Values, Place]] = []
        self._parts: defaultdict[UUID, dict[int, Place]] = defaultdict(dict)

    def __enter__(self) -> Self:
        self._kept = storage.scratch()
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):
            self._kept.close()

    def add(self, section: Section, batch: list[Values]) -> None:
        for values in batch:
            if section is ATTACHMENTS:
                text = values.pop("text", "")
                self._attachments.append((values, self._keep(text.encode())))
            else:
                with suppress(ValueError):  # a part that is not base64 is a part that is missing
                    data = base64.b64decode(values["data"])
                    self._parts[values["attachment"]][values["number"]] = self._keep(data)

    def store(
        self, job: Job, conversation: Conversation, adopt: Callable[[Values], Values] = dict
    ) -> Iterator[Values]:
        """Stores each attachment, with the ids that `adopt` gives it, and yields what its row holds."""
        for row, reserve in self.whole(adopt):
            with ExitStack() as held:
                row |= reserve(job.tenant_id, held)
                rows.insert(job, ATTACHMENTS, [rows.build(conversation, ATTACHMENTS, row)])
            yield row

    def whole(self, adopt: Callable[[Values], Values]) -> Iterator[tuple[Values, Reserve]]:
        """Gives each attachment's row, with a function that stores its bytes and returns the pointers."""
        for values, text in self._attachments:
            parts = [place for _, place in sorted(self._parts[values["id"]].items())]
            whole = sum(size for _, size in parts) == values["size"]
            if not whole and values.get("message_id") is None:
                continue  # the journal was cut within a file that had not been sent
            places = {"extracted_id": [text]} | ({"original_id": parts} if whole else {})
            yield adopt(values), partial(self._reserve, places)

    def _reserve(self, places: dict[str, list[Place]], tenant_id: UUID, held: ExitStack) -> Values:
        pointers = {}
        for name, pieces in places.items():
            with self._joined(pieces) as content:
                pointers[name] = held.enter_context(
                    blobs.reserved(tenant_id, content, capped=self._capped)
                ).id
        return pointers

    def _keep(self, data: bytes) -> Place:
        return self._kept.seek(0, io.SEEK_END), self._kept.write(data)

    def _joined(self, places: list[Place]) -> IO[bytes]:
        joined = storage.scratch()
        for offset, size in places:
            self._kept.seek(offset)
            joined.write(self._kept.read(size))
        return joined
