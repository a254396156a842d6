"""One conversation, as Markdown to read or as JSON to import again."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import IO, Any
from uuid import UUID

from archive.exports import journal, whole
from archive.format import document
from archive.format.content import BY_TYPE, CONVERSATION, MESSAGES
from archive.moves import rows
from chat.conversations import continuations, ledger
from chat.conversations.access import access_active_conversation, readable_active_conversation
from chat.conversations.readers import seen_by
from chat.models import Conversation, Message
from profiles.tenants.actor import Actor

SPEAKERS = {"user": "User", "assistant": "Assistant", "tool": "Tool result"}


def export_conversation(
    *, actor: Actor, conversation_id: UUID, format: str
) -> tuple[Conversation, IO[bytes]]:
    """Writes a temporary file, which the caller closes.

    Markdown has the path to the head, which a reader may see too. JSON has everything.
    """
    access = readable_active_conversation if format == "markdown" else access_active_conversation
    conversation = access(actor=actor, conversation_id=conversation_id)
    render = partial(_markdown, actor.principal.id) if format == "markdown" else _json
    file = whole.write(conversation.id, lambda current: (piece.encode() for piece in render(current)))
    actor.audit("conversation.exported", conversation, format=format)
    return seen_by(actor.principal.id, conversation)(conversation), file


def _json(conversation: Conversation) -> Iterator[str]:
    """Writes an archive's document, unpacked."""
    yield f'{{"format":"{document.FORMAT}","version":{document.VERSION}'
    for kind, found in groupby(journal.records_of(conversation), key=lambda record: record.pop("type")):
        many = BY_TYPE[kind] is not CONVERSATION
        yield f',\n"{BY_TYPE[kind].name}":{"[" * many}'
        yield from (
            ",\n" * bool(at) + json.dumps(record, ensure_ascii=False) for at, record in enumerate(found)
        )
        yield "]" * many
    yield "}\n"


def _markdown(viewer_id: UUID, conversation: Conversation) -> Iterator[str]:
    visible: Callable[[Any], Any] = seen_by(viewer_id, conversation)
    conversation = visible(conversation)
    yield f"# {' '.join(conversation.title.split()) or 'Untitled'}\n"
    if conversation.system_prompt:
        yield f"\n## System prompt\n\n{conversation.system_prompt}\n"
    # The path is listed in one query, so that choosing another version meanwhile cannot mix two.
    batches = rows.plan(MESSAGES, ledger.path(conversation))
    path = (message for batch in batches for message in batch.rows().order_by("seq"))
    for message in continuations.joined(path):
        yield from (f"\n{block}\n" for block in _blocks(visible(message)) if block)


def _blocks(message: Message) -> Iterable[str]:
    who = " ".join((message.author_name or message.model).split())
    yield f"## {SPEAKERS[message.role]}{who and f' ({who})'}, {message.created_at:%Y-%m-%d %H:%M} UTC"
    yield "\n".join(f"- Attached: {file['name']}" for file in message.attachments)
    yield message.reasoning and re.sub("(?m)^", "> ", f"Reasoning: {message.reasoning.strip()}")
    yield _fenced(message.content) if message.role == Message.Role.TOOL else message.content
    for call in message.tool_calls:
        yield f"Called {call['name']}:\n\n{_fenced(call['arguments'])}"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
