"""An answer as Chat Completions gives it, whole or as a stream, wherever its text comes from."""

import asyncio
import json
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponseBase, JsonResponse, StreamingHttpResponse

from chat.core.messages import TextField, ToolCall, Usage
from chat.provider.adapter import OnText
from profiles.tenants.errors import Refusal
from xsession.gateway import errors
from xsession.gateway.chat_request import ModelRequest

KEEP_ALIVE_SECONDS = 15
WIRE_NAMES = {"content": "content", "reasoning": "reasoning_content"}


@dataclass(frozen=True)
class Ending:
    finish_reason: str
    usage: Usage
    tool_calls: tuple[ToolCall, ...] = ()


Source = Callable[[OnText], Awaitable[Ending]]
"""Gives the text as it comes. It raises `Refusal`, and is cancelled when the client leaves."""


class Answer:
    def __init__(self, asked: ModelRequest, source: Source) -> None:
        self._asked, self._source = asked, source
        self._head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": asked.model}
        self._unsent: dict[TextField, list[str]] = {"reasoning": [], "content": []}
        self._news = asyncio.Event()

    async def response(self) -> HttpResponseBase:
        self._work = asyncio.ensure_future(self._source(self._add))
        self._work.add_done_callback(lambda _: self._news.set())
        if request := asyncio.current_task():
            request.add_done_callback(lambda _: self._work.cancel())
        # A stream begins only with its first text, so that an early failure has its proper status.
        if self._asked.stream and (not await self._wait() or any(self._unsent.values())):
            return self._streamed()
        try:
            ending = await self._work
        except Refusal as refusal:
            return errors.response_of(refusal)
        return self._streamed() if self._asked.stream else JsonResponse(self._whole(ending))

    def _add(self, field: TextField, text: str) -> None:
        self._unsent[field].append(text)
        self._news.set()

    def _take(self) -> dict[str, Any]:
        taken = {WIRE_NAMES[field]: "".join(parts) for field, parts in self._unsent.items() if parts}
        self._unsent = {field: [] for field in self._unsent}
        return taken

    async def _wait(self) -> bool:
        try:
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                return await self._news.wait()
        except TimeoutError:
            return False

    def _whole(self, ending: Ending) -> dict[str, Any]:
        message = {"role": "assistant", "content": None if ending.tool_calls else "", "refusal": None}
        calls = {"tool_calls": list(map(_call, ending.tool_calls))} if ending.tool_calls else {}
        choice = {"index": 0, "message": message | self._take() | calls, "logprobs": None}
        return self._head | {
            "object": "chat.completion",
            "choices": [choice | {"finish_reason": ending.finish_reason}],
            "usage": _usage(ending.usage),
        }

    def _streamed(self) -> StreamingHttpResponse:
        return StreamingHttpResponse(
            self._events(), content_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
        )

    async def _events(self) -> AsyncIterator[bytes]:
        yield self._chunk({"role": "assistant", "content": ""})
        while not self._work.done() or any(self._unsent.values()):
            if not await self._wait():
                yield b": waiting\n\n"
            elif not self._work.done():
                self._news.clear()
            for name, text in self._take().items():
                yield self._chunk({name: text})
        try:
            ending = self._work.result()
        except Refusal as refusal:
            yield _event(errors.body_of(refusal))
            return
        for index, call in enumerate(ending.tool_calls):
            yield self._chunk({"tool_calls": [{"index": index, **_call(call)}]})
        yield self._chunk({}, ending.finish_reason)
        if self._asked.include_usage:
            yield _event(
                self._head | {"object": "chat.completion.chunk", "choices": [], "usage": _usage(ending.usage)}
            )
        yield b"data: [DONE]\n\n"

    def _chunk(self, delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return _event(self._head | {"object": "chat.completion.chunk", "choices": [choice]})


def _event(data: dict[str, Any]) -> bytes:
    return b"data: %s\n\n" % json.dumps(data, separators=(",", ":")).encode()


def _call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": call.arguments}
    return {**call.extra, "id": call.id, "type": "function", "function": function}


def _usage(usage: Usage) -> dict[str, int]:
    prompt, completion = usage.prompt_tokens, usage.completion_tokens
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}
