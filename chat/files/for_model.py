"""Files in a request: whole where they fit their share, otherwise their beginning."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models.functions import Left

from chat.conversations import ledger
from chat.core import messages as core
from chat.core.budget import Budget
from chat.core.tokens import estimate_text, head_within
from chat.models import Attachment, Conversation, Message, ProjectFile
from chat.provider.quirks import NO_IMAGES
from profiles.models import Profile

MESSAGE_SHARE = 0.40
PROJECT_SHARE = 0.15
CHARACTERS_A_TOKEN = 5
"""At the most, by the estimate."""
FRAME = 60


def takes_images(profile: Profile | None) -> bool:
    return bool(profile and profile.images and NO_IMAGES not in profile.quirks)


def with_files(
    conversation: Conversation, messages: Sequence[Message], profile: Profile | None, budget: Budget
) -> list[core.Message]:
    """Images are named by their keys: `with_pictures` reads them, for a request that is really sent."""
    room = budget.share(MESSAGE_SHARE)
    keys = [file["id"] for message in messages for file in message.attachments if file["kind"] == "document"]
    starts: dict[str, str] = {}
    if keys:
        documents = Attachment.objects.filter(conversation=conversation, key__in=keys)
        found = documents.values_list("key", Left("text", room * CHARACTERS_A_TOKEN))
        starts = {str(key): start for key, start in found}
    shown = []
    for message in messages:
        if not message.attachments:
            shown.append(ledger.to_core(message))
            continue
        images = [file for file in message.attachments if file["kind"] == "image"]
        seen = takes_images(profile)
        blocks = [
            *_blocks(
                [
                    (f["name"], starts[f["id"]], f["characters"])
                    for f in message.attachments
                    if f["id"] in starts
                ],
                room,
            ),
            *(f"[Image {file['name']}{'' if seen else ': you cannot see images'}]" for file in images),
        ]
        content = "\n\n".join(filter(None, [*blocks, message.content]))
        pictures = tuple(file["id"] for file in images) if seen else ()
        shown.append(replace(ledger.to_core(message), content=content, images=pictures))
    return shown


def with_pictures(conversation: Conversation, request: core.Request) -> core.Request:
    if not (keys := [key for message in request.messages for key in message.images]):
        return request
    found = Attachment.objects.filter(conversation=conversation, key__in=keys, kind=Attachment.Kind.IMAGE)
    urls = {str(key): url for key, url in found.values_list("key", "text")}
    messages = (
        replace(message, images=tuple(urls[key] for key in message.images if key in urls))
        for message in request.messages
    )
    return replace(request, messages=tuple(messages))


def project_note(conversation: Conversation, budget: Budget) -> str:
    if conversation.project_id is None:
        return ""
    room = budget.share(PROJECT_SHARE)
    files = ProjectFile.objects.filter(project_id=conversation.project_id).order_by("created_at")
    found = list(files.values_list("name", Left("text", room * CHARACTERS_A_TOKEN), "characters"))
    return "\n\n".join(["# The project's files", *_blocks(found, room)]) if found else ""


def _blocks(files: Sequence[tuple[str, str, int]], room: int) -> list[str]:
    """For each (name, start, length). What a short file does not need of its part goes to the longer ones."""
    blocks = {}
    for done, index in enumerate(sorted(range(len(files)), key=lambda index: files[index][2])):
        name, start, length = files[index]
        text = head_within(start, room // (len(files) - done) - FRAME)
        rest = f"\n[excerpt: the first {len(text)} of {length} characters]" if len(text) < length else ""
        blocks[index] = f'<file name="{name}">\n{text}{rest}\n</file>'
        room -= estimate_text(blocks[index])
    return [blocks[index] for index in range(len(files))]
