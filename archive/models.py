from django.db import models

from chat.models import Conversation
from profiles.audit.log import Who
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Principal, PublicRow


class Archive(PublicRow):
    """One stay of a conversation in storage, or one attempt at it."""

    class Status(models.TextChoices):
        PENDING = "pending"
        STORED = "stored"
        FAILED = "failed"
        RESTORING = "restoring"
        RESTORED = "restored"

    CURRENT = (Status.PENDING, Status.STORED, Status.RESTORING)
    """The conversation is out of the list. A row in another state is only a record."""

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+")
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    # Folded in Python, because SQLite ignores the case of ASCII letters only.
    folded_title = models.TextField(blank=True)
    # As it was when the conversation was archived. It outlasts the session.
    session_id = models.CharField(max_length=200, blank=True, db_index=True)
    message_count = models.PositiveBigIntegerField("messages", default=0)

    # The name is saved before the file is written, and the checksum once it has been read back.
    file = models.CharField(max_length=200, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    unpacked_size = models.PositiveBigIntegerField(default=0)
    # Where in the file the messages are: a list of `document.Span`.
    spans = models.JSONField(default=list)

    # These describe the latest move, in or out.
    requester_id = models.UUIDField(null=True)
    requester = models.TextField(blank=True)
    requester_address = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    progress = models.FloatField(default=0)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(blank=True)

    # An archive that an offboarding writes again has the time of the one that it replaces.
    stored_at = models.DateTimeField(null=True)
    restored_at = models.DateTimeField(null=True)
    failed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "-created_at"], name="archive_newest"),
            models.Index(fields=["tenant", "status", "stored_at"], name="archive_oldest_stored"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"],
                condition=models.Q(status__in=["pending", "stored", "restoring"]),
                name="one_current_archive",
            )
        ]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def who(self) -> Who:
        return Who(self.requester_id, self.requester, self.requester_address)

    def require_stored(self) -> None:
        if self.status != self.Status.STORED:
            message = f"This archive's status is {self.status}, not stored."
            raise Refusal("archive_not_stored", message, status=409)


class Import(PublicRow):
    """One uploaded file of conversations. A job imports them."""

    class Status(models.TextChoices):
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"

    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    status = models.CharField(max_length=16, choices=Status, default=Status.RUNNING)
    name = models.CharField(max_length=200, blank=True)
    # Its name in the archive storage, until the import has ended.
    file = models.CharField(max_length=200, blank=True)
    # The uploader may give a tenant's export back to the members that it names.
    for_tenant = models.BooleanField(default=False)
    progress = models.FloatField(default=0)
    # How many of the file's items are in the account, and so where to resume.
    position = models.PositiveIntegerField(default=0)
    # Every conversation of the file is counted in one of these two.
    imported = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    # Those of the imported that were here already, and got what they had gained since.
    extended = models.PositiveIntegerField(default=0)
    # Counts by kind: of what was stored, and of the `Omission` rows.
    arrived = models.JSONField(default=dict)
    omitted = models.JSONField(default=dict)
    # A list of {conversation, message}.
    problems = models.JSONField(default=list)
    ended_at = models.DateTimeField(null=True)


class Omission(PublicRow):
    """Something in an imported file that did not arrive. It goes with the conversation that lacks it."""

    class Kind(models.TextChoices):
        FILE_MISSING = "file_missing", "Files that the export names but does not hold"
        FILE_TOO_LARGE = "file_too_large", "Files above this server's limits"
        TEXT_UNREAD = "text_unread", "Files that are kept, but that a model cannot read"
        PART = "part", "Parts of messages that cannot be shown here"
        HIDDEN = "hidden", "Text that the product hid from you"
        SETTING = "setting", "Settings and records that were not taken over"
        FILE_UNUSED = "file_unused", "Other files in the ZIP"
        PROBLEM = "problem", "Further problems"

    record = models.ForeignKey(Import, models.CASCADE, related_name="+", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(max_length=32, choices=Kind)
    # Its number in the import, and its place among those of its kind, both from 1.
    number = models.PositiveIntegerField()
    place = models.PositiveIntegerField()
    name = models.TextField()
    # The title of the conversation, project or session that it belongs to.
    within = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["record", "number"], name="omission_number"),
            models.Index(fields=["record", "place"], name="omission_place"),
        ]


class ImportLink(PublicRow):
    """Ties a conversation to the one that it was imported from, so that a later export extends it."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="+")
    # A digest of the product's name and its id for the conversation.
    key = models.CharField(max_length=64, db_index=True)
    # Where the last import left the head. If it is elsewhere now, the conversation has gone on here.
    head_id = models.UUIDField(null=True)
