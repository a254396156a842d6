"""The two built-in tools, with which a model gets back what its request no longer shows."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import Q

from chat.conversations import ledger
from chat.core.memory import quoted
from chat.core.messages import Tool
from chat.core.tokens import estimate_text, head_within
from chat.index import readers
from chat.index.passages import PASSAGE
from chat.models import Conversation, Message
from chat.provider.quirks import NO_TOOLS
from chat.search.finding import hits_of, matches_in
from chat.search.query import LONGEST, parse
from chat.search.ranking import Reach, rank
from profiles.models import Profile

HITS = 8
MOST_READ = 20
LARGEST_PAGE = 8000
LOOKED_UP = Q(message__role=Message.Role.TOOL, message__content__startswith=readers.LOOKED_UP)
"""The passages of what these tools returned before, which are copies."""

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
    query = query[:LONGEST]
    # Without the question that is being answered.
    asked = Q(message__role=Message.Role.USER, message__turn_id=conversation.last_turn_id)
    where = Q(message__on_path=True) & ~asked & ~LOOKED_UP
    reach = Reach(conversation.owner_id, conversation.id, where)
    # Models ask in whole phrases, of which the original seldom has every word. Signs and the
    # beginnings of words, though, are only found by matching.
    needles, ids = parse(query), [passage.id for passage in rank(query, reach)[:HITS]]
    if ids:
        hits = hits_of(ids, needles, length=PASSAGE)
    else:
        matches = matches_in(conversation.owner_id, needles).filter(where, source=conversation.id)
        hits = hits_of([passage.pk for passage in matches.order_by("-said_at")[:HITS]], needles)
    room = min(tokens, LARGEST_PAGE) // max(len(hits), 1) - 40
    passages = (
        f"[message {hit.seq}, offset {hit.offset}] {hit.role}: {head_within(hit.snippet, room)}"
        for hit in hits
    )
    return "\n\n".join(passages) or "No earlier message has these words. Try others."


def read(conversation: Conversation, arguments: Mapping[str, Any], tokens: int) -> str:
    """Reads as many messages as the model will see whole, and says where to go on from."""
    seq, offset = whole_number(arguments.get("message")), whole_number(arguments.get("offset") or 0)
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


def whole_number(value: object) -> int | None:
    """Models often write a number as a string."""
    text = str(value).strip().lstrip("#").removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) < 16 else None


READERS: dict[str, Reader] = {SEARCH.name: search, READ.name: read}
