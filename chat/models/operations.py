"""Rows about the work on a conversation, as opposed to what it says."""

from django.db import models
from django.utils import timezone

from chat.models.conversations import Conversation
from profiles.tenants.models import Principal, PublicRow, TenantRow


class Job(PublicRow):
    """Work that is waiting (no lease) or running. The row is deleted with the work's last write."""

    kind = models.CharField(max_length=32)
    subject_id = models.UUIDField(db_index=True)
    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+")
    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    holds_slot = models.BooleanField(default=False)
    lease = models.UUIDField(null=True)
    # When the sweeper steps in: the lease's end or, for a waiting job, the time to dispatch it again.
    due_at = models.DateTimeField(db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    stop_requested = models.BooleanField(default=False)
    # It waits for a person: it keeps the slot, and no worker takes it.
    parked = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"], condition=models.Q(holds_slot=True), name="one_writer"
            )
        ]


class Event(TenantRow):
    """Holds the id of what changed. Its data is read from that row when it is sent."""

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+", db_index=False)
    seq = models.PositiveBigIntegerField()
    type = models.CharField(max_length=64)
    subject_id = models.UUIDField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "seq"], name="event_numbered")]


class ModelCall(PublicRow):
    """The usage of one call. It holds plain ids, so it outlives the conversation and the profile."""

    class Purpose(models.TextChoices):
        TURN = "turn"
        SUMMARY = "summary"
        TITLE = "title"

    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    conversation_id = models.UUIDField(null=True, db_index=True)
    turn_id = models.UUIDField(null=True)
    profile_id = models.UUIDField()
    model = models.CharField(max_length=200)
    purpose = models.CharField(max_length=16, choices=Purpose)
    prompt_tokens = models.PositiveBigIntegerField()
    completion_tokens = models.PositiveBigIntegerField()
    estimated = models.BooleanField()
    # In billionths, at the prices of the time; null where the profile had none.
    cost_nanos = models.PositiveBigIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "created_at"], name="model_call_time"),
            models.Index(fields=["principal", "created_at"], name="model_call_own"),
        ]
