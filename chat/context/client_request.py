"""What a gateway client asked for in the request that started the conversation's last turn."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from chat.core.messages import JsonFormat, Request, Sampling, Tool, ToolChoice
from chat.core.request import Built
from chat.models import Conversation


@dataclass(frozen=True)
class ClientRequest:
    digest: str
    """Of the whole request, by which a retry is known."""
    tools: tuple[Tool, ...] = ()
    """The client runs these itself."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Further members of the body. Like `headers`, empty unless the model speaks the client's protocol."""
    headers: dict[str, str] = field(default_factory=dict)
    max_tokens: int | None = None
    sampling: Sampling = field(default_factory=Sampling)
    tool_choice: ToolChoice = field(default_factory=ToolChoice)
    response_format: JsonFormat | None = None

    @classmethod
    def of(cls, conversation: Conversation) -> Self | None:
        if not conversation.client:
            return None
        stored = json.loads(conversation.client)
        sampling, wanted = stored.get("sampling", {}), stored.get("response_format")
        stored["tools"] = tuple(Tool(**tool) for tool in stored["tools"])
        stored["sampling"] = Sampling(**sampling | {"stop": tuple(sampling.get("stop", ()))})
        stored["tool_choice"] = ToolChoice(**stored.get("tool_choice", {}))
        stored["response_format"] = wanted and JsonFormat(**wanted)
        return cls(**stored)

    def stored(self) -> str:
        return json.dumps(asdict(self))

    def applied_to(self, built: Built) -> Request:
        """Adds the client's settings. Its output limit holds as far as the window has room for it."""
        budget = built.budget
        room = budget.output_reserve + max(budget.input_limit - built.tokens, 0)
        return replace(
            built.request,
            fields=self.fields,
            headers=self.headers,
            max_output_tokens=min(self.max_tokens, room)
            if self.max_tokens
            else built.request.max_output_tokens,
            sampling=self.sampling,
            tool_choice=self.tool_choice,
            response_format=self.response_format,
        )
