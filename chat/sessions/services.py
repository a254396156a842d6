"""Who may see and change a logical session. It is its creator's until it is shared."""

import secrets
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import BooleanField, ExpressionWrapper, F, OuterRef, Q, QuerySet, Subquery
from django.dispatch import receiver
from django.utils import timezone

from chat.conversations import inventory, readers, sharing
from chat.conversations.access import as_seen_by, own_conversations, visible_to
from chat.conversations.refused_deletions import audited_if_blocked
from chat.models import Conversation, LogicalSession, ModelCall, SessionReport, Share
from chat.sessions.audit_ids import digest_of
from chat.sessions.values import checked, checked_text, tidy_id
from chat.stream import events
from chat.stream.hub import recheck_session
from chat.webhooks import outbox
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden, not_found
from profiles.tenants.groups import members_left
from profiles.tenants.scopes import Scope


def known_sessions(actor: Actor) -> QuerySet[LogicalSession]:
    """One session for each id: the one that `session_named` gives the actor."""
    actor.require(Scope.CONVERSATIONS_READ)
    own = Q(creator=actor.principal)
    shared = sharing.shared_with(actor.principal.id, LogicalSession)
    first = Q(pk=Subquery(_shares_named(actor.principal.id, OuterRef("key")).values("session")[:1]))
    writable = sharing.shared_with(actor.principal.id, LogicalSession, sharing.Access.WRITE)
    found = LogicalSession.objects.filter(
        own | shared & first & ~Q(key__in=LogicalSession.objects.filter(own).values("key"))
    )
    return found.annotate(shared_to_write=ExpressionWrapper(writable, BooleanField()))


def session_named(principal_id: UUID, key: str) -> LogicalSession | None:
    """What an id means to one person: their own session, or else the one that was first shared with them."""
    if own := LogicalSession.objects.filter(key=key, creator_id=principal_id).first():
        return own
    share = _shares_named(principal_id, key).select_related("session").first()
    return share.session if share else None


def _shares_named(principal_id: UUID, key: str | OuterRef) -> QuerySet[Share]:
    return sharing.granted_to(principal_id).filter(session__key=key).order_by("created_at", "pk")


def access_session(*, actor: Actor, session_id: str, to_edit: bool = False) -> LogicalSession:
    actor.require(Scope.CONVERSATIONS_WRITE if to_edit else Scope.CONVERSATIONS_READ)
    session = session_named(actor.principal.id, tidy_id(session_id))
    if session and to_edit:
        if not may_write(actor, session):
            raise forbidden("This session is shared with you only to read.")
        session = LogicalSession.objects.select_for_update().filter(pk=session.pk).first()
    if session is None:
        raise not_found("session")
    return session


def own_session(*, actor: Actor, session_id: str) -> LogicalSession:
    session = access_session(actor=actor, session_id=session_id)
    if session.creator_id != actor.principal.id:
        raise forbidden("Only its creator can see and change whom a session is shared with.")
    return session


def may_write(actor: Actor, session: LogicalSession) -> bool:
    if Scope.CONVERSATIONS_WRITE not in actor.scopes:
        return False
    if session.creator_id == actor.principal.id:
        return True
    # A list has worked it out for all of its rows in one query.
    if (listed := getattr(session, "shared_to_write", None)) is not None:
        return bool(listed)
    return sharing.granted_to(actor.principal.id, sharing.Access.WRITE).filter(session=session).exists()


def attached_conversations(*, actor: Actor, session: LogicalSession) -> QuerySet[Conversation]:
    """The actor's own live conversations in the session."""
    return own_conversations(actor).filter(logical_session=session, status=Conversation.Status.ACTIVE)


def visible_conversations(*, actor: Actor, session: LogicalSession) -> QuerySet[Conversation]:
    """All of the session's that the actor may see, live and archived. Others' must go through `readers`."""
    own = own_conversations(actor).filter(logical_session=session)
    others = visible_to(actor.principal.id).filter(logical_session=session)
    visible = Q(pk__in=own.values("pk")) | Q(pk__in=others.values("pk"))
    return as_seen_by(actor.principal.id, Conversation.objects.filter(visible))


def calls_of(*, actor: Actor, session: LogicalSession) -> QuerySet[ModelCall]:
    """The session's model calls, by anyone, in what the actor may see of it; and all of their own."""
    visible = Q(conversation_id__in=visible_conversations(actor=actor, session=session).values("pk"))
    return ModelCall.objects.filter(visible | Q(principal=actor.principal), logical_session_id=session.id)


def matching(
    sessions: QuerySet[LogicalSession], *, status: str = "", q: str = ""
) -> QuerySet[LogicalSession]:
    """Those with that status, and with each of the words in their id, label or objective."""
    for word in q.split()[:10]:
        sessions = sessions.filter(
            Q(key__icontains=word) | Q(label__icontains=word) | Q(objective__icontains=word)
        )
    return sessions.filter(status=status.lower()) if status else sessions


def may_delete(actor: Actor, session: LogicalSession) -> bool:
    if Scope.CONVERSATIONS_WRITE not in actor.scopes:
        return False
    return session.creator_id == actor.principal.id or Scope.TENANT_WRITE in actor.scopes


@transaction.atomic
def create_session(*, actor: Actor, values: Mapping[str, Any]) -> LogicalSession:
    """Makes a session, unless the id names the actor's own or one shared with them by name to write."""
    values = checked(dict(values))
    key = values.pop("key", "") or f"s_{secrets.token_hex(16)}"
    invited = sharing.granted_to(actor.principal.id, sharing.Access.WRITE).exclude(principal=None)
    if not invited.filter(session__key=key).exists():
        session, created = _register(actor, key, values)
        if created:
            return session
    raise Refusal("session_exists", "A session with this id exists. Read it, or attach it.", status=409)


def attach(*, actor: Actor, conversation: Conversation) -> None:
    """Follows a write of the conversation's `session_id`. An id new to the actor becomes their own."""
    session = None
    if key := conversation.session_id:
        readers.remember_session_id(conversation, key)
        session = session_named(actor.principal.id, key) or _register(actor, key, {})[0]
    _move(conversation, session)
    if session:
        actor.audit("session.attached", conversation, session=session.id)
    else:
        actor.audit("session.detached", conversation)


def _move(conversation: Conversation, session: LogicalSession | None) -> None:
    """Puts a locked conversation into a session. Those who had it through the one before lose it."""
    if before := conversation.logical_session_id:
        inventory.before_change(conversation, {"logical_session_id": session.id if session else None})
    conversation.logical_session, conversation.session_id = session, session.key if session else ""
    conversation.save(update_fields=["logical_session", "session_id"])
    if before:
        sharing.recheck(conversation)
        recheck_session(before)
    elif session:
        recheck_session(session.id)


@transaction.atomic
def update_session(*, actor: Actor, session_id: str, changes: Mapping[str, Any]) -> LogicalSession:
    session, changes = (
        access_session(actor=actor, session_id=session_id, to_edit=True),
        checked(dict(changes)),
    )
    inventory.before_change(session, changes)
    if changed := [name for name, value in changes.items() if getattr(session, name) != value]:
        if "key" in changed:
            raise Refusal("invalid", "A session's id cannot be changed.")
        for name in changed:
            setattr(session, name, changes[name])
        session.updated_at = timezone.now()
        session.save()
        recheck_session(session.id)
        actor.audit("session.changed", session, fields=changed)
    return session


def reports_of(session: LogicalSession) -> QuerySet[SessionReport]:
    return SessionReport.objects.filter(session=session).select_related("author__user")


@transaction.atomic
def report(*, actor: Actor, session_id: str, summary: str, **changes: Any) -> SessionReport:
    session = access_session(actor=actor, session_id=session_id, to_edit=True)
    summary, changes = checked_text("summary", summary), checked(changes)
    inventory.before_change(session, changes)
    for name, value in (changes | {"updated_at": timezone.now()}).items():
        setattr(session, name, value)
    session.save()
    recheck_session(session.id)
    made = SessionReport.objects.create(
        tenant_id=actor.tenant_id,
        session=session,
        author=actor.principal,
        client=actor.token.name if actor.token else "",
        summary=summary,
        status=session.status,
    )
    outbox.session_reported(session, made)
    actor.audit("session.reported", session, fields=sorted(changes))
    return made


def delete_session(*, actor: Actor, session_id: str) -> None:
    """Deletes it with its reports. Its conversations are detached, and otherwise left as they are."""
    with audited_if_blocked(actor, "session.deletion_blocked"):
        session = access_session(actor=actor, session_id=session_id)
        if not may_delete(actor, session):
            raise forbidden("Only its creator or an admin can delete a session.")
        inventory.before_delete(session)
        remove_session(session)
        actor.audit("session.deleted", session, id_digest=digest_of(session.key))


def remove_session(session: LogicalSession) -> None:
    """Detaches everyone's conversations and deletes it, in the caller's transaction."""
    for conversation in _lock_attached(session):
        detach(conversation)
    LogicalSession.objects.filter(pk=session.pk).delete()
    recheck_session(session.id)


@transaction.atomic
def share_session(*, actor: Actor, session_id: str, **share: Any) -> Share:
    actor.require(Scope.CONVERSATIONS_WRITE)
    session = own_session(actor=actor, session_id=session_id)
    attached, writers = _lock_attached(session), sharing.writers_of(session)
    granted = sharing.grant(actor=actor, target=session, **share)
    changed = sharing.writers_of(session) != writers
    for conversation in attached:
        sharing.recheck(conversation, writers_changed=changed and conversation.owner_id == session.creator_id)
    recheck_session(session.id)
    return granted


@transaction.atomic
def unshare_session(*, actor: Actor, session_id: str, share_id: UUID) -> None:
    """Revokes a share, and detaches the conversations of those who thereby lose the session."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    session = own_session(actor=actor, session_id=session_id)
    attached, writers = _lock_attached(session), sharing.writers_of(session)
    sharing.revoke(actor=actor, target=session, share_id=share_id)
    changed = sharing.writers_of(session) != writers
    kept = {
        owner
        for owner in {each.owner_id for each in attached}
        if session_named(owner, session.key) == session
    }
    for conversation in attached:
        if conversation.owner_id in kept:
            opened = conversation.owner_id == session.creator_id
            sharing.recheck(conversation, writers_changed=changed and opened)
        else:
            detach(conversation)
    recheck_session(session.id)


@receiver(members_left)
def _detach_former_group_members(principal_ids: set[UUID], **kwargs: Any) -> None:
    """Detaches their conversations from the sessions that they had only through a group.

    Those of someone who has left the tenant stay attached, for holds and for whoever takes them over.
    """
    attached = Conversation.objects.filter(
        owner__in=principal_ids, owner__is_active=True, logical_session__isnull=False
    )
    in_others = attached.exclude(logical_session__creator=F("owner"))
    for owner, id, key in set(in_others.values_list("owner", "logical_session", "session_id")):
        with transaction.atomic():
            if (session := session_named(owner, key)) is None or session.id != id:
                lost = Conversation.objects.filter(owner=owner, logical_session=id).order_by("pk")
                for conversation in lost.select_for_update(no_key=True):
                    detach(conversation)


def _lock_attached(session: LogicalSession) -> list[Conversation]:
    """Everyone's conversations in it."""
    attached = Conversation.objects.filter(logical_session=session)
    return list(attached.order_by("pk").select_for_update(no_key=True))


def detach(conversation: Conversation) -> None:
    _move(conversation, None)
    if conversation.status == Conversation.Status.ACTIVE:
        events.emit(conversation, "conversation.updated", conversation)


def _register(actor: Actor, key: str, values: Mapping[str, Any]) -> tuple[LogicalSession, bool]:
    actor.require(Scope.CONVERSATIONS_WRITE)
    session, created = LogicalSession.objects.get_or_create(
        tenant_id=actor.tenant_id, key=key, creator=actor.principal, defaults=values
    )
    if not created:
        return session, False
    # The id named a colleague's session until now, and the actor's conversations follow their id.
    following = Conversation.objects.filter(owner=actor.principal, session_id=key).exclude(
        logical_session=None
    )
    for conversation in following.order_by("pk").select_for_update(no_key=True):
        _move(conversation, session)
    actor.audit("session.created", session)
    return session, True
