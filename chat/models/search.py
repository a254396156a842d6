"""The rows behind search and recall. All but `MemorySettings` can be made again from what they index."""

from django.db import models
from django.utils import timezone

from chat.models.conversations import Conversation, Message
from chat.models.projects import ProjectFile
from profiles.models import Profile
from profiles.tenants.models import Principal, TenantRow


class Source(TenantRow):
    """Something whose text is indexed, under its own id. An archive goes by its conversation's.

    A project's files are one source, and so are a conversation's, so that no turn adds up a row for each.
    """

    class Kind(models.TextChoices):
        CONVERSATION = "conversation"
        ARCHIVE = "archive"
        ATTACHMENTS = "attachments"
        PROJECT = "project"

    id = models.UUIDField(primary_key=True)
    # Whose index it is in: a person's, a project's, or that of a person's attachments. A search reads one.
    scope = models.UUIDField()
    kind = models.CharField(max_length=16, choices=Kind)
    # Protected, so that a conversation cannot be deleted and leave its words behind.
    conversation = models.ForeignKey(Conversation, models.PROTECT, null=True, related_name="+")
    # How its terms were made. One of another version is indexed again.
    version = models.CharField(max_length=32)
    # For BM25's statistics: how many passages it has, and the range of their ids.
    passages = models.BigIntegerField(default=0)
    first_passage = models.BigIntegerField(null=True)
    last_passage = models.BigIntegerField(null=True)
    # The model of its vectors, and the `seq` from which some may be missing; null once none is.
    embedded_with = models.CharField(max_length=32, blank=True)
    embed_from = models.BigIntegerField(null=True, default=0)

    class Meta:
        indexes = [
            models.Index(fields=["scope"], name="source_scope"),
            models.Index(fields=["kind", "version"], name="source_version"),
        ]


class Passage(TenantRow):
    """A paragraph or so of a source's text, as terms. Only `chat.index.rows` writes it."""

    scope = models.UUIDField()
    source = models.ForeignKey(
        Source, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    # Null for a title, in an archive and in a file.
    message = models.ForeignKey(
        Message, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    # Its message's number, 0 for the title, or its `IndexedFile`'s id; and its place in that text.
    seq = models.PositiveBigIntegerField(default=0)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField(default=0)
    said_at = models.DateTimeField()
    # It ends in a question, so what follows is likely to be about the same.
    asks = models.BooleanField(default=False)
    # What it is ranked by, with repeats. In an archive these are keyed hashes.
    stems = models.TextField(default="")
    # What a search must match: the words of a whole piece, in order, on the passage that begins the piece.
    terms = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["source", "seq", "start"], name="passage_place")]


class Backlog(TenantRow):
    """A run of a source's messages that waits to be indexed, from an offset in the first."""

    source = models.ForeignKey(Source, models.DO_NOTHING, related_name="+")
    first_seq = models.PositiveBigIntegerField()
    last_seq = models.PositiveBigIntegerField()
    start = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)


class IndexedFile(TenantRow):
    """A document in the index, and how far its indexing has come.

    It may outlast its file by a moment, so nothing is read from it without finding that file.
    """

    source = models.ForeignKey(Source, models.DO_NOTHING, db_index=False, related_name="+")
    # Null for an attachment, whose copies in the versions of a message share one row by text and name.
    project_file = models.OneToOneField(
        ProjectFile, models.DO_NOTHING, null=True, db_constraint=False, related_name="+"
    )
    # The blob of its text. A foreign key would keep that from being deleted.
    blob_id = models.UUIDField()
    name = models.CharField(max_length=200)
    uploaded_at = models.DateTimeField()
    # How its terms were made. One of another version, or of none, is taken out of the index.
    version = models.CharField(max_length=32, db_index=True)
    # The offset at which indexing goes on, and when; null once it is done.
    indexed_to = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, default=timezone.now)
    failures = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["source", "blob_id"], name="indexed_file_text"),
            models.Index(fields=["source", "due_at"], name="indexed_file_waiting"),
            models.Index(fields=["due_at"], name="indexed_file_due"),
        ]


class FileText(TenantRow):
    """The text of one passage of a file, kept here so that no turn or search reads the storage for it."""

    file = models.ForeignKey(
        IndexedFile, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    start = models.PositiveIntegerField()
    # Such as "Page 3" or "Sheet 2: Sales". Empty in a file that has none.
    place = models.CharField(max_length=100, blank=True)
    # The first row of its table, if it lies further down in one.
    columns = models.TextField(blank=True)
    text = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["file", "start"], name="file_text_place")]


class Removal(models.Model):
    """Passages were removed, and their words are in the index's pages until it is scrubbed."""


class Vector(TenantRow):
    """A passage's embedding, a signed byte to a dimension."""

    passage = models.OneToOneField(
        Passage, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="vector"
    )
    values = models.BinaryField()


class Sketch(TenantRow):
    """The signs of many of a source's vectors, a bit to a dimension: small enough to scan in every turn."""

    scope = models.UUIDField(db_index=True)
    source = models.ForeignKey(Source, models.DO_NOTHING, related_name="+")
    embedded_with = models.CharField(max_length=32)
    # Eight bytes for each id.
    passage_ids = models.BinaryField()
    signs = models.BinaryField()


class MemorySettings(TenantRow):
    """What a person chose. One who has no row has the defaults."""

    principal = models.OneToOneField(Principal, models.PROTECT, primary_key=True, related_name="+")
    # What their new conversations start with.
    memory = models.CharField(max_length=16, default="conversation")
    embedding_profile = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="+")
    # Its address when it was chosen. Whoever may edit it must not redirect a person's history.
    embedding_url = models.TextField(blank=True)
    # Why the last vectors could not be made, and how many attempts in a row failed.
    embedding_error = models.TextField(blank=True)
    embedding_failures = models.PositiveIntegerField(default=0)
    # No process makes their vectors before this: one is at it, or the endpoint is given a rest.
    embed_at = models.DateTimeField(default=timezone.now)
