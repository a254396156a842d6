"""Where the text of each kind of source is read from. The package that keeps a kind registers its reader."""

from collections.abc import Collection, Mapping
from typing import Protocol
from uuid import UUID

from django.db.models.functions import Length

from chat.index.passages import STEP
from chat.index.rows import BATCH, Said
from chat.models import Message, Source

LOOKED_UP = "[message "
"""How the results of the history tools begin. They are copies, and only the originals are recalled."""
Wanted = Mapping[UUID, Collection[int]]
"""By source, the numbers of some of its texts."""


class Reader(Protocol):
    def run(self, source: Source, first: int, last: int) -> tuple[list[Said], int]:
        """Some texts from number `first` on, in order, and the number up to which none was passed over."""


class ArchiveReader(Reader, Protocol):
    def pick(self, wanted: Wanted, *, most_bytes: int) -> dict[tuple[UUID, int], Said]:
        """Those that can be read within `most_bytes` of unpacking, the first sources first.

        It checks no access: `wanted` must hold only conversations that are known to be the person's own.
        """


class Ledger:
    def run(self, source: Source, first: int, last: int) -> tuple[list[Said], int]:
        messages = Message.objects.filter(conversation_id=source.id).order_by("seq")
        sizes = messages.filter(seq__range=(first, last)).values_list("seq", Length("content"))[:BATCH]
        through, room = last, STEP
        for count, (seq, size) in enumerate(sizes, 1):
            room -= size
            if room <= 0 or count == BATCH:
                through = seq
                break
        found = messages.filter(seq__range=(first, through))
        return [
            Said(*row) for row in found.values_list("seq", "content", "created_at", "id", "role")
        ], through


READERS: dict[str, Reader] = {Source.Kind.CONVERSATION: Ledger()}
_archives: list[ArchiveReader] = []


def register_archives(reader: ArchiveReader) -> None:
    READERS[Source.Kind.ARCHIVE] = reader
    _archives[:] = [reader]


def archives() -> ArchiveReader:
    return _archives[0]
