"""Storing a file with a conversation, and giving it to a message."""

import base64
import uuid
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.conversations import inventory
from chat.conversations.access import lock_active_conversation, readable_conversation
from chat.files.extraction import Extracted, extract
from chat.models import Attachment, AttachmentPart, Conversation, Message
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.scoping import tenant_scope

PART = 192 * 1024


def upload(*, actor: Actor, conversation_id: UUID, name: str, data: bytes) -> Attachment:
    """It waits for the message that names it."""
    file = extract(name, data)
    with transaction.atomic():
        return store(lock_active_conversation(actor=actor, conversation_id=conversation_id), file)


def store(conversation: Conversation, file: Extracted) -> Attachment:
    attachment, parts = rows_for(conversation, file)
    attachment.save(force_insert=True)
    AttachmentPart.objects.bulk_create(parts, batch_size=8)
    return attachment


def rows_for(conversation: Conversation, file: Extracted) -> tuple[Attachment, list[AttachmentPart]]:
    place = {"tenant_id": conversation.tenant_id, "conversation_id": conversation.id}
    attachment = Attachment(
        **place,
        name=file.name,
        kind=file.kind,
        media_type=file.media_type,
        size=len(file.data),
        characters=len(file.text) if file.kind == Attachment.Kind.DOCUMENT else 0,
        text=file.text,
    )
    parts = [
        AttachmentPart(
            **place,
            attachment_id=attachment.id,
            number=at // PART,
            data=base64.b64encode(file.data[at : at + PART]).decode(),
        )
        for at in range(0, len(file.data), PART)
    ]
    return attachment, parts


def give(conversation: Conversation, message: Message, keys: Sequence[UUID | str]) -> None:
    """To a message that is not stored yet. A file that another message has is copied."""
    if not keys:
        return
    found = {str(row.key): row for row in _of(conversation).filter(key__in=keys).defer("text")}
    for key in dict.fromkeys(map(str, keys)):
        if key not in found:
            raise invalid("attachments", f"This conversation has no attachment {key}.")
        attachment = _copy(found[key].pk) if found[key].message_id else found[key]
        Attachment.objects.filter(pk=attachment.pk).update(message_id=message.id)
        message.attachments.append(listed(attachment))
    conversation.has_files = True
    conversation.save(update_fields=["has_files"])


def listing(conversation: Conversation, keys: Sequence[UUID | str]) -> list[dict[str, Any]]:
    """These files as a message would list them. It changes nothing."""
    found = (
        {str(row.key): row for row in _of(conversation).filter(key__in=keys).defer("text")} if keys else {}
    )
    for key in set(map(str, keys)) - found.keys():
        raise invalid("attachments", f"This conversation has no attachment {key}.")
    return [listed(found[key]) for key in dict.fromkeys(map(str, keys))]


def listed(attachment: Attachment) -> dict[str, Any]:
    """As a message lists it."""
    fields = {name: getattr(attachment, name) for name in ("name", "media_type", "size", "characters")}
    return {"id": str(attachment.key), "kind": str(attachment.kind), **fields}


def access_attachment(*, actor: Actor, conversation_id: UUID, key: UUID) -> Attachment:
    conversation = readable_conversation(actor=actor, conversation_id=conversation_id)
    found = _of(conversation).filter(key=key).defer("text")
    mine = conversation.owner_id == actor.principal.id
    for attachment in found if mine else found.filter(message__on_path=True):
        return attachment
    raise not_found("attachment")


@transaction.atomic
def discard(*, actor: Actor, conversation_id: UUID, key: UUID) -> None:
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    attachment = access_attachment(actor=actor, conversation_id=conversation.id, key=key)
    if attachment.message_id:
        raise invalid("attachment", "This file was sent, and so is kept with its message.")
    inventory.before_delete(attachment)
    AttachmentPart.objects.filter(attachment=attachment).delete()
    attachment.delete()


def content_of(attachment: Attachment) -> Iterator[bytes]:
    for number in range(-(-attachment.size // PART)):
        with tenant_scope(attachment.tenant_id):
            parts = AttachmentPart.objects.filter(attachment=attachment, number=number)
            data = parts.values_list("data", flat=True).first()
        yield base64.b64decode(data or "")


def _of(conversation: Conversation) -> QuerySet[Attachment]:
    return Attachment.objects.filter(conversation=conversation)


def _copy(original: UUID) -> Attachment:
    copy = Attachment.objects.get(pk=original)
    copy.id, copy.key = uuid.uuid4(), uuid.uuid4()
    copy.save(force_insert=True)
    for part in list(AttachmentPart.objects.filter(attachment_id=original)):
        part.id, part.attachment_id = uuid.uuid4(), copy.id
        part.save(force_insert=True)
    return copy
