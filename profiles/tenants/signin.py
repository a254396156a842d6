"""Signing in, and which tenant a browser session is in."""

from typing import Any

from allauth.account import signals
from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.internal.httpkit import get_client_ip
from django.contrib.auth.signals import user_logged_in, user_logged_out
from django.contrib.sessions.backends.base import SessionBase
from django.db import transaction
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone

from profiles.tenants import passwords
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.errors import not_found
from profiles.tenants.members import memberships
from profiles.tenants.models import Principal, User

SESSION_TENANT = "tenant"
SESSION_ENTERED = "tenants_entered"


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False


def client_address(request: HttpRequest) -> str:
    return str(get_client_ip(request) or "")


def actor_for_session(*, user: User, session: SessionBase, address: str, tenant: str = "") -> Actor | None:
    """`tenant` lets a tab stay in its tenant while another tab switches."""
    mine = {str(member.tenant_id): member for member in memberships(user)}
    if tenant:
        member = mine.get(tenant.strip().lower())
    else:
        member = mine.get(session.get(SESSION_TENANT, "")) or next(iter(mine.values()), None)
    if member is None:
        return None
    actor = Actor(member, address)
    entered = session.get(SESSION_ENTERED, [])
    if str(member.tenant_id) not in entered:
        # However a session reaches a tenant, that tenant's log shows the sign-in.
        actor.audit("member.signed_in", member)
        session[SESSION_ENTERED] = [*entered, str(member.tenant_id)]
        session.save()
    return actor


@transaction.atomic
def switch_tenant(*, request: HttpRequest, user: User, tenant: str) -> Principal:
    """With an empty `tenant`, enters the one last used."""
    actor = actor_for_session(
        user=user, session=request.session, address=client_address(request), tenant=tenant
    )
    if actor is None:
        raise not_found("tenant")
    request.session[SESSION_TENANT] = str(actor.tenant_id)
    actor.principal.entered_at = timezone.now()
    actor.principal.save(update_fields=["entered_at"])
    return actor.principal


@receiver(user_logged_in)
def _signed_in(request: HttpRequest, user: User, **kwargs: Any) -> None:
    request.session.pop(SESSION_ENTERED, None)
    if memberships(user):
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
