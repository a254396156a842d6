"""One conversation, as Markdown to read or as JSON to import again."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from uuid import UUID

from archive.exports import journal
from archive.format import document
from archive.format.content import BY_TYPE, CONVERSATION
from archive.format.records import CUT
from chat.conversations import ledger
from chat.conversations.access import access_active_conversation, readable_active_conversation
from chat.models import Conversation, Message
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import tenant_scope

BATCH = 50
SPEAKERS = {"user": "User", "assistant": "Assistant", "tool": "Tool result"}


def export_conversation(
    *, actor: Actor, conversation_id: UUID, format: str
) -> tuple[Conversation, Iterator[bytes]]:
    """Markdown has the path to the head, which a reader may see too. JSON has everything."""
    access = readable_active_conversation if format == "markdown" else access_active_conversation
    conversation = access(actor=actor, conversation_id=conversation_id)
    actor.audit("conversation.exported", conversation, format=format)
    pieces = _markdown(conversation) if format == "markdown" else _json(conversation)
    return conversation, journal.joined(piece.encode() for piece in pieces)


def _json(conversation: Conversation) -> Iterator[str]:
    """An archive's document, unpacked."""
    yield f'{{"format":"{document.FORMAT}","version":{document.VERSION}'
    for kind, found in groupby(journal.records_of(conversation), key=lambda record: record.pop("type")):
        if kind == CUT:
            # The download breaks off, which is better than a whole file that lacks messages.
            raise Refusal("conversation_busy", "The conversation was moved during its export.")
        many = BY_TYPE[kind] is not CONVERSATION
        yield f',\n"{BY_TYPE[kind].name}":{"[" * many}'
        yield from (
            ",\n" * bool(at) + json.dumps(record, ensure_ascii=False) for at, record in enumerate(found)
        )
        yield "]" * many
    yield "}\n"


def _markdown(conversation: Conversation) -> Iterator[str]:
    yield f"# {' '.join(conversation.title.split()) or 'Untitled'}\n"
    if conversation.system_prompt:
        yield f"\n## System prompt\n\n{conversation.system_prompt}\n"
    after = 0
    while True:
        with tenant_scope(conversation.tenant_id):
            batch = list(ledger.path(conversation).filter(seq__gt=after)[:BATCH])
        if not batch:
            return
        after = batch[-1].seq
        yield from (f"\n{block}\n" for message in batch for block in _blocks(message) if block)


def _blocks(message: Message) -> Iterable[str]:
    model = f" ({message.model})" if message.model else ""
    yield f"## {SPEAKERS[message.role]}{model}, {message.created_at:%Y-%m-%d %H:%M} UTC"
    yield "\n".join(f"- Attached: {file['name']}" for file in message.attachments)
    yield message.reasoning and re.sub("(?m)^", "> ", f"Reasoning: {message.reasoning.strip()}")
    yield _fenced(message.content) if message.role == Message.Role.TOOL else message.content
    for call in message.tool_calls:
        yield f"Called {call['name']}:\n\n{_fenced(call['arguments'])}"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
