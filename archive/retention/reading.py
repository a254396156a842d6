"""An admin's or auditor's reading of someone's conversation. Nothing is shown before it is on record."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from uuid import UUID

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
    system_prompt, messages = _contents(conversation, after)
    page, length = Page("" if after else system_prompt), 0
    for message in messages:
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


def _contents(conversation: Conversation, after: int) -> tuple[str, Iterator[Message]]:
    if conversation.status != Conversation.Status.ACTIVE:
        raise Refusal("conversation_busy", f"This conversation is {conversation.status}.", status=409)
    following = Message.objects.filter(conversation=conversation, seq__gt=after).order_by("seq")
    return conversation.system_prompt, iter(following[: PAGE_MESSAGES + 1])
