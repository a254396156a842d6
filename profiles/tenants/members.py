"""Who belongs to a tenant, and in which role."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from profiles.audit import log
from profiles.tenants import groups, prepared, revocation
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.errors import Refusal, forbidden, not_found
from profiles.tenants.models import Invitation, Principal, Tenant, User
from profiles.tenants.names import tidy_name
from profiles.tenants.scopes import Role, Scope
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import require_not_deleting

came_back = Signal()
"""Sent in the transaction that gives a former `member` their membership back, by whatever way."""


def active_members() -> QuerySet[Principal]:
    return Principal.objects.filter(is_active=True, user__isnull=False).select_related("user")


def memberships(user: User) -> list[Principal]:
    """The principals that are open to an account, in every tenant, the last one entered first."""
    with all_tenants():
        return _memberships(user.pk)


@prepared.select
def _memberships(user_id: UUID) -> QuerySet[Principal]:
    mine = active_members().filter(user=user_id, awaiting_link_since=None).select_related("tenant")
    return mine.order_by(F("entered_at").desc(nulls_last=True), "created_at")


def belongs_elsewhere(member: Principal) -> bool:
    """Whether another tenant has the member's account. A former membership counts: it can be given back."""
    with all_tenants():
        return Principal.objects.filter(user=member.user_id).exclude(pk=member.pk).exists()


@transaction.atomic
def record_everywhere(user: User, action: str, who: log.Who, **details: Any) -> None:
    """Adds a row about the account to the log of each of its tenants."""
    # One order for all writers, since each row locks a tenant's chain.
    for member in sorted(memberships(user), key=lambda member: member.tenant_id):
        log.record(
            tenant_id=member.tenant_id, who=who, action=action, target=member, email=user.email, **details
        )


@transaction.atomic
def set_own_name(*, actor: Actor, name: str) -> None:
    """Sets the name that the actor's teammates see, in each of the account's tenants."""
    if (user := actor.principal.user) is None:
        raise forbidden("An admin names a service.")
    if actor.token:
        actor.require(Scope.TOKENS_WRITE)
    if (name := tidy_name(name)) != user.name:
        user.name = name
        user.save(update_fields=["name"])
        record_everywhere(user, "member.renamed", actor.who)


def access_member(member_id: UUID) -> Principal:
    member = active_members().filter(pk=member_id).first()
    if member is None:
        raise not_found("member")
    return member


def require_rank(actor: Actor, role: str) -> None:
    actor.require(Scope.TENANT_WRITE)
    if role == Role.OWNER and actor.principal.role != Role.OWNER:
        raise forbidden("Only an owner can make, change or remove an owner.")


def require_seat() -> None:
    """Refuses one more member in a tenant that is at its cap. Call it in the transaction that adds them."""
    cap = revocation.lock_tenant().member_cap
    if cap is not None and active_members().count() >= cap:
        message = (
            f"This team has reached its cap of {cap:,} member{'s' * (cap != 1)}. "
            "An admin can remove someone, or the server's operator can raise the cap."
        )
        raise Refusal("member_cap_reached", message, status=409, extra={"limit": cap})


@transaction.atomic
def admit(
    *,
    tenant: Tenant,
    user: User,
    role: str,
    who: log.Who,
    awaiting_link: bool = False,
    keep_groups: bool = False,
    **details: Any,
) -> Principal:
    """Makes the account a member. A former member gets the same principal back, with what it owns."""
    with tenant_scope(tenant.id):
        require_not_deleting(revocation.lock_tenant())
        if active_members().filter(user__email=user.email).exists():
            raise Refusal("member_already", f"{user.email} is a member of this team already.", status=409)
        require_seat()
        since = timezone.now() if awaiting_link else None
        member, new = Principal.objects.update_or_create(
            tenant=tenant, user=user, defaults={"role": role, "is_active": True, "awaiting_link_since": since}
        )
        Invitation.objects.filter(email=user.email).delete()
        if not new:
            came_back.send(Principal, member=member)
            if not keep_groups:
                # Someone whom SCIM deactivated is still in their groups.
                groups.leave_groups(member=member, who=who)
            # Their chats stayed in their groups' sessions while they were away.
            groups.announce_leaving(tenant.id, {member.id})
    details |= {"email": user.email, "role": role}
    log.record(tenant_id=tenant.id, who=who, action="member.added", target=member, **details)
    return member


@transaction.atomic
def change_role(*, actor: Actor, member_id: UUID, role: str) -> Principal:
    require_rank(actor, role)
    revocation.lock_tenant()
    member = access_member(member_id)
    require_rank(actor, member.role)
    set_role(member=member, role=role, who=actor.who)
    return member


@transaction.atomic
def set_role(*, member: Principal, role: str, who: log.Who) -> None:
    before = member.role
    if role == before:
        return
    _keep_an_owner(member)
    member.role = role
    member.save(update_fields=["role"])
    if role != Role.OWNER:
        # An unused link would let its maker come back in the rank just lost.
        issued = Invitation.objects.filter(invited_by=member)
        (issued.filter(role=Role.OWNER) if role == Role.ADMIN else issued).delete()
    if role not in (Role.OWNER, Role.ADMIN):
        revocation.revoke_service_secrets(member, who=who)
    announce_access_change(member.id)
    log.record(
        tenant_id=member.tenant_id,
        who=who,
        action="member.role_changed",
        target=member,
        email=str(member),
        before=before,
        after=role,
    )


@transaction.atomic
def remove_member(*, actor: Actor, member_id: UUID) -> None:
    actor.require(Scope.TENANT_WRITE)
    revocation.lock_tenant()
    member = access_member(member_id)
    require_rank(actor, member.role)
    _keep_an_owner(member)
    deactivate(member)
    groups.leave_groups(member=member, who=actor.who)
    counts: dict[str, Any] = revocation.revoke_all(member, who=actor.who)
    actor.audit("member.removed", member, email=str(member), **counts)


def deactivate(principal: Principal) -> None:
    """Switches off a member or a service, and ends its sockets and running work."""
    principal.is_active = False
    principal.save(update_fields=["is_active"])
    announce_access_change(principal.id)


@transaction.atomic
def rename_tenant(*, actor: Actor, name: str) -> None:
    actor.require(Scope.TENANT_WRITE)
    tenant = revocation.lock_tenant()
    if name != tenant.name:
        Tenant.objects.update(name=name)
        actor.audit("tenant.renamed", tenant, before=tenant.name, after=name)


def _keep_an_owner(member: Principal) -> None:
    owners = active_members().filter(role=Role.OWNER, awaiting_link_since=None)
    if member.role == Role.OWNER and not owners.exclude(pk=member.pk).exists():
        raise Refusal("last_owner", "A tenant needs an owner. Make someone else an owner first.", status=409)
