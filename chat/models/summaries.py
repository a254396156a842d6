"""Summaries, which stand in for the messages that a request no longer shows."""

from django.db import models

from chat.models.conversations import Conversation, Message
from profiles.tenants.models import PublicRow


class Summary(PublicRow):
    """One compaction, or one attempt at it.

    The summary in use is the committed one, not rolled back, whose `through` is furthest along the
    path to the head; among corrections of it, the last committed.
    """

    class Status(models.TextChoices):
        PREPARING = "preparing"
        PREPARED = "prepared"
        COMMITTED = "committed"
        REJECTED = "rejected"
        FAILED = "failed"

    class Origin(models.TextChoices):
        AUTOMATIC = "automatic"
        MANUAL = "manual"
        EXTERNAL = "external"
        CORRECTION = "correction"

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=16, choices=Status, default=Status.PREPARING)
    origin = models.CharField(max_length=16, choices=Origin)
    # It was written from `base` and the messages from `from_seq` to `through`.
    base = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    from_seq = models.PositiveBigIntegerField()
    through = models.ForeignKey(
        Message, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    through_seq = models.PositiveBigIntegerField()
    text = models.TextField(blank=True)
    # A list of {value, text, rank, carried}.
    facts = models.JSONField(default=list)
    # A list of {name, passed, detail}.
    gates = models.JSONField(default=list)
    # What an external summariser is asked, until it has answered.
    prompt = models.TextField(blank=True)
    source_tokens = models.PositiveBigIntegerField(default=0)
    model = models.CharField(max_length=200, blank=True)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(blank=True)
    committed_at = models.DateTimeField(null=True)
    rolled_back = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "summaries"
        indexes = [
            models.Index(fields=["conversation", "created_at"], name="summary_newest"),
            models.Index(
                fields=["conversation", "status", "through_seq", "committed_at"], name="summary_furthest"
            ),
        ]
