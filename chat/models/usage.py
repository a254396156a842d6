"""Model calls, their monthly totals, and the quotas on those. Costs are in billionths."""

from django.db import models

from profiles.tenants.models import Group, Principal, PublicRow, TenantRow


class ModelCall(PublicRow):
    """The usage of one call. It holds plain ids, so it outlives the conversation and the profile."""

    class Purpose(models.TextChoices):
        TURN = "turn"
        SUMMARY = "summary"
        TITLE = "title"
        EMBEDDING = "embedding"

    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    conversation_id = models.UUIDField(null=True, db_index=True)
    turn_id = models.UUIDField(null=True)
    # The session that the conversation was attached to.
    logical_session_id = models.UUIDField(null=True, db_index=True)
    profile_id = models.UUIDField()
    model = models.CharField(max_length=200)
    purpose = models.CharField(max_length=16, choices=Purpose)
    prompt_tokens = models.PositiveBigIntegerField()
    completion_tokens = models.PositiveBigIntegerField()
    # The first two are among the prompt's tokens, and the third among the completion's.
    cached_tokens = models.PositiveBigIntegerField(default=0)
    cache_write_tokens = models.PositiveBigIntegerField(default=0)
    reasoning_tokens = models.PositiveBigIntegerField(default=0)
    estimated = models.BooleanField()
    # The row is written before the call, with the prompt's estimate, and settled when the call has ended.
    settled = models.BooleanField(default=True)
    # In billionths, at the prices of the time; null where the profile had none.
    cost_nanos = models.PositiveBigIntegerField(null=True)

    has_quota = False
    """Not stored: whether a quota applied as the call began. One with none needs no look at its end."""

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "created_at"], name="model_call_time"),
            models.Index(fields=["principal", "created_at"], name="model_call_own"),
        ]


class Meter(TenantRow):
    """The sum of one principal's `ModelCall` rows in one month, kept in the transaction of each."""

    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    month = models.DateField()
    tokens = models.PositiveBigIntegerField(default=0)
    cost_nanos = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "month", "principal"], name="one_meter")]


class GroupOffset(TenantRow):
    """What a group's leavers had on their meters as they left in a month, less what its joiners had.

    With the meters of its present members, that makes what was spent in the group.
    """

    group = models.ForeignKey(Group, models.CASCADE, related_name="+", db_index=False)
    month = models.DateField()
    tokens = models.BigIntegerField(default=0)
    cost_nanos = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "month"], name="one_group_offset")]


class StorageCount(TenantRow):
    """What a tenant with a cap on storage stores. `chat/usage/storage_cap.py` keeps it."""

    bytes = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_storage_count")]


class Quota(TenantRow):
    """A null is no limit. A principal's own quota takes the place of the one for `MEMBERS`.

    A group's is one pool for its members, and applies besides those.
    """

    TENANT = "tenant"
    MEMBERS = "members"

    # One of the two above, or the id of a principal or of `group`.
    subject = models.CharField(max_length=36)
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="+")
    tokens = models.PositiveBigIntegerField(null=True)
    cost_nanos = models.PositiveBigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "subject"], name="one_quota")]
