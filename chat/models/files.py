"""Attached files. They are rows, so that they go wherever their conversation's other rows go."""

import uuid

from django.db import models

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
    # What a model gets: a document's text, or the `data:` URL of an image that was scaled down.
    text = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "key"], name="attachment_key")]


class AttachmentPart(PublicRow):
    """A piece of the file as it was uploaded, in base64."""

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+")
    attachment = models.ForeignKey(Attachment, models.DO_NOTHING, db_constraint=False, related_name="+")
    number = models.PositiveIntegerField()
    data = models.TextField()
