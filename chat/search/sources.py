"""An answer's sources: stored as pointers, and resolved for whoever looks at the answer.

A pointer is `{number, seq, start, end}`, with `conversation` if that is another one. So a copy of a
conversation keeps its own pointers as they are. An entry with a `url` points at nothing of ours.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from chat.conversations.readers import Mask
from chat.models import Conversation, Message
from chat.search import excerpts
from chat.search.excerpts import Excerpt, Pointer

Stored = Mapping[str, Any]
MOST_UNPACKED = 256 * 1024 * 1024
LARGEST = 2**31 - 2


def stored(number: int, pointer: Pointer, conversation_id: UUID) -> dict[str, Any]:
    other = {} if pointer.conversation == conversation_id else {"conversation": str(pointer.conversation)}
    return {"number": number, **other, "seq": pointer.seq, "start": pointer.start, "end": pointer.end}


def own_only(sources: Iterable[Stored]) -> list[Stored]:
    """The sources that point into their own conversation, for a copy that others may get."""
    return [source for source in sources if "conversation" not in source]


def pointers_of(message: Message) -> Iterator[tuple[int, Pointer]]:
    """Each with its number. A journal may have been edited, so what is no pointer is passed over."""
    for source in message.sources:
        with suppress(KeyError, ValueError):
            number, seq, start, end = (int(str(source[key])) for key in ("number", "seq", "start", "end"))
            id = UUID(str(source.get("conversation", message.conversation_id)))
            if 0 <= start <= end <= LARGEST and 0 < seq <= LARGEST:
                yield number, Pointer(id, seq, start, end)


def resolve(messages: Sequence[Message], viewer_id: UUID) -> None:
    """Sets `shown_sources` on messages of one conversation.

    Its owner sees all that still exists. Anyone else sees only what is on that conversation's path.
    """
    answers = [message for message in messages if message.sources]
    conversation = Conversation.objects.filter(pk=answers[0].conversation_id).first() if answers else None
    if conversation is None:
        return
    mask = None if conversation.owner_id == viewer_id else Mask(conversation)
    pointed = {message.id: list(pointers_of(message)) for message in answers}
    wanted = (each for found in pointed.values() for _, each in found)
    allowed = (each for each in wanted if not mask or each.conversation == conversation.id)
    found = excerpts.read(conversation.owner_id, allowed, most_bytes=MOST_UNPACKED)
    for message in answers:
        message.shown_sources = [
            _shown(number, pointer, excerpt, mask)
            for number, pointer in pointed[message.id]
            if (excerpt := found.get(pointer)) and (excerpt.on_path or not mask)
        ] + [_link(source) for source in message.sources if "url" in source]


def _shown(number: int, pointer: Pointer, excerpt: Excerpt, mask: Mask | None) -> dict[str, Any]:
    said = excerpt.said
    return {
        "number": number,
        "kind": "archive" if said.archive_id else "message",
        "name": mask.text(excerpt.title) if mask else excerpt.title,
        "text": mask.tool_text(said.text) if mask else said.text,
        "conversation": pointer.conversation,
        "message": said.message_id,
        "seq": said.seq,
        "role": said.role,
        "created_at": said.said_at,
    } | ({"archive": said.archive_id} if said.archive_id else {})


def _link(source: Stored) -> dict[str, Any]:
    number = source.get("number")
    texts = {key: str(source.get(key, "")) for key in ("name", "text", "url")}
    return {"number": number if isinstance(number, int) else 0, "kind": "web", **texts}
