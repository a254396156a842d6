"""The rows behind search. All of them can be made again from the ledger."""

from django.db import models

from chat.models.conversations import Conversation, Message
from profiles.tenants.models import Principal, TenantRow


class Piece(TenantRow):
    """The terms of a title, or of a bounded stretch of a message. Only `chat.index.writer` writes it."""

    owner = models.ForeignKey(
        Principal, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    # Protected, so that a conversation cannot be deleted and leave its words behind.
    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+", db_index=False)
    message = models.ForeignKey(
        Message, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    start = models.PositiveIntegerField()
    said_at = models.DateTimeField()
    terms = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["conversation", "message", "start"], name="piece_place")]


class Removal(models.Model):
    """Pieces were removed, and their words are in the index's pages until it is scrubbed."""
