"""Who has been given access to what. Every decision on a share is made here, for any kind of object."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.dispatch import Signal

from chat.models import Conversation, LogicalSession, Project, Share
from chat.notifications import shares as share_notices
from chat.stream import events
from chat.stream.hub import recheck_session, recheck_sockets
from profiles.tenants import groups
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.models import Group, Principal

Shareable = Conversation | LogicalSession | Project
Access = Share.Access
COLUMNS: dict[type[Shareable], str] = {
    Conversation: "conversation",
    LogicalSession: "session",
    Project: "project",
}
"""For each kind of object, its column in `Share`."""

access_rechecked = Signal()
"""Sent with a locked `conversation` to which someone may have lost access, so that their work ends."""


def granted_to(principal_id: UUID, access: Access = Access.READ) -> QuerySet[Share]:
    """The shares that give a principal this access: its own, its groups' and the tenant's.

    Writing includes reading. No share takes anything away, so the strongest one decides.
    """
    wider = Q(principal=None) & (Q(group=None) | Q(group__in=groups.groups_of(principal_id)))
    shares = Share.objects.filter(Q(principal_id=principal_id) | wider)
    return shares if access == Access.READ else shares.filter(access=access)


def shared_with(principal_id: UUID, kind: type[Shareable], access: Access = Access.READ) -> Q:
    """A filter for the objects of this kind to which shares give the principal that access."""
    column = COLUMNS[kind]
    return Q(pk__in=granted_to(principal_id, access).filter(**{f"{column}__isnull": False}).values(column))


def shares_of(target: Shareable) -> QuerySet[Share]:
    return Share.objects.filter(**{COLUMNS[type(target)]: target})


def shares_opening(conversation: Conversation) -> QuerySet[Share]:
    """The conversation's own shares, and those of its session that open it."""
    opening = Q(conversation=conversation)
    if session_id := conversation.logical_session_id:
        opening |= Q(session_id=session_id, conversations=True, session__creator_id=conversation.owner_id)
    return Share.objects.filter(opening)


def writers_of(target: Shareable) -> set[tuple[UUID | None, UUID | None]]:
    """Whom its shares let write in conversations, each as a principal and a group."""
    shares = shares_of(target).filter(access=Access.WRITE)
    opening = shares.filter(conversations=True) if isinstance(target, LogicalSession) else shares
    return set(opening.values_list("principal_id", "group_id"))


def grant(
    *,
    actor: Actor,
    target: Shareable,
    principal_id: UUID | None,
    group_id: UUID | None = None,
    access: str = Access.READ,
    conversations: bool | None = None,
) -> Share:
    """Shares with a member, a group or, with neither, the tenant. The caller has locked `target`.

    `conversations` is for a session. If it is left out, a share that exists keeps what it had.
    """
    column = COLUMNS[type(target)]
    teammates = Principal.objects.filter(is_active=True).exclude(pk=actor.principal.id)
    if principal_id and not teammates.filter(pk=principal_id).exists():
        raise invalid("member", "No such teammate.")
    if group_id and not Group.objects.filter(pk=group_id).exists():
        raise invalid("group", "No such group.")
    wanted: dict[str, object] = {"access": access}
    if conversations is not None:
        wanted["conversations"] = conversations
    share, new = Share.objects.get_or_create(
        tenant_id=actor.tenant_id,
        principal_id=principal_id,
        group_id=group_id,
        defaults=wanted,
        **{column: target},
    )
    if new or any(getattr(share, name) != value for name, value in wanted.items()):
        for name, value in wanted.items():
            setattr(share, name, value)
        share.save(update_fields=wanted.keys())
        share_notices.tell(actor, target, share)
        if isinstance(target, LogicalSession):
            wanted["conversations"] = share.conversations
        actor.audit(f"{column}.shared", target, **_grantee(share), **wanted)
    return share


def revoke(*, actor: Actor, target: Shareable, share_id: UUID) -> None:
    """Removes a share. The caller has locked the actor's own `target`."""
    share = shares_of(target).filter(pk=share_id).first()
    if share is None:
        raise not_found("share")
    share_notices.withdraw(target, share)
    share.delete()
    actor.audit(f"{COLUMNS[type(target)]}.unshared", target, **_grantee(share))


def _grantee(share: Share) -> dict[str, Any]:
    """Whom a share is for, as the audit log says it."""
    return {"group": share.group_id} if share.group_id else {"member": share.principal_id or "tenant"}


def recheck(conversation: Conversation, *, writers_changed: bool = False) -> None:
    """Ends the sockets, the turn and the waiting calls of whoever has just lost a locked conversation.

    With `writers_changed`, those who still see it are sent it again, for its `writable`.
    """
    if writers_changed and conversation.status == Conversation.Status.ACTIVE:
        events.emit(conversation, "conversation.updated", conversation)
    recheck_sockets(conversation.id)
    if conversation.logical_session_id:
        recheck_session(conversation.logical_session_id)
    access_rechecked.send(Conversation, conversation=conversation)
