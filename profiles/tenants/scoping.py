"""Which tenant's rows a query sees. Outside both of these, a query raises."""

from contextlib import AbstractContextManager
from typing import cast
from uuid import UUID

import django_scopes


def tenant_scope(tenant_id: UUID) -> AbstractContextManager[None]:
    # django-scopes reads None as "every tenant".
    if not isinstance(tenant_id, UUID):
        raise TypeError(f"A tenant's id is needed, not {tenant_id!r}.")
    return cast(AbstractContextManager[None], django_scopes.scope(tenant=tenant_id))


def all_tenants() -> AbstractContextManager[None]:
    """Lifts the scope, for the few queries that find out the tenant or work for the operator."""
    return cast(AbstractContextManager[None], django_scopes.scopes_disabled())
