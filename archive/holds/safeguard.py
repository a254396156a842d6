"""The rule that deleting a conversation or lifting a hold needs a second admin."""

from uuid import UUID

from django.db import transaction

from archive.retention.models import Safeguard
from profiles.audit import log
from profiles.tenants import sponsors
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.members import active_members
from profiles.tenants.models import Tenant
from profiles.tenants.scopes import Role, Scope

NOT_INDEPENDENT = (
    "Another admin must approve this: within seven days, one of these two accounts invited the other or "
    "made its set-password link, or one admin did so for both."
)


def is_required() -> bool:
    return Safeguard.objects.filter(second_admin=True).exists()


def count_admins() -> int:
    return active_members().filter(role__in=[Role.OWNER, Role.ADMIN]).count()


def departure_warning() -> str:
    """What to tell whoever is about to remove or demote an admin. Empty if the rule would still work."""
    if not is_required() or count_admins() > 2:
        return ""
    return (
        "This team needs two admins to delete a conversation, to lift a hold, and to end that rule. With one "
        "left, none of it can be done until there is another, or the server's operator ends the rule."
    )


def can_second(actor: Actor, first_id: UUID) -> bool:
    """Whether the actor is an admin who is surely another person than the first."""
    return Scope.TENANT_WRITE in actor.scopes and not sponsors.could_be_one_person(
        first_id, actor.principal.id
    )


def require_second(actor: Actor, first_id: UUID) -> None:
    if not can_second(actor, first_id):
        raise Refusal("approval_required", NOT_INDEPENDENT, status=409)


def lock_safeguard(tenant_id: UUID) -> Safeguard:
    """Locks the tenant's rule: after a conversation's lock, and before the audit chain's."""
    return Safeguard.objects.select_for_update().get_or_create(tenant_id=tenant_id)[0]


@transaction.atomic
def require_second_admin(*, actor: Actor, reason: str) -> str:
    """Turns the rule on. Also turns down a request to end the rule."""
    actor.require(Scope.TENANT_WRITE)
    safeguard = lock_safeguard(actor.tenant_id)
    if not safeguard.second_admin and count_admins() < 2:
        raise Refusal("one_admin", "This tenant has only one admin. Make someone else an admin first.")
    safeguard.second_admin, safeguard.end_requested_by = True, None
    safeguard.save()
    actor.audit("second_admin.required", safeguard.tenant, reason=reason)
    return "Every deletion now needs a second admin."


@transaction.atomic
def end_second_admin(*, actor: Actor, reason: str) -> str:
    """Asks to end the rule, or agrees to it. One admin could otherwise end it and then delete alone."""
    actor.require(Scope.TENANT_WRITE)
    safeguard = lock_safeguard(actor.tenant_id)
    first = safeguard.end_requested_by
    if safeguard.second_admin and first in {None, actor.principal}:
        safeguard.end_requested_by = actor.principal
        safeguard.save()
        actor.audit("second_admin.end_requested", safeguard.tenant, reason=reason)
        return "The rule ends once another admin agrees."
    if safeguard.second_admin and first:
        require_second(actor, first.id)
        safeguard.second_admin, safeguard.end_requested_by = False, None
        safeguard.save()
        actor.audit("second_admin.ended", safeguard.tenant, reason=reason, requested_by=str(first))
    return "A deletion no longer needs a second admin."


@transaction.atomic
def end_by_operator(*, tenant: Tenant, reason: str) -> None:
    """Ends the rule with no second admin, for a tenant that has lost its other ones."""
    if not reason.strip():
        raise invalid("reason", "Give a reason. It goes into the audit log.")
    safeguard = lock_safeguard(tenant.id)
    if not safeguard.second_admin:
        raise Refusal(
            "not_required", f"The tenant {tenant.slug} does not require a second admin.", status=409
        )
    safeguard.second_admin, safeguard.end_requested_by = False, None
    safeguard.save()
    log.record(
        tenant_id=tenant.id,
        who=log.OPERATOR,
        action="second_admin.ended",
        target=tenant,
        reason=reason.strip(),
        admins=count_admins(),
    )
