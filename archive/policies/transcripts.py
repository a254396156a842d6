"""An admin's or auditor's reading of someone's conversation. Nothing is shown before it is on record."""

from dataclasses import dataclass, field
from uuid import UUID

from archive.models import Archive
from archive.moves.preview import messages_after
from chat.models import Conversation, Message
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.scopes import Scope

PAGE_MESSAGES = 50
PAGE_CHARACTERS = 500_000


@dataclass
class Page:
    system_prompt: str
    messages: list[Message] = field(default_factory=list)
    next_after: int | None = None


def read_conversation(*, actor: Actor, conversation_id: UUID, reason: str, after: int = 0) -> Page:
    """The messages that follow number `after`, of every version."""
    actor.require(Scope.AUDIT_READ)
    if not reason.strip():
        raise invalid("reason", "Give a reason. It goes into the audit log.")
    conversation = Conversation.objects.filter(pk=conversation_id).first()
    if conversation is None or conversation.status == Conversation.Status.DELETING:
        raise not_found("conversation")
    page, length = Page("" if after else conversation.system_prompt), 0
    for message in _following(conversation, after):
        if len(page.messages) == PAGE_MESSAGES or length > PAGE_CHARACTERS:
            page.next_after = page.messages[-1].seq
            break
        page.messages.append(message)
        length += len(message.content) + len(message.reasoning)
    actor.audit(
        "conversation.read",
        conversation,
        reason=reason,
        owner=str(conversation.owner),
        after=after,
        messages=len(page.messages),
    )
    return page


def _following(conversation: Conversation, after: int) -> list[Message]:
    if conversation.status == Conversation.Status.ACTIVE:
        live = Message.objects.filter(conversation=conversation, seq__gt=after).order_by("seq")
        return list(live[: PAGE_MESSAGES + 1])
    for archive in Archive.objects.filter(conversation=conversation, status=Archive.Status.STORED):
        return messages_after(archive, after=after, size=PAGE_MESSAGES + 1)
    raise Refusal("conversation_busy", "This conversation is being moved. Try again in a moment.", status=409)
