"""Looking at a leaver, and asking for, approving or stopping the hand-over of their things."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from archive.holds import safeguard
from archive.offboarding import conversations, job, things
from archive.offboarding.models import SHARED_PARTS, Offboarding, Part
from archive.offboarding.owned import Owned, owned_by
from chat.actions.giving import may_chat
from chat.jobs import queue
from chat.notifications.notify import Kind, admins, notify, settle
from profiles.tenants import members, revocation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope

Status = Offboarding.Status
CAUSES = {
    conversations.IN_REVIEW: "Conversations in the review queue",
    conversations.BUSY: "Conversations with a tool call that waits for approval",
    conversations.NOT_RESTORED: "Archives that could not be restored",
    conversations.CALLED_OFF: "Conversations whose hand-over was called off",
    things.SESSION_ID_TAKEN: "Sessions whose id names another session for the receiver",
}
PROBLEMS = {
    job.CANCELLED: "An admin stopped it.",
    job.RECEIVER_LEFT: "The receiver has left, or their role no longer lets them chat.",
    job.ERASED: "The member's erasure has begun.",
}


@dataclass(frozen=True)
class Leaver:
    member: Principal
    owns: list[Owned]
    offboarding: Offboarding | None
    """The latest."""
    second_admin: bool


def look_at_leaver(*, actor: Actor, member_id: UUID) -> Leaver:
    """A present or former member, or a service."""
    actor.require(Scope.AUDIT_READ)
    member = _principal(member_id)
    latest = Offboarding.objects.filter(member=member).order_by("-created_at").first()
    return Leaver(member, owned_by(actor=actor, member_id=member.id), latest, safeguard.is_required())


@transaction.atomic
def offboard_member(
    *,
    actor: Actor,
    member_id: UUID,
    receiver_id: UUID,
    parts: Collection[str] = tuple(SHARED_PARTS),
    reason: str = "",
    remove: bool = False,
) -> Offboarding:
    """Starts the hand-over, asks a second admin for it, or approves it. `remove` ends their access."""
    actor.require(Scope.TENANT_WRITE)
    revocation.lock_credential(actor)
    rule = safeguard.lock_safeguard(actor.tenant_id)
    member = _principal(member_id)
    wanted = Offboarding(
        tenant_id=actor.tenant_id,
        member=member,
        receiver_id=receiver_id,
        parts=[part for part in Part.values if part in parts],
        reason=reason.strip(),
        requested_by=actor.principal,
    )
    _check(actor, wanted, remove)
    offboarding = _lock_open(member_id) or wanted
    if (offboarding.receiver_id, offboarding.parts) != (receiver_id, wanted.parts):
        message = "Another hand-over of this member's things is under way. Wait for it, or stop it."
        raise Refusal("offboarding_open", message, status=409)
    if remove and member.is_active:
        members.remove_member(actor=actor, member_id=member_id)
    # A receiver can ask for a deletion, so one admin could otherwise be both of the two that it takes.
    needs_two = rule.second_admin and Part.CONVERSATIONS in offboarding.parts
    if offboarding is wanted and needs_two:
        offboarding.save()
        notify(Kind.HANDOVER_REQUESTED, to=admins(), about=offboarding, by=actor.principal.id)
        _audit(actor, "member.offboarding_requested", offboarding, wanted.reason)
    elif offboarding.status == Status.REQUESTED:
        if needs_two:
            if offboarding.requested_by == actor.principal:
                return offboarding
            safeguard.require_second(actor, offboarding.requested_by_id)
            offboarding.approved_by = actor.principal
        offboarding.status = Status.RUNNING
        offboarding.save()
        settle(Kind.HANDOVER_REQUESTED, offboarding)
        queue.enqueue_for(actor.principal, kind=job.JOB, subject_id=offboarding.id)
        _audit(actor, "member.offboarding_started", offboarding, wanted.reason)
    return offboarding


@transaction.atomic
def stop_offboarding(*, actor: Actor, member_id: UUID) -> None:
    """Turns down a request, or has a running hand-over take up nothing more."""
    actor.require(Scope.TENANT_WRITE)
    offboarding = _lock_open(member_id)
    if offboarding is None:
        raise not_found("offboarding")
    offboarding.problem = job.CANCELLED
    if offboarding.status == Status.REQUESTED:
        offboarding.status, offboarding.ended_at = Status.STOPPED, timezone.now()
        settle(Kind.HANDOVER_REQUESTED, offboarding)
    offboarding.save()
    _audit(actor, "member.offboarding_cancelled", offboarding, "")


def _check(actor: Actor, wanted: Offboarding, remove: bool) -> None:
    member = wanted.member
    # A former member keeps their role, so a former owner's things are also for an owner to hand over.
    members.require_rank(actor, member.role)
    if job.is_erased(member.id):
        raise Refusal("erased", "This member is erased, or is being erased.", status=409)
    if wanted.receiver_id == member.id or not may_chat(wanted.receiver_id):
        raise invalid("to", "Choose another present member, whose role lets them chat.")
    if not wanted.parts:
        raise invalid("hand_over", "Choose something to hand over.")
    if remove and member.is_active and not member.user:
        raise invalid("remove", "A service has no membership to end. Remove it among the services.")
    if Part.CONVERSATIONS in wanted.parts:
        actor.require(Scope.AUDIT_READ)  # As for reading one.
        if not wanted.reason:
            raise invalid(
                "reason", "Give a reason for handing over conversations. It goes into the audit log."
            )
    elif member.is_active and not (remove or wanted.reason):
        raise invalid("reason", "Give a reason, since this member stays. It goes into the audit log.")


def _principal(member_id: UUID) -> Principal:
    for member in Principal.objects.filter(pk=member_id).select_related("user"):
        return member
    raise not_found("member")


def _lock_open(member_id: UUID) -> Offboarding | None:
    return (
        Offboarding.objects.select_for_update().filter(member=member_id, status__in=Offboarding.OPEN).first()
    )


def _audit(actor: Actor, action: str, offboarding: Offboarding, reason: str) -> None:
    actor.audit(
        action,
        offboarding.member,
        reason=reason,
        email=str(offboarding.member),
        offboarding=offboarding.id,
        receiver=offboarding.receiver_id,
        parts=offboarding.parts,
        requested_by=offboarding.requested_by_id,
    )
