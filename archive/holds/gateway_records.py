"""Records the gateway's calls that no conversation stores: under a hold, or if the tenant asks for it."""

import io
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, Q, QuerySet

from archive.holds.safeguard import lock_safeguard
from archive.retention.models import GatewayRecord, Hold, Safeguard
from chat.files import blobs
from profiles.tenants import prepared
from profiles.tenants.actor import Actor
from profiles.tenants.scopes import Scope


def records_all() -> bool:
    return Safeguard.objects.filter(record_gateway=True).exists()


@transaction.atomic
def set_record_gateway(*, actor: Actor, on: bool, reason: str = "") -> None:
    actor.require(Scope.TENANT_WRITE)
    safeguard = lock_safeguard(actor.tenant_id)
    if safeguard.record_gateway != on:
        safeguard.record_gateway = on
        safeguard.save()
        action = "gateway.recording_started" if on else "gateway.recording_stopped"
        actor.audit(action, safeguard.tenant, reason=reason)


@prepared.select
def _asking(member_id: UUID) -> QuerySet[Safeguard]:
    # Placing a hold makes the tenant's row, so one query answers both.
    held = Hold.objects.filter(Q(member_id=member_id) | Q(conversation_id=None, member=None), lifted_at=None)
    return Safeguard.objects.filter(Q(record_gateway=True) | Exists(held))


def record_for(actor: Actor, *, route: str, model: str) -> GatewayRecord | None:
    """An unsaved record of the actor's call, or None if it is not to be recorded."""
    for safeguard in _asking(actor.principal.id):
        return GatewayRecord(
            tenant_id=actor.tenant_id,
            owner=actor.principal,
            for_hold=not safeguard.record_gateway,
            route=route,
            model=model[:200],
        )
    return None


def store_request(record: GatewayRecord, *, body: bytes, text: str) -> None:
    """Saves the record. If this raises, the model must not be called."""
    with (
        blobs.reserved(record.tenant_id, io.BytesIO(body), capped=False) as record.original,
        blobs.reserved(
            record.tenant_id, io.BytesIO(text.encode(errors="replace")), capped=False
        ) as record.extracted,
        transaction.atomic(),
    ):
        record.save(force_insert=True)


@transaction.atomic
def store_answer(
    record: GatewayRecord, *, outcome: str, content: str, reasoning: str, tool_calls: Sequence[Any]
) -> None:
    GatewayRecord.objects.filter(pk=record.pk).update(
        outcome=outcome[:64], content=content, reasoning=reasoning, tool_calls=list(tool_calls)
    )
