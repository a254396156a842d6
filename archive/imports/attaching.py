"""The files of another product's messages: which of them the upload holds, and storing those."""

import io
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from django.conf import settings

from archive.imports.account import Kind, Omitted
from archive.imports.foreign import Node
from archive.imports.zip_members import Members
from chat.files import attachments, blobs
from chat.files.extraction import Extracted, extract, tidy_name
from chat.models import Attachment, Message
from profiles.tenants.errors import Refusal

NOTE = re.compile(r"\[[^\n]{1,200} was attached, and was not imported\]|\[An image, which was not imported\]")
"""What `note_for` writes, and what release 0.1.0 wrote."""


@dataclass(frozen=True)
class Content:
    name: str
    text: str = ""
    """What the product read from it, where the export holds only that."""
    read: Callable[[], bytes | None] | None = None
    """Gives the file itself, or None if the ZIP is damaged there."""


def note_for(name: str) -> str:
    return f"[{name} was attached, and was not imported]"


def files_of(node: Node, members: Members) -> tuple[list[Content], list[Omitted]]:
    """Sorts a message's files into those that can be attached and those that cannot."""
    largest = settings.XSESSION_MAX_ATTACHMENT_BYTES
    texts = [bit for bit in node.bits if bit.kind == "file"]
    contents = [Content(tidy_name(bit.name), bit.text) for bit in texts if bit.text.strip()]
    read_already, lacking = {content.name for content in contents}, []
    for file in node.files:
        member = members.with_id(file.id)
        name = tidy_name(file.name or (members.name_of(member, file.id) if member else file.id) or "A file")
        if (member.size if member else len(file.data)) > largest:
            lacking.append(Omitted(Kind.FILE_TOO_LARGE, name))
        elif member or file.data:
            contents.append(
                Content(name, read=partial(member.read, largest) if member else partial(bytes, file.data))
            )
        elif name not in read_already:
            lacking.append(Omitted(Kind.FILE_MISSING, name))
    named = {each.name for each in contents} | {each.name for each in lacking}
    empty = (tidy_name(bit.name) for bit in texts if bit.name and not bit.text.strip())
    return contents, lacking + [Omitted(Kind.FILE_MISSING, name) for name in empty if name not in named]


def store(message: Message, attachment: Attachment, content: Content, held: ExitStack) -> Omitted | None:
    """Reads the file and stores its bytes, which `held` keeps. One that cannot be read is kept as it is."""
    data = content.read() if content.read else content.text.encode()
    found, omitted = Extracted(content.name, Attachment.Kind.DOCUMENT, "text/plain", content.text), None
    if data is None:
        omitted = Omitted(Kind.FILE_MISSING, f"{content.name} is damaged in the ZIP.")
    elif content.read:
        try:
            found = extract(content.name, io.BytesIO(data))
        except Refusal as refusal:
            omitted = Omitted(Kind.TEXT_UNREAD, refusal.message)
    if omitted:
        found = Extracted(
            content.name, Attachment.Kind.DOCUMENT, "application/octet-stream", "", [omitted.name]
        )
    attachment.kind, attachment.media_type, attachment.size = found.kind, found.media_type, len(data or b"")
    attachment.characters = len(found.text) if found.kind == Attachment.Kind.DOCUMENT else 0
    attachment.warnings = list(found.warnings)
    attachment.extracted = held.enter_context(
        blobs.reserved(attachment.tenant_id, io.BytesIO(found.text.encode()))
    )
    if not content.read:
        attachment.original = attachment.extracted
    elif data is not None:
        attachment.original = held.enter_context(blobs.reserved(attachment.tenant_id, io.BytesIO(data)))
    listed = attachments.listed(attachment)
    message.attachments = [listed if each["id"] == listed["id"] else each for each in message.attachments]
    return omitted
