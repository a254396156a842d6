"""What a suspended tenant is told, and how to leave its rows out. `archive/tenancy/` suspends one."""

from django.db.models import Q
from django.http import HttpRequest

from profiles.tenants.errors import Refusal
from profiles.tenants.models import Tenant

NOT_SUSPENDED = Q(tenant__suspended_at=None)
"""For the background work that crosses tenants. A tenant that is being deleted is suspended too."""


class Suspended(Refusal):
    """A 403. After a 401 a client would throw away credentials that will work again."""

    def __init__(self) -> None:
        message = "The server's operator has suspended this team. Ask them to resume it."
        super().__init__("tenant_suspended", message, status=403)


def require_not_suspended(tenant: Tenant) -> None:
    if tenant.suspended_at:
        raise Suspended


def require_not_deleting(tenant: Tenant) -> None:
    if tenant.deleting_since:
        raise Refusal("tenant_deleting", f"The tenant {tenant.slug} is being deleted.", status=409)


def require_not_deleting_now() -> None:
    """Reads the tenant in scope afresh. Call it under a lock that the start of a deletion takes too."""
    require_not_deleting(Tenant.objects.get())


def is_from_suspended(request: HttpRequest) -> bool:
    """Whether the request has no actor only because its tenant is suspended."""
    return getattr(request, "tenant_suspended", False)
