"""Keeps a `Mark` for each stored message, so that a resent history is found without reading the ledger.

A client never sees the calls that the server ran, so to it the steps of one turn are a single answer.
"""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from chat.models import Conversation, Mark, Message, ToolRun, Turn
from chat.models.locks import lock_conversation
from chat.turns.gateway.client_history import extend, message_digest

BATCH = 500


def catch_up(candidates: QuerySet[Conversation]) -> bool:
    """Marks some of the messages that have no mark yet. Returns whether any may be left."""
    last = Mark.objects.filter(conversation=OuterRef("pk")).order_by("-seq").values("seq")[:1]
    behind = candidates.annotate(marked=Coalesce(Subquery(last), 0)).filter(last_seq__gt=F("marked"))
    return any(_mark(*row) for row in list(behind.values_list("pk", "marked", "last_seq")))


def calls_for_client(step: Message) -> list[dict[str, Any]]:
    """Lists the step's calls that the client runs itself."""
    if not step.tool_calls:
        return []
    ours = set(ToolRun.objects.filter(message=step).values_list("position", flat=True))
    return [call for position, call in enumerate(step.tool_calls) if position not in ours]


def _mark(conversation_id: UUID, after: int, through: int) -> bool:
    rows = Message.objects.filter(conversation_id=conversation_id, seq__range=(after + 1, through))
    batch = list(rows.annotate(parent_seq=F("parent__seq")).defer("reasoning").order_by("seq")[:BATCH])
    more = len(batch) == BATCH
    # A turn's steps are marked together, once all of them are there.
    if batch and (turn_id := batch[-1].turn_id):
        live = Turn.objects.filter(pk=turn_id, status__in=Turn.LIVE).exists()
        grown = Conversation.objects.filter(pk=conversation_id, last_seq__gt=through).exists()
        before = [message for message in batch if message.turn_id != turn_id]
        batch, more = before if live or grown or (more and before) else batch, more or (grown and not live)
    if not batch:
        return False
    marks = _marks_of(conversation_id, batch)
    with transaction.atomic():
        conversation = lock_conversation(conversation_id)
        if conversation is None or conversation.status != Conversation.Status.ACTIVE:
            return False
        Mark.objects.bulk_create(marks, ignore_conflicts=True)
    return more


def _marks_of(conversation_id: UUID, batch: Sequence[Any]) -> list[Mark]:
    parents = {message.parent_seq for message in batch if (message.parent_seq or 0) < batch[0].seq}
    marks = {mark.seq: mark for mark in Mark.objects.filter(conversation_id=conversation_id, seq__in=parents)}
    runs = ToolRun.objects.filter(message__in=[message.id for message in batch if message.tool_calls])
    ours = list(runs.values_list("message_id", "position", "result_message_id"))
    our_calls, our_results = {run[:2] for run in ours}, {run[2] for run in ours}
    unfinished: dict[UUID | None, tuple[Mark, str]] = {}
    """For a message inside an answer: the mark before that answer, and its text so far."""
    for message in batch:
        before, going_on = marks.get(message.parent_seq) or Mark(), unfinished.get(message.parent_id)
        mark = Mark(tenant_id=message.tenant_id, conversation_id=conversation_id, seq=message.seq)
        marks[message.seq] = mark
        if message.id in our_results:
            unfinished |= {message.id: going_on} if going_on else {}
            mark.digest, mark.message_digest, mark.depth = before.digest, before.message_digest, before.depth
            continue
        if message.role == Message.Role.ASSISTANT:
            before, text = going_on or (before, "")
            text = f"{text} {message.content}"
            theirs = [call for at, call in enumerate(message.tool_calls) if (message.id, at) not in our_calls]
            digest = message_digest(message.role, text, ((c["name"], c["arguments"]) for c in theirs))
            unfinished |= {message.id: (before, text)} if message.tool_calls and not theirs else {}
        else:
            names = [file["name"] for file in message.attachments]
            digest = message_digest(message.role, message.content, files=names)
        mark.digest, mark.message_digest = extend(before.digest, digest), digest
        mark.depth = before.depth + bool(digest and message.role != Message.Role.TOOL)
    return [marks[message.seq] for message in batch]
