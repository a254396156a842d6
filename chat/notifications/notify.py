"""Putting a notification into people's inboxes. Call these in the transaction of the cause."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4, uuid5

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from chat import bus
from chat.models import Conversation, Notification
from profiles.tenants.actor import access_changed
from profiles.tenants.groups import members_of
from profiles.tenants.models import Principal, PublicRow
from profiles.tenants.scopes import Role

Kind = Notification.Kind
INBOXES = "inboxes"
"""The group of broadcasts that say whose inbox has changed."""


def notify(
    kind: Kind,
    *,
    to: Iterable[UUID],
    about: PublicRow,
    by: UUID | None = None,
    once: str = "",
    mail: bool = True,
    **details: str | int | None,
) -> None:
    """Tells the principals `to` of something that `by` did. `details` are codes and numbers, never text.

    It leaves out `by`, the inactive, and whoever has the same notification unread. With `once`, it leaves
    out whoever was ever told under that key instead.
    """
    recipients = set(
        Principal.objects.filter(pk__in=set(to) - {by}, is_active=True).values_list("pk", flat=True)
    )
    if not once:
        told = Notification.objects.filter(kind=kind, subject_id=about.id, read_at=None)
        recipients -= {each for each, said in told.values_list("recipient_id", "details") if said == details}
    mail_at = timezone.now() + timedelta(seconds=settings.XSESSION_MAIL_DELAY_SECONDS)
    rows = [
        Notification(
            id=id_for(recipient, once) if once else uuid4(),
            tenant_id=about.tenant_id,
            recipient_id=recipient,
            kind=kind,
            actor_id=by,
            subject_type=str(about._meta.model_name),
            subject_id=about.id,
            conversation_id=about.id
            if isinstance(about, Conversation)
            else vars(about).get("conversation_id"),
            details=details,
            mail_at=mail_at if mail and settings.XSESSION_MAIL_ENABLED else None,
        )
        for recipient in sorted(recipients)
    ]
    Notification.objects.bulk_create(rows, ignore_conflicts=True)
    announce(recipients)


def settle(kind: Kind, *about: PublicRow) -> None:
    """Marks everyone's notifications of these subjects as read, since they wait no longer."""
    if about:
        mark_read(Notification.objects.filter(kind=kind, subject_id__in=[row.id for row in about]))


def mark_read(notifications: QuerySet[Notification]) -> None:
    unread = notifications.filter(read_at=None)
    if recipients := set(unread.values_list("recipient_id", flat=True)):
        unread.update(read_at=timezone.now(), mail_at=None)
        announce(recipients)


def admins() -> list[UUID]:
    """The people who manage the tenant."""
    found = Principal.objects.filter(is_active=True, user__isnull=False, role__in=[Role.OWNER, Role.ADMIN])
    return list(found.values_list("pk", flat=True))


def people(group_id: UUID | None = None) -> list[UUID]:
    """The members of the tenant, or of one group, who can chat. Services are left out."""
    found = Principal.objects.filter(is_active=True, user__isnull=False).exclude(role=Role.AUDITOR)
    if group_id:
        found = found.filter(pk__in=members_of(group_id))
    return list(found.values_list("pk", flat=True))


def id_for(recipient_id: UUID, once: str) -> UUID:
    return uuid5(recipient_id, once)


def announce(recipients: set[UUID]) -> None:
    """Wakes the sockets of these inboxes, after the commit."""
    if recipients:
        broadcast = {"principals": [str(each) for each in recipients]}
        transaction.on_commit(lambda: bus.publish(INBOXES, broadcast))


@receiver(access_changed)
def _access_changed(principal_id: UUID, **kwargs: Any) -> None:
    """Has the principal's sockets prove their access again."""
    announce({principal_id})
