"""Notes who leaves a group that has a least age, so that leaving lets nothing be deleted sooner."""

from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from archive.retention.models import GroupDeparture, Policy
from profiles.tenants.models import GroupMember


# The model's own signal: it is sent within the transaction, and for the members of a deleted group too.
@receiver(pre_delete, sender=GroupMember)
def _note_departure(instance: GroupMember, **kwargs: Any) -> None:
    for policy in Policy.objects.filter(group_id=instance.group_id, least_age_days__gt=0):
        GroupDeparture.objects.update_or_create(
            tenant_id=policy.tenant_id,
            policy=policy,
            member_id=instance.principal_id,
            defaults={"created_at": timezone.now()},
        )
