"""The two built-in tools, with which a model gets back what its request no longer shows."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from chat.conversations import ledger
from chat.core.memory import quoted
from chat.core.messages import Tool
from chat.core.tokens import estimate_text, head_within
from chat.models import Conversation, Message, Piece
from chat.provider.quirks import NO_TOOLS
from chat.search.finding import hits_of, pieces_with
from chat.search.query import LONGEST, Needle, parse
from profiles.models import Profile

HITS = 8
MOST_WORDS = 12
MOST_RANKED = 200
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
    needles = parse(query[:LONGEST])[:MOST_WORDS]
    pieces = _with_all(conversation, needles) or _with_rarest(conversation, needles)
    hits = hits_of([Piece(pk=pk) for pk in pieces], needles)
    room = min(tokens, LARGEST_PAGE) // max(len(hits), 1) - 40
    passages = (
        f"[message {hit.seq}, offset {hit.offset}] {hit.role}: {head_within(hit.snippet, room)}"
        for hit in sorted(hits, key=lambda hit: (hit.seq, hit.offset))
    )
    return "\n\n".join(passages) or "No earlier message has these words. Try others."


def _with_all(conversation: Conversation, needles: Sequence[Needle]) -> set[int]:
    """The first and the last mentions: where a thing was brought up, and how it stands."""
    found = _pieces(conversation, needles)
    return {*found.order_by("message__seq")[: HITS // 2], *found.order_by("-message__seq")[: HITS // 2]}


def _with_rarest(conversation: Conversation, needles: Sequence[Needle]) -> set[int]:
    """Models ask in whole phrases, of which the original seldom has every word."""
    scores: defaultdict[int, float] = defaultdict(float)
    for needle in needles if len(needles) > 1 else ():
        found = list(_pieces(conversation, [needle])[:MOST_RANKED])
        for pk in found:
            scores[pk] += 1 / len(found)
    return set(sorted(scores, key=lambda pk: -scores[pk])[:HITS])


def _pieces(conversation: Conversation, needles: Sequence[Needle]) -> QuerySet[Piece, int]:
    """Without the question that is being answered, and without what these tools returned before."""
    found = pieces_with(conversation.owner_id, needles).filter(
        conversation=conversation, message__on_path=True
    )
    recalled = Q(message__role=Message.Role.TOOL, message__content__startswith="[message ")
    asked = Q(message__role=Message.Role.USER, message__turn_id=conversation.last_turn_id)
    return found.exclude(recalled | asked).values_list("pk", flat=True)


def read(conversation: Conversation, arguments: Mapping[str, Any], tokens: int) -> str:
    """As many messages as the model will see whole, and where to go on from."""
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
