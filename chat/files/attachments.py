"""Storing a file with a conversation, and giving it to a message."""

import uuid
from collections.abc import Sequence
from typing import IO, Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from chat.conversations import inventory
from chat.conversations.access import lock_for_writer, readable_conversation, viewer_may_write
from chat.files import blobs, uploads
from chat.files.uploads import Received
from chat.models import Attachment, Conversation, Message
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found

FOR_READERS = Q(message__on_path=True)
FOR_WRITERS = FOR_READERS | Q(message=None)
"""No route lists the files that wait for a message, so only whoever uploaded one has its id."""


def upload(*, actor: Actor, conversation_id: UUID, name: str, file: IO[bytes]) -> Attachment:
    """Reads and stores a file, which then waits for the message that names it."""
    with uploads.receive(tenant_id=actor.tenant_id, name=name, file=file) as received, transaction.atomic():
        conversation = lock_for_writer(actor=actor, conversation_id=conversation_id)
        attachment = store(conversation, received)
        if not conversation.acts_for_owner:
            # Until it is sent, nothing else says whose it is.
            actor.audit("conversation.file_added", conversation, file=attachment.key)
        return attachment


def store(conversation: Conversation, file: Received) -> Attachment:
    """Adds a received file to a conversation, in the caller's transaction. It writes rows only."""
    blobs.take([file.original, file.extracted])
    return Attachment.objects.create(
        tenant_id=conversation.tenant_id,
        conversation_id=conversation.id,
        name=file.name,
        kind=file.kind,
        media_type=file.media_type,
        size=file.original.blob.size,
        characters=file.characters,
        warnings=file.warnings,
        original=file.original.blob,
        extracted=file.extracted.blob,
    )


def give(conversation: Conversation, message: Message, keys: Sequence[UUID | str]) -> None:
    """Gives files to a message that is not stored yet. One that another message has gets a second row."""
    if not keys:
        return
    found = {str(row.key): row for row in _of(conversation).filter(key__in=keys)}
    for key in dict.fromkeys(map(str, keys)):
        if key not in found:
            raise invalid("attachments", f"This conversation has no attachment {key}.")
        attachment = found[key]
        if is_copy := attachment.message_id is not None:
            attachment.id, attachment.key = uuid.uuid4(), uuid.uuid4()
        attachment.message_id = message.id
        attachment.save(force_insert=is_copy)
        message.attachments.append(listed(attachment))
    conversation.has_files = True
    conversation.save(update_fields=["has_files"])


def listing(conversation: Conversation, keys: Sequence[UUID | str]) -> list[dict[str, Any]]:
    """Describes these files as a message would list them. It changes nothing."""
    return [listed(attachment) for attachment in named(conversation, keys)]


def named(conversation: Conversation, keys: Sequence[UUID | str]) -> list[Attachment]:
    """Finds the files with these ids, in that order."""
    allowed = Q() if conversation.acts_for_owner else FOR_WRITERS
    rows = _of(conversation).filter(allowed, key__in=keys).select_related("extracted") if keys else ()
    found = {str(row.key): row for row in rows}
    for key in set(map(str, keys)) - found.keys():
        raise invalid("attachments", f"This conversation has no attachment {key}.")
    return [found[key] for key in dict.fromkeys(map(str, keys))]


def listed(attachment: Attachment) -> dict[str, Any]:
    """Describes a file as a message lists it."""
    fields = {name: getattr(attachment, name) for name in ("name", "media_type", "size", "characters")}
    return {"id": str(attachment.key), "kind": str(attachment.kind), **fields}


def access_attachment(*, actor: Actor, conversation_id: UUID, key: UUID) -> Attachment:
    conversation = readable_conversation(actor=actor, conversation_id=conversation_id)
    found = _of(conversation).filter(key=key)
    if conversation.owner_id != actor.principal.id:
        found = found.filter(FOR_WRITERS if viewer_may_write(conversation) else FOR_READERS)
    for attachment in found:
        return attachment
    raise not_found("attachment")


@transaction.atomic
def discard(*, actor: Actor, conversation_id: UUID, key: UUID) -> None:
    """Removes a file that has not been sent."""
    conversation = lock_for_writer(actor=actor, conversation_id=conversation_id)
    attachment = access_attachment(actor=actor, conversation_id=conversation.id, key=key)
    if attachment.message_id:
        raise invalid("attachment", "This file was sent, and so is kept with its message.")
    inventory.before_delete(attachment)
    blobs.delete_references(_of(conversation).filter(pk=attachment.pk))


def open_original(attachment: Attachment) -> IO[bytes]:
    """Opens the file as it was uploaded. The caller closes it."""
    if attachment.original is None:
        message = (
            f"Only the text of {attachment.name} is here: the file that it was imported from had no more."
        )
        raise Refusal("file_missing", message, status=409)
    return blobs.open_blob(attachment.original, attachment.name)


def _of(conversation: Conversation) -> QuerySet[Attachment]:
    return Attachment.objects.filter(conversation=conversation)
