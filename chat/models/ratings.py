from django.db import models

from chat.models.conversations import Conversation
from profiles.tenants.models import Principal, PublicRow


class Rating(PublicRow):
    """One person's verdict on one answer.

    It is that person's and not the conversation's: it stays while the conversation is archived, and no
    fork or archive holds it. It goes with the conversation's deletion.
    """

    class Value(models.TextChoices):
        UP = "up"
        DOWN = "down"

    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    # A plain id, since the message leaves the table with its archive, and comes back under the same one.
    message_id = models.UUIDField()
    model = models.CharField(max_length=200, blank=True)
    value = models.CharField(max_length=4, choices=Value)
    comment = models.TextField(blank=True)
    # The person chose that admins may read the comment and, of their own conversation, the exchange.
    send_text = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["principal", "message_id"], name="one_rating")]
        indexes = [models.Index(fields=["tenant", "created_at"], name="rating_time")]
