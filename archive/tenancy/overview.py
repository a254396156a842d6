"""Tenants with their members, storage and spending, for the operator. It reads none of their text."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Sum
from django.utils import timezone

from archive.stored_bytes import stored_bytes_by_tenant
from chat.models import Meter
from chat.usage.meter import month_of
from profiles.tenants.members import active_members
from profiles.tenants.models import Tenant
from profiles.tenants.scoping import all_tenants


@dataclass(frozen=True)
class Overview:
    tenant: Tenant
    members: int
    """People, without services and former members."""
    stored_bytes: int
    tokens: int
    """This and the cost are of the present calendar month, as the caps are."""
    cost_nanos: int

    @property
    def status(self) -> str:
        tenant = self.tenant
        return "deleting" if tenant.deleting_since else "suspended" if tenant.suspended_at else "active"


def overviews(tenants: Iterable[Tenant] | None = None) -> list[Overview]:
    """Measures these tenants or, by slug, all. The number of queries is the same for any number."""
    with all_tenants():
        chosen = list(Tenant.objects.order_by("slug") if tenants is None else tenants)
        people, meters = active_members(), Meter.objects.filter(month=month_of(timezone.now()))
        if (ids := None if tenants is None else [tenant.id for tenant in chosen]) is not None:
            people, meters = people.filter(tenant__in=ids), meters.filter(tenant__in=ids)
        members = dict(people.values_list("tenant").annotate(Count("pk")))
        sums = meters.values_list("tenant").annotate(Sum("tokens"), Sum("cost_nanos"))
        spent = {id: (tokens, cost) for id, tokens, cost in sums}
    stored = stored_bytes_by_tenant(ids)
    return [
        Overview(tenant, members.get(tenant.id, 0), stored[tenant.id], *spent.get(tenant.id, (0, 0)))
        for tenant in chosen
    ]
