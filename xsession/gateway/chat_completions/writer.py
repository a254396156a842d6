"""Writes an answer as Chat Completions gives it."""

import time
import uuid
from collections.abc import Iterator

from chat.core.messages import TextField, ToolCall, Usage
from profiles.tenants.errors import Refusal
from xsession.gateway import errors
from xsession.gateway.answer import Ending, data_event
from xsession.gateway.body import Object, member
from xsession.gateway.model_request import ModelRequest

WIRE_NAMES = {"content": "content", "reasoning": "reasoning_content"}


class ChatWriter:
    def __init__(self, request: ModelRequest) -> None:
        self._head = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": request.model,
        }
        self._streams_usage = bool(member(request.body, "stream_options").get("include_usage"))

    def whole(self, texts: dict[TextField, str], ending: Ending) -> Object:
        message: Object = {"role": "assistant", "content": None if ending.tool_calls else "", "refusal": None}
        message |= {WIRE_NAMES[field]: text for field, text in texts.items()}
        if ending.tool_calls:
            message["tool_calls"] = list(map(_call, ending.tool_calls))
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": ending.finish_reason}
        return self._head | {"object": "chat.completion", "choices": [choice], "usage": _usage(ending.usage)}

    def begin(self) -> Iterator[bytes]:
        yield self._delta({"role": "assistant", "content": ""})

    def text(self, field: TextField, text: str) -> Iterator[bytes]:
        yield self._delta({WIRE_NAMES[field]: text})

    def keep_alive(self) -> bytes:
        return b": waiting\n\n"

    def end(self, ending: Ending) -> Iterator[bytes]:
        for index, call in enumerate(ending.tool_calls):
            yield self._delta({"tool_calls": [{"index": index, **_call(call)}]})
        yield self._delta({}, ending.finish_reason)
        if self._streams_usage:
            yield self._chunk(choices=[], usage=_usage(ending.usage))
        yield b"data: [DONE]\n\n"

    def fail(self, refusal: Refusal) -> Iterator[bytes]:
        yield data_event(errors.openai_body(refusal))

    def _delta(self, delta: Object, finish_reason: str | None = None) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    def _chunk(self, **data: object) -> bytes:
        return data_event({**self._head, "object": "chat.completion.chunk", **data})


def _call(call: ToolCall) -> Object:
    function = {"name": call.name, "arguments": call.arguments}
    return {**call.extra, "id": call.id, "type": "function", "function": function}


def _usage(usage: Usage) -> Object:
    return {
        "prompt_tokens": usage.prompt_tokens,
        "completion_tokens": usage.completion_tokens,
        "total_tokens": usage.prompt_tokens + usage.completion_tokens,
        "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
    }
