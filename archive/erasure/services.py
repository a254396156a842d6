"""Asking for a member's erasure, approving it, and turning a request down."""

from uuid import UUID

from django.db import transaction

from archive.erasure import account, job, preview, scope
from archive.erasure.models import Erasure
from archive.holds.gate import APPROVAL_REQUIRED, Stopped, deletion_attempt
from archive.holds.safeguard import NOT_INDEPENDENT, can_second, lock_safeguard
from chat.jobs import queue
from chat.notifications.notify import Kind, admins, notify, settle
from profiles.tenants import members, revocation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope

Status = Erasure.Status


def access_erasable(*, actor: Actor, member_id: UUID) -> Principal:
    """A present, former or erased member."""
    actor.require(Scope.AUDIT_READ)
    return _person(member_id)


def erase_member(*, actor: Actor, member_id: UUID, reason: str) -> Erasure:
    """Ends the member's access, and queues the job. It also takes up an erasure that a hold has stopped."""
    actor.require(Scope.TENANT_WRITE)
    member = _person(member_id)
    members.require_rank(actor, member.role)
    if member == actor.principal:
        raise Refusal("own_erasure", preview.NOT_ONESELF, status=409)
    if not (reason := reason.strip()):
        raise invalid("reason", "Give a reason. It is kept in the audit log.")
    return _erase(actor, member_id, reason, preview.counts(member_id))


@deletion_attempt()
def _erase(actor: Actor, member_id: UUID, reason: str, counts: dict[str, int]) -> Erasure:
    revocation.lock_credential(actor)
    safeguard = lock_safeguard(actor.tenant_id)
    # Two owners who erase each other at once would leave the tenant with none.
    if not Principal.objects.filter(
        pk=actor.principal.pk, is_active=True, role=actor.principal.role
    ).exists():
        raise Refusal("forbidden", "Your role has just changed.", status=403)
    member, erasure = _person(member_id), Erasure.objects.filter(member=member_id).first()
    members.require_rank(actor, member.role)
    if erasure and erasure.status in (Status.RUNNING, Status.DONE):
        return erasure
    if stops := scope.stops_for(member_id):
        holds = [stop.hold.id for stop in stops if stop.hold]
        actor.audit("member.erasure_blocked", member, reason=reason, code=stops[0].code, holds=holds)
        raise Stopped(stops[0].code, " ".join(stop.message for stop in stops), status=409)
    erasure = erasure or Erasure(tenant_id=actor.tenant_id, member=member, requested_by=actor.principal)
    if erasure.status == Status.REQUESTED:
        if safeguard.second_admin:
            _require_approval(actor, erasure, reason)
            erasure.approved_by = actor.principal
        settle(Kind.DELETION_REQUESTED, erasure)
    email = member.user.email if member.user else ""
    if member.user:
        erasure.account_id = account.close(member, who=actor.who)
    erasure.member, erasure.status, erasure.ended_at = member, Status.RUNNING, None
    erasure.save()
    queue.enqueue_for(actor.principal, kind=job.JOB, subject_id=erasure.id)
    asker = erasure.requested_by_id
    actor.audit("member.erasure_started", member, reason=reason, email=email, requested_by=asker, **counts)
    return erasure


def _require_approval(actor: Actor, erasure: Erasure, reason: str) -> None:
    if erasure._state.adding:
        erasure.save()
        notify(
            Kind.DELETION_REQUESTED,
            to={*admins()} - {erasure.member_id},
            about=erasure,
            by=actor.principal.id,
        )
        actor.audit("member.erasure_requested", erasure.member, reason=reason)
    if erasure.requested_by == actor.principal:
        message = (
            "Here an erasure needs two admins. It is requested, and starts when another asks for it too."
        )
        raise Stopped(APPROVAL_REQUIRED, message, status=409)
    if not can_second(actor, erasure.requested_by_id):
        actor.audit("member.erasure_blocked", erasure.member, reason=reason, code=APPROVAL_REQUIRED)
        raise Stopped(APPROVAL_REQUIRED, NOT_INDEPENDENT, status=409)


@transaction.atomic
def decline_erasure(*, actor: Actor, member_id: UUID, reason: str = "") -> None:
    """Withdraws or turns down a request that waits for a second admin."""
    actor.require(Scope.TENANT_WRITE)
    lock_safeguard(actor.tenant_id)
    erasure = Erasure.objects.filter(member=member_id).first()
    if erasure is None:
        raise not_found("request")
    if erasure.status != Status.REQUESTED:
        raise Refusal("erasure_started", "This erasure has begun, and cannot be taken back.", status=409)
    settle(Kind.DELETION_REQUESTED, erasure)
    asker = erasure.requested_by_id
    notify(Kind.DELETION_DECIDED, to=[asker], about=erasure, by=actor.principal.id, outcome="kept")
    actor.audit("member.erasure_declined", erasure.member, reason=reason, requested_by=asker)
    erasure.delete()


def _person(member_id: UUID) -> Principal:
    member = Principal.objects.filter(pk=member_id).select_related("user").first()
    if member is None:
        raise not_found("member")
    if member.user is None and not Erasure.objects.filter(member=member).exists():
        raise Refusal("invalid", f"{member} is a service. Only a person can be erased.")
    return member
