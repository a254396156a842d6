"""Shows a model that sees the pictures in tools' results, which are kept with the record of each call."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chat.core import messages as core
from chat.core.budget import Budget
from chat.core.tokens import IMAGE_TOKENS
from chat.files import for_model
from chat.models import Conversation, Message, ToolRun
from chat.provider.pictures import checked_picture
from chat.tools.results import IMAGE_TYPES, NOT_SHOWN, images_of
from profiles.models import Profile

MOST_IN_A_RESULT = 4
SHARE = 0.40
"""Of the input limit, for one result's pictures."""
UNREADABLE = "\n[A picture in this result is damaged or too large, and is not shown to you.]"
_KEY = "tool/"
_PLACE = re.compile(rf"\[\w+ \(({'|'.join(IMAGE_TYPES)})\): {re.escape(NOT_SHOWN)}\]", re.IGNORECASE)


def name_pictures(
    shown: Sequence[core.Message], rows: Sequence[Message], profile: Profile | None, budget: Budget
) -> list[core.Message]:
    """Gives each result the keys of its pictures, so that the budget counts them. It reads nothing."""
    most = (
        min(MOST_IN_A_RESULT, budget.share(SHARE) // IMAGE_TOKENS) if for_model.takes_images(profile) else 0
    )
    named, step_id = [], None
    for message, row in zip(shown, rows, strict=True):
        if row.role != Message.Role.TOOL:
            step_id = row.id
        elif most and step_id and NOT_SHOWN in message.content:
            content, count = _PLACE.subn(r"[picture (\1)]", message.content, most)
            keys = (f"{_KEY}{step_id}/{row.id}/{number}" for number in range(count))
            message = replace(message, content=content, images=(*message.images, *keys), tokens=0)
        named.append(message)
    return named


def with_pictures(conversation: Conversation, request: core.Request) -> core.Request:
    """Replaces the keys of all pictures, attached or from tools, with their URLs."""
    keys = [[key for key in message.images if key.startswith(_KEY)] for message in request.messages]
    if not any(keys):
        return for_model.with_pictures(conversation, request)
    attached = (
        replace(message, images=tuple(key for key in message.images if key not in own))
        for message, own in zip(request.messages, keys, strict=True)
    )
    request = for_model.with_pictures(conversation, replace(request, messages=tuple(attached)))
    urls = _read(conversation, {key for own in keys for key in own})
    messages = (
        replace(
            message,
            content=message.content + "".join(UNREADABLE for key in own if key not in urls),
            images=(*message.images, *(urls[key] for key in own if key in urls)),
        )
        for message, own in zip(request.messages, keys, strict=True)
    )
    return replace(request, messages=tuple(messages))


def _read(conversation: Conversation, keys: set[str]) -> dict[str, str]:
    steps, results = ({key.split("/")[part] for key in keys} for part in (1, 2))
    runs = ToolRun.objects.filter(conversation=conversation, message__in=steps, result_message__in=results)
    urls = {}
    for step_id, result_id, result in runs.values_list("message", "result_message", "result"):
        for number, image in enumerate(images_of(result)):
            key = f"{_KEY}{step_id}/{result_id}/{number}"
            if key in keys and (url := checked_picture(image["data"])):
                urls[key] = url
    return urls
