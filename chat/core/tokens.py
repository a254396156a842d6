"""An offline estimate of token counts that errs on the high side."""

import json
from collections.abc import Iterable

from chat.core.messages import Message, Request, Tool

MESSAGE_OVERHEAD = 6
"""What a chat template spends on a message's role and delimiters."""
CALL_OVERHEAD = 30
"""The id and the JSON frame of a tool call or of its result."""
TOOL_OVERHEAD = 20
IMAGE_TOKENS = 1600
"""About what providers count for the largest image that they do not scale down."""


def _tenths(byte: int) -> int:
    """What the character that starts with this UTF-8 byte costs, in tenths of a token."""
    if byte < 0x80:
        character = chr(byte)
        if character.islower() or character == " ":
            return 2
        return 12 if character.isupper() else 14 if character.isdigit() else 10
    if byte < 0xC0:
        return 0
    if 0xD0 <= byte <= 0xD3:  # Cyrillic
        return 5
    return 20 if byte < 0xF0 else 40


_WEIGHT_OF_BYTE = bytes(_tenths(byte) for byte in range(256))
_WEIGHTS = sorted(set(_WEIGHT_OF_BYTE) - {0})


def estimate_text(text: str) -> int:
    """Estimates a text's tokens: never more for a whole than for its parts, so shares can be added up."""
    weights = text.encode("utf-8", "surrogatepass").translate(_WEIGHT_OF_BYTE)
    return -(-sum(weight * weights.count(weight) for weight in _WEIGHTS) // 10)


def estimate_message(message: Message) -> int:
    """Estimates a message's tokens afresh, without reading `message.tokens`."""
    total = MESSAGE_OVERHEAD + estimate_text(message.content) + IMAGE_TOKENS * len(message.images)
    if message.role == "tool":
        total += CALL_OVERHEAD
    if message.tool_calls:
        # Reasoning models are given their own reasoning back along with their calls.
        total += estimate_text(message.reasoning)
    for call in message.tool_calls:
        total += CALL_OVERHEAD + estimate_text(call.name) + estimate_text(call.arguments)
    return total


def estimate_tools(tools: Iterable[Tool]) -> int:
    return sum(
        TOOL_OVERHEAD
        + estimate_text(tool.name + tool.description + json.dumps(tool.parameters, ensure_ascii=False))
        for tool in tools
    )


def estimate_request(request: Request) -> int:
    return sum(map(estimate_message, request.messages)) + estimate_tools(request.tools)


def head_within(text: str, tokens: int) -> str:
    """The longest beginning of `text` that is estimated at `tokens` or fewer."""
    low, high = 0, min(len(text), max(tokens, 0) * 5)
    while low < high:
        middle = (low + high + 1) // 2
        if estimate_text(text[:middle]) <= tokens:
            low = middle
        else:
            high = middle - 1
    return text[:low]


def tail_within(text: str, tokens: int) -> str:
    """The longest ending of `text` that is estimated at `tokens` or fewer."""
    return head_within(text[: -max(tokens, 0) * 5 - 1 : -1], tokens)[::-1]
