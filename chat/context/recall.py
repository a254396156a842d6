"""Finds, once for a turn, the originals that bear on its question and that its request does not show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Left, Right

from chat import runtime
from chat.context import file_passages
from chat.context.file_passages import Files
from chat.context.history_tools import LOOKED_UP
from chat.conversations import ledger
from chat.core.memory import Context
from chat.core.records import Record, choose, interleaved
from chat.core.request import Built
from chat.core.tokens import estimate_text, head_within
from chat.index.forms import ranked_terms
from chat.models import Conversation, Message, Passage, Source, Turn
from chat.search import catching_up, embeddings, excerpts, sources
from chat.search.choices import not_left_out
from chat.search.excerpts import Excerpt, Pointer
from chat.search.file_texts import FilePointer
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
    "message": "Recall may have missed something: some chats, files or archives are still being indexed, "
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
    """Searches messages and files for the last question. Only its owner's questions reach other chats."""
    own = asker_id == conversation.owner_id
    personal = own and conversation.memory == Conversation.Memory.PERSONAL
    if built.recall_room < SMALLEST_ROOM:
        return Recalled()
    said = Recalled()
    if _wanted(conversation, context, built, personal):
        said = await _find_messages(conversation, context, built, own=own, personal=personal)
    if not (context.has_files or personal):
        return said
    files = await file_passages.once_indexed(conversation, asker_id, personal=personal)
    return await runtime.unlocked(_with_files, conversation, built, files, said) if files else said


def preview(conversation: Conversation, context: Context, built: Built) -> Sequence[Record]:
    """What `find` would give the owner now, for a caller that is not on the event loop."""
    personal, said = conversation.memory == Conversation.Memory.PERSONAL, Recalled()
    if built.recall_room < SMALLEST_ROOM:
        return ()
    if _wanted(conversation, context, built, personal) and (
        search := plan(conversation, built, personal=personal)
    ):
        vector = None
        if search.model:
            asked = embeddings.embed_question(search.model, search.question, conversation.id)
            vector = runtime.submit(asked).result()
        said = run(conversation, context, built, search, vector)
    if not (context.has_files or personal):
        return said.records
    files = file_passages.in_reach(conversation, conversation.owner_id, personal=personal)
    return (_with_files(conversation, built, files, said) if files else said).records


async def _find_messages(
    conversation: Conversation, context: Context, built: Built, *, own: bool, personal: bool
) -> Recalled:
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


def _with_files(conversation: Conversation, built: Built, files: Files, said: Recalled) -> Recalled:
    """Adds the passages of files. Messages, attachments and the project share the room by `_weight`."""
    question, _ = _question(conversation)
    found = list(filter(None, file_passages.search(conversation, files, question, built)))
    if not found:
        return Recalled(said.records, said.incomplete or files.lagging)
    records = interleaved((_weight(question, each), each) for each in filter(None, [*found, said.records]))
    records[0] = _shortened(records[0], built)
    fitting = [replace(each, number=0) for each in choose(records, built.shown, built.recall_room)]
    return Recalled(file_passages.joined(fitting), said.incomplete or files.lagging)


def _weight(question: str, records: Sequence[Record]) -> float:
    """Grows with how many of the question's words the best have. Two rankings' scores do not compare."""
    asked = set(ranked_terms(question))
    texts = (f"{record.where} {record.text}" for record in records[:MUST_READ])
    return (1 + max(len(asked.intersection(ranked_terms(text))) for text in texts)) ** 2


def plan(conversation: Conversation, built: Built, *, personal: bool) -> Search | None:
    """What to search for, and where. None if the user has written nothing yet."""
    question, seq = _question(conversation)
    if not seq:
        return None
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
    pointers = excerpts.as_many_as_may_fit(pointers, built.recall_room)
    found = excerpts.read(conversation.owner_id, pointers, most_bytes=MOST_UNPACKED) if pointers else {}
    # A fork, or a prompt that is often sent, would fill the room with one text.
    seen = {message.content.strip() for message in context.tail if message.seq in built.shown}
    records: list[Record] = []
    for pointer in pointers:
        if (excerpt := found.get(pointer)) and excerpt.on_path and excerpt.said.text.strip() not in seen:
            seen.add(excerpt.said.text.strip())
            records.append(_record(conversation, pointer, excerpt))
    records[:1] = [_shortened(best, built) for best in records[:1]]
    return Recalled(records, search.lagging or any(pointer not in found for pointer in pointers[:MUST_READ]))


def again(conversation: Conversation, turn: Turn, built: Built) -> Recalled:
    """What the turn's last step was given, for a worker that takes the turn over. What is gone stays out."""
    steps = ledger.path(conversation).filter(role=Message.Role.ASSISTANT, seq__lte=conversation.last_seq)
    last = steps.only("conversation", "turn", "sources").last()
    pointed = list(sources.pointers_of(last)) if last and last.turn_id == turn.id else []
    if not pointed:
        return Recalled()
    said = (each for _, each in pointed if isinstance(each, Pointer))
    found = excerpts.read(conversation.owner_id, said, most_bytes=MOST_UNPACKED)
    records: dict[object, Record] = {each: _record(conversation, each, found[each]) for each in found}
    in_files = (each for _, each in pointed if isinstance(each, FilePointer))
    records.update(file_passages.again(conversation, turn.principal_id, in_files, built).items())
    return Recalled([replace(records[each], number=number) for number, each in pointed if each in records])


def sources_of(conversation: Conversation, records: Iterable[Record]) -> list[dict[str, Any]]:
    """What an answer stores of the records in its request."""
    return [sources.stored(record.number, _pointer_of(record), conversation.id) for record in records]


def _question(conversation: Conversation) -> tuple[str, int]:
    """What to search for, and the `seq` of the user's last message, or 0 if there is none."""
    ends = _last_questions(conversation.id)
    if not ends:
        return "", 0
    question, *before = (
        f"{head[:QUESTION_END]}\n{tail}" if len(head) > 2 * QUESTION_END else head for _, head, tail in ends
    )
    if sum(not term.endswith("-") for term in ranked_terms(question)) < FEWEST_WORDS:
        question = "\n".join([*before, question])
    return question, ends[0][0]


@prepared.select
def _last_questions(conversation_id: UUID) -> QuerySet[Message, Any]:
    """The `seq` and the two ends of the user's last two messages."""
    asked = ledger.path(Conversation(pk=conversation_id)).filter(role=Message.Role.USER).order_by("-seq")
    return asked.values_list("seq", Left("content", 2 * QUESTION_END + 1), Right("content", QUESTION_END))[:2]


@prepared.select
def _passages_from(conversation_id: UUID, seq: int) -> QuerySet[Passage, tuple[int, int]]:
    return Passage.objects.filter(source=conversation_id, seq__gte=seq).values_list("pk", "seq")


def _wanted(conversation: Conversation, context: Context, built: Built, personal: bool) -> bool:
    """Whether memory is on, and the request does not show every message in its reach."""
    if conversation.memory == Conversation.Memory.OFF:
        return False
    cut = (message.content and message.seq not in built.shown for message in context.tail)
    return bool(personal or context.summary or built.left_out or any(cut))


def _record(conversation: Conversation, pointer: Pointer, excerpt: Excerpt) -> Record:
    own, said = pointer.conversation == conversation.id, excerpt.said
    return Record(
        text=said.text,
        who=f"Colleague {said.author_name}" if said.author_name else SPEAKERS[said.role],
        when=said.said_at.date().isoformat(),
        # Another chat's numbers only put its records in order. They must not pass for shown messages.
        seq=said.seq if own else said.seq - 2**63,
        where="" if own else f'chat "{excerpt.title[:60]}"' if excerpt.title else "another chat",
        ref=pointer,
    )


def _shortened(record: Record, built: Built) -> Record:
    """Cuts a record to fit. In a small window, the start of the best passage beats a weaker one."""
    if not record.quotes:
        return record
    room = built.recall_room - SMALLEST_ROOM - estimate_text(record.columns)
    text, pointer = head_within(record.text, max(room, 20)), _pointer_of(record)
    return replace(record, text=text, ref=pointer._replace(end=pointer.start + len(text)))


def _pointer_of(record: Record) -> Pointer | FilePointer:
    return cast(Pointer | FilePointer, record.ref)
