"""Tool servers, each person's standing with one, and the record of every call."""

from django.db import models

from chat.models.conversations import Conversation, Message, Turn
from profiles.sealed import SealedField
from profiles.tenants.given_out import Givable
from profiles.tenants.models import Group, Principal, PublicRow, TenantRow


class ToolServer(Givable):
    class Approval(models.TextChoices):
        ASK = "ask"
        WRITES = "writes"
        NEVER = "never"

    name = models.CharField(max_length=200)
    url = models.CharField(max_length=2000)
    sealed_token = SealedField(blank=True, editable=False)
    # For an authorization server that does not let clients register themselves.
    oauth_client_id = models.CharField(max_length=500, blank=True)
    sealed_client_secret = SealedField(blank=True, editable=False)
    approval = models.CharField(max_length=16, choices=Approval, default=Approval.WRITES)
    groups: "models.ManyToManyField[Group, ToolServerGroup]" = models.ManyToManyField(
        Group, through="ToolServerGroup", related_name="+"
    )

    class Meta:
        indexes = [models.Index(fields=["tenant", "shared"], name="tool_server_shared")]

    def __str__(self) -> str:
        return self.name


class ToolServerGroup(TenantRow):
    server = models.ForeignKey(ToolServer, models.CASCADE, related_name="+", db_index=False)
    group = models.ForeignKey(Group, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["server", "group"], name="one_tool_server_group")]


class ToolLink(PublicRow):
    """One person and one server: their OAuth grant, and what the server last listed for them."""

    server = models.ForeignKey(ToolServer, models.CASCADE, related_name="+", db_index=False)
    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    sealed_grant = SealedField(blank=True, editable=False)
    # An authorization that has been started, and the digest of its `state`.
    sealed_flow = SealedField(blank=True, editable=False)
    flow_digest = models.CharField(max_length=64, blank=True)
    # A refresh token may be good for one use, so one process at a time holds this claim.
    refreshing_until = models.DateTimeField(null=True)
    tools = models.JSONField(default=list)
    instructions = models.TextField(blank=True)
    problem_code = models.CharField(max_length=64, blank=True)
    problem_message = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["server", "principal"], name="one_tool_link")]


class ToolRun(PublicRow):
    """One call. A model's is known by its step (`message`) and position; an app's has neither."""

    class Status(models.TextChoices):
        AWAITING_APPROVAL = "awaiting_approval"
        QUEUED = "queued"
        # Committed before the request is sent, and never left for an earlier status.
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"
        DENIED = "denied"
        NOT_RUN = "not_run"
        UNKNOWN = "unknown"

    OPEN = (Status.AWAITING_APPROVAL, Status.QUEUED, Status.RUNNING)

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+", db_index=False)
    turn = models.ForeignKey(
        Turn, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    message = models.ForeignKey(
        Message, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    position = models.PositiveIntegerField(default=0)
    # The tool message that gave the model the result.
    result_message = models.ForeignKey(
        Message, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    # Whom it runs as, and who approved or denied it. The first is null in rows older than these columns.
    started_by = models.UUIDField(null=True)
    decided_by = models.UUIDField(null=True)
    server_id = models.UUIDField(null=True)
    server_name = models.CharField(max_length=200, blank=True)
    name = models.CharField(max_length=200)
    # JSON text, as it is sent: with the logical session filled in.
    arguments = models.TextField()
    app_uri = models.TextField(blank=True)
    status = models.CharField(max_length=20, choices=Status)
    # MCP's `content`, `structuredContent` and `isError`.
    result = models.JSONField(default=dict)
    # Apart, because servers put an app's credentials here: it is in no event, archive or fork.
    result_meta = models.JSONField(default=dict)
    started_at = models.DateTimeField(null=True)
    # Set once the call is over for good: for a model's, when its result is in the ledger.
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "position"], name="one_run_for_a_call")]
        indexes = [
            models.Index(fields=["conversation", "-created_at"], name="tool_run_newest"),
            models.Index(
                fields=["conversation", "position"], condition=models.Q(ended_at=None), name="tool_run_open"
            ),
            models.Index(
                fields=["tenant", "-created_at"],
                condition=models.Q(status="awaiting_approval"),
                name="tool_run_waiting",
            ),
        ]
