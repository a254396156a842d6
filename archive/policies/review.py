"""The review queue, and the decisions that an admin takes on it."""

from datetime import date
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from archive.access import lock_for
from archive.holds.deletion_requests import tell_of_outcome
from archive.holds.safeguard import lock_safeguard
from archive.models import Archive
from archive.retention.models import Review
from archive.services import restore_archive
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.suspension import require_not_deleting_now


def due() -> Q:
    """What waits for a decision: a kept conversation comes back on its date."""
    return Q(keep_until=None) | Q(keep_until__lte=timezone.localdate())


@transaction.atomic
def keep(*, actor: Actor, conversation_id: UUID, until: date, reason: str) -> None:
    """Refuses every deletion until the date, and turns down a standing request for one."""
    conversation = lock_for(actor=actor, conversation_id=conversation_id, reason=reason)
    if until <= timezone.localdate():
        raise invalid("until", "Choose a date after today.")
    lock_safeguard(actor.tenant_id)
    require_not_deleting_now()
    place = Review.objects.filter(conversation=conversation)
    tell_of_outcome(actor, conversation, "kept")
    if not place.update(keep_until=until, requested_by=None, requested_seq=None):
        raise not_found("review")
    actor.audit("review.kept", conversation, reason=reason, until=until)


@transaction.atomic
def stop_keeping(*, actor: Actor, conversation_id: UUID, reason: str) -> None:
    """Ends a keep before its date, which puts the conversation back among those to decide."""
    conversation = lock_for(actor=actor, conversation_id=conversation_id, reason=reason)
    if not Review.objects.filter(~due(), conversation=conversation).update(keep_until=None):
        raise Refusal("not_kept", "This conversation is not being kept until a date.", status=409)
    actor.audit("review.keep_ended", conversation, reason=reason)


@transaction.atomic
def restore(*, actor: Actor, conversation_id: UUID, reason: str) -> None:
    conversation = lock_for(actor=actor, conversation_id=conversation_id, reason=reason)
    archive = Archive.objects.filter(conversation=conversation, status=Archive.Status.STORED).first()
    if archive is None:
        raise Refusal("archive_not_stored", "Only an archived conversation can be restored.", status=409)
    restore_archive(actor=actor, archive_id=archive.id, reason=reason)
