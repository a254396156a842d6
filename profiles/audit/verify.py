"""Checking a tenant's chain, while others go on writing to it."""

from dataclasses import dataclass
from itertools import chain as flatten
from uuid import UUID

from django.db.models import Max
from django_scopes import scope, scopes_disabled

from profiles.audit.batches import batches
from profiles.audit.log import digest
from profiles.audit.models import Chain, Entry


@dataclass(frozen=True)
class Verdict:
    rows: int
    """How many rows, from the first on, are sound."""
    head: str
    """The hash of the last of those. Kept elsewhere, it shows a chain that was rewritten or cut short."""
    problem: str = ""
    """Names the first altered or missing row; empty when the chain holds."""


def chained_tenants() -> set[UUID]:
    """Every tenant that has left a trace in the log, even if its own row is gone."""
    with scopes_disabled():
        return {
            *Chain.objects.values_list("tenant_id", flat=True),
            *Entry.objects.values_list("tenant_id", flat=True).distinct(),
        }


def verify_chain(tenant_id: UUID, *, kept_head: str = "") -> Verdict:
    """Checks a tenant's chain. `kept_head`, from an earlier check, must still be in it."""
    with scope(tenant=tenant_id):
        # In this order, a row written meanwhile can only put the recorded end ahead.
        last = Entry.objects.aggregate(last=Max("seq"))["last"] or 0
        end = Chain.objects.first() or Chain(tenant_id=tenant_id)
        rows = Entry.objects.all()
    count, head, unseen = 0, "", kept_head.strip().lower()
    for entry in flatten.from_iterable(batches(rows, through=max(last, end.seq))):
        if entry.seq > count + 1:
            break
        if entry.hash != digest(entry, head):
            return Verdict(count, head, f"row {entry.seq} was altered")
        count, head = entry.seq, entry.hash
        if head == unseen:
            unseen = ""
    if count < max(last, end.seq) or not count:
        return Verdict(count, head, f"row {count + 1} is missing")
    if count > end.seq:
        return Verdict(count, head, f"row {end.seq + 1} lies past the recorded end of the chain")
    if head != end.hash:
        return Verdict(count, head, f"row {count} was altered")
    if unseen:
        return Verdict(count, head, "no row has the kept head hash: the chain was rewritten or cut short")
    return Verdict(count, head)
