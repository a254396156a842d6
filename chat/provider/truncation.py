"""Notices that a server dropped part of a prompt without an error, as Ollama does beyond its window."""

import re
from collections.abc import Iterable

from chat.core.messages import Message, Request
from chat.core.tokens import estimate_request
from chat.provider.adapter import Reply

SMALLEST_WINDOW = 2048
SMALLEST_COUNT = 512
"""A count below this is no evidence: some servers report a constant, or only what they had not cached."""
# Kana and Chinese characters, which have no spaces between their words.
_UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff]+")


def fewest_tokens(messages: Iterable[Message]) -> int:
    """A count that no tokenizer goes below: one for each word and for each message."""
    total = 0
    for message in messages:
        text = message.content
        total += 1 + len(text.split())
        if not text.isascii():
            total += sum(len(run) // 3 for run in _UNSPACED.findall(text))
    return total


def window_if_cut(request: Request, reply: Reply, *, at_least: int = 0, largest_read: int = 0) -> int | None:
    """The server's real window if it read less than `request` holds, or else None.

    `at_least` is a closer bound on the request's tokens, and `largest_read` the largest prompt that the
    server is known to take, where earlier calls have shown them.
    """
    if reply.searched or not reply.usage:
        return None
    read, served = reply.usage.prompt_tokens, reply.served_window
    fewest = fewest_tokens(request.messages)
    if served:
        return served if max(fewest, at_least, read + 2) > served else None
    # Some gateways leave cached tokens out of the prompt's count.
    with_cache = read + reply.usage.cached_tokens + reply.usage.cache_write_tokens
    largest = max(read, largest_read)
    if largest < SMALLEST_COUNT:
        return None
    # Windows are nearly always powers of two.
    window = max(1 << (largest - 1).bit_length(), SMALLEST_WINDOW)
    if with_cache < fewest * 0.9 and estimate_request(request) > SMALLEST_WINDOW:
        return window if window < estimate_request(request) else max(largest, SMALLEST_WINDOW)
    # Far from such a window, a smaller count more likely comes from a router that changed the model.
    return window if with_cache < at_least and window < at_least * 1.2 else None
