"""Wakes the sockets and streams of a tenant that has been suspended.

It asks the database: with no Redis, no broadcast reaches the server from the operator's command.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet

from chat import runtime
from chat.jobs import periodic
from profiles.tenants import prepared
from profiles.tenants.models import Tenant
from profiles.tenants.scoping import all_tenants

CHECK_SECONDS = 0.5

_watching: defaultdict[UUID, set[asyncio.Event]] = defaultdict(set)


@contextmanager
def watching(tenant_id: UUID, event: asyncio.Event) -> Iterator[None]:
    """Sets the event if the tenant is suspended or deleted during the block. Use it on the loop."""
    _watching[tenant_id].add(event)
    try:
        yield
    finally:
        _watching[tenant_id].discard(event)
        if not _watching[tenant_id]:
            del _watching[tenant_id]


async def _check() -> None:
    for tenant_id in await runtime.unlocked(_closed, set(_watching)) if _watching else ():
        for event in _watching.get(tenant_id, ()):
            event.set()


def _closed(ids: set[UUID]) -> set[UUID]:
    with all_tenants():
        return ids - {id for (id,) in _open(among=frozenset(ids))}


@prepared.select
def _open(*, among: frozenset[UUID]) -> QuerySet[Tenant, tuple[UUID]]:
    return Tenant.objects.filter(pk__in=sorted(among), suspended_at=None).values_list("pk")


periodic.register(_check, seconds=CHECK_SECONDS)
