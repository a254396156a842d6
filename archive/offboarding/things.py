"""Handing over what is not a conversation: projects, profiles, tool servers, prompts and sessions."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from archive.offboarding import owned
from archive.offboarding.models import SHARED_PARTS, Offboarding, Part
from archive.offboarding.records import count, record_change_of_owner
from chat.conversations import sharing
from chat.models import Conversation, LogicalSession, Project, Prompt, Share, ToolServer
from chat.sessions.services import session_named
from chat.stream.hub import recheck_session
from profiles.models import Profile
from profiles.tenants.models import Principal

SESSION_ID_TAKEN = "session_id_taken"
NOUNS = {
    Project: "project",
    Profile: "profile",
    ToolServer: "tool_server",
    Prompt: "prompt",
    LogicalSession: "session",
}


def chosen(offboarding: Offboarding) -> Iterator[tuple[str, QuerySet[Any]]]:
    """The rows that are still to go, with the name under which they are counted."""
    for part in SHARED_PARTS:
        if part in offboarding.parts:
            yield part, owned.shared_things(owned.MODELS[part], offboarding.member_id)
    # Without them, the conversations would lose their instructions and files.
    if Part.CONVERSATIONS in offboarding.parts:
        yield Part.PROJECTS.value, owned.private_things(Project, offboarding.member_id)


def lock(one: QuerySet[Any]) -> Any:
    """Locks the one row, if it is still to go. A session's conversations come first, as when it is shared."""
    if one.model is LogicalSession:
        attached = Conversation.objects.filter(logical_session__in=one).order_by("pk")
        list(attached.select_for_update(no_key=True).values_list("pk"))
    return one.select_for_update(no_key=True).first()


def hand_over(offboarding: Offboarding, part: str, row: Any) -> None:
    """Gives a locked row to the receiver, and counts it on the offboarding, which the caller saves."""
    model, receiver_id = type(row), offboarding.receiver_id
    if model is LogicalSession and session_named(receiver_id, row.key) not in (None, row):
        count(offboarding.skipped, SESSION_ID_TAKEN)
        return
    model.objects.filter(pk=row.pk).update(**{owned.owner_column(model): receiver_id})
    if model in sharing.COLUMNS:
        _adjust_shares(offboarding, row)
    count(offboarding.handed, part)
    record_change_of_owner(offboarding, row, NOUNS[model])


def _adjust_shares(offboarding: Offboarding, row: Project | LogicalSession) -> None:
    shares = sharing.shares_of(row)
    if shares.exists() and Principal.objects.filter(pk=offboarding.member_id, is_active=True).exists():
        # Someone who is still here goes on working in what they shared.
        target: dict[str, Any] = {sharing.COLUMNS[type(row)]: row}
        Share.objects.update_or_create(
            tenant_id=row.tenant_id,
            principal_id=offboarding.member_id,
            defaults={"access": Share.Access.WRITE},
            **target,
        )
    shares.filter(principal=offboarding.receiver_id).delete()
    if isinstance(row, LogicalSession):
        # A session's share opens its creator's conversations, and the receiver never agreed to that.
        shares.update(conversations=False)
        for conversation in Conversation.objects.filter(logical_session=row, owner=offboarding.member_id):
            sharing.recheck(conversation, writers_changed=True)
        recheck_session(row.id)
