"""Telling admins of a request to delete a conversation, and its maker of the outcome."""

from typing import Literal

from django.db import transaction
from django.db.models import F, QuerySet

from archive.holds.copies import RETENTION
from archive.retention.models import Review
from chat import runtime
from chat.jobs import periodic
from chat.models import Conversation
from chat.models.locks import lock_conversation
from chat.notifications.notify import Kind, admins, notify, settle
from profiles.audit import log
from profiles.tenants.actor import Actor
from profiles.tenants.scoping import all_tenants, tenant_scope

LAPSE_SECONDS = 3


def tell_of_request(actor: Actor, conversation: Conversation) -> None:
    notify(Kind.DELETION_REQUESTED, to=admins(), about=conversation, by=actor.principal.id)


def tell_of_outcome(
    actor: Actor, conversation: Conversation, outcome: Literal["deleted", "kept", "restored"]
) -> None:
    """Call it while the request still stands. Without one, it does nothing."""
    tell_of_lapse(conversation)
    place = Review.objects.filter(conversation=conversation, requested_seq__isnull=False)
    if requester := place.values_list("requested_by", flat=True).first():
        settle(Kind.DELETION_REQUESTED, conversation)
        # Whoever restores it may not know that this ends their own request.
        by = None if outcome == "restored" and requester == actor.principal.id else actor.principal.id
        notify(Kind.DELETION_DECIDED, to=[requester], about=conversation, by=by, outcome=outcome)


def tell_of_lapse(conversation: Conversation) -> None:
    """Closes the request to delete a locked conversation, if someone has written in it since."""
    lapsed = _lapsed().filter(conversation=conversation)
    if requester := lapsed.values_list("requested_by", flat=True).first():
        Review.objects.filter(conversation=conversation).update(requested_seq=None)
        settle(Kind.DELETION_REQUESTED, conversation)
        notify(Kind.DELETION_DECIDED, to=[requester], about=conversation, outcome="lapsed")
        log.record(
            tenant_id=conversation.tenant_id,
            who=RETENTION,
            action="conversation.deletion_lapsed",
            target=conversation,
            requester=requester,
        )


def tell_of_lapses() -> None:
    """Looks for them in every tenant, so that storing a message need not look for a request."""
    with all_tenants():
        found = list(_lapsed().values_list("tenant_id", "conversation_id"))
    for tenant_id, conversation_id in found:
        with tenant_scope(tenant_id), transaction.atomic():
            if conversation := lock_conversation(conversation_id):
                tell_of_lapse(conversation)


def _lapsed() -> QuerySet[Review]:
    return Review.objects.filter(requested_by__isnull=False, requested_seq__lt=F("conversation__last_seq"))


periodic.register(lambda: runtime.in_database(tell_of_lapses), seconds=LAPSE_SECONDS)
