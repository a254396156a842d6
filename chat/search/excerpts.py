"""Reads the text that pointers name, from the ledger or from archives, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import UUID

from django.db import connection

from chat.index import readers
from chat.index.rows import Said
from chat.models import Conversation, Message

AT_A_TIME = 2000


class Pointer(NamedTuple):
    conversation: UUID
    seq: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Excerpt:
    said: Said
    """Its text is only the part that was pointed at."""
    title: str
    on_path: bool = True


def read(owner_id: UUID, pointers: Iterable[Pointer], *, most_bytes: int) -> dict[Pointer, Excerpt]:
    """Leaves out what is gone or is someone else's, and archives beyond `most_bytes` of unpacking."""
    wanted = list(dict.fromkeys(pointers))
    owned = Conversation.objects.filter(pk__in={pointer.conversation for pointer in wanted})
    titles, live, archived = {}, set(), set()
    # The owner is compared here: as a condition, it would have SQLite walk all of their conversations.
    for id, owner, title, status in owned.values_list("pk", "owner_id", "title", "status"):
        if owner == owner_id and status in (Conversation.Status.ACTIVE, Conversation.Status.ARCHIVED):
            (live if status == Conversation.Status.ACTIVE else archived).add(id)
            titles[id] = title
    found = {
        pointer: Excerpt(said, titles[pointer.conversation], on_path)
        for pointer, said, on_path in _from_ledger([each for each in wanted if each.conversation in live])
    }
    if in_files := [pointer for pointer in wanted if pointer.conversation in archived]:
        seqs: defaultdict[UUID, list[int]] = defaultdict(list)
        for pointer in in_files:
            seqs[pointer.conversation].append(pointer.seq)
        whole = readers.archives().pick(seqs, most_bytes=most_bytes)
        for pointer in in_files:
            if said := whole.get((pointer.conversation, pointer.seq)):
                part = replace(said, text=said.text[pointer.start : pointer.end])
                found[pointer] = Excerpt(part, titles[pointer.conversation])
    return found


def _from_ledger(pointers: Sequence[Pointer]) -> Iterator[tuple[Pointer, Said, bool]]:
    """The database cuts each part out, since a message may have megabytes."""
    row = "(%s, %s::uuid, %s, %s, %s)" if connection.vendor == "postgresql" else "(%s, %s, %s, %s, %s)"
    for first in range(0, len(pointers), AT_A_TIME):
        some = pointers[first : first + AT_A_TIME]
        messages = Message.objects.raw(
            "SELECT id, role, created_at, on_path, column1 AS place,"
            " substr(content, column4, column5) AS part"
            f" FROM (VALUES {', '.join([row] * len(some))}) AS pointers CROSS JOIN chat_message"
            " WHERE conversation_id = column2 AND seq = column3",
            [
                value
                for place, (id, seq, start, end) in enumerate(some)
                for value in (place, id.hex, seq, start + 1, end - start)
            ],
        )
        for message in messages:
            pointer = some[message.place]
            yield (
                pointer,
                Said(pointer.seq, message.part, message.created_at, message.id, message.role),
                message.on_path,
            )
