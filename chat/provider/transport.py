"""One HTTP exchange with an endpoint: headers, time limits and the reading of a stream."""

import asyncio
import json
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from chat.provider import failures, pacing
from chat.provider.adapter import Endpoint, ProviderError
from chat.provider.event_stream import DONE, EventReader
from chat.provider.failures import ErrorResponse
from chat.provider.reply_builder import ReplyBuilder
from profiles.guard import CONNECT_SECONDS, EndpointRefused

KEEP_ALIVE_FACTOR = 5
"""Keep-alives, and reasoning that the provider hides, may last this many times as long as silence."""
TRAILER_SECONDS = 3
"""How long usage may follow the finish."""
MAX_ERROR_BYTES = 256 << 10
_TIMEOUT = aiohttp.ClientTimeout(total=None, connect=CONNECT_SECONDS)
_BROKEN = (aiohttp.ClientError, HttpProcessingError)


def route_url(endpoint: Endpoint, route: str) -> URL:
    base = URL(endpoint.base_url)
    return (base / route).with_query(base.query)


@dataclass(frozen=True)
class Transport:
    session: aiohttp.ClientSession
    silence_seconds: float
    max_answer_bytes: int

    async def document(
        self, url: URL, headers: Mapping[str, str], body: dict[str, Any] | None = None, *, max_bytes: int
    ) -> Any:
        """The answer of a route that does not stream."""
        async with self._open(url, headers, body) as response:
            try:
                async with asyncio.timeout(self.silence_seconds):
                    return await _read_document(response, max_bytes)
            except TimeoutError:
                raise failures.silent(self.silence_seconds) from None

    async def stream(
        self, url: URL, headers: Mapping[str, str], body: dict[str, Any], builder: ReplyBuilder
    ) -> None:
        """Gives the builder each event. Returns only if the provider said that the answer is over."""
        async with self._open(url, headers, body) as response:
            try:
                with pacing.counted():
                    done = await self._pump(response, builder)
                if done:
                    # Reading to the body's end lets the next call use this connection.
                    with suppress(TimeoutError, *_BROKEN):
                        async with asyncio.timeout(0.05):
                            await response.content.readany()
                    return
                streamed = builder.recognised or response.content_type == "text/event-stream"
                failure = failures.cut_off() if streamed else failures.not_an_api()
            except TimeoutError:
                failure = failures.silent(self.silence_seconds * (KEEP_ALIVE_FACTOR if builder.busy else 1))
            except _BROKEN:
                failure = failures.cut_off()
        if not builder.finish:
            raise failure

    @asynccontextmanager
    async def _open(
        self, url: URL, headers: Mapping[str, str], body: dict[str, Any] | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """A successful response. Leaving before its end, as cancellation does, closes the socket."""
        data = None
        if body is not None:
            # A compressing proxy would hold the text back.
            headers = {**headers, "Accept-Encoding": "identity", "Content-Type": "application/json"}
            text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
            data = text.encode(errors="replace")
        try:
            async with asyncio.timeout(self.silence_seconds):
                response = await self.session.request(
                    "GET" if body is None else "POST",
                    url,
                    data=data,
                    headers=headers,
                    timeout=_TIMEOUT,
                    allow_redirects=False,
                )
        except EndpointRefused as refusal:
            raise ProviderError("endpoint_refused", str(refusal)) from None
        except aiohttp.ConnectionTimeoutError as error:
            raise failures.unreachable(error) from None
        except TimeoutError:
            raise failures.silent(self.silence_seconds) from None
        except _BROKEN as error:
            raise failures.unreachable(error) from None
        try:
            if response.status >= 300:
                payload = None
                with suppress(TimeoutError):
                    async with asyncio.timeout(TRAILER_SECONDS):
                        payload = await _read_document(response, MAX_ERROR_BYTES)
                raise ErrorResponse(response.status, payload, response.headers)
            yield response
        finally:
            response.release()

    async def _pump(self, response: aiohttp.ClientResponse, builder: ReplyBuilder) -> bool:
        """Reads events until the body ends. Returns whether the protocol's last event came. The hot path."""
        events = EventReader()
        silence = self.silence_seconds
        patience = silence * KEEP_ALIVE_FACTOR
        # JSON escapes make text at most six times as long. This also bounds an endless line.
        max_idle_bytes = self.max_answer_bytes * 6 + (1 << 20)
        clock = asyncio.get_running_loop().time
        # A new timer for every chunk is costly, so the deadline is moved in steps.
        step = silence / 200
        size = idle_bytes = 0
        idle_since = moved = clock()
        finished = in_trailer = busy = False
        async with asyncio.timeout(silence + step) as deadline:
            while True:
                received = await response.content.readany()
                try:
                    for chunk in events.feed(received) if received else events.close():
                        if chunk is not DONE:
                            builder.add(chunk)
                        if chunk is DONE or builder.ended:
                            return True
                finally:
                    builder.pass_on()
                if not received:
                    return False
                now = clock()
                if builder.size > size:
                    if in_trailer:  # this host puts a finish on every chunk
                        in_trailer, moved = False, -math.inf
                    size, idle_bytes, idle_since = builder.size, 0, now
                elif (idle_bytes := idle_bytes + len(received)) > max_idle_bytes:
                    raise failures.too_large(self.max_answer_bytes)
                elif now - idle_since > patience:
                    raise failures.silent(patience)
                if builder.finish and not finished:
                    finished = in_trailer = True
                    deadline.reschedule(now + TRAILER_SECONDS)
                elif (now - moved > step or busy != builder.busy) and not in_trailer:
                    moved, busy = now, builder.busy
                    deadline.reschedule(now + (patience if busy else silence) + step)
                if size and not in_trailer:
                    pacing.gather_until_next_beat(response, received=len(received))


async def _read_document(response: aiohttp.ClientResponse, max_bytes: int) -> Any:
    """The body as JSON, or as text if it is not JSON or is cut short."""
    body = bytearray()
    with suppress(*_BROKEN):
        while len(body) < max_bytes and (received := await response.content.readany()):
            body += received
    text = body.decode("utf-8-sig", errors="replace")
    try:
        return json.loads(text.strip().removeprefix("data:"))
    except (ValueError, RecursionError):
        return text
