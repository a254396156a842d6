"""The built-in tool with which a model searches and reads what an excerpt leaves out."""

import codecs
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from django.db.models import Q

from chat.context.history_tools import LARGEST_PAGE, whole_number
from chat.conversations.project_access import project_of
from chat.core.messages import Tool
from chat.core.tokens import estimate_text, head_within
from chat.files import blobs
from chat.files.for_model import CHARACTERS_A_TOKEN, Document
from chat.models import Attachment, Conversation, ProjectFile
from profiles import storage
from profiles.tenants.errors import Refusal

PASSAGE, PASSAGES = 500, 6
MOST_WORDS, MOST_MATCHES, MOST_NAMED = 12, 2000, 50
STRETCH, LONGEST_PHRASE = 1000 * PASSAGE, 200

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
    """Answers a call of the tool. It reads the storage, so hold no write lock."""
    file = find_file(conversation, arguments.get("name"))
    if isinstance(file, str):
        return file
    if _is_picture(file):
        return (
            f"Error: {file.name} is a picture, which this tool cannot show. "
            "If you do not see it in the conversation, ask the user to attach it again."
        )
    label = label_of(conversation, file) + "\n"
    room = min(tokens, LARGEST_PAGE) - 40 - estimate_text(label)
    try:
        if query := str(arguments.get("query") or "").strip():
            return label + _search(file, query, room)
        if (offset := whole_number(arguments.get("offset") or 0)) is None:
            return 'Error: "offset" must be a whole number.'
        return label + _page(file, offset, room)
    except Refusal as refusal:
        return f"Error: {refusal.message}"


def find_file(conversation: Conversation, name: Any, among: Q | None = None) -> Document | str:
    """The file that a model named, or else what to tell it. With no name, the only one `among` the files."""
    wanted = _plain(str(name or ""))
    files = _listing(conversation, Q() if wanted or among is None else among)
    named = [file for file in files if _plain(file.name) == wanted]
    named.sort(key=lambda file: file.name != name)
    if not wanted and len(documents := [file for file in files if not _is_picture(file)]) == 1:
        named = documents
    if named:
        return named[0]
    alike = [file for file in files if wanted.rsplit(".", 1)[0] in _plain(file.name)] or files
    listing = "; ".join(
        f"{file.name} ({'a picture' if _is_picture(file) else f'{file.characters} characters'})"
        for file in alike[:MOST_NAMED]
    )
    if len(files) > (shown := min(len(alike), MOST_NAMED)):
        listing += f"; and {len(files) - shown} more, which a part of their name finds"
    return f"{'Error: no file has this name. ' if wanted else ''}The files are: {listing or 'none'}."


def label_of(conversation: Conversation, file: Document) -> str:
    """Names the file above a result, and says so if the model may have meant another of that name."""
    if (count := len({each.extracted_id for each in _listing(conversation, Q(name=file.name))})) < 2:
        return f"[{file.name}]"
    return (
        f"[{file.name}] {count} different files have this name, and this is only the one attached last. "
        "For another, ask the user to attach it under a name of its own."
    )


def _plain(name: str) -> str:
    # macOS saves an accent apart from its letter, and a model writes them as one.
    return unicodedata.normalize("NFC", name).strip().casefold()


def _listing(conversation: Conversation, among: Q) -> list[Document]:
    attached = Attachment.objects.filter(among, conversation=conversation, message__on_path=True)
    project = project_of(conversation)
    of_project = ProjectFile.objects.filter(among, project=project, status=ProjectFile.Status.READY)
    return [*attached.order_by("-created_at"), *(of_project.order_by("-created_at") if project else ())]


def _is_picture(file: Document) -> bool:
    return isinstance(file, Attachment) and file.kind == Attachment.Kind.IMAGE


def _stretches(file: Document) -> Iterator[tuple[int, str]]:
    """Yields (offset, text). One search of a whole large text would stop every other thread meanwhile."""
    with storage.reporting(), blobs.open_blob(file.extracted, file.name) as stored:
        decoder, offset, text = codecs.getincrementaldecoder("utf-8")(), 0, ""
        while piece := stored.read(STRETCH):
            text += decoder.decode(piece)
            if len(text) >= STRETCH:
                yield offset, text[:STRETCH]
                offset, text = offset + STRETCH, text[STRETCH:]
        yield offset, text


def _slices(file: Document, offsets: list[int], length: int) -> list[str]:
    found = [""] * len(offsets)
    for start, text in _stretches(file):
        if start >= max(offsets) + length:
            break
        for index, offset in enumerate(offsets):
            found[index] += text[max(offset - start, 0) : max(offset + length - start, 0)]
    return found


def _page(file: Document, offset: int, room: int) -> str:
    page = head_within(_slices(file, [offset], room * CHARACTERS_A_TOKEN)[0], room)
    if (end := offset + len(page)) < file.characters:
        return f"{page}\n[more at offset {end} of {file.characters}]"
    return page or "The file ends before that."


def _search(file: Document, query: str, room: int) -> str:
    """Finds the best passages. The whole query, and then its rare words, count most."""
    words = [query, *re.findall(r"\w+", query[:2000])[:MOST_WORDS]]
    matches: dict[str, dict[int, int]] = {word[:LONGEST_PHRASE]: {} for word in words}
    before = ""
    for start, text in _stretches(file):
        for word, found in matches.items():
            left = max(MOST_MATCHES - len(found), 0)
            for match in islice(re.finditer(re.escape(word), before + text, re.IGNORECASE), left):
                at = start - len(before) + match.start()
                found[at // PASSAGE] = at
        before = text[-LONGEST_PHRASE:]
    scores: defaultdict[int, float] = defaultdict(float)
    starts: dict[int, tuple[float, int]] = {}
    for found in matches.values():
        for passage, at in found.items():
            scores[passage] += 1 / len(found)
            starts[passage] = max(starts.get(passage, (0, 0)), (1 / len(found), at))
    if not (best := sorted(scores, key=lambda passage: -scores[passage])[:PASSAGES]):
        return "The file has none of these words. Try others."
    share = room // len(best) - 20
    offsets = [max(starts[passage][1] - min(share // 2, 150), 0) for passage in best]
    passages = zip(offsets, _slices(file, offsets, PASSAGE), strict=True)
    return "\n\n".join(f"[offset {at}] {head_within(text, share)}" for at, text in passages)
