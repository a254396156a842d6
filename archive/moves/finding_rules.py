"""Finds the standing rules in messages that arrive without any: an import's, or a reader's fork's."""

from chat.core import constraints
from chat.core.messages import Message as CoreMessage
from chat.models import Conversation, Message, Rule

RULES_COMPARED = 250
"""From each end of the list."""


class RuleFinder:
    """Takes a conversation's messages in the order of `seq`, and counts `last_rule` up. It writes nothing."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._holding: list[constraints.Rule] = []

    def rules_in(self, message: Message) -> list[Rule]:
        """Makes the message's rules. One of another version is kept for later, but reverses nothing."""
        conversation = self._conversation
        if not conversation.find_rules:
            return []
        if not (texts := constraints.stated_in(CoreMessage(message.role, message.content))):  # type: ignore[arg-type]
            return []
        earlier = self._holding if message.on_path else []
        found = constraints.adopt(texts, earlier, seq=message.seq, number=conversation.last_rule + 1)
        conversation.last_rule += len(found)
        if message.on_path:
            self._holding = constraints.standing([*self._holding, *found])
            del self._holding[RULES_COMPARED:-RULES_COMPARED]
        return [
            Rule(
                tenant_id=conversation.tenant_id,
                conversation_id=conversation.id,
                number=rule.number,
                message_id=message.id,
                seq=rule.seq,
                text=rule.text,
                replaces=list(rule.replaces),
                created_at=message.created_at,
            )
            for rule in found
        ]
