"""Telling people and programs that a call waits for approval."""

from uuid import UUID

from chat.conversations import access, sharing
from chat.models import Conversation, Share, ToolRun
from chat.notifications.notify import Kind, notify, people, settle
from chat.webhooks import outbox
from profiles.tenants.models import Principal


def tell(conversation: Conversation, run: ToolRun) -> None:
    notify(Kind.CALL_WAITING, to=_deciders(conversation, run), about=run)
    outbox.call_waiting(conversation, run)


def ended(run: ToolRun) -> None:
    settle(Kind.CALL_WAITING, run)


def _deciders(conversation: Conversation, run: ToolRun) -> set[UUID]:
    """Whom to tell. Groups, and after them the tenant, count only if no person would be told otherwise."""
    if run.turn_id is None:
        return {conversation.owner_id}
    named = access.named_writers(conversation) | {conversation.acting_id}
    wider = sharing.shares_opening(conversation).filter(principal=None, access=Share.Access.WRITE)
    groups = set(wider.values_list("group_id", flat=True))
    if not groups or Principal.objects.filter(pk__in=named, is_active=True, user__isnull=False).exists():
        return named
    in_groups = {person for group_id in groups if group_id for person in people(group_id)}
    return named | (in_groups or set(people() if None in groups else ()))
