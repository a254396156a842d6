"""Where a tenant's events are sent, and the record of each sending."""

from django.db import models
from django.utils import timezone

from profiles.sealed import SealedField
from profiles.tenants.models import Principal, PublicRow


class Webhook(PublicRow):
    class Event(models.TextChoices):
        TURN_ENDED = "turn.ended"
        CALL_WAITING = "tool_call.waiting"
        SESSION_REPORTED = "session.reported"
        ARCHIVE_STORED = "archive.stored"
        ARCHIVE_RESTORED = "archive.restored"
        ARCHIVE_FAILED = "archive.failed"
        AUDIT_RECORDED = "audit.recorded"

    name = models.CharField(max_length=100, blank=True)
    # Many receivers keep a secret in their address.
    sealed_url = SealedField(editable=False)
    sealed_secret = SealedField(editable=False)
    # The secret before the last change, which signs too until the time below.
    sealed_former_secret = SealedField(blank=True, editable=False)
    former_secret_until = models.DateTimeField(null=True)
    events = models.JSONField(default=list)
    # If set, only the events of this member's or service's work are sent.
    member = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    enabled = models.BooleanField(default=True)
    # Why the server switched it off, as a code.
    problem = models.CharField(max_length=32, blank=True)
    # The admin who last chose its address or switched it on, with which token, and when. It ends with
    # their authority.
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    made_with = models.UUIDField(null=True)
    owned_since = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["tenant"], name="webhook_of_tenant")]


class Delivery(PublicRow):
    """One event for one webhook. Its id is the `webhook-id` of every attempt."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    # With a constraint, deleting a webhook could fail the turn that is writing a delivery for it.
    webhook = models.ForeignKey(
        Webhook, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    event = models.CharField(max_length=32)
    data = models.JSONField(default=dict)
    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    # When it is next tried or, during an attempt, when another process may take it over. Null once it ended.
    due_at = models.DateTimeField(null=True)
    lease = models.UUIDField(null=True)
    # Since it was last queued. It sets the pause before the next attempt.
    failures = models.PositiveIntegerField(default=0)
    # The latest attempts: a list of {at, status, error, milliseconds}.
    attempts = models.JSONField(default=list)

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "-created_at"], name="delivery_newest"),
            models.Index(
                fields=["webhook", "due_at"], condition=models.Q(due_at__isnull=False), name="delivery_due"
            ),
            models.Index(fields=["created_at"], name="delivery_oldest"),
        ]
