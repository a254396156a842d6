"""Telling people that a quota nears its end, and that it has ended: once each, in a month."""

from uuid import UUID

from chat.models import Notification
from chat.notifications.notify import Kind, admins, id_for, notify
from chat.usage.allowance import WARN_PERCENT, allowance_of
from profiles.tenants.models import Group, Principal


def warn_if_low(principal_id: UUID) -> None:
    """Call it once a call is settled. The admins hear of all but a person's own quota."""
    allowance = allowance_of(principal_id)
    for limit in allowance.limits:
        whose = principal_id if limit.subject == "member" else limit.group or limit.subject
        key = f"{allowance.resets_at} {whose} {limit.measure} {limit.limit} {limit.percent >= 100}"
        if limit.percent < WARN_PERCENT or Notification.objects.filter(pk=id_for(principal_id, key)).exists():
            continue
        caller, percent = Principal.objects.get(pk=principal_id), min(limit.percent, 100)
        to = [principal_id, *(admins() if limit.subject != "member" else ())]
        about = Group.objects.filter(pk=limit.group).first() if limit.group else None
        notify(Kind.QUOTA, to=to, about=about or caller, once=key, whose=limit.subject, percent=percent)
        if limit.subject == "member" and caller.user_id is None:
            notify(
                Kind.QUOTA,
                to=admins(),
                about=caller,
                by=caller.id,
                once=key,
                whose="service",
                percent=percent,
            )
