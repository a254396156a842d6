"""Appending to a tenant's chain."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC
from uuid import UUID

from django.db import models, transaction
from django.dispatch import Signal
from django_scopes import scope

from profiles.audit.models import Chain, Entry

VERSION = 1

recorded = Signal()
"""Sent with each new `entry`, in its transaction and its tenant's scope."""


@dataclass(frozen=True)
class Who:
    id: UUID | None
    label: str
    address: str = ""


OPERATOR = Who(None, "command line")


def digest(entry: Entry, previous: str) -> str:
    """The hash of version 1. Stored chains depend on these exact bytes."""
    fields = [
        entry.version,
        previous,
        str(entry.id),
        str(entry.tenant_id),
        entry.seq,
        entry.created_at.astimezone(UTC).isoformat(timespec="microseconds"),
        str(entry.actor_id or ""),
        entry.actor,
        entry.address,
        entry.action,
        entry.object_type,
        entry.object_id,
        entry.reason,
        entry.details,
    ]
    return hashlib.sha256(json.dumps(fields, separators=(",", ":")).encode()).hexdigest()


def record(
    *, tenant_id: UUID, who: Who, action: str, target: models.Model, reason: str = "", **details: object
) -> Entry:
    """Appends a row. Call it last in the change's transaction: it locks the chain until the commit."""
    with transaction.atomic(savepoint=False), scope(tenant=tenant_id):
        chain, _ = Chain.objects.select_for_update().get_or_create(tenant_id=tenant_id)
        entry = Entry(
            tenant_id=tenant_id,
            seq=chain.seq + 1,
            version=VERSION,
            actor_id=who.id,
            actor=who.label,
            address=who.address,
            action=action,
            object_type=str(target._meta.model_name),
            object_id=str(target.pk),
            reason=reason,
            details=json.dumps(details, sort_keys=True, ensure_ascii=False, default=str),
        )
        entry.hash = digest(entry, chain.hash)
        entry.save()
        chain.seq, chain.hash = entry.seq, entry.hash
        chain.save()
        recorded.send(Entry, entry=entry)
    return entry
