"""Telling people that a conversation, a session or a project was shared with them."""

from chat.models import Notification, Share
from chat.notifications.notify import Kind, mark_read, notify, people
from profiles.tenants.actor import Actor
from profiles.tenants.groups import members_of
from profiles.tenants.models import PublicRow


def tell(actor: Actor, target: PublicRow, share: Share) -> None:
    """A share with a group or the tenant reaches each member's inbox, and is mailed to nobody."""
    to = [share.principal_id] if share.principal_id else people(share.group_id)
    mail = share.principal_id is not None
    notify(Kind.SHARED, to=to, about=target, by=actor.principal.id, mail=mail, access=share.access)


def withdraw(target: PublicRow, share: Share) -> None:
    """Marks what was told of a share as read, so that one made by mistake is not mailed."""
    told = Notification.objects.filter(kind=Kind.SHARED, subject_id=target.id)
    if share.group_id:
        told = told.filter(recipient__in=members_of(share.group_id))
    mark_read(told.filter(recipient=share.principal_id) if share.principal_id else told)
