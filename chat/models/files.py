"""The files that are attached to messages."""

import uuid

from django.db import models

from chat.models.blobs import Blob
from chat.models.conversations import Conversation, Message
from profiles.tenants.models import PublicRow


class Attachment(PublicRow):
    class Kind(models.TextChoices):
        DOCUMENT = "document"
        IMAGE = "image"

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+", db_index=False)
    # What clients and `Message.attachments` know it by. Unlike the row's id, a copy keeps it.
    key = models.UUIDField(default=uuid.uuid4)
    # Null until it is sent.
    message = models.ForeignKey(
        Message, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=16, choices=Kind)
    media_type = models.CharField(max_length=100)
    size = models.PositiveBigIntegerField()
    characters = models.PositiveBigIntegerField(default=0)
    # Sentences on what was not read from it.
    warnings = models.JSONField(default=list)
    # The file as it was uploaded. Null if it came from a journal or an archive that lacked some of it.
    original = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    # What a model gets, in UTF-8: a document's text, or the `data:` URL of an image that was scaled down.
    extracted = models.ForeignKey(Blob, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "key"], name="attachment_key")]
