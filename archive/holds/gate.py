"""What every deletion must pass: no hold, least age or keep-until date, and any second admin's approval."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from archive.holds.copies import too_young
from archive.holds.deletion_requests import tell_of_lapse, tell_of_outcome, tell_of_request
from archive.holds.safeguard import NOT_INDEPENDENT, can_second, lock_safeguard
from archive.holds.stops import last_written, reach_of_conversation
from archive.retention.models import Review
from chat.models import Conversation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.scopes import Scope

APPROVAL_REQUIRED = "approval_required"


class Stopped(Refusal):
    """A refusal that leaves a record."""


@contextmanager
def deletion_attempt() -> Iterator[None]:
    """A transaction that still commits when the gate stops it, so that the attempt is on record."""
    with transaction.atomic():
        try:
            yield
            return
        except Stopped as refusal:
            stopped = refusal
    raise stopped


def clear_deletion(*, actor: Actor, conversation: Conversation, reason: str | None) -> None:
    """Refuses a deletion that may not happen yet.

    Call it in a `deletion_attempt`, with the conversation locked and nothing changed yet.
    """
    safeguard, reason = lock_safeguard(conversation.tenant_id), (reason or "").strip()
    reach = reach_of_conversation(conversation)
    if held := list(reach.holds().values_list("pk", flat=True)):
        actor.audit("conversation.deletion_blocked", conversation, reason=reason, holds=held)
        raise Stopped("legal_hold", "A legal hold keeps this conversation from being deleted.", status=409)
    if until := reach.too_young_until(last_written(conversation)):
        actor.audit("conversation.deletion_blocked", conversation, reason=reason, least_age_until=until)
        extra = {"until": until.isoformat()}
        raise Stopped("least_age", too_young("conversation", until), status=409, extra=extra)
    place = Review.objects.filter(conversation=conversation)
    if kept := place.filter(keep_until__gt=timezone.localdate()).first():
        actor.audit("conversation.deletion_blocked", conversation, reason=reason, kept_until=kept.keep_until)
        message = f"An admin keeps this conversation until {kept.keep_until}. It can be deleted from then."
        raise Stopped("kept", message, status=409, extra={"until": str(kept.keep_until)})
    if safeguard.second_admin:
        request = place.filter(requested_seq=conversation.last_seq).first()
        if request is None:
            _request(actor, conversation, reason)
        if (
            request is None
            or request.requested_by == actor.principal
            or Scope.TENANT_WRITE not in actor.scopes
        ):
            raise Stopped(
                APPROVAL_REQUIRED,
                "Here a deletion needs two people. It is in the review queue, for an admin to approve.",
                status=409,
            )
        if not (request.requested_by_id and can_second(actor, request.requested_by_id)):
            actor.audit(
                "conversation.deletion_blocked",
                conversation,
                reason=reason,
                requested_by=str(request.requested_by),
            )
            raise Stopped(APPROVAL_REQUIRED, NOT_INDEPENDENT, status=409)
        actor.audit(
            "conversation.deletion_approved",
            conversation,
            reason=reason,
            requested_by=str(request.requested_by),
        )
    tell_of_outcome(actor, conversation, "deleted")
    place.delete()


def _request(actor: Actor, conversation: Conversation, reason: str) -> None:
    tell_of_lapse(conversation)
    Review.objects.update_or_create(
        tenant_id=conversation.tenant_id,
        conversation=conversation,
        defaults={
            "reason": reason or "Its owner asked to delete it.",
            "keep_until": None,
            "requested_by": actor.principal,
            "requested_seq": conversation.last_seq,
        },
    )
    tell_of_request(actor, conversation)
    actor.audit("conversation.deletion_requested", conversation, reason=reason)
