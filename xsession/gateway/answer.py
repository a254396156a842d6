"""Gives a client an answer, whole or as a stream, wherever its text comes from and in any protocol."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from django.http import HttpResponseBase, JsonResponse, StreamingHttpResponse

from chat.core.messages import TextField, ToolCall, Usage
from chat.models import ModelCall, Turn
from chat.provider.adapter import OnText
from profiles.tenants.errors import Refusal
from xsession.gateway.body import Object

KEEP_ALIVE_SECONDS = 15


@dataclass(frozen=True)
class Ending:
    finish_reason: str
    """stop, length, tool_calls or content_filter."""
    usage: Usage
    tool_calls: tuple[ToolCall, ...] = ()
    carried_state: str = ""


Source = Callable[[OnText], Awaitable[Ending]]
"""Gives the text as it comes. It raises `Refusal`, and is cancelled when the client leaves."""


class Writer(Protocol):
    """Writes one answer in a client's protocol: `whole`, or else the events from `begin` on."""

    def whole(self, texts: dict[TextField, str], ending: Ending) -> Object: ...

    def begin(self) -> Iterable[bytes]: ...

    def text(self, field: TextField, text: str) -> Iterable[bytes]: ...

    def keep_alive(self) -> bytes: ...

    def end(self, ending: Ending) -> Iterable[bytes]: ...

    def fail(self, refusal: Refusal) -> Iterable[bytes]: ...


class Answer:
    def __init__(self, source: Source, writer: Writer, *, stream: bool) -> None:
        self._source, self._writer, self._stream = source, writer, stream
        self._unsent: dict[TextField, list[str]] = {"reasoning": [], "content": []}
        self._news = asyncio.Event()

    async def response(self) -> HttpResponseBase:
        """Raises `Refusal` for a failure that comes before the stream has begun."""
        self._work = asyncio.ensure_future(self._source(self._add))
        self._work.add_done_callback(lambda _: self._news.set())
        if request := asyncio.current_task():
            request.add_done_callback(lambda _: self._work.cancel())
        # A stream begins only with its first text, so that an early failure has its proper status.
        if not self._stream or (await self._wait() and not any(self._unsent.values())):
            ending = await self._work
            if not self._stream:
                return JsonResponse(self._writer.whole(self._take(), ending))
        return StreamingHttpResponse(
            self._events(), content_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
        )

    def _add(self, field: TextField, text: str) -> None:
        self._unsent[field].append(text)
        self._news.set()

    def _take(self) -> dict[TextField, str]:
        taken = {field: "".join(parts) for field, parts in self._unsent.items() if any(parts)}
        self._unsent = {field: [] for field in self._unsent}
        return taken

    async def _wait(self) -> bool:
        try:
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                return await self._news.wait()
        except TimeoutError:
            return False

    async def _events(self) -> AsyncIterator[bytes]:
        yield b"".join(self._writer.begin())
        while not self._work.done() or any(self._unsent.values()):
            if not await self._wait():
                yield self._writer.keep_alive()
            elif not self._work.done():
                self._news.clear()
            for field, text in self._take().items():
                yield b"".join(self._writer.text(field, text))
        try:
            yield b"".join(self._writer.end(self._work.result()))
        except Refusal as refusal:
            yield b"".join(self._writer.fail(refusal))


def usage_of(row: ModelCall | Turn) -> Usage:
    return Usage(
        row.prompt_tokens,
        row.completion_tokens,
        row.cached_tokens,
        row.cache_write_tokens,
        row.reasoning_tokens,
    )


def data_event(data: Object) -> bytes:
    return b"data: %s\n\n" % json.dumps(data, separators=(",", ":")).encode()


def named_event(kind: str, /, **data: object) -> bytes:
    return b"event: %s\n%s" % (kind.encode(), data_event({"type": kind, **data}))
