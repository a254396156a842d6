"""Finds the stored message from which a client's history goes on. It only reads.

A whole history is found by its prefix. One that the client has shortened is found by an answer that it kept,
or by the summary that it had the model write.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from uuid import UUID

from django.db.models import Exists, Q, QuerySet

from chat.conversations import sharing
from chat.core.injected import is_agent_compaction
from chat.models import Conversation, Mark, Message
from chat.turns.gateway.client_history import ClientMessage, extend

BATCH = 500
COMPARED = 16
"""How many messages, up to a kept answer, are compared with the ledger's."""
MOST_MARKS = 2000
"""For one query: "continue" may stand in a conversation any number of times."""
MOST_UNSEEN = 4
"""A summary takes a message or two. A history with more that are unknown is another one."""
DISTINCTIVE = 200
"""Two tasks do not have this many characters in common by chance."""
MOST_SUMMARISED = 10


@dataclass(frozen=True)
class Match:
    conversation_id: UUID
    seq: int
    length: int
    """How many of the client's messages lead up to that stored one."""
    unseen: tuple[int, ...] = ()
    """The places of those among them that the ledger lacks, such as the client's own summary."""
    conclusive: bool = True
    """False if another task could well have sent the same. That is not enough for a shared chat."""


def find(candidates: QuerySet[Conversation], history: Sequence[ClientMessage]) -> Match | None:
    """Returns the best match, whether or not its conversation is shared."""
    prefix = _by_prefix(candidates, history)
    known = prefix.length if prefix else 0
    if prefix and prefix.conclusive and not any(each.role == "assistant" for each in history[known:]):
        return prefix
    return _by_kept_answer(candidates, history, known) or _by_summary(candidates, history, known) or prefix


def is_shared(conversation_id: UUID) -> bool:
    """Whether it has a share of its own, is on offer, or holds others' words, which a branch would hide."""
    shares = Exists(sharing.shares_of(Conversation(pk=conversation_id)))
    others = Q(shares) | Q(offered_to__isnull=False) | Q(several_authors=True)
    return Conversation.objects.filter(others, pk=conversation_id).exists()


def _by_prefix(candidates: QuerySet[Conversation], history: Sequence[ClientMessage]) -> Match | None:
    match = _longest(Mark.objects.filter(conversation__in=candidates), history, 0, "")
    answered = match and any(each.role == "assistant" for each in history[: match.length])
    return match and replace(match, conclusive=bool(answered))


def _longest(
    marks: QuerySet[Mark], history: Sequence[ClientMessage], start: int, digest: str
) -> Match | None:
    """Finds the most of `history[start:]` that is stored after the history with this digest."""
    places = [at for at in range(start, len(history)) if history[at].digest]
    digests = list(accumulate((history[at].digest for at in places), extend, initial=digest))[1:]
    marks = marks.exclude(message_digest="").order_by("-conversation__updated_at", "-seq")
    for batch in _from_the_end(list(zip(digests, places, strict=True))):
        lengths = {digest: at + 1 for digest, at in batch}
        rows = marks.filter(digest__in=lengths).values_list("conversation_id", "seq", "digest")
        if found := [Match(id, seq, lengths[digest]) for id, seq, digest in rows[:MOST_MARKS]]:
            longest = max(match.length for match in found)
            found = [match for match in found if match.length == longest]
            alone = len({match.conversation_id for match in found}) == 1
            return next((each for each in found if alone or not is_shared(each.conversation_id)), found[0])
    return None


def _by_kept_answer(
    candidates: QuerySet[Conversation], history: Sequence[ClientMessage], known: int
) -> Match | None:
    marks = Mark.objects.filter(conversation__in=candidates)
    answers = [
        (each.digest, at) for at, each in enumerate(history) if at >= known and each.role == "assistant"
    ]
    for batch in _from_the_end(answers):
        stored = _stored(marks, [digest for digest, _ in batch])
        if kept := [at for digest, at in batch if digest in stored]:
            return _from_answer(marks, history, kept[-1], known)
    return None


def _from_answer(
    marks: QuerySet[Mark], history: Sequence[ClientMessage], kept: int, known: int
) -> Match | None:
    """Matches at the answer `history[kept]`, if what comes before it is a shortened form of the ledger."""
    spoken = [at for at in range(kept + 1) if history[at].digest and history[at].role != "tool"]
    mark, agreed, at_head = _best_place(marks, history, spoken[: -COMPARED - 1 : -1])
    own = marks.filter(conversation_id=mark.conversation_id)
    stored = _stored(own, [history[at].digest for at in spoken])
    unseen = tuple(at for at in spoken if history[at].digest not in stored)
    characters = sum(map(_size, {history[at].digest: history[at] for at in spoken[-agreed:]}.values()))
    conclusive = characters >= DISTINCTIVE or (agreed >= 4 and characters >= DISTINCTIVE // 4)
    if all(is_agent_compaction(history[at].message.content) for at in unseen):
        shortened = conclusive or at_head or agreed >= 2
    elif len(spoken) >= mark.depth or sum(at < known for at in spoken) >= len(spoken) - len(unseen):
        shortened = False  # an earlier message was edited, or the prefix explains as much
    elif conclusive:
        shortened = len(unseen) <= MOST_UNSEEN
    else:
        shortened = len(unseen) == 1 and at_head and agreed >= 2 and characters >= DISTINCTIVE // 10
    if not shortened:
        return None
    match = _longest(own, history, kept + 1, mark.digest) or Match(mark.conversation_id, mark.seq, kept + 1)
    return replace(match, unseen=unseen, conclusive=conclusive or (agreed >= 2 and not unseen))


def _best_place(
    marks: QuerySet[Mark], history: Sequence[ClientMessage], newest_first: Sequence[int]
) -> tuple[Mark, int, bool]:
    """Chooses among the stored copies of an answer.

    Returns its mark, how many messages in a row agree up to it, and whether it is near the end.
    """
    digests = [history[at].digest for at in newest_first]
    results = {each.digest for each in history[newest_first[-1] : newest_first[0]] if each.role == "tool"}
    nearby = marks.filter(message_digest__in=[*digests, *list(results)[:BATCH]])
    rows = list(nearby.order_by("-seq")[:MOST_MARKS])
    copies = marks.filter(message_digest=digests[0])
    places = {(row.conversation_id, row.depth, row.message_digest) for row in rows}
    found: dict[UUID, set[str]] = defaultdict(set)
    for row in rows:
        found[row.conversation_id].add(row.message_digest)
    shared = {id: is_shared(id) for id in found} if len(found) > 1 else {}

    def agreement(mark: Mark) -> int:
        same = (
            (mark.conversation_id, mark.depth - back, each) in places for back, each in enumerate(digests)
        )
        return max([*same, False].index(False), 1)

    mark = max(
        copies.order_by("-conversation__updated_at", "-seq")[:BATCH],
        key=lambda mark: (
            agreement(mark),
            len(found[mark.conversation_id]),
            not shared.get(mark.conversation_id),
        ),
    )
    deepest = (
        marks.filter(conversation_id=mark.conversation_id).order_by("-seq").values_list("depth", flat=True)
    )
    return mark, agreement(mark), mark.depth >= (deepest.first() or 0) - 2


def _by_summary(
    candidates: QuerySet[Conversation], history: Sequence[ClientMessage], known: int
) -> Match | None:
    """Matches where the client asked for a summary, and now sends that in place of its history."""
    if any(each.role != "user" for each in history):
        return None
    texts = {at: " ".join(each.message.content.split()) for at, each in enumerate(history) if at >= known}
    if not any(len(text) >= DISTINCTIVE // 4 for text in texts.values()):
        return None
    for conversation_id, seq, summary in _recent_summaries(candidates):
        if (at := next((at for at, text in texts.items() if summary in text), None)) is None:
            continue
        own = Mark.objects.filter(conversation_id=conversation_id)
        stored = _stored(own, [each.digest for each in history]) | {""}
        unseen = [place for place in range(at) if history[place].digest not in stored]
        for mark in own.filter(seq=seq):
            return _longest(own, history, at, mark.digest) or Match(
                conversation_id, seq, at + 1, (*unseen, at)
            )
    return None


def _recent_summaries(candidates: QuerySet[Conversation]) -> Iterator[tuple[UUID, int, str]]:
    """Yields the late answers to a request for a summary, each with the place from which to go on."""
    for id, last_seq in candidates.order_by("-updated_at").values_list("pk", "last_seq")[:MOST_SUMMARISED]:
        late = Message.objects.filter(conversation_id=id, seq__gt=max(last_seq - COMPARED, 2))
        asked_for = late.filter(role="assistant", parent__role="user", parent__content__icontains="summar")
        rows = asked_for.order_by("-seq").values_list(
            "seq", "content", "parent__content", "parent__parent__seq"
        )
        for seq, content, request, before in rows:
            # Claude Code keeps only what is inside <summary>.
            summary = " ".join(content.split("<summary>")[-1].split("</summary>")[0].split())
            # An agent's own request says "call no tools", so it is left behind on a branch.
            leave_behind = before and is_agent_compaction(request) and not is_shared(id)
            if len(summary) >= DISTINCTIVE // 4:
                yield id, before if leave_behind else seq, summary


def _stored(marks: QuerySet[Mark], digests: Sequence[str]) -> set[str]:
    """Returns those of the messages' digests that have a mark."""
    wanted, found = list(set(digests)), marks.values_list("message_digest", flat=True).distinct()
    return {
        digest
        for at in range(0, len(wanted), BATCH)
        for digest in found.filter(message_digest__in=wanted[at : at + BATCH])
    }


def _from_the_end(items: Sequence[tuple[str, int]]) -> Iterator[Sequence[tuple[str, int]]]:
    """Yields growing batches from the end, where all but a conversation's first request is found at once."""
    end, size = len(items), 8
    while end > 0:
        yield items[max(end - size, 0) : end]
        end, size = end - size, min(size * 8, BATCH)


def _size(each: ClientMessage) -> int:
    return len(each.message.content) + sum(len(call.arguments) for call in each.message.tool_calls)
