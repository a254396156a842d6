"""The ledger: what was said, in which order, and by which turn.

Rows of one conversation point at each other with no constraint and no cascade. They leave and come back in
batches, which a constraint would put in an order, and Django's collector would load.
"""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import models
from django.utils import timezone

from chat.models.projects import Project
from chat.models.sessions import LogicalSession
from profiles.models import Profile
from profiles.tenants.models import Principal, PublicRow


class Conversation(PublicRow):
    class Status(models.TextChoices):
        ACTIVE = "active"
        ARCHIVING = "archiving"
        ARCHIVED = "archived"
        RESTORING = "restoring"
        DELETING = "deleting"

    class Memory(models.TextChoices):
        OFF = "off"
        CONVERSATION = "conversation"
        PERSONAL = "personal"

    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    title = models.CharField(max_length=200, blank=True)
    profile = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="+")
    system_prompt = models.TextField(blank=True)
    status = models.CharField(max_length=16, choices=Status, default=Status.ACTIVE)
    head = models.ForeignKey(
        "Message", models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    last_turn = models.ForeignKey(
        "Turn", models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    last_seq = models.PositiveBigIntegerField(default=0)
    last_event = models.PositiveBigIntegerField(default=0)
    last_rule = models.PositiveBigIntegerField(default=0)
    # What the provider's last count showed about the estimate: {model, ratio, overhead, through_seq}.
    correction = models.JSONField(default=dict)
    # Summaries that failed in a row, and the first user's message that may cause another attempt.
    compact_failures = models.PositiveIntegerField(default=0)
    compact_from_seq = models.PositiveBigIntegerField(default=0)
    # What recall searches, and whether standing rules are looked for in the user's messages.
    memory = models.CharField(max_length=16, choices=Memory, default=Memory.CONVERSATION)
    find_rules = models.BooleanField(default=True)
    # False leaves it out of the recall of its owner's other chats.
    recallable = models.BooleanField(default=True)
    # If set, it takes the place of the profile's.
    reasoning_effort = models.CharField(max_length=32, blank=True)
    # The id of the attached logical session; and every id that its messages may hold, to hide from readers.
    session_id = models.CharField(max_length=200, blank=True)
    known_session_ids = models.JSONField(default=list)
    # The session that `session_id` names for the owner. Others may have one with the same id.
    logical_session = models.ForeignKey(
        LogicalSession, models.DO_NOTHING, null=True, db_constraint=False, related_name="+"
    )
    # Someone besides its owner has written in it.
    several_authors = models.BooleanField(default=False)
    # The member who may accept it as their own.
    offered_to = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+")
    # Ids of servers; by server, the names switched off; and the names loaded on demand, newest first.
    tool_servers = models.JSONField(default=list)
    disabled_tools = models.JSONField(default=dict)
    loaded_tools = models.JSONField(default=list)
    session_tools = models.BooleanField(default=False)
    has_files = models.BooleanField(default=False)
    # The `ClientRequest` behind the last turn, as JSON text; empty unless that came through the gateway.
    client = models.TextField(blank=True)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    pinned = models.BooleanField(default=False)
    # A digest of what it was imported from, so that the same is not imported again.
    origin = models.CharField(max_length=64, blank=True)
    # When a message was last added.
    updated_at = models.DateTimeField(default=timezone.now)

    # Not stored: whom this copy was read for. `chat.conversations.access` and a job's lease set it.
    acting_as: UUID | None = None

    class Meta:
        indexes = [
            models.Index(fields=["owner", "status", "-created_at"], name="conversation_newest"),
            models.Index(fields=["owner", "status", "-updated_at"], name="conversation_recent"),
            models.Index(fields=["session_id", "owner"], name="conversation_session"),
            models.Index(fields=["origin"], name="conversation_origin"),
            models.Index(
                fields=["owner", "status"],
                condition=models.Q(memory="personal"),
                name="conversation_personal",
            ),
        ]

    @property
    def acting_id(self) -> UUID:
        """Who pays for the work at hand, and whose models and tool grants it may use."""
        return self.acting_as or self.owner_id

    @property
    def acts_for_owner(self) -> bool:
        """If not, the work may use nothing that is private to the owner, and nothing of the writer's."""
        return self.acting_id == self.owner_id


class Turn(PublicRow):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        AWAITING_APPROVAL = "awaiting_approval"
        COMPLETED = "completed"
        STOPPED = "stopped"
        FAILED = "failed"
        INTERRUPTED = "interrupted"

    LIVE = (Status.QUEUED, Status.RUNNING, Status.AWAITING_APPROVAL)

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+")
    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    profile_id = models.UUIDField(null=True)
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    finish_reason = models.CharField(max_length=64, blank=True)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(blank=True)
    prompt_tokens = models.PositiveBigIntegerField(default=0)
    completion_tokens = models.PositiveBigIntegerField(default=0)
    cached_tokens = models.PositiveBigIntegerField(default=0)
    cache_write_tokens = models.PositiveBigIntegerField(default=0)
    reasoning_tokens = models.PositiveBigIntegerField(default=0)
    usage_estimated = models.BooleanField(default=False)
    steps = models.PositiveIntegerField(default=0)
    tool_calls = models.PositiveIntegerField(default=0)
    # What the user should know about how it ran: a list of {code, message}.
    notices = models.JSONField(default=list)
    idempotency_key = models.CharField(max_length=255, blank=True)
    # Of the request that came with the key, so that another request with the same key is refused.
    request_digest = models.CharField(max_length=64, blank=True)
    # Of a regenerate, until it has written something: the question, and the head to go back to.
    question_id = models.UUIDField(null=True)
    previous_head_id = models.UUIDField(null=True)
    # The conversation's own profile, where another was asked for this turn.
    usual_profile_id = models.UUIDField(null=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "idempotency_key"],
                condition=models.Q(idempotency_key__gt=""),
                name="one_turn_for_a_key",
            )
        ]


class Message(PublicRow):
    """A node of the conversation's tree.

    A row whose `seq` is past the conversation's `last_seq` is the checkpoint of an answer that is
    still arriving. Once it is final, only `pinned` and `on_path` ever change.
    """

    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"
        TOOL = "tool"

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+", db_index=False)
    seq = models.PositiveBigIntegerField()
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    # True from the root to the head, so that the path is one range of an index.
    on_path = models.BooleanField(default=True)
    turn = models.ForeignKey(
        Turn, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    role = models.CharField(max_length=16, choices=Role)
    # Null for a model and a tool. A plain id, which a fork or a recovery keeps as it is.
    author_id = models.UUIDField(null=True)
    # The author's name at the time, if they are not the conversation's owner. The model is told it.
    author_name = models.CharField(max_length=254, blank=True)
    content = models.TextField(blank=True)
    reasoning = models.TextField(blank=True)
    # A list of {id, name, arguments, extra}; the arguments are the model's raw text.
    tool_calls = models.JSONField(default=list)
    tool_call_id = models.TextField(blank=True)
    # A list of {id, name, kind, media_type, size, characters}, where the id is an attachment's `key`.
    attachments = models.JSONField(default=list)
    # Of an answer: pointers to what its request was given, which are resolved for each viewer.
    sources = models.JSONField(default=list)
    # What `chat.search.sources.resolve` made of them for one viewer.
    shown_sources: Sequence[Mapping[str, Any]] = ()
    profile_id = models.UUIDField(null=True)
    model = models.CharField(max_length=200, blank=True)
    provider_fields = models.JSONField(default=dict)
    partial = models.BooleanField(default=False)
    pinned = models.BooleanField(default=False)
    tokens = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "seq"], name="message_numbered")]
        indexes = [
            models.Index(
                fields=["conversation", "seq"], condition=models.Q(on_path=True), name="message_path"
            ),
            models.Index(fields=["conversation"], condition=models.Q(pinned=True), name="message_pins"),
            models.Index(fields=["conversation"], condition=models.Q(parent=None), name="message_roots"),
        ]
