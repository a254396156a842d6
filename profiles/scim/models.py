from typing import Any

from django.db import models
from django.dispatch import receiver
from django.utils import timezone

from profiles.tenants.members import came_back
from profiles.tenants.models import Principal, TenantRow

LONGEST_VALUE = 512


class ScimUser(TenantRow):
    """What the identity provider has said about a member. One that it has never written has no row."""

    principal = models.OneToOneField(Principal, models.PROTECT, primary_key=True, related_name="scim")
    attributes = models.JSONField(default=dict)
    # The member is inactive by SCIM's word and not by an admin's, so SCIM may undo that.
    deactivated = models.BooleanField(default=False)
    # After a DELETE, SCIM no longer shows the member.
    deleted = models.BooleanField(default=False)
    updated_at = models.DateTimeField(default=timezone.now)


class ScimValue(TenantRow):
    """One value of a user's attributes, in the form in which filters compare it."""

    user = models.ForeignKey(ScimUser, models.CASCADE, related_name="+")
    attribute = models.CharField(max_length=128)
    value = models.CharField(max_length=LONGEST_VALUE)
    # Of an entry in a list, such as one of `emails`.
    type = models.CharField(max_length=LONGEST_VALUE, blank=True)
    primary = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["tenant", "attribute", "value"], name="scim_users_by_value")]


@receiver(came_back)
def _end_deactivation(member: Principal, **kwargs: Any) -> None:
    """An invitation ends it too, or SCIM could later undo an admin's removal."""
    ScimUser.objects.filter(principal=member).update(deactivated=False)
