"""Retention policies: what one would touch, changing one, and running one."""

import contextlib
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from archive.holds.safeguard import lock_safeguard
from archive.models import Archive
from archive.retention.models import GroupDeparture, Policy, Review
from archive.services import POLICY, archive_by_policy
from chat.models import Conversation, Job
from chat.models.locks import lock_conversation
from chat.notifications.notify import Kind, admins, notify
from profiles.audit import log
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.groups import members_of
from profiles.tenants.models import Group, MembershipPeriod, Principal
from profiles.tenants.scopes import Scope
from profiles.tenants.suspension import require_not_deleting_now

SPANS = ("archive_after_days", "review_after_days", "least_age_days")
TERMS = ("name", "member_id", "group_id", *SPANS, "enabled")
NO_SPAN = "Give at least one of the three numbers of days."
MEMBER_OR_GROUP = "A policy covers a member or a group. Add one policy for each."
MOST_DAYS = 36_500
MOST_MOVING = 200
"""A run starts no more archives than this many in a tenant, so that a first run cannot swamp the workers."""
MOST_QUEUED = 1000
RETRY_AFTER = timedelta(hours=1)


def to_archive(policy: Policy) -> QuerySet[Conversation]:
    """What the policy would archive now. A restore counts as use, or the next run would undo it."""
    if policy.archive_after_days is None:
        return Conversation.objects.none()
    now = timezone.now()
    since = now - timedelta(days=policy.archive_after_days)
    moved = Archive.objects.filter(
        Q(restored_at__gt=since) | Q(failed_at__gt=now - RETRY_AFTER), conversation=OuterRef("pk")
    )
    busy = Job.objects.filter(conversation=OuterRef("pk"), holds_slot=True)
    idle = Conversation.objects.filter(
        ~Exists(moved), ~Exists(busy), status=Conversation.Status.ACTIVE, updated_at__lte=since
    )
    return idle.filter(_covered(policy)).order_by("updated_at")


def to_review(policy: Policy) -> QuerySet[Archive]:
    if policy.review_after_days is None:
        return Archive.objects.none()
    old = Archive.objects.filter(
        ~Exists(Review.objects.filter(conversation=OuterRef("conversation"))),
        status=Archive.Status.STORED,
        conversation__status=Conversation.Status.ARCHIVED,
        stored_at__lte=timezone.now() - timedelta(days=policy.review_after_days),
    )
    return old.filter(_covered(policy)).order_by("stored_at")


@transaction.atomic
def save_policy(*, actor: Actor, policy_id: UUID | None = None, **terms: Any) -> Policy:
    actor.require(Scope.TENANT_WRITE)
    lock_safeguard(actor.tenant_id)
    require_not_deleting_now()
    policy = _lock_policy(policy_id) if policy_id else Policy(tenant_id=actor.tenant_id)
    before = {"before": _terms(policy)} if policy_id else {}
    group_before = policy.group_id
    for name in TERMS:
        setattr(policy, name, terms.get(name, getattr(policy, name)))
    if all(getattr(policy, name) is None for name in SPANS):
        raise Refusal("invalid", NO_SPAN)
    if policy.member_id and not Principal.objects.filter(pk=policy.member_id).exists():
        raise invalid("member", "No such member.")
    if policy.member_id and policy.group_id:
        raise invalid("group", MEMBER_OR_GROUP)
    if policy.group_id != group_before:
        if policy.group_id and not Group.objects.filter(pk=policy.group_id).exists():
            raise invalid("group", "No such group.")
        GroupDeparture.objects.filter(policy=policy.pk).delete()
    policy.save()
    actor.audit("policy.changed" if policy_id else "policy.created", policy, **before, after=_terms(policy))
    return policy


@transaction.atomic
def remove_policy(*, actor: Actor, policy_id: UUID, reason: str) -> None:
    actor.require(Scope.TENANT_WRITE)
    policy = _lock_policy(policy_id)
    actor.audit("policy.removed", policy, reason=reason, before=_terms(policy))
    policy.delete()


def run_now(*, actor: Actor, policy: Policy) -> tuple[int, int]:
    actor.require(Scope.TENANT_WRITE)
    Policy.objects.filter(pk=policy.pk).update(last_run_at=timezone.now())
    actor.audit("policy.run", policy)
    return run(policy)


def run(policy: Policy) -> tuple[int, int]:
    """Runs the policy, and returns how many it began to archive and how many it queued."""
    room = max(MOST_MOVING - Archive.objects.filter(status=Archive.Status.PENDING).count(), 0)
    idle = list(to_archive(policy).values_list("pk", flat=True)[:room])
    old = list(to_review(policy).values_list("conversation_id", flat=True)[:MOST_QUEUED])
    return sum(_archive(policy, each) for each in idle), sum(_queue(policy, each) for each in old)


def days(count: int) -> str:
    return "1 day" if count == 1 else f"{count:,} days"


@transaction.atomic
def _archive(policy: Policy, conversation_id: UUID) -> bool:
    # Asked again under the lock: someone may have written in it since the list was made.
    if lock_conversation(conversation_id) and to_archive(policy).filter(pk=conversation_id).exists():
        reason = f"{policy.name}: idle for {days(policy.archive_after_days or 0)}"
        with contextlib.suppress(Refusal):
            archive_by_policy(conversation_id=conversation_id, reason=reason)
            return True
    return False


@transaction.atomic
def _queue(policy: Policy, conversation_id: UUID) -> bool:
    conversation = lock_conversation(conversation_id)
    if conversation is None or not to_review(policy).filter(conversation=conversation).exists():
        return False
    reason = f"{policy.name}: archived for {days(policy.review_after_days or 0)}"
    Review.objects.create(tenant_id=policy.tenant_id, conversation=conversation, reason=reason)
    notify(Kind.REVIEW_QUEUED, to=admins(), about=policy)
    log.record(
        tenant_id=policy.tenant_id,
        who=POLICY,
        action="review.queued",
        target=conversation,
        reason=reason,
        policy=policy.id,
    )
    return True


def _covered(policy: Policy) -> Q:
    if policy.group_id:
        gone = MembershipPeriod.objects.filter(
            group=policy.group_id, left_tenant=True, principal__is_active=False
        )
        return Q(owner__in=members_of(policy.group_id)) | Q(owner__in=gone.values("principal"))
    return Q(owner_id=policy.member_id) if policy.member_id else Q()


def _lock_policy(policy_id: UUID) -> Policy:
    for policy in Policy.objects.select_for_update().filter(pk=policy_id):
        return policy
    raise not_found("policy")


def _terms(policy: Policy) -> dict[str, object]:
    return {name: getattr(policy, name) for name in TERMS}
