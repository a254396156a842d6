from django.db import models
from django.utils import timezone

from profiles.tenants.models import Principal, PublicRow


class LogicalSession(PublicRow):
    """A unit of work. Clients know its `key` as its id, which is unique among its creator's sessions."""

    key = models.CharField(max_length=200)
    creator = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    label = models.CharField(max_length=200, blank=True)
    objective = models.TextField(blank=True)
    status = models.CharField(max_length=32, default="active")
    progress = models.JSONField(default=dict)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "creator"], name="session_key_of_creator")]


class SessionReport(PublicRow):
    """What someone who works on a session had to say of it."""

    session = models.ForeignKey(LogicalSession, models.CASCADE, related_name="+", db_index=False)
    author = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    # The name of the token or app that it came through.
    client = models.CharField(max_length=100, blank=True)
    summary = models.TextField()
    status = models.CharField(max_length=32)

    class Meta:
        indexes = [models.Index(fields=["session", "-created_at"], name="session_report_newest")]
