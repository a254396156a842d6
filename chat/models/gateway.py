"""The rows by which the gateway recognises a history that a client sends again."""

from django.db import models

from chat.models.conversations import Conversation
from profiles.tenants.models import TenantRow


class Mark(TenantRow):
    """A digest of the history up to one message, as an OpenAI client sees it. Made when first needed."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    seq = models.PositiveBigIntegerField()
    digest = models.CharField(max_length=32, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "seq"], name="one_mark")]
