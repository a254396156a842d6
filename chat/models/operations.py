"""Rows about the work on a conversation, as opposed to what it says."""

from uuid import UUID

from django.db import models
from django.utils import timezone

from chat.models.conversations import Conversation
from profiles.tenants.models import Principal, PublicRow, TenantRow


class Job(PublicRow):
    """Work that is waiting (no lease) or running. The row is deleted with the work's last write."""

    kind = models.CharField(max_length=32)
    subject_id = models.UUIDField(db_index=True)
    conversation = models.ForeignKey(Conversation, models.PROTECT, null=True, related_name="+")
    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    holds_slot = models.BooleanField(default=False)
    lease = models.UUIDField(null=True)
    # By the database's clock: the lease's end or, for a waiting job, the time to dispatch it again.
    due_at = models.DateTimeField(db_index=True)
    # How often it has been started, and how often in a row it has raised an error.
    attempts = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    stop_requested = models.BooleanField(default=False)
    # It waits for a person: it keeps the slot, and no worker takes it.
    parked = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"], condition=models.Q(holds_slot=True), name="one_writer"
            )
        ]

    @property
    def required_conversation_id(self) -> UUID:
        """For a kind of job that always has a conversation."""
        assert self.conversation_id
        return self.conversation_id


class Event(TenantRow):
    """Holds the id of what changed. Its data is read from that row when it is sent."""

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+", db_index=False)
    seq = models.PositiveBigIntegerField()
    type = models.CharField(max_length=64)
    subject_id = models.UUIDField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "seq"], name="event_numbered")]
