"""Standing rules: what a user means to last."""

from django.db import models

from chat.models.conversations import Conversation, Message
from profiles.tenants.models import Principal, PublicRow


class Rule(PublicRow):
    """A standing rule. It holds while its message is on the path; one that has none holds on every path."""

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="+", db_index=False)
    number = models.PositiveBigIntegerField()
    message = models.ForeignKey(
        Message, models.DO_NOTHING, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    # Its message's seq, or the conversation's last when a person added it to the list.
    seq = models.PositiveBigIntegerField()
    text = models.TextField()
    edited = models.BooleanField(default=False)
    dropped = models.BooleanField(default=False)
    # The numbers of the earlier rules that it reverses or repeats.
    replaces = models.JSONField(default=list)
    # The summariser pointed it out, after the finder had passed over it.
    nominated = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "number"], name="rule_numbered")]
        indexes = [models.Index(fields=["conversation", "-edited", "number"], name="rule_edited_first")]


class PersonalRule(PublicRow):
    """A standing rule for all of one person's conversations. It is part of none of them."""

    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    text = models.TextField()
