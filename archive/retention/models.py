from typing import ClassVar, Self

from django.db import models
from django.utils import timezone
from django_scopes import ScopedManager

from chat.models import Conversation
from profiles.tenants.models import Principal, PublicRow, Tenant


class Policy(PublicRow):
    """It archives, and it queues for review. Nothing in it can delete."""

    name = models.CharField(max_length=100)
    # Without one, it covers everyone.
    member = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    archive_after_days = models.PositiveIntegerField(null=True)
    review_after_days = models.PositiveIntegerField(null=True)
    enabled = models.BooleanField(default=True)
    last_run_at = models.DateTimeField("last run", null=True)

    class Meta:
        verbose_name_plural = "policies"

    def __str__(self) -> str:
        return self.name


class Hold(PublicRow):
    """On one conversation, on all that a member owns or, with neither, on the whole tenant."""

    # A plain id: a lifted hold stays on record after its conversation is gone.
    conversation_id = models.UUIDField(null=True, db_index=True)
    member = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+")
    reason = models.TextField()
    placed_by = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    # Under the second-admin rule, the first of the two who lift it.
    lift_requested_by = models.ForeignKey(
        Principal, models.PROTECT, null=True, related_name="+", db_index=False
    )
    lifted_by = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    lifted_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "legal hold"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(conversation_id=None) | models.Q(member=None), name="hold_covers_one_thing"
            )
        ]

    def __str__(self) -> str:
        if self.conversation_id:
            return f"Conversation {self.conversation_id}"
        return f"Everything of {self.member}" if self.member else "The whole tenant"


class Review(PublicRow):
    """A conversation's place in the review queue."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="+")
    reason = models.TextField()
    keep_until = models.DateField(null=True)
    requested_by = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    # The conversation's `last_seq` at the request. Nobody asked to delete what was said after that.
    requested_seq = models.PositiveBigIntegerField(null=True)

    @property
    def awaits_approval(self) -> bool:
        return self.requested_seq == self.conversation.last_seq

    @property
    def is_kept(self) -> bool:
        return self.keep_until is not None and self.keep_until > timezone.localdate()


class Safeguard(models.Model):
    """A tenant's rule for deletion. Its row is also the lock between deletions and new holds."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    second_admin = models.BooleanField(default=False)
    end_requested_by = models.ForeignKey(
        Principal, models.PROTECT, null=True, related_name="+", db_index=False
    )

    objects: ClassVar[models.Manager[Self]] = ScopedManager(tenant="tenant_id")
