"""Durable events: numbered rows, written in the transaction of the change that they describe.

An event holds the id of its subject. What a viewer is shown of that is for the socket to say.
"""

import json
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from chat import bus, runtime
from chat.jobs import periodic
from chat.models import Conversation, Event, Message, Rule, Summary, ToolRun, Turn
from chat.stream.hub import recheck_session
from profiles.tenants import prepared
from profiles.tenants.models import PublicRow
from profiles.tenants.scoping import all_tenants

SUBJECTS: dict[str, type[PublicRow]] = {
    "conversation": Conversation,
    "message": Message,
    "tool_call": ToolRun,
    "turn": Turn,
    "summary": Summary,
    "constraint": Rule,
}
"""By the part of an event's type before the dot."""
NOT_CARRIED = {"result_meta", "client", "provider_fields"}
"""No viewer is shown these columns, and some may hold a credential."""
LARGEST_CARRIED = 64_000
PAGE = 20
PRUNE_SECONDS = 30
PRUNE_BATCH = 2000


@dataclass(frozen=True)
class Change:
    """An event with its subject: as it was then if a broadcast carried it, and otherwise as it is now."""

    seq: int
    type: str
    subject: Any


def emit(conversation: Conversation, type: str, subject: PublicRow) -> None:
    """Records an event. The caller holds the conversation's lock, so that numbers have no gap."""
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
    broadcast = {
        "kind": "event",
        "conversation": str(conversation.id),
        "seq": event.seq,
        "type": type,
        "row": _packed(subject),
    }
    transaction.on_commit(lambda: bus.publish(bus.SOCKETS, broadcast))
    if type == "conversation.updated" and conversation.logical_session_id:
        recheck_session(conversation.logical_session_id)


def carried_by(broadcast: bus.Broadcast) -> Change:
    model, values = _model_of(broadcast["type"]), json.loads(broadcast["row"])
    fields = (field for field in model._meta.concrete_fields if field.attname in values)
    row = model(**{field.attname: field.to_python(values[field.attname]) for field in fields})
    return Change(broadcast["seq"], broadcast["type"], row)


def read(conversation_id: UUID, *, after: int) -> list[Change]:
    """The next few events. Empty if the very next one, or the row that it names, is gone."""
    events = Event.objects.filter(conversation_id=conversation_id, seq__gt=after).order_by("seq")[:PAGE]
    changes = []
    for expected, event in enumerate(events, start=after + 1):
        subject = _model_of(event.type).objects.filter(pk=event.subject_id).first()
        if event.seq != expected or subject is None:
            break
        changes.append(Change(event.seq, event.type, subject))
        # A slow socket holds what it is given here for as long as it takes.
        if _packed(subject) is None:
            break
    return changes


def prune() -> None:
    with all_tenants():
        old = Event.objects.filter(
            created_at__lt=timezone.now() - timedelta(seconds=settings.XSESSION_EVENT_SECONDS)
        )
        while ids := list(old.values_list("pk", flat=True)[:PRUNE_BATCH]):
            with transaction.atomic():
                Event.objects.filter(pk__in=ids).delete()


def _model_of(event_type: str) -> type[PublicRow]:
    return SUBJECTS[event_type.partition(".")[0]]


def _packed(subject: PublicRow) -> str | None:
    """The row as JSON. None for a large one, which the processes that need it read from the database."""
    names = (field.attname for field in subject._meta.concrete_fields)
    values = {name: getattr(subject, name) for name in names if name not in NOT_CARRIED}
    if sum(len(value) for value in values.values() if isinstance(value, str)) > LARGEST_CARRIED:
        return None
    text = json.dumps(values, default=str, ensure_ascii=False)
    return text if len(text) <= LARGEST_CARRIED else None


periodic.register(lambda: runtime.in_background(prune), seconds=PRUNE_SECONDS)
