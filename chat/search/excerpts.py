"""Reads the text that pointers name, from the ledger or from archives, in a fixed number of queries."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection

from chat.index import readers
from chat.index.rows import Said
from chat.models import Conversation

ROWS = """
    SELECT place, chat.title, chat.status, said.id, said.role, said.author_name,
        said.created_at, said.on_path, substr(said.content, start + 1, stop - start)
    FROM ({}) AS pointers CROSS JOIN chat_conversation AS chat
    LEFT JOIN chat_message AS said ON said.conversation_id = chat.id AND said.seq = number
    WHERE chat.id = source AND chat.owner_id = %s ORDER BY place
"""
POINTERS = {
    "sqlite": """SELECT key AS place, json_extract(value, '$[0]') AS source,
        json_extract(value, '$[1]') AS number, json_extract(value, '$[2]') AS start,
        json_extract(value, '$[3]') AS stop FROM json_each(%s)""",
    "postgresql": """SELECT ordinality - 1 AS place, (value->>0)::uuid AS source,
        (value->>1)::bigint AS number, (value->>2)::int AS start, (value->>3)::int AS stop
        FROM jsonb_array_elements(%s::jsonb) WITH ORDINALITY""",
}
FEWEST_READ = 12
LABEL_TOKENS, HEADING_TOKENS, CHARACTERS_A_TOKEN = 7, 18, 5
"""The least that a record's label, a chat's heading and text are ever estimated at."""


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


def as_many_as_may_fit(pointers: list[Pointer], tokens: float) -> list[Pointer]:
    """The first pointers, up to where their records are sure to fill the room. Each archive costs a read."""
    places, chats = set[tuple[int, ...]](), set[UUID]()
    for count, pointer in enumerate(pointers):
        if tokens <= 0 and count >= FEWEST_READ:
            return pointers[:count]
        # The same place in another chat may be a fork's copy, which is not sent.
        if pointer[1:] not in places:
            tokens -= (pointer.end - pointer.start) / CHARACTERS_A_TOKEN + LABEL_TOKENS
            tokens -= HEADING_TOKENS * (pointer.conversation not in chats)
            places.add(pointer[1:])
            chats.add(pointer.conversation)
    return pointers


def read(owner_id: UUID, pointers: Iterable[Pointer], *, most_bytes: int) -> dict[Pointer, Excerpt]:
    """Leaves out what is gone or is someone else's, and archives beyond `most_bytes` of unpacking."""
    found, in_files, titles = {}, [], {}
    for pointer, title, status, *message in _rows(owner_id, list(dict.fromkeys(pointers))):
        id, role, author, said_at, on_path, text = message
        if status == Conversation.Status.ARCHIVED:
            in_files.append(pointer)
            titles[pointer.conversation] = title
        elif status == Conversation.Status.ACTIVE and id:
            said = Said(pointer.seq, text, said_at.replace(tzinfo=UTC), UUID(str(id)), role, None, author)
            found[pointer] = Excerpt(said, title, bool(on_path))
    if in_files:
        seqs: defaultdict[UUID, list[int]] = defaultdict(list)
        for pointer in in_files:
            seqs[pointer.conversation].append(pointer.seq)
        whole = readers.archives().pick(seqs, most_bytes=most_bytes)
        for pointer in in_files:
            if stored := whole.get((pointer.conversation, pointer.seq)):
                part = replace(stored, text=stored.text[pointer.start : pointer.end])
                found[pointer] = Excerpt(part, titles[pointer.conversation])
    return found


def _rows(owner_id: UUID, pointers: Sequence[Pointer]) -> list[tuple[Any, ...]]:
    """Each pointer into the owner's conversations, in order, with its conversation's columns and message's.

    The database cuts each part out, since a message may have megabytes.
    """
    places = json.dumps([(id.hex, *place) for id, *place in pointers])
    with connection.cursor() as cursor:
        cursor.execute(ROWS.format(POINTERS[connection.vendor]), [places, owner_id.hex])
        return [(pointers[at], *columns) for at, *columns in cursor.fetchall()]
