"""Holds a tenant to its cap on storage, by a running count that costs one row to read.

Files are counted as they come and go. `archive/tenancy/caps.py` measures the rest, and corrects the count.
A tenant with no cap has no count.
"""

from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from chat.models import StorageCount
from profiles.sizes import exact_size, rounded_size
from profiles.tenants.errors import Refusal

FULL = "storage_cap_reached"


def require_room(tenant_id: UUID, size: int = 1) -> None:
    """Refuses if the tenant cannot store so many more bytes."""
    _require(StorageCount.objects.filter(tenant_id=tenant_id), size)


@transaction.atomic(savepoint=False)
def take_room(tenant_id: UUID, size: int) -> None:
    """Counts bytes that the caller's transaction stores, or refuses them. Two cannot take the same room."""
    if size:
        _require(StorageCount.objects.filter(tenant_id=tenant_id).select_for_update(of=["self"]), size)
        count(tenant_id, size)


def count(tenant_id: UUID, change: int) -> None:
    """Counts bytes that were removed, or stored whether or not there was room."""
    StorageCount.objects.filter(tenant_id=tenant_id).update(bytes=F("bytes") + change)


def _require(counts: QuerySet[StorageCount], size: int) -> None:
    for row in counts.select_related("tenant"):
        cap, used = row.tenant.storage_cap_bytes, max(row.bytes, 0)
        if cap is not None and used + size > cap:
            needs = f", and this needs {rounded_size(size)} more" * (size > 1)
            message = (
                f"Your team stores {rounded_size(used)} of its cap of {exact_size(cap)}{needs}. "
                "Delete files or conversations, or ask the server's operator to raise the cap."
            )
            raise Refusal(FULL, message, status=413, extra={"limit": cap, "used": used})
