"""An admin's or auditor's reading of someone's conversation. Nothing is shown before it is on record."""

import base64
from dataclasses import dataclass, field
from typing import IO
from uuid import UUID

from archive.format import document
from archive.format.content import ATTACHMENT_PARTS, ATTACHMENTS, MESSAGES
from archive.models import Archive
from archive.moves.fetching import fetch
from archive.moves.preview import messages_after
from chat.files import blobs
from chat.models import Attachment, Conversation, Message
from profiles import storage
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.scopes import Scope

PAGE_MESSAGES = 50
PAGE_CHARACTERS = 500_000


@dataclass
class Page:
    system_prompt: str
    messages: list[Message] = field(default_factory=list)
    next_after: int | None = None


def read_conversation(*, actor: Actor, conversation_id: UUID, reason: str, after: int = 0) -> Page:
    """The messages that follow number `after`, of every version."""
    conversation = _access(actor, conversation_id, reason)
    page, length = Page("" if after else conversation.system_prompt), 0
    for message in _following(conversation, after):
        if len(page.messages) == PAGE_MESSAGES or length > PAGE_CHARACTERS:
            page.next_after = page.messages[-1].seq
            break
        page.messages.append(message)
        length += len(message.content) + len(message.reasoning)
    actor.audit(
        "conversation.read",
        conversation,
        reason=reason,
        owner=str(conversation.owner),
        after=after,
        messages=len(page.messages),
    )
    return page


def read_file(*, actor: Actor, conversation_id: UUID, key: UUID, reason: str) -> tuple[str, IO[bytes]]:
    """Opens a message's file, or its text if no more was kept, with its name. The caller closes it."""
    conversation = _access(actor, conversation_id, reason)
    if conversation.status != Conversation.Status.ACTIVE:
        name, file = _archived_file(_stored(conversation), key)
    elif found := Attachment.objects.filter(conversation=conversation, key=key).first():
        name = found.name if found.original else f"{found.name}.txt"
        file = blobs.open_blob(found.original or found.extracted, name)
    else:
        raise not_found("file")
    actor.audit(
        "conversation.file_read", conversation, reason=reason, owner=str(conversation.owner), file=key
    )
    return name, file


def _access(actor: Actor, conversation_id: UUID, reason: str) -> Conversation:
    actor.require(Scope.AUDIT_READ)
    if not reason.strip():
        raise invalid("reason", "Give a reason. It goes into the audit log.")
    conversation = Conversation.objects.filter(pk=conversation_id).first()
    if conversation is None or conversation.status == Conversation.Status.DELETING:
        raise not_found("conversation")
    return conversation


def _archived_file(archive: Archive, key: UUID) -> tuple[str, IO[bytes]]:
    """Reads it from a stored archive, in which the attachments come first and then their parts, in order."""
    found, file = None, storage.scratch()
    with fetch(archive) as packed:
        for section, values in document.read(packed):
            if section is ATTACHMENTS and values["key"] == key:
                found = values
            elif section is ATTACHMENT_PARTS and found and values["attachment"] == found["id"]:
                file.write(base64.b64decode(values["data"]))
            elif section is MESSAGES:
                break
    if found is None:
        file.close()
        raise not_found("file")
    name = found["name"]
    if not file.tell():
        name += ".txt"
        file.write(found.get("text", "").encode())
    file.seek(0)
    return name, file


def _following(conversation: Conversation, after: int) -> list[Message]:
    if conversation.status == Conversation.Status.ACTIVE:
        live = Message.objects.filter(conversation=conversation, seq__gt=after).order_by("seq")
        return list(live[: PAGE_MESSAGES + 1])
    return messages_after(_stored(conversation), after=after, size=PAGE_MESSAGES + 1)


def _stored(conversation: Conversation) -> Archive:
    for archive in Archive.objects.filter(conversation=conversation, status=Archive.Status.STORED):
        return archive
    raise Refusal("conversation_busy", "This conversation is being moved. Try again in a moment.", status=409)
