from typing import ClassVar, Self

from django.db import models
from django.utils import timezone
from django_scopes import ScopedManager

from chat.models import Blob, Conversation
from profiles.tenants.models import Principal, PublicRow, Tenant


class Policy(PublicRow):
    """It archives, queues for review, and can set a least age. Nothing in it can delete."""

    name = models.CharField(max_length=100)
    # With neither a member nor a group, it covers everyone.
    member = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    # A plain id that outlives the group, so that deleting the group cannot widen the policy to everyone.
    group_id = models.UUIDField(null=True, db_index=True)
    archive_after_days = models.PositiveIntegerField(null=True)
    review_after_days = models.PositiveIntegerField(null=True)
    # Nothing that it covers is deleted before it is this old.
    least_age_days = models.PositiveIntegerField(null=True)
    enabled = models.BooleanField(default=True)
    last_run_at = models.DateTimeField("last run", null=True)

    class Meta:
        verbose_name_plural = "policies"

    def __str__(self) -> str:
        return self.name


class GroupDeparture(PublicRow):
    """When a member last left a policy's group. The policy's least age covers them for that long again."""

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Principal, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["policy", "member"], name="one_group_departure")]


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
    """A tenant's rules for what is kept. Its row is also the lock between deletions and new holds."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    second_admin = models.BooleanField(default=False)
    record_gateway = models.BooleanField(default=False)
    end_requested_by = models.ForeignKey(
        Principal, models.PROTECT, null=True, related_name="+", db_index=False
    )

    objects: ClassVar[models.Manager[Self]] = ScopedManager(tenant="tenant_id")


class KeptCopy(PublicRow):
    """What a change or a deletion would have lost. `created_at` is when that happened."""

    # The label of the row's model, such as "chat.Project", its id, and when it was made.
    kind = models.CharField(max_length=64)
    object_id = models.UUIDField(db_index=True)
    written_at = models.DateTimeField()
    deleted = models.BooleanField(default=False)
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    # Who uploaded the file or wrote the message, which need not be its owner.
    author_id = models.UUIDField(null=True)
    # What the row is, or is part of. A project and a session may be gone.
    # Beside a conversation, the session is one that it was moved out of.
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="+")
    project_id = models.UUIDField(null=True, db_index=True)
    session_id = models.UUIDField(null=True, db_index=True)
    # The project that the conversation was moved out of.
    left_project_id = models.UUIDField(null=True, db_index=True)
    # By column, the earlier values: of a change, those that it replaced.
    values = models.JSONField(default=dict)
    # Of a file, as in its own row.
    media_type = models.CharField(max_length=100, blank=True)
    original = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    extracted = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")

    class Meta:
        verbose_name_plural = "kept copies"


class GatewayRecord(PublicRow):
    """A call through the gateway that no conversation stores. It is written before the model is called."""

    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    # Only a hold asked for it, so it goes after the hold does.
    for_hold = models.BooleanField(default=False)
    route = models.CharField(max_length=32)
    model = models.CharField(max_length=200)
    # The request as JSON, and its messages as plain text. Both are UTF-8.
    original = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    extracted = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    # The answer, as far as it came. The calls are a list of {id, name, arguments}.
    content = models.TextField(blank=True)
    reasoning = models.TextField(blank=True)
    tool_calls = models.JSONField(default=list)
    # The finish reason, an error's code or "disconnected". Empty until the call ends, and after a crash.
    outcome = models.CharField(max_length=64, blank=True)

    class Meta:
        indexes = [models.Index(fields=["owner", "created_at"], name="gateway_record_of_owner")]


class Authorship(PublicRow):
    """Says who else wrote in a conversation that has been archived, so that a hold on them finds it."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Principal, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "member"], name="one_authorship")]


class FormerOwner(PublicRow):
    """Says whose something was until an admin handed it over, so that holds and cases still find it."""

    # The plain id of a conversation, a project, a session, a prompt, a profile or a tool server.
    object_id = models.UUIDField()
    member = models.ForeignKey(Principal, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["object_id", "member"], name="one_former_owner")]
