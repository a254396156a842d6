"""Telling admins of a request to delete a conversation, and its maker of the outcome."""

from typing import Literal

from archive.retention.models import Review
from chat.models import Conversation
from chat.notifications.notify import Kind, admins, notify, settle
from profiles.tenants.actor import Actor


def tell_of_request(actor: Actor, conversation: Conversation) -> None:
    notify(Kind.DELETION_REQUESTED, to=admins(), about=conversation, by=actor.principal.id)


def tell_of_outcome(
    actor: Actor, conversation: Conversation, outcome: Literal["deleted", "kept", "restored"]
) -> None:
    """Call it while the request still stands. Without one, it does nothing."""
    place = Review.objects.filter(conversation=conversation)
    if requester := place.values_list("requested_by", flat=True).first():
        settle(Kind.DELETION_REQUESTED, conversation)
        notify(
            Kind.DELETION_DECIDED, to=[requester], about=conversation, by=actor.principal.id, outcome=outcome
        )
