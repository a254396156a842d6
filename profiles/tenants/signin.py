"""Signing in, which tenants a browser session reaches, and which it is in."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from allauth.account import signals
from django.contrib import auth
from django.contrib.auth.signals import user_logged_in, user_logged_out
from django.contrib.sessions.backends.base import SessionBase
from django.db import transaction
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone

from profiles.tenants import passwords
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.client_address import client_address
from profiles.tenants.errors import forbidden, not_found
from profiles.tenants.members import memberships
from profiles.tenants.models import Principal, Tenant, User
from profiles.tenants.scopes import Role
from profiles.tenants.suspension import require_not_suspended

SESSION_TENANT = "tenant"
SESSION_BEGAN = "began"
SESSION_ENTERED = "tenants_entered"
SESSION_ONLY_TENANT = "only_tenant"
SESSION_BYPASSED = "sso_bypassed"
SESSION_SECOND_FACTOR = "second_factor"
# Groups are read only at sign-in, so this is how long a change at the provider can go unseen.
SSO_LIFETIME = timedelta(hours=24)


def only_tenant(session: SessionBase) -> str:
    """The tenant whose provider began the session. Empty if the account's own password did."""
    return str(session.get(SESSION_ONLY_TENANT, ""))


def reachable(user: User, session: SessionBase) -> list[Principal]:
    return _not_suspended(_within_session(user, session))


def _not_suspended(mine: list[Principal]) -> list[Principal]:
    return [member for member in mine if not member.tenant.suspended_at]


def _within_session(user: User, session: SessionBase) -> list[Principal]:
    mine = [member for member in memberships(user) if not _has_ended(session, member)]
    if tenant := only_tenant(session):
        return [member for member in mine if str(member.tenant_id) == tenant]
    # A suspended tenant opens to nobody. It stays here so that its members are told why.
    return [each for each in mine if each.tenant.suspended_at or not needs_sso(each.tenant, each.role)]


def _has_ended(session: SessionBase, member: Principal) -> bool:
    began: float = session.get(SESSION_BEGAN, 0)
    return member.sessions_ended_at is not None and began < member.sessions_ended_at.timestamp()


def needs_sso(tenant: Tenant, role: str) -> bool:
    """Whether a password does not open the tenant. An owner's does, for when the provider is down."""
    return tenant.require_sso and role != Role.OWNER


def closed_to_password(user: User, session: SessionBase) -> list[Tenant]:
    """The person's tenants that a session begun with a password lacks, since they require single sign-on."""
    mine = [] if only_tenant(session) else _not_suspended(memberships(user))
    return [member.tenant for member in mine if needs_sso(member.tenant, member.role)]


def require_password_sign_in(session: SessionBase) -> None:
    """Refuses a session that a provider began."""
    if only_tenant(session):
        raise forbidden(
            "You came in by one team's single sign-on, which does not allow this. Sign out, and sign in "
            "with your password. If you have none, an admin can make you a set-password link."
        )


def owed_step(user: User, session: SessionBase, mine: list[Principal]) -> str:
    """What must happen before the session counts: `code`, `enrol`, `sign_in` again, or nothing."""
    if session.get(SESSION_SECOND_FACTOR, "") != _factor_stamp(user):
        return "code" if user.second_factor_at else "sign_in"
    if user.second_factor_at is None and any(member.tenant.require_second_factor for member in mine):
        return "enrol"
    return ""


def pass_second_factor(request: HttpRequest, user: User) -> None:
    request.session.cycle_key()
    request.session[SESSION_SECOND_FACTOR] = _factor_stamp(user)
    if reachable(user, request.session):
        switch_tenant(request=request, user=user, tenant="")


def sign_in_to_one_tenant(request: HttpRequest, user: User, tenant_id: UUID) -> None:
    auth.logout(request)
    request.only_tenant = str(tenant_id)  # type: ignore[attr-defined]
    auth.login(request, user)
    request.session.set_expiry(SSO_LIFETIME)


def actor_for_session(*, user: User, session: SessionBase, address: str, tenant: str = "") -> Actor | None:
    """Returns who the session acts as. `tenant` lets a tab stay in its tenant while another tab switches."""
    mine = _within_session(user, session)
    member = _choose(mine, session, tenant)
    if member is None or owed_step(user, session, _not_suspended(mine)):
        return None
    require_not_suspended(member.tenant)
    actor = Actor(member, address)
    # However a session reaches a tenant, that tenant's log shows the sign-in.
    _audit_once(actor, "member.signed_in", session, SESSION_ENTERED)
    if member.tenant.require_sso and not only_tenant(session):
        _audit_once(actor, "sso.bypassed", session, SESSION_BYPASSED)
    return actor


def _audit_once(actor: Actor, action: str, session: SessionBase, key: str) -> None:
    """Records the action once for each session and tenant."""
    if str(actor.tenant_id) not in (recorded := session.get(key, [])):
        actor.audit(action, actor.principal)
        session[key] = [*recorded, str(actor.tenant_id)]
        session.save()


@transaction.atomic
def switch_tenant(*, request: HttpRequest, user: User, tenant: str) -> Principal:
    """Moves the session into a tenant: with an empty `tenant`, the one last used."""
    member = _choose(_within_session(user, request.session), request.session, tenant)
    if member is None:
        raise not_found("tenant")
    require_not_suspended(member.tenant)
    request.session[SESSION_TENANT] = str(member.tenant_id)
    if actor_for_session(user=user, session=request.session, address=client_address(request)):
        member.entered_at = timezone.now()
        member.save(update_fields=["entered_at"])
    return member


def _choose(mine: list[Principal], session: SessionBase, tenant: str) -> Principal | None:
    """A suspended tenant is chosen only by name, or if there is no other."""
    mine = mine if tenant else _not_suspended(mine) or mine
    by_tenant = {str(member.tenant_id): member for member in mine}
    if tenant:
        return by_tenant.get(tenant.strip().lower())
    return by_tenant.get(session.get(SESSION_TENANT, "")) or next(iter(mine), None)


def _factor_stamp(user: User) -> str:
    return str(user.second_factor_at.timestamp()) if user.second_factor_at else ""


@receiver(user_logged_in)
def _signed_in(request: HttpRequest, user: User, **kwargs: Any) -> None:
    request.session[SESSION_BEGAN] = timezone.now().timestamp()
    request.session.pop(SESSION_ENTERED, None)
    request.session.pop(SESSION_BYPASSED, None)
    request.session.pop(SESSION_SECOND_FACTOR, None)
    request.session[SESSION_ONLY_TENANT] = getattr(request, "only_tenant", "")
    if reachable(user, request.session):
        switch_tenant(request=request, user=user, tenant="")


@receiver(user_logged_out)
def _signed_out(request: HttpRequest, user: User | None, **kwargs: Any) -> None:
    # Django ends the session only after this signal, too late for the check that follows.
    request.session.flush()
    for member in memberships(user) if user else []:
        announce_access_change(member.id)


@receiver(signals.password_changed)
def _password_changed(request: HttpRequest, user: User, **kwargs: Any) -> None:
    passwords.password_changed(user, address=client_address(request))
