"""Requiring single sign-on in a tenant. `profiles.tenants.signin` holds each browser to it."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import F, QuerySet

from profiles.identity.models import SignInProvider, Subject
from profiles.tenants import members
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.errors import invalid
from profiles.tenants.models import Principal, Tenant
from profiles.tenants.revocation import lock_tenant
from profiles.tenants.scopes import Role, Scope


def owners_with_password() -> QuerySet[Principal]:
    """Those who can enter while the provider is down."""
    return _with_password().filter(role=Role.OWNER, awaiting_link_since=None, user__is_active=True)


@transaction.atomic
def set_requirement(*, actor: Actor, required: bool) -> None:
    actor.require(Scope.TENANT_WRITE)
    tenant = lock_tenant()
    if tenant.require_sso == required:
        return
    if required:
        _refuse_lock_out(actor.principal)
        for member_id in _with_password().values_list("pk", flat=True):
            announce_access_change(member_id)
    Tenant.objects.update(require_sso=required)
    actor.audit("tenant.sso_required" if required else "tenant.sso_optional", tenant)


def _with_password() -> QuerySet[Principal]:
    return members.active_members().exclude(user__password__startswith=UNUSABLE_PASSWORD_PREFIX)


def _refuse_lock_out(asker: Principal) -> None:
    """Refuses unless the provider is known to work, and both the asker and an owner keep a way in."""
    provider = SignInProvider.objects.first()
    if provider is None:
        raise invalid("require_sso", "Set up single sign-on first.")
    arrived = Subject.objects.filter(issuer=provider.issuer).exclude(created_at__lt=F("principal__reset_at"))
    if asker.user_id and asker.role != Role.OWNER:
        arrived = arrived.filter(principal=asker)
    if not arrived.exists():
        raise invalid("require_sso", "Sign in through the provider once first, to show that it works.")
    if not owners_with_password().exists():
        raise invalid(
            "require_sso",
            "No owner has a password, which is the way in when the provider is down. Another owner, or the "
            "server's operator, can make a set-password link.",
        )
