"""The lock on a conversation's row. Locks are always taken in the order conversation, job, audit chain."""

from uuid import UUID

from django.db.models import QuerySet

from chat.models.conversations import Conversation
from profiles.tenants import prepared


@prepared.select
def _locked(conversation_id: UUID) -> QuerySet[Conversation]:
    return Conversation.objects.select_for_update(no_key=True).filter(pk=conversation_id)


def lock_conversation(conversation_id: UUID | str) -> Conversation | None:
    """Reads the conversation and locks it until the transaction ends. Every change to one starts here."""
    return next(iter(_locked(UUID(str(conversation_id)))), None)
