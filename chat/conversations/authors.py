"""Who wrote a message, and how the model is told when that is not the conversation's owner."""

import re
from typing import Any

from chat.models import Conversation, Message
from profiles.tenants.models import Principal

LABEL = "[Written in this chat by {}]\n"
NOTE = (
    "# Several people\nSeveral people write in this conversation. The server begins a message with "
    f"{LABEL.format('NAME').strip()} if its author is not the owner. In your own role, such a message is "
    "that person's answer and not yours. Never write that line yourself."
)
_LOOKALIKE = re.compile(r"\[(?=\s{0,3}written in this chat by)", re.IGNORECASE)


def name_of(principal: Principal) -> str:
    return (principal.user.name if principal.user else "") or str(principal)


def signature(conversation: Conversation, author: Principal) -> dict[str, Any]:
    """The fields of a message that this principal writes."""
    return {
        "author_id": author.id,
        "author_name": "" if author.id == conversation.owner_id else name_of(author),
    }


def labelled(message: Message, text: str) -> str:
    """A message's text as the model gets it. What someone typed cannot pass for the label."""
    if message.role == Message.Role.USER or message.author_name:
        text = _LOOKALIKE.sub(r"\\[", text)
    if not message.author_name:
        return text
    return LABEL.format(" ".join(re.sub(r"[\[\]]", " ", message.author_name).split())) + text
