"""The notifications that a caller has, and marking them as read."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.models import Notification
from chat.notifications import notify, wording
from profiles.tenants.actor import Actor
from profiles.tenants.errors import not_found
from profiles.tenants.scopes import Scope

MOST_COUNTED = 1000


def notifications_of(actor: Actor) -> QuerySet[Notification]:
    """What was told to an admin is hidden from one who is an admin no longer."""
    actor.require(Scope.CONVERSATIONS_READ)
    own = Notification.objects.filter(recipient=actor.principal)
    return own if Scope.TENANT_WRITE in actor.scopes else own.exclude(kind__in=wording.FOR_ADMINS)


def access_notification(*, actor: Actor, notification_id: UUID) -> Notification:
    for notification in notifications_of(actor).filter(pk=notification_id):
        return notification
    raise not_found("notification")


def count_unread(actor: Actor) -> int:
    return notifications_of(actor).filter(read_at=None)[:MOST_COUNTED].count()


@transaction.atomic
def set_read(*, actor: Actor, notification_id: UUID, read: bool) -> None:
    one = Notification.objects.filter(pk=access_notification(actor=actor, notification_id=notification_id).pk)
    if read:
        notify.mark_read(one)
    elif one.update(read_at=None):
        notify.announce({actor.principal.id})


@transaction.atomic
def read_all(*, actor: Actor, through: datetime | None = None) -> None:
    """With `through`, what has arrived since the caller last looked stays unread."""
    unread = notifications_of(actor).filter(read_at=None)
    if through:
        unread = unread.filter(created_at__lte=through)
    # A turn that settles several locks them in an order of its own, so waiting for one could deadlock.
    free = unread.select_for_update(skip_locked=True).values("pk")
    notify.mark_read(Notification.objects.filter(pk__in=free))
