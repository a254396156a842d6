"""An admin's changes to the tenant's webhooks."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from chat.models import Delivery, Webhook
from chat.notifications.notify import Kind, settle
from chat.webhooks import lapses, outbox, signing
from profiles.addresses import BadAddress, origin, parse_url
from profiles.guard import EndpointRefused
from profiles.sealed import read_secret, store_secret
from profiles.tenants import revocation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Principal, Token
from profiles.tenants.scopes import Scope

MOST_WEBHOOKS = 10
FORMER_SECRET_SIGNS = timedelta(hours=24)
PING = "ping"


def webhooks(actor: Actor) -> QuerySet[Webhook]:
    """A webhook tells what the audit log does, so a token needs that scope too."""
    actor.require(Scope.TENANT_WRITE)
    actor.require(Scope.AUDIT_READ)
    return Webhook.objects.all()


def access_webhook(*, actor: Actor, webhook_id: UUID) -> Webhook:
    for webhook in webhooks(actor).filter(pk=webhook_id):
        return webhook
    raise not_found("webhook")


@transaction.atomic
def create_webhook(*, actor: Actor, values: Mapping[str, Any]) -> tuple[Webhook, str]:
    """Returns the webhook and its secret."""
    revocation.lock_credential(actor)
    if webhooks(actor).count() >= MOST_WEBHOOKS:
        raise Refusal("too_many_webhooks", f"A tenant has at most {MOST_WEBHOOKS} webhooks.", status=409)
    webhook, secret = Webhook(tenant_id=actor.tenant_id), signing.new_secret()
    store_secret(webhook, "sealed_secret", secret)
    _apply(actor, webhook, values)
    actor.audit("webhook.created", webhook, **_terms(webhook))
    return webhook, secret


@transaction.atomic
def change_webhook(*, actor: Actor, webhook_id: UUID, values: Mapping[str, Any]) -> Webhook:
    """A new address, or switching it on, makes the actor its owner, and what waits for it due at once."""
    webhook = _lock(actor, webhook_id)
    if not webhook.sealed_secret:
        raise Refusal("key_lost", lapses.PROBLEMS["key_lost"], status=409)
    before, owned_since = _terms(webhook), webhook.owned_since
    _apply(actor, webhook, values)
    taken_over = webhook.owned_since != owned_since
    if taken_over:
        waiting = Delivery.objects.filter(webhook=webhook, due_at__isnull=False, lease=None)
        waiting.update(due_at=timezone.now())
        settle(Kind.WEBHOOK_FAILING, webhook)
        outbox.wake_senders()
    if taken_over or _terms(webhook) != before:
        actor.audit("webhook.changed", webhook, before=before, after=_terms(webhook))
    return webhook


@transaction.atomic
def renew_secret(*, actor: Actor, webhook_id: UUID) -> tuple[Webhook, str]:
    """Replaces the secret. The former one signs too for a day, so that the receiver can change over."""
    webhook, secret = _lock(actor, webhook_id), signing.new_secret()
    store_secret(webhook, "sealed_former_secret", read_secret(webhook, "sealed_secret"))
    store_secret(webhook, "sealed_secret", secret)
    webhook.former_secret_until = timezone.now() + FORMER_SECRET_SIGNS
    webhook.save()
    actor.audit("webhook.secret_renewed", webhook)
    return webhook, secret


@transaction.atomic
def remove_webhook(*, actor: Actor, webhook_id: UUID) -> None:
    """Removes it. Its deliveries, which may be many, are left to the pruning."""
    webhook = _lock(actor, webhook_id)
    Webhook.objects.filter(pk=webhook.pk).delete()
    settle(Kind.WEBHOOK_FAILING, webhook)
    actor.audit("webhook.removed", webhook, name=webhook.name)


@transaction.atomic
def ping(*, actor: Actor, webhook_id: UUID) -> Delivery:
    webhook = _enabled(access_webhook(actor=actor, webhook_id=webhook_id))
    data = {"webhook_id": webhook.id}
    return outbox.add_delivery(tenant_id=actor.tenant_id, webhook_id=webhook.id, event=PING, data=data)


@transaction.atomic
def resend(*, actor: Actor, webhook_id: UUID, delivery_id: UUID | None = None) -> int:
    """Queues one delivery again or, with none, all that have not arrived. Returns how many."""
    webhook = _enabled(access_webhook(actor=actor, webhook_id=webhook_id))
    found = Delivery.objects.filter(webhook=webhook)
    found = found.filter(pk=delivery_id) if delivery_id else found.exclude(status=Delivery.Status.DELIVERED)
    count = found.update(status=Delivery.Status.PENDING, due_at=timezone.now(), lease=None, failures=0)
    if delivery_id and not count:
        raise not_found("delivery")
    outbox.wake_senders()
    return count


def _enabled(webhook: Webhook) -> Webhook:
    if not webhook.enabled:
        raise Refusal("webhook_off", "This webhook is switched off. Switch it on first.", status=409)
    return webhook


def _lock(actor: Actor, webhook_id: UUID) -> Webhook:
    revocation.lock_credential(actor)
    for webhook in webhooks(actor).select_for_update().filter(pk=webhook_id):
        return webhook
    raise not_found("webhook")


def _apply(actor: Actor, webhook: Webhook, values: Mapping[str, Any]) -> None:
    former_url = read_secret(webhook, "sealed_url")
    url = _checked_url(values["url"]) if "url" in values else former_url
    member_id = values.get("member_id", webhook.member_id)
    if member_id and not Principal.objects.filter(pk=member_id).exists():
        raise invalid("member", "No such member or service.")
    if url != former_url or (values.get("enabled") and not webhook.enabled):
        store_secret(webhook, "sealed_url", url)
        webhook.owner, webhook.made_with = actor.principal, actor.token_id
        webhook.owned_since, webhook.problem = timezone.now(), ""
        if actor.token:
            Token.objects.filter(pk=actor.token.id).update(made_webhook=True)
    webhook.name = values.get("name", webhook.name)
    webhook.events = sorted(set(values.get("events", webhook.events)))
    webhook.member_id, webhook.enabled = member_id, values.get("enabled", webhook.enabled)
    webhook.save()


def _checked_url(text: str) -> str:
    try:
        url = parse_url(text).with_fragment(None)
        settings.XSESSION_ENDPOINT_POLICY.check_url(str(url))
    except (BadAddress, EndpointRefused) as problem:
        raise invalid("url", str(problem)) from None
    if url.user or url.password:
        raise invalid("url", "Leave the user and password out of the address. The signature shows who sends.")
    return str(url)


def _terms(webhook: Webhook) -> dict[str, Any]:
    """What the audit log says of it: of the address, only the host."""
    url = read_secret(webhook, "sealed_url")
    return {
        "name": webhook.name,
        "origin": url and origin(url),
        "events": webhook.events,
        "member": webhook.member_id,
        "enabled": webhook.enabled,
    }
