"""Switching off a webhook whose owner's authority has ended, so that a leaver's address hears no more."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.dispatch import receiver

from chat.jobs.retries import SERVER
from chat.models import Webhook
from chat.notifications.notify import Kind, admins, notify
from profiles.audit import log
from profiles.tenants.actor import access_changed
from profiles.tenants.models import Token
from profiles.tenants.scopes import ROLE_SCOPES, Scope
from profiles.tenants.scoping import all_tenants, tenant_scope

PROBLEMS = {
    "gone": "The receiver answered 410 Gone.",
    "owner_left": "The admin who set it up is an admin no longer.",
    "credential_revoked": "The token or the password with which it was set up has ended.",
    "key_lost": "Its address and secret were lost with the server's encryption key. Make a new webhook.",
}


def switch_off_if_lapsed(webhook: Webhook) -> bool:
    """Returns whether it had lapsed."""
    if problem := _problem_of(webhook):
        switch_off(webhook, problem)
    return bool(problem)


@transaction.atomic
def switch_off(webhook: Webhook, problem: str) -> None:
    """Switches it off and tells the admins, unless one of them has taken it over meanwhile."""
    unchanged = Webhook.objects.filter(pk=webhook.pk, enabled=True, owned_since=webhook.owned_since)
    if unchanged.update(enabled=False, problem=problem):
        notify(Kind.WEBHOOK_FAILING, to=admins(), about=webhook, problem=problem)
        log.record(
            tenant_id=webhook.tenant_id,
            who=SERVER,
            action="webhook.switched_off",
            target=webhook,
            problem=problem,
        )


def _problem_of(webhook: Webhook) -> str:
    owner = webhook.owner
    if not (webhook.sealed_url and webhook.sealed_secret):
        return "key_lost"
    if not owner.is_active or Scope.TENANT_WRITE not in ROLE_SCOPES[owner.role]:
        return "owner_left"
    if webhook.made_with:
        # A new password revokes the tokens that should end with it.
        ended = not Token.objects.filter(pk=webhook.made_with, revoked_at=None).exists()
    else:
        ended = owner.reset_at is not None and owner.reset_at > webhook.owned_since
    return "credential_revoked" if ended else ""


@receiver(access_changed)
def _access_changed(principal_id: UUID, **kwargs: Any) -> None:
    """Shows a lapse at once. The sender checks too, since a crash can lose this signal."""
    with all_tenants():
        owned = list(Webhook.objects.filter(owner_id=principal_id, enabled=True))
    for webhook in owned:
        with tenant_scope(webhook.tenant_id):
            switch_off_if_lapsed(webhook)
