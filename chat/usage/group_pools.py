"""What a group has spent in a month: the calls that people made while they were in it."""

from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import BigIntegerField, Expression, Q, Subquery, Sum
from django.db.models.functions import Coalesce, Greatest
from django.dispatch import receiver
from django.utils import timezone

from chat.models import GroupOffset, Meter
from chat.usage.meter import month_of
from profiles.tenants.groups import members_changed
from profiles.tenants.models import Group, MembershipPeriod


def spent_in(group_id: UUID, measure: str, month: date) -> Expression:
    """An aggregate over the meters of the present month."""
    # Not `GroupMember`: an erasure deletes that row, and the calls still count.
    present = MembershipPeriod.objects.filter(group=group_id, left_at=None).values("principal")
    offset = Subquery(GroupOffset.objects.filter(group=group_id, month=month).values(measure))
    metered = Sum(measure, filter=Q(principal__in=present), default=0)
    # A call that was running as its caller joined may settle below its estimate.
    return Greatest(metered + Coalesce(offset, 0), 0, output_field=BigIntegerField())


@receiver(members_changed)
def _adjust_offset(group: Group, added: set[UUID], removed: set[UUID], **kwargs: Any) -> None:
    """Keeps the group's sum as it was. The tenant is locked."""
    month = month_of(timezone.now())
    if not (meters := Meter.objects.filter(month=month, principal__in=added | removed)):
        return
    offset, _ = GroupOffset.objects.get_or_create(tenant_id=group.tenant_id, group=group, month=month)
    for meter in meters:
        sign = 1 if meter.principal_id in removed else -1
        offset.tokens += sign * meter.tokens
        offset.cost_nanos += sign * meter.cost_nanos
    offset.save()
