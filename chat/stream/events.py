"""Durable events: numbered rows, written in the transaction of the change that they describe."""

import json
from collections import defaultdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from rest_framework.serializers import BaseSerializer

from chat import bus
from chat.api.serializers.context import ConstraintSerializer, SummarySerializer
from chat.api.serializers.conversations import ConversationSerializer, MessageSerializer, TurnSerializer
from chat.api.serializers.tool_calls import ToolRunSerializer
from chat.models import Conversation, Event, Message, Rule, Summary, ToolRun, Turn
from profiles.tenants import prepared
from profiles.tenants.models import PublicRow
from profiles.tenants.scoping import all_tenants

Frame = dict[str, Any]

SUBJECTS: dict[str, tuple[type[PublicRow], BaseSerializer[Any]]] = {
    "conversation": (Conversation, ConversationSerializer()),
    "message": (Message, MessageSerializer()),
    "tool_call": (ToolRun, ToolRunSerializer()),
    "turn": (Turn, TurnSerializer()),
    "summary": (Summary, SummarySerializer()),
    "constraint": (Rule, ConstraintSerializer()),
}
"""By the part of an event's type before the dot: the row that it names, and how that is shown."""

LARGEST_CARRIED = 64_000
PAGE = 20
PRUNE_BATCH = 2000


def emit(conversation: Conversation, type: str, subject: PublicRow) -> None:
    """The caller holds the conversation's lock, so that numbers have no gap."""
    conversation.last_event += 1
    prepared.save(conversation, "last_event")
    event = Event(
        tenant_id=conversation.tenant_id,
        conversation_id=conversation.id,
        seq=conversation.last_event,
        type=type,
        subject_id=subject.id,
    )
    prepared.insert(event)
    frame = _frame(event, subject)
    notice = {
        "kind": "event",
        "conversation": str(conversation.id),
        "seq": event.seq,
        "type": type,
        # A large one is read from the database, by the processes that have a socket for it.
        "frame": text if len(text := encode(frame)) <= LARGEST_CARRIED else None,
    }
    transaction.on_commit(lambda: bus.publish(bus.SOCKETS, notice))


def shown(turn: Turn) -> Any:
    """A new serializer would copy all of its fields."""
    return SUBJECTS["turn"][1].to_representation(turn)


def encode(frame: Frame) -> str:
    return json.dumps(frame, ensure_ascii=False, separators=(",", ":"))


def read(conversation_id: UUID, *, after: int) -> list[Frame]:
    """The next few events. Empty if the very next one, or the row that it names, is gone."""
    events = list(Event.objects.filter(conversation_id=conversation_id, seq__gt=after).order_by("seq")[:PAGE])
    wanted = defaultdict(list)
    for event in events:
        wanted[_subject_of(event)[0]].append(event.subject_id)
    rows = {row.id: row for model, ids in wanted.items() for row in model.objects.filter(pk__in=ids)}
    frames, size = [], 0
    for expected, event in enumerate(events, start=after + 1):
        # A slow socket holds what it is given here for as long as it takes.
        if event.seq != expected or event.subject_id not in rows or size > LARGEST_CARRIED:
            break
        frames.append(_frame(event, rows[event.subject_id]))
        size += len(encode(frames[-1]))
    return frames


def prune() -> None:
    with all_tenants():
        old = Event.objects.filter(
            created_at__lt=timezone.now() - timedelta(seconds=settings.XSESSION_EVENT_SECONDS)
        )
        while ids := list(old.values_list("pk", flat=True)[:PRUNE_BATCH]):
            with transaction.atomic():
                Event.objects.filter(pk__in=ids).delete()


def _subject_of(event: Event) -> tuple[type[PublicRow], BaseSerializer[Any]]:
    return SUBJECTS[event.type.partition(".")[0]]


def _frame(event: Event, subject: PublicRow) -> Frame:
    return {"type": event.type, "seq": event.seq, "data": _subject_of(event)[1].to_representation(subject)}
