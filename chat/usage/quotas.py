"""Reading and changing a tenant's quotas."""

from collections.abc import Mapping
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.models import Quota
from profiles.money import from_nanos, plain
from profiles.tenants.actor import Actor
from profiles.tenants.errors import not_found
from profiles.tenants.models import Group, Principal, Tenant
from profiles.tenants.scopes import Scope


def list_quotas(*, actor: Actor) -> QuerySet[Quota]:
    actor.require(Scope.AUDIT_READ)
    return Quota.objects.all()


@transaction.atomic
def set_quota(*, actor: Actor, subject: str, changes: Mapping[str, int | None]) -> Quota:
    """Makes the quota if there is none. Audited only if something changed."""
    quota, target = _locked(actor, subject)
    before = _limits(quota) if quota.pk else None
    for name, value in changes.items():
        setattr(quota, name, value)
    if _limits(quota) != before:
        quota.save()
        actor.audit("quota.changed", target, subject=quota.subject, before=before, after=_limits(quota))
    return quota


@transaction.atomic
def remove_quota(*, actor: Actor, subject: str) -> None:
    quota, target = _locked(actor, subject)
    if quota.pk:
        quota.delete()
        actor.audit("quota.removed", target, subject=quota.subject, before=_limits(quota))


def _locked(actor: Actor, subject: str) -> tuple[Quota, Tenant | Principal | Group]:
    actor.require(Scope.TENANT_WRITE)
    target: Tenant | Principal | Group = Tenant.objects.select_for_update(no_key=True).get()
    if (subject := subject.strip().lower()) not in {Quota.TENANT, Quota.MEMBERS}:
        try:
            target = Group.objects.filter(pk=UUID(subject)).first() or Principal.objects.get(pk=UUID(subject))
        except (ValueError, Principal.DoesNotExist):
            raise not_found("member or group") from None
        subject = str(target.id)
    found = Quota.objects.filter(subject=subject).first()
    group = target if isinstance(target, Group) else None
    return found or Quota(tenant_id=actor.tenant_id, subject=subject, group=group), target


def _limits(quota: Quota) -> dict[str, int | str | None]:
    cost = None if quota.cost_nanos is None else plain(from_nanos(quota.cost_nanos))
    return {"tokens": quota.tokens, "cost": cost}
