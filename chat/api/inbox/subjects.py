"""Shows notifications to their recipient, with the titles and ids that the recipient may see now."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from chat.conversations import access, project_access, readers
from chat.conversations.authors import name_of
from chat.models import Conversation, Notification
from chat.notifications import wording
from chat.sessions.services import known_sessions
from profiles.tenants.actor import Actor
from profiles.tenants.models import Group, Principal


def shown(actor: Actor, notifications: Sequence[Notification]) -> list[dict[str, Any]]:
    """Takes the same few queries for any number of them."""

    def ids(subject_type: str) -> list[UUID]:
        return [each.subject_id for each in notifications if each.subject_type == subject_type]

    chats = {each.conversation_id for each in notifications if each.conversation_id}
    conversations = {
        conversation.id: conversation
        for readable in (access.own_conversations, access.shared_conversations)
        for conversation in readable(actor).filter(pk__in=chats)
    }
    sessions = {each.id: each for each in known_sessions(actor).filter(pk__in=ids("logicalsession"))}
    projects = dict(
        project_access.usable_projects(actor.principal.id)
        .filter(pk__in=ids("project"))
        .values_list("pk", "name")
    )
    givers = {each.details["giver"] for each in notifications if each.kind == wording.Kind.HANDED_OVER}
    names = {
        str(each.id): name_of(each) for each in Principal.objects.filter(pk__in=givers).select_related("user")
    }
    groups = dict(Group.objects.filter(pk__in=ids("group")).values_list("pk", "name"))

    def show(row: Notification) -> dict[str, Any]:
        conversation = conversations.get(row.conversation_id) if row.conversation_id else None
        session = sessions.get(row.subject_id)
        name = _title(actor, conversation) if conversation else projects.get(row.subject_id, "")
        if session:
            name = session.label or session.key
        if row.kind == wording.Kind.HANDED_OVER:
            name = names[row.details["giver"]]
        name = groups.get(row.subject_id, name)
        is_gone = (row.conversation_id and not conversation) or (
            row.subject_type == "project" and row.subject_id not in projects
        )
        path = wording.path_of(row, session_id=session.key if session else "")
        return {
            "id": row.id,
            "kind": row.kind,
            "text": wording.sentence(row, name),
            "path": path if path and (row.kind in wording.FOR_ADMINS or not is_gone) else None,
            "actor": row.actor_id,
            "conversation": row.conversation_id,
            "tool_call": row.subject_id if row.subject_type == "toolrun" else None,
            "project": row.subject_id if row.subject_type == "project" else None,
            "session_id": session.key if session else None,
            "details": row.details,
            "read": row.read_at is not None,
            "created_at": row.created_at,
        }

    return list(map(show, notifications))


def _title(actor: Actor, conversation: Conversation) -> str:
    return readers.seen_by(actor.principal.id, conversation)(conversation).title
