"""Puts files into a request: whole where they fit their share, otherwise their beginning.

No more of a file is read than its share can hold. Reading may use the network, so hold no write lock.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chat.conversations import ledger
from chat.core import messages as core
from chat.core.budget import Budget
from chat.core.tokens import estimate_text, head_within
from chat.files import blobs
from chat.models import Attachment, Conversation, Message, ProjectFile
from chat.provider.quirks import NO_IMAGES
from profiles.models import Profile
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

MESSAGE_SHARE = 0.40
PROJECT_SHARE = 0.15
CHARACTERS_A_TOKEN = 5
"""At the most, by the estimate."""
FRAME = 60
LOST = "[This file is missing from the server's storage. Tell the user, who can attach it again.]"

Document = Attachment | ProjectFile


def takes_images(profile: Profile | None) -> bool:
    return bool(profile and profile.images and NO_IMAGES not in profile.quirks)


def with_files(
    conversation: Conversation, messages: Sequence[Message], profile: Profile | None, budget: Budget
) -> list[core.Message]:
    """Puts in the documents' text. Images are named by their keys, until `with_pictures` reads them."""
    keys = [file["id"] for message in messages for file in _listed(message, Attachment.Kind.DOCUMENT)]
    found = Attachment.objects.filter(conversation=conversation, key__in=keys).select_related("extracted")
    by_key = {str(document.key): document for document in found}
    seen, shown = takes_images(profile), []
    for message in messages:
        if not message.attachments:
            shown.append(ledger.to_core(message))
            continue
        documents = [by_key[file["id"]] for file in message.attachments if file["id"] in by_key]
        images = _listed(message, Attachment.Kind.IMAGE)
        blocks = [
            *_blocks(documents, budget.share(MESSAGE_SHARE)),
            *(f"[Image {file['name']}{'' if seen else ': you cannot see images'}]" for file in images),
        ]
        content = "\n\n".join(filter(None, [*blocks, message.content]))
        pictures = tuple(file["id"] for file in images) if seen else ()
        shown.append(replace(ledger.to_core(message), content=content, images=pictures))
    return shown


def with_pictures(conversation: Conversation, request: core.Request) -> core.Request:
    """Replaces the keys of images with their URLs, for a request that is really sent."""
    if not (keys := [key for message in request.messages for key in message.images]):
        return request
    found = Attachment.objects.filter(conversation=conversation, key__in=keys, kind=Attachment.Kind.IMAGE)
    urls, lost = {}, {}
    for image in found.select_related("extracted"):
        try:
            urls[str(image.key)] = blobs.read_text(image.extracted, image.name)
        except Refusal as refusal:
            lost[str(image.key)] = f"\n{image.name}: {_note_if_lost(image, refusal)}"
    messages = (
        replace(
            message,
            content=message.content + "".join(lost.get(key, "") for key in message.images),
            images=tuple(urls[key] for key in message.images if key in urls),
        )
        for message in request.messages
    )
    return replace(request, messages=tuple(messages))


def project_note(conversation: Conversation, budget: Budget) -> str:
    """Shows the project's files, each whole or its beginning."""
    if conversation.project_id is None:
        return ""
    files = ProjectFile.objects.filter(project_id=conversation.project_id).order_by("created_at")
    blocks = _blocks(list(files.select_related("extracted")), budget.share(PROJECT_SHARE))
    return "\n\n".join(["# The project's files", *blocks]) if blocks else ""


def _listed(message: Message, kind: str) -> list[dict[str, Any]]:
    return [file for file in message.attachments if file["kind"] == kind]


def _blocks(files: Sequence[Document], room: int) -> list[str]:
    """Shares the room out equally. What a short file does not need of its part goes to the longer ones."""
    blocks = {}
    for done, index in enumerate(sorted(range(len(files)), key=lambda index: files[index].characters)):
        file = files[index]
        text = _read_start(file, room // (len(files) - done) - FRAME)
        blocks[index] = f'<file name="{file.name}">\n{text}\n</file>'
        room -= estimate_text(blocks[index])
    return [blocks[index] for index in range(len(files))]


def _read_start(file: Document, tokens: int) -> str:
    try:
        start = blobs.read_text_start(file.extracted, file.name, tokens * CHARACTERS_A_TOKEN)
    except Refusal as refusal:
        return _note_if_lost(file, refusal)
    text = head_within(start, tokens)
    if len(text) < file.characters:
        return f"{text}\n[excerpt: the first {len(text)} of {file.characters} characters]"
    return text


def _note_if_lost(file: Document, refusal: Refusal) -> str:
    """A lost file must not end its conversation. A storage that is only away fails the turn instead."""
    if refusal.code != blobs.LOST:
        raise refusal
    logger.warning("The file %s is missing or damaged; `xsession verify` says more", file.extracted.file)
    return LOST
