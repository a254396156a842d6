"""Keeps a conversation with its owner while a hold or a review is about it."""

from typing import Any

from django.dispatch import receiver

from archive.holds.safeguard import lock_safeguard
from archive.holds.stops import reach_of_conversation
from archive.models import Archive
from archive.retention.models import Review
from chat.actions.giving import owner_changed, owner_changing
from chat.models import Conversation
from profiles.tenants.errors import Refusal


@receiver(owner_changing)
def _refuse_if_kept(conversation: Conversation, **kwargs: Any) -> None:
    """A hold on a member would lose the conversation, and a hand-over changes some of its text."""
    lock_safeguard(conversation.tenant_id)
    if reach_of_conversation(conversation).holds().exists():
        raise Refusal("legal_hold", "A legal hold keeps this conversation from changing hands.", status=409)
    if Review.objects.filter(conversation=conversation).exists():
        raise Refusal(
            "kept", "This conversation is in the review queue, and stays with its owner.", status=409
        )


@receiver(owner_changed)
def _move_past_archives(conversation: Conversation, **kwargs: Any) -> None:
    """The records of its earlier archives go with it, since they show its present title."""
    past = Archive.objects.filter(conversation=conversation)
    past.update(owner=conversation.owner_id, session_id="", folded_title="")
