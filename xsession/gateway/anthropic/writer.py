"""Writes an answer as Anthropic Messages gives it."""

import json
import uuid
from collections.abc import Iterator

from chat.core.messages import TextField, Usage
from chat.provider.tool_calls import wire_arguments
from profiles.tenants.errors import Refusal
from xsession.gateway import errors
from xsession.gateway.answer import Ending, named_event
from xsession.gateway.body import Object, member
from xsession.gateway.model_request import ModelRequest

STOP_REASONS = {"length": "max_tokens", "tool_calls": "tool_use", "content_filter": "refusal"}
BLOCK_TYPES = {"content": "text", "reasoning": "thinking"}


class AnthropicWriter:
    def __init__(self, request: ModelRequest) -> None:
        self._head = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request.model,
        }
        # A program that did not ask for thinking expects its text in the first block.
        self._shows_thinking = member(request.body, "thinking").get("type") not in (None, "disabled")
        self._index = 0
        self._open: TextField | None = None

    def whole(self, texts: dict[TextField, str], ending: Ending) -> Object:
        blocks = [_text_block(field, text) for field, text in texts.items() if self._shows(field)]
        content = [*blocks, *self._last_blocks(ending)]
        return {**self._head, "content": content, **_stop(ending), "usage": _usage(ending.usage)}

    def begin(self) -> Iterator[bytes]:
        unset: Object = {
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": _usage(Usage(0, 0)),
        }
        yield named_event("message_start", message={**self._head, **unset})

    def text(self, field: TextField, text: str) -> Iterator[bytes]:
        if not self._shows(field):
            yield self.keep_alive()
            return
        if field != self._open:
            yield from self._close_text()
            self._open = field
            yield self._event("start", content_block=_text_block(field, ""))
        yield self._event("delta", delta={"type": f"{BLOCK_TYPES[field]}_delta", BLOCK_TYPES[field]: text})

    def keep_alive(self) -> bytes:
        return named_event("ping")

    def end(self, ending: Ending) -> Iterator[bytes]:
        yield from self._close_text()
        for block in self._last_blocks(ending):
            if block["type"] == "tool_use":
                yield self._event("start", content_block=block | {"input": {}})
                yield self._event(
                    "delta", delta={"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
                )
            else:
                yield self._event("start", content_block=block)
            yield self._close()
        yield named_event("message_delta", delta=_stop(ending), usage=_usage(ending.usage))
        yield named_event("message_stop")

    def fail(self, refusal: Refusal) -> Iterator[bytes]:
        yield named_event("error", error=errors.anthropic_body(refusal)["error"])

    def _shows(self, field: TextField) -> bool:
        return field == "content" or self._shows_thinking

    def _last_blocks(self, ending: Ending) -> Iterator[Object]:
        if ending.carried_state and self._shows_thinking:
            yield {"type": "redacted_thinking", "data": ending.carried_state}
        for call in ending.tool_calls:
            yield {
                "type": "tool_use",
                "id": call.id,
                "name": call.name,
                "input": json.loads(wire_arguments(call)),
            }

    def _close_text(self) -> Iterator[bytes]:
        if self._open:
            self._open = None
            yield self._close()

    def _close(self) -> bytes:
        event = self._event("stop")
        self._index += 1
        return event

    def _event(self, step: str, **data: object) -> bytes:
        return named_event(f"content_block_{step}", index=self._index, **data)


def _text_block(field: TextField, text: str) -> Object:
    if field == "reasoning":
        return {"type": "thinking", "thinking": text, "signature": ""}
    return {"type": "text", "text": text}


def _stop(ending: Ending) -> Object:
    return {"stop_reason": STOP_REASONS.get(ending.finish_reason, "end_turn"), "stop_sequence": None}


def _usage(usage: Usage) -> Object:
    """In this protocol `input_tokens` leaves out what was read from the cache or written to it."""
    return {
        "input_tokens": max(usage.prompt_tokens - usage.cached_tokens - usage.cache_write_tokens, 0),
        "cache_read_input_tokens": usage.cached_tokens,
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "output_tokens": usage.completion_tokens,
    }
