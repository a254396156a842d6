"""Who may see and change a logical session. Knowing its id is what lets a member in."""

import secrets
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from chat.conversations.access import own_conversations
from chat.models import Conversation, LogicalSession, SessionReport
from chat.sessions.ids import tidy_id
from chat.stream import events
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden, not_found
from profiles.tenants.scopes import Scope


def known_sessions(actor: Actor) -> QuerySet[LogicalSession]:
    """A list must not hand out ids: a member sees those that they made or are attached to."""
    attached = own_conversations(actor).filter(session_id__gt="").values("session_id")
    if Scope.TENANT_WRITE in actor.scopes:
        return LogicalSession.objects.all()
    return LogicalSession.objects.filter(Q(creator=actor.principal) | Q(key__in=attached))


def access_session(*, actor: Actor, session_id: str, to_edit: bool = False) -> LogicalSession:
    actor.require(Scope.CONVERSATIONS_WRITE if to_edit else Scope.CONVERSATIONS_READ)
    found = LogicalSession.objects.filter(key=tidy_id(session_id))
    for session in found.select_for_update() if to_edit else found:
        return session
    raise not_found("session")


def attached_conversations(*, actor: Actor, session: LogicalSession) -> QuerySet[Conversation]:
    """Only the actor's own: a session gives no access to anyone else's."""
    return own_conversations(actor).filter(session_id=session.key, status=Conversation.Status.ACTIVE)


def may_delete(actor: Actor, session: LogicalSession) -> bool:
    if Scope.CONVERSATIONS_WRITE not in actor.scopes:
        return False
    return session.creator_id == actor.principal.id or Scope.TENANT_WRITE in actor.scopes


@transaction.atomic
def create_session(*, actor: Actor, values: Mapping[str, Any]) -> LogicalSession:
    values = dict(values)
    session, created = _register(actor, values.pop("key", "") or f"s_{secrets.token_hex(16)}", values)
    if not created:
        raise Refusal("session_exists", "A session with this id exists. Read it, or attach it.", status=409)
    return session


def attach(*, actor: Actor, conversation: Conversation) -> None:
    """Follows a write of the conversation's `session_id`, in its transaction. Registers an unknown id."""
    if conversation.session_id:
        session, _ = _register(actor, conversation.session_id, {})
        actor.audit("session.attached", conversation, session=session.id)
    else:
        actor.audit("session.detached", conversation)


@transaction.atomic
def update_session(*, actor: Actor, session_id: str, changes: Mapping[str, Any]) -> LogicalSession:
    """Anyone who works on a session may report on it."""
    session = access_session(actor=actor, session_id=session_id, to_edit=True)
    if changed := [name for name, value in changes.items() if getattr(session, name) != value]:
        if "key" in changed:
            raise Refusal("invalid", "A session's id cannot be changed.")
        for name in changed:
            setattr(session, name, changes[name])
        session.updated_at = timezone.now()
        session.save()
        actor.audit("session.changed", session, fields=changed)
    return session


def reports_of(session: LogicalSession) -> QuerySet[SessionReport]:
    return SessionReport.objects.filter(session=session).select_related("author__user")


@transaction.atomic
def report(*, actor: Actor, session_id: str, summary: str, **changes: Any) -> SessionReport:
    session = access_session(actor=actor, session_id=session_id, to_edit=True)
    for name, value in (changes | {"updated_at": timezone.now()}).items():
        setattr(session, name, value)
    session.save()
    actor.audit("session.reported", session, fields=sorted(changes))
    return SessionReport.objects.create(
        tenant_id=actor.tenant_id,
        session=session,
        author=actor.principal,
        client=actor.token.name if actor.token else "",
        summary=summary,
        status=session.status,
    )


@transaction.atomic
def delete_session(*, actor: Actor, session_id: str) -> None:
    """Its conversations are detached, and otherwise left as they are."""
    session = access_session(actor=actor, session_id=session_id)
    if not may_delete(actor, session):
        raise forbidden("Only its creator or an admin can delete a session.")
    attached = Conversation.objects.filter(tenant_id=actor.tenant_id, session_id=session.key).order_by("pk")
    for conversation in attached.select_for_update(no_key=True):
        conversation.session_id = ""
        conversation.save(update_fields=["session_id"])
        if conversation.status == Conversation.Status.ACTIVE:
            events.emit(conversation, "conversation.updated", conversation)
    LogicalSession.objects.filter(pk=session.pk).delete()
    actor.audit("session.deleted", session)


def _register(actor: Actor, key: str, values: Mapping[str, Any]) -> tuple[LogicalSession, bool]:
    actor.require(Scope.CONVERSATIONS_WRITE)
    session, created = LogicalSession.objects.get_or_create(
        tenant_id=actor.tenant_id, key=key, defaults={**values, "creator": actor.principal}
    )
    if created:
        actor.audit("session.created", session)
    return session, created
