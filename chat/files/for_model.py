"""Puts files into a request: whole where they fit their share, otherwise their beginning or their name.

No more of a file is read than its share can hold. Reading may use the network, so hold no write lock.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from chat.conversations import authors, ledger
from chat.core import messages as core
from chat.core.budget import Budget
from chat.core.framing import without_tags
from chat.core.tokens import estimate_text, head_within
from chat.files import blobs
from chat.models import Attachment, Conversation, Message, ProjectFile
from chat.provider.quirks import NO_IMAGES
from profiles.models import Profile
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

MESSAGE_SHARE = 0.40
PROJECT_SHARE = 0.15
CHARACTERS_A_TOKEN = 5
"""At the most, by the estimate."""
FRAME = 60
MOST_SHOWN = 20
"""Files, beyond which a project's are only named and searched: each that is shown is read in every turn."""
MOST_NAMED, MOST_FOR_NAMES = 40, 600
SHORTEST_BEGINNING = 40
"""Tokens. A project's file that would get fewer is only named."""
SEARCHED = (
    "They are not all shown whole. All are searched for each of the user's messages, which comes with the "
    "passages found. If those do not answer it, say so or use a tool that reads files, and do not guess."
)
LOST = "[This file is missing from the server's storage. Tell the user, who can attach it again.]"

Document = Attachment | ProjectFile


def takes_images(profile: Profile | None) -> bool:
    return bool(profile and profile.images and NO_IMAGES not in profile.quirks)


def with_files(
    conversation: Conversation, messages: Sequence[Message], profile: Profile | None, budget: Budget
) -> list[core.Message]:
    """Puts in the documents' text. Images are named by their keys, until `with_pictures` reads them."""
    keys = [file["id"] for message in messages for file in _listed(message, Attachment.Kind.DOCUMENT)]
    by_key = {}
    if keys:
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
        # Providers refuse a picture in an answer, which an imported chat may have.
        pictures = tuple(file["id"] for file in images) if seen and message.role != "assistant" else ()
        shown.append(
            replace(ledger.to_core(message), content=authors.labelled(message, content), images=pictures)
        )
    return shown


def with_pictures(conversation: Conversation, request: core.Request) -> core.Request:
    """Replaces the keys of images with their URLs, for a request that is really sent."""
    if not (keys := [key for message in request.messages for key in message.images]):
        return request
    found = Attachment.objects.filter(conversation=conversation, key__in=keys, kind=Attachment.Kind.IMAGE)
    urls, notes = {}, {}
    for image in found.select_related("extracted"):
        try:
            urls[str(image.key)] = blobs.read_text(image.extracted, image.name)
            notes[str(image.key)] = "".join(f"\n{image.name}: {warning}" for warning in image.warnings)
        except Refusal as refusal:
            notes[str(image.key)] = f"\n{image.name}: {_note_if_lost(image, refusal)}"
    messages = (
        replace(
            message,
            content=message.content + "".join(notes.get(key, "") for key in message.images),
            images=tuple(urls[key] for key in message.images if key in urls),
        )
        for message in request.messages
    )
    return replace(request, messages=tuple(messages))


def project_note(conversation: Conversation, budget: Budget) -> str:
    """Says what files the project has. Of a few, it shows those that fit, and how the others begin.

    It is the same for every question, so that the provider can cache it.
    """
    files = _newest_files(conversation.project_id) if conversation.project_id else []
    if not files:
        return ""
    room, blocks, whole = budget.share(PROJECT_SHARE), {}, 0
    few = sorted(files, key=lambda file: file.characters) if len(files) <= MOST_SHOWN else []
    for done, file in enumerate(few):
        # Enough is kept back to name the rest.
        spare = room - sum(estimate_text(other.name) + 1 for other in few[done + 1 :]) - FRAME
        excerpt = _excerpt(file, spare) if file.characters <= spare * CHARACTERS_A_TOKEN else None
        if excerpt and excerpt.characters == file.characters:
            whole += 1
        elif (tokens := spare // (len(few) - done)) >= SHORTEST_BEGINNING:
            excerpt = _excerpt(file, tokens)
        else:
            continue
        blocks[file] = excerpt.block
        room -= estimate_text(excerpt.block)
    names = _names([file for file in files if file not in blocks], min(room, MOST_FOR_NAMES))
    parts = [
        "# The project's files",
        SEARCHED if whole < len(files) else "",
        *(blocks[file] for file in reversed(files) if file in blocks),
        names,
    ]
    return "\n\n".join(filter(None, parts))


@prepared.select
def _newest_files(project_id: UUID) -> QuerySet[ProjectFile]:
    ready = ProjectFile.objects.filter(project=project_id, status=ProjectFile.Status.READY)
    return ready.select_related("extracted").order_by("-created_at")[: MOST_NAMED + 1]


def _names(files: Sequence[ProjectFile], tokens: int) -> str:
    sizes = accumulate(estimate_text(file.name) + 2 for file in files[:MOST_NAMED])
    named = [file.name for file, size in zip(files, sizes, strict=False) if size <= tokens]
    heading = (
        "Files that are not shown:" if len(named) == len(files) else "The newest of many that are not shown:"
    )
    return without_tags("\n- ".join([heading, *named])) if named else ""


def _listed(message: Message, kind: str) -> list[dict[str, Any]]:
    return [file for file in message.attachments if file["kind"] == kind]


def warnings_before_sending(
    files: Sequence[Attachment], profile: Profile | None, budget: Budget
) -> list[list[str]]:
    """Says for each of a message's files what was not read from it, and what the model will not get."""
    documents = [file for file in files if file.kind == Attachment.Kind.DOCUMENT]
    shown = dict(zip(documents, _excerpts(documents, budget.share(MESSAGE_SHARE)), strict=True))
    found = [list(file.warnings) for file in files]
    for file, warnings in zip(files, found, strict=True):
        if file not in shown:
            warnings += (
                [] if takes_images(profile) else ["This model cannot see pictures, and gets only its name."]
            )
        elif (characters := shown[file].characters) < file.characters:
            warnings.append(
                f"Only the first {characters:,} of its {file.characters:,} characters fit. "
                "From the rest, the model gets the passages that bear on each question."
            )
    return found


class Excerpt(NamedTuple):
    block: str
    characters: int
    """How much of the file's text it holds."""


def _blocks(files: Sequence[Document], room: int) -> list[str]:
    return [excerpt.block for excerpt in _excerpts(files, room)]


def _excerpts(files: Sequence[Document], room: int) -> list[Excerpt]:
    """Shares the room out equally. What a short file does not need of its part goes to the longer ones."""
    excerpts = {}
    for done, index in enumerate(sorted(range(len(files)), key=lambda index: files[index].characters)):
        excerpts[index] = _excerpt(files[index], room // (len(files) - done) - FRAME)
        room -= estimate_text(excerpts[index].block)
    return [excerpts[index] for index in range(len(files))]


def _excerpt(file: Document, tokens: int) -> Excerpt:
    warnings = head_within(" ".join(file.warnings), tokens // 2)
    note = f"[About this file: {warnings}]\n" if warnings else ""
    tokens -= estimate_text(note)
    try:
        text = head_within(
            blobs.read_text_start(file.extracted, file.name, tokens * CHARACTERS_A_TOKEN), tokens
        )
    except Refusal as refusal:
        text, characters = _note_if_lost(file, refusal), 0
    else:
        if (characters := len(text)) < file.characters:
            text += f"\n[excerpt: the first {characters} of {file.characters} characters]"
    return Excerpt(f'<file name="{file.name}">\n{note}{without_tags(text)}\n</file>', characters)


def _note_if_lost(file: Document, refusal: Refusal) -> str:
    """A lost file must not end its conversation. A storage that is only away fails the turn instead."""
    if refusal.code != blobs.LOST:
        raise refusal
    logger.warning("The file %s is missing or damaged; `xsession verify` says more", file.extracted.file)
    return LOST
