"""Setting a tenant's caps, for the operator, and keeping the count of its storage true."""

from collections.abc import Mapping
from contextlib import suppress
from uuid import UUID

from django.db import transaction
from rest_framework.exceptions import ValidationError

from archive.stored_bytes import archive_and_text_bytes, file_bytes, stored_bytes
from archive.tenancy.services import clean_reason, locked
from chat import runtime
from chat.jobs import periodic
from chat.models import StorageCount
from chat.usage.caps import COLUMNS, spelled
from profiles.audit import log
from profiles.money import NanosField
from profiles.sizes import parse_count, parse_size
from profiles.tenants.errors import invalid
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import require_not_deleting

RECOUNT_SECONDS = 60
NO_CAP = {"none", "unlimited", "off"}
EXAMPLES = {"storage": "10GB or 500 MiB", "members": "25", "tokens": "5M or 5,000,000", "cost": "99.50"}
MOST = {"storage": 10**15, "members": 10**9, "tokens": 10**15, "cost": 10**18}


def parse_cap(measure: str, text: str) -> int | None:
    """Reads a cap as it was typed. None is no cap."""
    if text.replace("\ufeff", "").strip().lower() in NO_CAP:
        return None
    amount = {"storage": parse_size, "cost": _parse_cost}.get(measure, parse_count)(text)
    if amount is None:
        message = f"{text.strip()[:40]!r} is no cap on {measure}. Write it as {EXAMPLES[measure]}, or none."
        raise invalid(measure, message)
    if amount > MOST[measure]:
        raise invalid(measure, f"A cap on {measure} is at most {spelled(measure, MOST[measure])}, or none.")
    return amount


def set_caps(*, tenant_id: UUID, who: log.Who, caps: Mapping[str, int | None], reason: str = "") -> None:
    """Sets the caps that are named, by measure. One below what the tenant has takes nothing away."""
    reason = clean_reason(reason)
    stored = None if caps.get("storage") is None else stored_bytes(tenant_id)
    with locked(tenant_id) as tenant:
        require_not_deleting(tenant)
        before = {measure: getattr(tenant, COLUMNS[measure]) for measure in caps}
        changed = [measure for measure in caps if caps[measure] != before[measure]]
        for measure in changed:
            setattr(tenant, COLUMNS[measure], caps[measure])
        tenant.save(update_fields=[COLUMNS[measure] for measure in changed])
        if stored is not None:
            StorageCount.objects.update_or_create(tenant=tenant, defaults={"bytes": stored})
        elif "storage" in caps:
            StorageCount.objects.all().delete()
        if changed:
            log.record(
                tenant_id=tenant_id,
                who=who,
                action="tenant.caps_changed",
                target=tenant,
                reason=reason,
                before={measure: _logged(measure, before[measure]) for measure in changed},
                after={measure: _logged(measure, caps[measure]) for measure in changed},
            )


def recount_storage() -> bool:
    """Measures the capped tenants again. One whose files change meanwhile waits for the next round."""
    with all_tenants():
        if not (ids := list(StorageCount.objects.values_list("tenant_id", flat=True))):
            return False
        slowly_measured = archive_and_text_bytes(ids)
        counts = dict(StorageCount.objects.filter(tenant__in=ids).values_list("tenant_id", "bytes"))
    measured = slowly_measured + file_bytes(ids)
    for tenant_id, counted in counts.items():
        if measured[tenant_id] != counted:
            with tenant_scope(tenant_id), transaction.atomic():
                StorageCount.objects.filter(bytes=counted).update(bytes=measured[tenant_id])
    return False


def _parse_cost(text: str) -> int | None:
    with suppress(ValidationError):
        nanos: int | None = NanosField(max_digits=24, decimal_places=9).run_validation(text)
        return nanos
    return None


def _logged(measure: str, amount: int | None) -> int | str | None:
    return spelled(measure, amount) if measure == "cost" and amount is not None else amount


periodic.register_scan(recount_storage, runtime.Threads("storage-count", 1), seconds=RECOUNT_SECONDS)
