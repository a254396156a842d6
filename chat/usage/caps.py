"""The operator's caps on a tenant, beside what it uses of each."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Sum
from django.utils import timezone

from chat.models import Meter, StorageCount
from chat.usage.meter import month_of
from profiles.money import from_nanos, plain
from profiles.sizes import exact_size, rounded_size
from profiles.tenants.members import active_members
from profiles.tenants.models import Tenant

COLUMNS = {
    "storage": "storage_cap_bytes",
    "members": "member_cap",
    "tokens": "token_cap",
    "cost": "cost_cap_nanos",
}
"""By measure, the tenant's column that holds the cap."""


@dataclass(frozen=True)
class Cap:
    measure: str
    limit: int
    used: int

    @property
    def percent(self) -> int:
        return self.used * 100 // self.limit if self.limit else 100

    def __str__(self) -> str:
        used = rounded_size(self.used) if self.measure == "storage" else spelled(self.measure, self.used)
        currency = f" {settings.XSESSION_CURRENCY}" * (self.measure == "cost")
        return f"{used} of {spelled(self.measure, self.limit)}{currency}"


def spelled(measure: str, amount: int) -> str:
    """Writes an amount exactly, as the operator could type it."""
    if measure == "storage":
        return exact_size(amount)
    return plain(from_nanos(amount)) if measure == "cost" else f"{amount:,}"


def caps_in_force() -> list[Cap]:
    """The caps of the tenant in scope. Tokens and cost are those of this month."""
    tenant = Tenant.objects.get()
    used = Meter.objects.filter(month=month_of(timezone.now())).aggregate(
        tokens=Sum("tokens", default=0), cost=Sum("cost_nanos", default=0)
    )
    used["members"] = active_members().count()
    used["storage"] = max(StorageCount.objects.values_list("bytes", flat=True).first() or 0, 0)
    return [
        Cap(measure, limit, used[measure])
        for measure, column in COLUMNS.items()
        if (limit := getattr(tenant, column)) is not None
    ]
