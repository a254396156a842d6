"""The built-in tool with which a model searches and reads what an excerpt leaves out."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from chat.context.history_tools import LARGEST_PAGE, whole_number
from chat.core.messages import Tool
from chat.core.tokens import head_within
from chat.models import Attachment, Conversation, ProjectFile

PASSAGE, PASSAGES = 500, 6
MOST_WORDS, MOST_MATCHES, MOST_NAMED = 12, 2000, 50

TOOL = Tool(
    "read_attachment",
    "Reads an attached file or a project's file from a character offset or, given a query, finds its "
    "passages that have those words. Without a name it lists the files.",
    {
        "type": "object",
        "properties": {
            "name": {"type": "string"},
            "offset": {"type": "integer"},
            "query": {"type": "string"},
        },
    },
)


def read(conversation: Conversation, arguments: Mapping[str, Any], tokens: int) -> str:
    wanted = str(arguments.get("name") or "").strip().casefold()
    files = [
        (name, length, rows.filter(pk=pk))
        for rows in _files(conversation)
        for pk, name, length in rows.order_by("-created_at").values_list("pk", "name", "characters")
    ]
    named = [file for file in files if file[0].casefold() == wanted] or (files if len(files) == 1 else [])
    if not named:
        listing = "; ".join(f"{name} ({length} characters)" for name, length, _ in files[:MOST_NAMED])
        return f"{'Error: no file has this name. ' if wanted else ''}The files are: {listing or 'none'}."
    text, room = named[0][2].values_list("text", flat=True).get(), min(tokens, LARGEST_PAGE) - 40
    if query := str(arguments.get("query") or "").strip():
        return _search(text, query, room)
    offset = whole_number(arguments.get("offset") or 0)
    if offset is None:
        return 'Error: "offset" must be a whole number.'
    page = head_within(text[offset:], room)
    end = offset + len(page)
    return (
        f"{page}\n[more at offset {end} of {len(text)}]"
        if end < len(text)
        else page or "The file ends before that."
    )


def _files(conversation: Conversation) -> list[QuerySet[Any]]:
    attached = Attachment.objects.filter(
        conversation=conversation, kind=Attachment.Kind.DOCUMENT, message__on_path=True
    )
    if conversation.project_id is None:
        return [attached]
    return [attached, ProjectFile.objects.filter(project_id=conversation.project_id)]


def _search(text: str, query: str, room: int) -> str:
    """The whole query, and then its rare words, count most."""
    scores: defaultdict[int, float] = defaultdict(float)
    starts: dict[int, tuple[float, int]] = {}
    for word in dict.fromkeys([query[:200], *re.findall(r"\w+", query[:2000])[:MOST_WORDS]]):
        matches = islice(re.finditer(re.escape(word), text, re.IGNORECASE), MOST_MATCHES)
        found = {match.start() // PASSAGE: match.start() for match in matches}
        for passage, start in found.items():
            scores[passage] += 1 / len(found)
            starts[passage] = max(starts.get(passage, (0, 0)), (1 / len(found), start))
    best = sorted(scores, key=lambda passage: -scores[passage])[:PASSAGES]
    share = room // max(len(best), 1) - 20
    offsets = (max(starts[passage][1] - min(share // 2, 150), 0) for passage in best)
    passages = (f"[offset {at}] {head_within(text[at : at + PASSAGE], share)}" for at in offsets)
    return "\n\n".join(passages) or "The file has none of these words. Try others."
