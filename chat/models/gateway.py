"""The rows by which the gateway recognises a history that a client sends again."""

from django.db import models

from chat.models.conversations import Conversation
from profiles.tenants.models import TenantRow


class Mark(TenantRow):
    """One message as a gateway client sees it. Made when first needed."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    seq = models.PositiveBigIntegerField()
    # Of the history up to this message.
    digest = models.CharField(max_length=32, db_index=True)
    # Of this message alone; empty if it holds nothing by which a history is matched.
    message_digest = models.CharField(max_length=32, blank=True)
    # How many such messages lead up to it, tool results aside.
    depth = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "seq"], name="one_mark")]
        indexes = [models.Index(fields=["message_digest", "conversation", "seq"], name="mark_of_message")]
