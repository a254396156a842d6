"""Finds where a resent history ends in the ledger, by a chain of digests, without reading the ledger again.

A client never sees the calls that the server ran, so to it the steps of one turn are a single answer.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from chat.models import Conversation, Mark, Message, ToolRun, Turn
from chat.models.locks import lock_conversation
from chat.tools.arguments import parse_arguments

BATCH = 500


@dataclass(frozen=True)
class Match:
    length: int
    """How many of the client's messages the ledger has."""
    conversation_id: UUID
    seq: int


def extend(
    digest: str, role: str, text: str, calls: Iterable[tuple[str, str]] = (), files: Iterable[str] = ()
) -> str:
    """Clients trim an answer, write its arguments again and renumber its calls, so none of that counts."""
    text = " ".join(text.split()) if role == "assistant" else text.strip()
    called = [(name, parse_arguments(arguments)) for name, arguments in calls]
    if not (text or called or (files := list(files)) or role == "tool"):
        return digest
    step = json.dumps([digest, role, text, called, list(files)], sort_keys=True)
    return hashlib.blake2b(step.encode(), digest_size=16).hexdigest()


def longest_match(candidates: QuerySet[Conversation], digests: Sequence[str]) -> Match | None:
    """From the end, where all but the first request of a conversation finds it at once."""
    marks = Mark.objects.filter(conversation__in=candidates).order_by("conversation__updated_at", "seq")
    end, size = len(digests), 8
    while end > 0:
        lengths = {digests[at]: at + 1 for at in range(max(end - size, 0), end)}
        found = marks.filter(digest__in=lengths).values_list("digest", "conversation_id", "seq")
        if matches := [Match(lengths[digest], id, seq) for digest, id, seq in found]:
            return max(reversed(matches), key=lambda match: match.length)
        end, size = end - size, min(size * 8, BATCH)
    return None


def catch_up(candidates: QuerySet[Conversation]) -> bool:
    """Marks some of the messages that have no mark yet. Returns whether any may be left."""
    last = Mark.objects.filter(conversation=OuterRef("pk")).order_by("-seq").values("seq")[:1]
    behind = candidates.annotate(marked=Coalesce(Subquery(last), 0)).filter(last_seq__gt=F("marked"))
    return any(_mark(id, after) for id, after in list(behind.values_list("pk", "marked")))


@transaction.atomic
def _mark(conversation_id: UUID, after: int) -> bool:
    conversation = lock_conversation(conversation_id)
    if conversation is None or conversation.status != Conversation.Status.ACTIVE:
        return False
    rows = Message.objects.filter(conversation=conversation, seq__range=(after + 1, conversation.last_seq))
    batch = list(rows.annotate(parent_seq=F("parent__seq")).defer("reasoning").order_by("seq")[:BATCH])
    more = len(batch) == BATCH
    # A turn's steps are marked together, once all of them are there.
    if batch and (turn_id := batch[-1].turn_id):
        live = Turn.objects.filter(pk=turn_id, status__in=Turn.LIVE).exists()
        before = [message for message in batch if message.turn_id != turn_id]
        batch = before if live or (more and before) else batch
    parents = {message.parent_seq for message in batch if (message.parent_seq or after + 1) <= after}
    digests = dict(
        Mark.objects.filter(conversation=conversation, seq__in=parents).values_list("seq", "digest")
    )
    runs = ToolRun.objects.filter(message__in=[message.id for message in batch if message.tool_calls])
    ours = list(runs.values_list("message_id", "position", "result_message_id"))
    our_calls, our_results = {run[:2] for run in ours}, {run[2] for run in ours}
    unfinished: dict[UUID | None, tuple[str, str]] = {}
    """For a message inside an answer: the digest before that answer, and its text so far."""
    for message in batch:
        digest, going_on = digests.get(message.parent_seq, ""), unfinished.get(message.parent_id)
        if message.id in our_results:
            unfinished |= {message.id: going_on} if going_on else {}
        elif message.role == Message.Role.ASSISTANT:
            before_it, text = going_on or (digest, "")
            text = f"{text} {message.content}"
            theirs = [call for at, call in enumerate(message.tool_calls) if (message.id, at) not in our_calls]
            digest = extend(before_it, message.role, text, ((c["name"], c["arguments"]) for c in theirs))
            unfinished |= {message.id: (before_it, text)} if message.tool_calls and not theirs else {}
        else:
            digest = extend(
                digest, message.role, message.content, files=[f["name"] for f in message.attachments]
            )
        digests[message.seq] = digest
    place = {"tenant_id": conversation.tenant_id, "conversation": conversation}
    marks = [Mark(**place, seq=message.seq, digest=digests[message.seq]) for message in batch]
    Mark.objects.bulk_create(marks, ignore_conflicts=True)
    return more and bool(batch)


def calls_for_client(step: Message) -> list[dict[str, str]]:
    ours = (
        set(ToolRun.objects.filter(message=step).values_list("position", flat=True))
        if step.tool_calls
        else set()
    )
    return [call for position, call in enumerate(step.tool_calls) if position not in ours]
