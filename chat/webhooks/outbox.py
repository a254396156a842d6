"""Writing an event's deliveries, in the transaction of its cause. An event holds ids and codes only."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from chat import bus
from chat.models import Conversation, Delivery, LogicalSession, SessionReport, ToolRun, Turn, Webhook
from profiles.audit import log
from profiles.audit.models import Entry
from profiles.tenants import prepared

Event = Webhook.Event
SENDERS = "webhooks"
"""The group of broadcasts that say that a delivery is due."""


def turn_ended(conversation: Conversation, turn: Turn) -> None:
    of_conversation(
        Event.TURN_ENDED,
        conversation,
        turn_id=turn.id,
        started_by=turn.principal_id,
        status=turn.status,
        error_code=turn.error_code or None,
    )


def call_waiting(conversation: Conversation, run: ToolRun) -> None:
    of_conversation(Event.CALL_WAITING, conversation, tool_call_id=run.id, turn_id=run.turn_id)


def session_reported(session: LogicalSession, report: SessionReport) -> None:
    data = {"session_id": session.key, "report_id": report.id, "author_id": report.author_id}
    publish(
        Event.SESSION_REPORTED, session.tenant_id, session.creator_id, data | {"owner_id": session.creator_id}
    )


@receiver(log.recorded)
def _audit_recorded(entry: Entry, **kwargs: Any) -> None:
    names = ("seq", "action", "actor_id", "object_type", "object_id", "hash")
    data = {name: getattr(entry, name) for name in names}
    publish(Event.AUDIT_RECORDED, entry.tenant_id, entry.actor_id, data)


def of_conversation(event: Event, conversation: Conversation, **data: object) -> None:
    ids = {
        "conversation_id": conversation.id,
        "session_id": conversation.session_id or None,
        "owner_id": conversation.owner_id,
    }
    publish(event, conversation.tenant_id, conversation.owner_id, ids | data)


@prepared.select
def _enabled(tenant_id: UUID) -> QuerySet[Webhook, tuple[UUID, list[str], UUID | None]]:
    return Webhook.objects.filter(tenant_id=tenant_id, enabled=True).values_list("pk", "events", "member_id")


def publish(event: Event, tenant_id: UUID, member_id: UUID | None, data: dict[str, Any]) -> None:
    """Queues the event for each webhook that wants it. A tenant with none pays one prepared query."""
    for webhook_id, events, only_member in _enabled(tenant_id):
        if event in events and only_member in (None, member_id):
            add_delivery(tenant_id=tenant_id, webhook_id=webhook_id, event=event, data=data)


def add_delivery(*, tenant_id: UUID, webhook_id: UUID, event: str, data: dict[str, Any]) -> Delivery:
    delivery = Delivery(
        tenant_id=tenant_id,
        webhook_id=webhook_id,
        event=event,
        data={name: str(value) if isinstance(value, UUID) else value for name, value in data.items()},
        due_at=timezone.now(),
    )
    prepared.insert(delivery)
    wake_senders()
    return delivery


def wake_senders() -> None:
    transaction.on_commit(lambda: bus.publish(SENDERS, {}))
