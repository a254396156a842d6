"""An answer's sources: stored as pointers, and resolved for whoever looks at the answer.

A pointer is `{number, start, end}` with a message's `seq`, an `attachment`'s key or a `project_file`'s id,
and with `conversation` if that is another one. So a copy of a conversation keeps its own pointers as they
are. An entry with a `url` points at nothing of ours.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from chat.conversations.readers import Mask
from chat.models import Conversation, Message
from chat.search import excerpts, file_texts
from chat.search.excerpts import Excerpt, Pointer
from chat.search.file_texts import FilePointer, Part

Stored = Mapping[str, Any]
MOST_UNPACKED = 256 * 1024 * 1024
LARGEST = 2**31 - 2


def stored(number: int, pointer: Pointer | FilePointer, conversation_id: UUID) -> dict[str, Any]:
    target: dict[str, Any]
    if isinstance(pointer, Pointer):
        target = {"seq": pointer.seq}
    else:
        target = {"attachment" if pointer.conversation else "project_file": str(pointer.file)}
    other = (
        {} if pointer.conversation in (None, conversation_id) else {"conversation": str(pointer.conversation)}
    )
    return {"number": number, **other, **target, "start": pointer.start, "end": pointer.end}


def own_only(sources: Iterable[Stored], *, project_files: bool = False) -> list[Stored]:
    """The sources that point into their own conversation, for a copy that others may get.

    With `project_files`, also those in a project's files.
    """
    dropped = {"conversation"} if project_files else {"conversation", "project_file"}
    return [source for source in sources if dropped.isdisjoint(source)]


def pointers_of(message: Message) -> Iterator[tuple[int, Pointer | FilePointer]]:
    """Each with its number. A journal may have been edited, so what is no pointer is passed over."""
    for source in message.sources:
        with suppress(KeyError, ValueError):
            number, start, end = (int(str(source[key])) for key in ("number", "start", "end"))
            id = UUID(str(source.get("conversation", message.conversation_id)))
            if not 0 <= start <= end <= LARGEST:
                continue
            if "project_file" in source:
                yield number, FilePointer(UUID(str(source["project_file"])), None, start, end)
            elif "attachment" in source:
                yield number, FilePointer(UUID(str(source["attachment"])), id, start, end)
            elif 0 < (seq := int(str(source["seq"]))) <= LARGEST:
                yield number, Pointer(id, seq, start, end)


def resolve(messages: Sequence[Message], viewer_id: UUID) -> None:
    """Sets `shown_sources` on messages of one conversation.

    Its owner sees all that still exists. Anyone else sees only what is on that conversation's path.
    A project's files are seen only by those who may use the project now, whoever owns the conversation.
    """
    answers = [message for message in messages if message.sources]
    conversation = Conversation.objects.filter(pk=answers[0].conversation_id).first() if answers else None
    if conversation is None:
        return
    mask = None if conversation.owner_id == viewer_id else Mask(conversation)
    pointed = {message.id: list(pointers_of(message)) for message in answers}
    wanted = (each for found in pointed.values() for _, each in found)
    allowed = [each for each in wanted if not mask or each.conversation in (None, conversation.id)]
    said = [each for each in allowed if isinstance(each, Pointer)]
    found = excerpts.read(conversation.owner_id, said, most_bytes=MOST_UNPACKED) if said else {}
    in_files = (each for each in allowed if isinstance(each, FilePointer))
    parts = file_texts.read(in_files, owner_id=conversation.owner_id, viewer_id=viewer_id)
    for message in answers:
        shown = []
        for number, pointer in pointed[message.id]:
            if isinstance(pointer, Pointer):
                if (excerpt := found.get(pointer)) and (excerpt.on_path or not mask):
                    shown.append(_shown(number, pointer, excerpt, mask))
            elif (part := parts.get(pointer)) and (part.document.on_path or not mask):
                shown.append(_file(number, part))
        message.shown_sources = shown + [_link(source) for source in message.sources if "url" in source]


def _file(number: int, part: Part) -> dict[str, Any]:
    document = part.document
    where = {
        "project": document.project,
        "conversation": document.conversation,
        "message": document.message,
        "page": part.page,
        "place": part.place,
    }
    passage = {"name": document.name, "text": part.text, "file": document.id, "offset": part.start}
    return {"number": number, "kind": "file", **passage} | {
        key: value for key, value in where.items() if value
    }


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
