"""Compares the tokens that a provider counted with what it was sent, to notice a prompt cut in silence.

The number of words is a bound that shows a large loss. A loss of one old message shows against the count of
the previous turn, whose beginning this request repeats.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

from chat.core.messages import Request
from chat.core.request import Built
from chat.core.tokens import estimate_message, estimate_request
from chat.provider import Reply
from chat.provider.truncation import fewest_tokens, window_if_cut

TOLERANCE = 0.97
"""Chat templates do not count an unchanged prefix quite alike."""


@dataclass(frozen=True)
class Reading:
    cut_to: int | None
    """The server's real window, if it read less than it was sent."""
    prefix: dict[str, Any]
    """For the next turn: the `largest` count so far, and `known` prefixes as [messages, digest, tokens]."""


def read_count(built: Built, reply: Reply, earlier: dict[str, Any]) -> Reading:
    """`earlier` is the `prefix` of the conversation's last reading with this model."""
    request, in_use, served = built.request, built.budget.context_window, reply.served_window
    if served and served < min(in_use, built.tokens):
        return Reading(served, {})
    if reply.usage is None or reply.searched:
        return Reading(None, earlier)
    read, whole, stable = reply.usage.prompt_tokens, len(request.messages), request.stable_messages
    # An endpoint's limits may leave out more of the pictures and tools from one turn to the next.
    comparable = not any(message.images for message in request.messages) and not reply.notices
    repeated = [
        (messages, tokens)
        for messages, digest, tokens in earlier.get("known", ())
        if comparable and _digest(request, messages) == digest
    ]

    def at_least(end: int) -> int:
        bounds = (tokens + fewest_tokens(request.messages[at:end]) for at, tokens in repeated if at <= end)
        return max(bounds, default=0)

    largest = max(read, earlier.get("largest", 0))
    if window := window_if_cut(
        request, reply, at_least=int(at_least(whole) * TOLERANCE), largest_read=largest
    ):
        # If the window in use was not small enough, the next one must be smaller still.
        return Reading(window if served or window < in_use else in_use * 3 // 4, {})
    # In a tool loop the count also holds reasoning that later turns do not send.
    if not comparable or request.messages[-1].role != "user":
        return Reading(None, earlier | {"largest": largest})
    # The next turn repeats the whole request or, if this one held recall, its stable part.
    density = max(read / estimate_request(request), 1)
    changing = int(sum(map(estimate_message, request.messages[stable:])) * density * 1.2)
    known = [
        [end, _digest(request, end), max(tokens, at_least(end))]
        for end, tokens in ((whole, read), (stable, read - changing))
    ]
    return Reading(None, {"largest": largest, "known": known})


def _digest(request: Request, messages: int) -> str:
    digest = hashlib.sha256(repr(request.tools).encode(errors="replace"))
    for message in request.messages[:messages]:
        digest.update(f"{message.role}\0{message.content}\0{message.tool_calls}".encode(errors="replace"))
    return digest.hexdigest()[:16]
