"""The two built-in tools, with which a model gets back what its request no longer shows."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from chat import ledger
from chat.core.memory import quoted
from chat.core.messages import Tool
from chat.core.tokens import estimate_text, head_within, tail_within
from chat.models import Conversation, Message
from chat.provider.quirks import NO_TOOLS
from profiles.models import Profile

HITS = 8
MOST_WORDS = 12
PASSAGE = 200
MOST_READ = 20
LARGEST_PAGE = 8000

SEARCH = Tool(
    "search_conversation",
    "Finds words in the original messages of this conversation, including those no longer shown.",
    {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
)
READ = Tool(
    "read_conversation",
    "Reads this conversation's original messages, from a message number and a character offset in it.",
    {
        "type": "object",
        "properties": {"message": {"type": "integer"}, "offset": {"type": "integer"}},
        "required": ["message"],
    },
)

Reader = Callable[[Conversation, Mapping[str, Any], int], str]


def tools_for(profile: Profile | None) -> tuple[Tool, ...]:
    return (SEARCH, READ) if profile and profile.tools and NO_TOOLS not in profile.quirks else ()


def search(conversation: Conversation, arguments: Mapping[str, Any], tokens: int) -> str:
    query = arguments.get("query")
    if not isinstance(query, str) or not query.strip():
        return 'Error: "query" must be the words to look for.'
    words = query.replace('"', " ").split()[:MOST_WORDS]
    found = ledger.path(conversation)
    for word in words:
        found = found.filter(content__icontains=word)
    hits = list(found.reverse()[:HITS])
    if not hits:
        return "No message has all of these words. Try fewer, or others."
    room = min(tokens, LARGEST_PAGE) // len(hits) - 40
    return "\n\n".join(_passage(message, words, min(room, PASSAGE)) for message in reversed(hits))


def _passage(message: Message, words: Sequence[str], tokens: int) -> str:
    match = re.search("|".join(map(re.escape, words)), message.content, re.IGNORECASE)
    at = match.start() if match else 0
    start = at - len(tail_within(message.content[:at], tokens // 3))
    text = head_within(message.content[start:], tokens)
    return f"[message {message.seq}, offset {start}] {message.role}: {text}"


def read(conversation: Conversation, arguments: Mapping[str, Any], tokens: int) -> str:
    """As many messages as the model will see whole, and where to go on from."""
    seq, offset = _number(arguments.get("message")), _number(arguments.get("offset") or 0)
    if seq is None or offset is None:
        return 'Error: "message" and "offset" must be whole numbers.'
    room, parts = min(tokens, LARGEST_PAGE) - 60, []
    for count, message in enumerate(
        ledger.path(conversation).filter(seq__gte=seq)[: MOST_READ + 1].iterator(1)
    ):
        offset = offset if message.seq == seq else 0
        speaker, _, text = quoted(ledger.to_core(message)).partition(": ")
        label = f"[message {message.seq}] {speaker}: "
        room -= estimate_text(label) + 2
        shown = head_within(text[offset:], room if count < MOST_READ else 0)
        room -= estimate_text(shown)
        if shown:
            parts.append(label + shown)
        if offset + len(shown) < len(text):
            parts.append(f"[more at message {message.seq}, offset {offset + len(shown)}]")
            break
    return "\n\n".join(parts) or "There is nothing there."


def _number(value: object) -> int | None:
    """Models often write a number as a string."""
    text = str(value).strip().lstrip("#").removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) < 16 else None


READERS: dict[str, Reader] = {SEARCH.name: search, READ.name: read}
