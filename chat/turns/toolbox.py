"""The tools of one turn. A source of tools adds `Offer`s, and the loop needs to know no more of it."""

import json
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from chat import runtime
from chat.context import recall
from chat.core.budget import RESULT_SHARE, Budget
from chat.core.messages import Tool, ToolCall
from chat.models import Conversation
from profiles.models import Profile

NOT_RUN = "This call was not run, because the turn {}."
UNKNOWN_OUTCOME = "The turn was stopped during this call. It may or may not have taken effect."

Handler = Callable[[Mapping[str, Any], int], Awaitable[str]]
"""Takes the arguments, and the tokens of a result that the model would see whole."""


@dataclass(frozen=True)
class Offer:
    tool: Tool
    run: Handler


class Toolbox:
    def __init__(self, conversation: Conversation, profile: Profile, offers: Iterable[Offer] = ()) -> None:
        offers = list(offers) if profile.tools else []
        self.tools = tuple(offer.tool for offer in offers)
        """Those offered at every step. The request builder adds the recall tools when they are needed."""
        self._handlers = {offer.tool.name: offer.run for offer in offers}
        if profile.tools:
            self._handlers |= {name: _recalling(read, conversation) for name, read in recall.READERS.items()}

    async def call(self, call: ToolCall, budget: Budget) -> str:
        """The model's mistakes come back as results, so that it can do better."""
        handler = self._handlers.get(call.name)
        if handler is None:
            return f"Error: there is no tool named {json.dumps(call.name[:100])}."
        try:
            arguments = json.loads(call.arguments or "{}")
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            return "Error: the arguments were invalid. Call it again with one JSON object."
        return await handler(arguments, budget.share(RESULT_SHARE))


def _recalling(read: recall.Reader, conversation: Conversation) -> Handler:
    return lambda arguments, tokens: runtime.in_database(read, conversation, arguments, tokens)
