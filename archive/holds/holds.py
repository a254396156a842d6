"""Legal holds. A hold and a deletion take the same lock, so one of them is wholly first."""

from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from archive.holds.safeguard import lock_safeguard, require_second
from archive.retention.models import Authorship, FormerOwner, Hold, KeptCopy
from chat.models import Conversation, Message, Rating
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope
from profiles.tenants.suspension import require_not_deleting_now


def holds_on(*, conversation_id: OuterRef, owner_id: OuterRef) -> QuerySet[Hold]:
    """The holds in force on each conversation of an outer query. For one, see `reach_of_conversation`."""
    within, member = Q(conversation=OuterRef(conversation_id)), OuterRef("member_id")
    wrote = (
        Exists(Message.objects.filter(within, conversation__several_authors=True, author_id=member))
        | Exists(Authorship.objects.filter(within, member=member))
        | Exists(FormerOwner.objects.filter(object_id=OuterRef(conversation_id), member=member))
        | Exists(Rating.objects.filter(within, principal=member).exclude(comment=""))
        | Exists(KeptCopy.objects.filter(within, owner=member))
    )
    whole_tenant = Q(conversation_id=None, member=None)
    return Hold.objects.filter(
        Q(conversation_id=conversation_id) | Q(member_id=owner_id) | whole_tenant | wrote, lifted_at=None
    )


@transaction.atomic
def place_hold(
    *, actor: Actor, reason: str, conversation_id: UUID | None = None, member_id: UUID | None = None
) -> Hold:
    """Holds a conversation, a member or, with neither id, the whole tenant. A former member counts."""
    _require_admin(actor, reason)
    if conversation_id and member_id:
        raise invalid("conversation", "A hold covers a member or a conversation. Place one hold for each.")
    lock_safeguard(actor.tenant_id)
    require_not_deleting_now()
    kept = Conversation.objects.exclude(status=Conversation.Status.DELETING)
    if conversation_id and not kept.filter(pk=conversation_id).exists():
        raise not_found("conversation")
    if member_id and not Principal.objects.filter(pk=member_id).exists():
        raise not_found("member")
    hold = Hold.objects.create(
        tenant_id=actor.tenant_id,
        conversation_id=conversation_id,
        member_id=member_id,
        reason=reason,
        placed_by=actor.principal,
    )
    actor.audit("hold.placed", hold, reason=reason, **_coverage(hold))
    return hold


@transaction.atomic
def lift_hold(*, actor: Actor, hold_id: UUID, reason: str) -> Hold:
    """Lifts the hold. Under the second-admin rule the first call only asks: see `lifted_at`."""
    _require_admin(actor, reason)
    safeguard = lock_safeguard(actor.tenant_id)
    hold = Hold.objects.filter(pk=hold_id).first()
    if hold is None:
        raise not_found("hold")
    if hold.lifted_at:
        raise Refusal("hold_lifted", "This hold was already lifted.", status=409)
    first = hold.lift_requested_by
    if safeguard.second_admin:
        if first is None or first == actor.principal or not first.is_active:
            hold.lift_requested_by = actor.principal
            hold.save()
            actor.audit("hold.lift_requested", hold, reason=reason, **_coverage(hold))
            return hold
        require_second(actor, first.id)
    hold.lifted_at, hold.lifted_by = timezone.now(), actor.principal
    hold.save()
    details = _coverage(hold) | ({"requested_by": str(first)} if first else {})
    actor.audit("hold.lifted", hold, reason=reason, **details)
    return hold


@transaction.atomic
def keep_hold(*, actor: Actor, hold_id: UUID, reason: str) -> None:
    """Turns down a request to lift the hold."""
    _require_admin(actor, reason)
    lock_safeguard(actor.tenant_id)
    hold = Hold.objects.filter(pk=hold_id).first()
    if hold is None:
        raise not_found("hold")
    if hold.lifted_at or not hold.lift_requested_by_id:
        raise Refusal("not_requested", "Nobody is asking to lift this hold.", status=409)
    hold.lift_requested_by = None
    hold.save()
    actor.audit("hold.lift_declined", hold, reason=reason, **_coverage(hold))


def _require_admin(actor: Actor, reason: str) -> None:
    actor.require(Scope.TENANT_WRITE)
    if not reason.strip():
        raise invalid("reason", "Give a reason. It goes into the audit log.")


def _coverage(hold: Hold) -> dict[str, object]:
    if hold.conversation_id:
        return {"conversation": hold.conversation_id}
    return (
        {"member": hold.member_id, "email": str(hold.member)} if hold.member else {"tenant": hold.tenant_id}
    )
