"""Closing a session, which archives its conversations."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q

from archive.services import archive_conversation
from chat.models import Conversation, LogicalSession
from chat.sessions import services
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden
from profiles.tenants.scopes import Scope

CLOSED = "closed"
MOST_AT_ONCE = 200


@dataclass(frozen=True)
class Closed:
    session: LogicalSession
    archived: list[UUID]
    failed: list[dict[str, Any]]
    remaining: int


def close_session(*, actor: Actor, session_id: str) -> Closed:
    """Archives each conversation by itself, so one that is refused holds up no other. It can be repeated."""
    actor.require(Scope.CONVERSATIONS_READ)
    session = services.update_session(actor=actor, session_id=session_id, changes={"status": CLOSED})
    moved = [Conversation.Status.ARCHIVING, Conversation.Status.ARCHIVED]
    live = services.visible_conversations(actor=actor, session=session).exclude(status__in=moved)
    own_first = live.annotate(own=Q(owner=actor.principal)).order_by("-own", "created_at")
    found = list(own_first.values_list("pk", "owner_id"))
    archived, failed = [], []
    for id, owner_id in found[:MOST_AT_ONCE]:
        try:
            if owner_id != actor.principal.id:
                raise forbidden("Only its owner can archive it.")
            archive_conversation(actor=actor, conversation_id=id)
            archived.append(id)
        except Refusal as refusal:
            failed.append({"id": id, "code": refusal.code, "message": refusal.message})
    actor.audit("session.closed", session, archived=len(archived), failed=len(failed))
    remaining = sum(owner_id == actor.principal.id for _, owner_id in found[MOST_AT_ONCE:])
    return Closed(session, archived, failed, remaining)
