"""Finds, once for a turn, the originals that bear on its question and that its request does not show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Left, Right

from chat import runtime
from chat.context.history_tools import LOOKED_UP
from chat.conversations import ledger
from chat.core.memory import Context
from chat.core.records import Record
from chat.core.request import Built
from chat.core.tokens import head_within
from chat.index.forms import ranked_terms
from chat.models import Conversation, Message, Passage, Source
from chat.search import catching_up, embeddings, excerpts, sources
from chat.search.choices import not_left_out
from chat.search.excerpts import Excerpt, Pointer
from chat.search.neighbours import with_neighbours
from chat.search.ranking import Reach, rank
from profiles.tenants import prepared

QUESTION_END = 1000
"""Characters from each end of a long question that are searched for."""
FEWEST_WORDS = 2
"""A question with fewer, such as "why?" or "the second one", is searched together with the one before."""
MOST_RECORDS = 90
SMALLEST_ROOM = 150
WEAKEST = 0.02
"""As a share of the best passage's score. What is weaker is not worth its tokens."""
MOST_UNPACKED = 16 * 1024 * 1024
"""Bytes of archives that one turn unpacks, the best passages' first."""
MUST_READ = 3
"""If one of this many best passages cannot be read, the user is told."""
FIRST_WAIT_SECONDS = 3
INCOMPLETE = {
    "code": "recall_incomplete",
    "message": "Recall may have missed something: some of your chats or archives are still being indexed, "
    "or an archive could not be read.",
}
ON_PATH = Q(message__on_path=True) & ~LOOKED_UP
KEPT = (ON_PATH & Q(source__conversation__status=Conversation.Status.ACTIVE)) | Q(
    source__conversation__status=Conversation.Status.ARCHIVED, source__kind=Source.Kind.ARCHIVE
)
REMEMBERED = not_left_out("source__conversation__")
SPEAKERS = {"user": "User", "assistant": "Assistant", "tool": "Tool result"}


@dataclass(frozen=True)
class Search:
    question: str
    reach: Reach
    model: embeddings.Model | None
    lagging: bool
    """Some of the reach waits to be indexed."""


@dataclass(frozen=True)
class Recalled:
    records: Sequence[Record] = ()
    """For `add_recall`, best first."""
    incomplete: bool = False
    """Some of what should have been searched or quoted could not be."""


async def find(conversation: Conversation, context: Context, built: Built, asker_id: UUID) -> Recalled:
    """Searches for the last question. Only its owner's questions reach beyond a conversation."""
    own = asker_id == conversation.owner_id
    personal = own and conversation.memory == Conversation.Memory.PERSONAL
    if not _wanted(context, built, personal):
        return Recalled()
    search = await runtime.unlocked(plan, conversation, built, personal=personal)
    # A new chat may be the one with which personal memory was chosen, a moment ago.
    if search and search.lagging and conversation.last_seq == 1:
        await catching_up.hurry(conversation.owner_id, seconds=FIRST_WAIT_SECONDS)
        search = await runtime.unlocked(plan, conversation, built, personal=personal)
    if search is None:
        return Recalled()
    vector = None
    if search.model and own:
        vector = await embeddings.embed_question(search.model, search.question, conversation.id)
    return await runtime.unlocked(run, conversation, context, built, search, vector)


def preview(conversation: Conversation, context: Context, built: Built) -> Sequence[Record]:
    """What `find` would give the owner now, for a caller that is not on the event loop."""
    personal = conversation.memory == Conversation.Memory.PERSONAL
    search = plan(conversation, built, personal=personal) if _wanted(context, built, personal) else None
    if search is None:
        return ()
    vector = None
    if search.model:
        vector = runtime.submit(
            embeddings.embed_question(search.model, search.question, conversation.id)
        ).result()
    return run(conversation, context, built, search, vector).records


def plan(conversation: Conversation, built: Built, *, personal: bool) -> Search | None:
    """What to search for, and where. None if the user has written nothing yet."""
    ends = _last_questions(conversation.id)
    if not ends:
        return None
    question, *before = (
        f"{head[:QUESTION_END]}\n{tail}" if len(head) > 2 * QUESTION_END else head for _, head, tail in ends
    )
    if sum(not term.endswith("-") for term in ranked_terms(question)) < FEWEST_WORDS:
        question = "\n".join([*before, question])
    seq = ends[0][0]
    recent = _passages_from(conversation.id, built.first_seq)
    shown = {pk for pk, number in recent if number in built.shown or number >= seq}
    reach = Reach(conversation.owner_id, conversation.id, ON_PATH, fixed=True, without=shown, length=seq)
    if personal:
        reach = replace(reach, source=None, where=KEPT & REMEMBERED, archives=True, length=0)
    if personal and not conversation.recallable:
        reach = replace(reach, where=KEPT & (REMEMBERED | Q(source=conversation.id)), fixed=False)
    return Search(question, reach, embeddings.model_for_turn(conversation), catching_up.lags(reach))


def run(
    conversation: Conversation, context: Context, built: Built, search: Search, vector: list[float] | None
) -> Recalled:
    reach, similar = search.reach, None
    if vector and search.model:
        from chat.search import vectors

        similar = vectors.similar(vector, search.model.key, reach)
    ranked = with_neighbours(rank(search.question, reach, similar), reach, MOST_RECORDS)
    strong = [each for each in ranked if each.score >= WEAKEST * ranked[0].score]
    pointers = [Pointer(each.source, each.seq, each.start, each.end) for each in strong]
    found = excerpts.read(conversation.owner_id, pointers, most_bytes=MOST_UNPACKED) if pointers else {}
    # A fork, or a prompt that is often sent, would fill the room with one text.
    seen = {message.content.strip() for message in context.tail if message.seq in built.shown}
    records: list[Record] = []
    for pointer in pointers:
        if (excerpt := found.get(pointer)) and excerpt.on_path and excerpt.said.text.strip() not in seen:
            seen.add(excerpt.said.text.strip())
            records.append(_record(conversation, pointer, excerpt))
    records[:1] = [_shortened(best, max(built.recall_room - SMALLEST_ROOM, 20)) for best in records[:1]]
    return Recalled(records, search.lagging or any(pointer not in found for pointer in pointers[:MUST_READ]))


def again(conversation: Conversation, turn_id: UUID) -> Recalled:
    """What the turn's last step was given, for a worker that takes the turn over. What is gone stays out."""
    steps = ledger.path(conversation).filter(role=Message.Role.ASSISTANT, seq__lte=conversation.last_seq)
    last = steps.only("conversation", "turn", "sources").last()
    pointed = list(sources.pointers_of(last)) if last and last.turn_id == turn_id else []
    if not pointed:
        return Recalled()
    found = excerpts.read(conversation.owner_id, (each for _, each in pointed), most_bytes=MOST_UNPACKED)
    return Recalled(
        [
            replace(_record(conversation, pointer, found[pointer]), number=number)
            for number, pointer in pointed
            if pointer in found
        ]
    )


def sources_of(conversation: Conversation, records: Iterable[Record]) -> list[dict[str, Any]]:
    """What an answer stores of the records in its request."""
    return [sources.stored(record.number, cast(Pointer, record.ref), conversation.id) for record in records]


@prepared.select
def _last_questions(conversation_id: UUID) -> QuerySet[Message, Any]:
    """The `seq` and the two ends of the user's last two messages."""
    asked = ledger.path(Conversation(pk=conversation_id)).filter(role=Message.Role.USER).order_by("-seq")
    return asked.values_list("seq", Left("content", 2 * QUESTION_END + 1), Right("content", QUESTION_END))[:2]


@prepared.select
def _passages_from(conversation_id: UUID, seq: int) -> QuerySet[Passage, tuple[int, int]]:
    return Passage.objects.filter(source=conversation_id, seq__gte=seq).values_list("pk", "seq")


def _wanted(context: Context, built: Built, personal: bool) -> bool:
    """Whether memory is on, there is room for records, and the request does not show everything."""
    if context.recall is None or built.recall_room < SMALLEST_ROOM:
        return False
    cut = (message.content and message.seq not in built.shown for message in context.tail)
    return bool(personal or context.summary or built.left_out or any(cut))


def _record(conversation: Conversation, pointer: Pointer, excerpt: Excerpt) -> Record:
    own, said = pointer.conversation == conversation.id, excerpt.said
    return Record(
        text=said.text,
        who=SPEAKERS[said.role],
        when=said.said_at.date().isoformat(),
        # Another chat's numbers only put its records in order. They must not pass for shown messages.
        seq=said.seq if own else said.seq - 2**63,
        where="" if own else f'chat "{excerpt.title[:60]}"' if excerpt.title else "another chat",
        ref=pointer,
    )


def _shortened(record: Record, tokens: int) -> Record:
    """Cuts a record to fit. In a small window, the start of the best passage beats a weaker one."""
    text, pointer = head_within(record.text, tokens), cast(Pointer, record.ref)
    return replace(record, text=text, ref=pointer._replace(end=pointer.start + len(text)))
