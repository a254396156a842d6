from django.db import models

from chat.models import Conversation
from profiles.sealed import SealedField
from profiles.tenants.models import Principal, PublicRow


class Case(PublicRow):
    """One search across people. Its terms never change, so that its export can state them."""

    class Status(models.TextChoices):
        SEARCHING = "searching"
        READY = "ready"
        FAILED = "failed"

    name = models.CharField(max_length=200)
    reason = models.TextField()
    opened_by = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    # Ids of principals. Like each of the three below, it narrows nothing while it is empty.
    members = models.JSONField(default=list)
    query = models.TextField(blank=True)
    since = models.DateTimeField(null=True)
    until = models.DateTimeField(null=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.SEARCHING)
    # Counts of conversations, projects and so on.
    total = models.PositiveBigIntegerField(default=0)
    searched = models.PositiveBigIntegerField(default=0)
    # Where to resume: the kind and the id of the last thing that was searched.
    last_kind = models.CharField(max_length=32, blank=True)
    last_id = models.UUIDField(null=True)
    # As many as the search found. Some may have gone since, with what they were found in.
    hit_count = models.PositiveBigIntegerField(default=0)
    # What could not be searched: how many, and the first of them as {kind, id, message}.
    problem_count = models.PositiveBigIntegerField(default=0)
    problems = models.JSONField(default=list)
    ended_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def progress(self) -> float:
        return 1 if self.status == self.Status.READY else min(self.searched / (self.total or 1), 0.99)


class Hit(PublicRow):
    """One text that a case found. `created_at` is when that was written."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveBigIntegerField()
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    # Who wrote or uploaded it, where that is recorded.
    author_id = models.UUIDField(null=True)
    # What an export holds whole: a conversation, a project, a session, or a thing that is part of none.
    subject_kind = models.CharField(max_length=32)
    subject_id = models.UUIDField()
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="+")
    # The row that matched or, if `kept` says "changed" or "deleted", the kept copy of one.
    kind = models.CharField(max_length=32)
    item_id = models.UUIDField()
    kept = models.CharField(max_length=16, blank=True)
    # The message that it is, or belongs to.
    message_id = models.UUIDField(null=True)
    seq = models.PositiveBigIntegerField(null=True)
    role = models.CharField(max_length=16, blank=True)
    on_path = models.BooleanField(default=True)
    name = models.TextField(blank=True)
    snippet = models.TextField(blank=True)
    matches = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "number"], name="hit_numbered")]


class SigningKey(PublicRow):
    """The Ed25519 key that signs a tenant's exports."""

    sealed_key = SealedField(blank=True, editable=False)
    fingerprint = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_signing_key")]
