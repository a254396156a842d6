"""Marked excerpts of text that is kept whole elsewhere."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from chat.core.messages import Message
from chat.core.tokens import estimate_text, head_within, tail_within

T = TypeVar("T")

SMALLEST = 80
"""Room for the mark and a few words on each side of it."""
MARK = re.compile(r"\[excerpt: [a-z\d ]{1,90}\]")


def excerpt(text: str, tokens: int, seq: int = 0) -> str:
    """`text` if it fits, or else its beginning and end around a mark that says what is missing."""
    if len(text) <= tokens * 5 and estimate_text(text) <= tokens:
        return text
    room = tokens - estimate_text(_mark(len(text), len(text), seq))
    head, tail = head_within(text, room * 2 // 3), tail_within(text, room // 3)
    return head + _mark(len(text) - len(head) - len(tail), len(head), seq) + tail


def _mark(missing: int, offset: int, seq: int) -> str:
    where = f" of message {seq}" if seq else ""
    return f"\n[excerpt: {missing} characters left out at offset {offset}{where}]\n"


def abridged(message: Message, tokens: int) -> Message:
    """The message with each of its texts within `tokens`; the same object if they already are."""
    calls = tuple(
        call
        if estimate_text(call.arguments) <= tokens
        else replace(call, arguments=json.dumps({"left_out": f"{len(call.arguments)} characters"}))
        for call in message.tool_calls
    )
    shorter = replace(
        message,
        content=excerpt(message.content, tokens, message.seq),
        reasoning=excerpt(message.reasoning, tokens) if calls else message.reasoning,
        tool_calls=calls,
    )
    return message if shorter == message else replace(shorter, tokens=0)


def from_both_ends(items: Sequence[T]) -> list[T]:
    """Orders as last, first, last but one, second... since both ends of a conversation matter most."""
    return [items[index // 2 if index % 2 else -1 - index // 2] for index in range(len(items))]
