"""What an OpenAI client asked for in the request that started the conversation's last turn."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from chat.core.messages import Request, Tool
from chat.core.request import Built
from chat.models import Conversation


@dataclass(frozen=True)
class ClientRequest:
    digest: str
    """Of the whole request, by which a retry is known."""
    tools: tuple[Tool, ...] = ()
    """The client runs these itself."""
    fields: dict[str, Any] = field(default_factory=dict)
    max_tokens: int | None = None

    @classmethod
    def of(cls, conversation: Conversation) -> Self | None:
        if not conversation.client:
            return None
        stored = json.loads(conversation.client)
        return cls(**stored | {"tools": tuple(Tool(**tool) for tool in stored["tools"])})

    def stored(self) -> str:
        return json.dumps(asdict(self))

    def applied_to(self, built: Built) -> Request:
        """The client's output limit holds as far as the window has room for it."""
        budget = built.budget
        room = budget.output_reserve + max(budget.input_limit - built.tokens, 0)
        limit = min(self.max_tokens, room) if self.max_tokens else built.request.max_output_tokens
        return replace(built.request, fields=self.fields, max_output_tokens=limit)
