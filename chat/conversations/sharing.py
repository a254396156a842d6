"""Who has been given access to what. Every decision on a share is made here, for any kind of object."""

from uuid import UUID

from django.db.models import Q, QuerySet

from chat.models import Conversation, LogicalSession, Project, Share
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.models import Principal

Shareable = Conversation | LogicalSession | Project
Access = Share.Access
KINDS: dict[type[Shareable], tuple[str, tuple[Access, ...]]] = {
    Conversation: ("conversation", (Access.READ,)),
    LogicalSession: ("session", (Access.READ, Access.WRITE)),
    Project: ("project", (Access.READ, Access.WRITE)),
}
"""For each kind of object, its column in `Share` and the access that can be given to it."""


def granted_to(principal_id: UUID, access: Access = Access.READ) -> QuerySet[Share]:
    """The shares that give a principal this access: its own and the tenant's. Writing includes reading."""
    shares = Share.objects.filter(Q(principal_id=principal_id) | Q(principal=None))
    return shares if access == Access.READ else shares.filter(access=access)


def shared_with(principal_id: UUID, kind: type[Shareable], access: Access = Access.READ) -> Q:
    """A filter for the objects of this kind to which shares give the principal that access."""
    column = KINDS[kind][0]
    return Q(pk__in=granted_to(principal_id, access).filter(**{f"{column}__isnull": False}).values(column))


def shares_of(target: Shareable) -> QuerySet[Share]:
    return Share.objects.filter(**{KINDS[type(target)][0]: target})


def grant(*, actor: Actor, target: Shareable, principal_id: UUID | None, access: str = Access.READ) -> Share:
    """Shares with one member or, with none, the tenant. The caller has locked the actor's own `target`."""
    column, possible = KINDS[type(target)]
    if access not in possible:
        raise invalid("access", f"A {column} can be shared only to {' or '.join(possible)}.")
    teammates = Principal.objects.filter(is_active=True).exclude(pk=actor.principal.id)
    if principal_id and not teammates.filter(pk=principal_id).exists():
        raise invalid("member", "No such teammate.")
    share, new = Share.objects.get_or_create(
        tenant_id=actor.tenant_id, principal_id=principal_id, defaults={"access": access}, **{column: target}
    )
    if new or share.access != access:
        share.access = access
        share.save(update_fields=["access"])
        actor.audit(f"{column}.shared", target, member=principal_id or "tenant", access=access)
    return share


def revoke(*, actor: Actor, target: Shareable, share_id: UUID) -> None:
    """Removes a share. The caller has locked the actor's own `target`."""
    share = shares_of(target).filter(pk=share_id).first()
    if share is None:
        raise not_found("share")
    share.delete()
    actor.audit(f"{KINDS[type(target)][0]}.unshared", target, member=share.principal_id or "tenant")
