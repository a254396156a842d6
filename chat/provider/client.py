"""The adapter for OpenAI-compatible endpoints: HTTP, time limits and retries."""

import asyncio
import json
import math
import random
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from chat.core.messages import Request
from chat.provider import failures, pacing, quirks
from chat.provider.adapter import (
    ContextOverflow,
    Embeddings,
    Endpoint,
    ModelInfo,
    OnText,
    ProviderError,
    Reply,
)
from chat.provider.catalogue import read_models
from chat.provider.embeddings import read_embeddings
from chat.provider.encoding import encode, wire_name
from chat.provider.events import DONE, EventReader
from chat.provider.failures import Complaint
from chat.provider.replies import ReplyBuilder
from profiles.guard import CONNECT_SECONDS, EndpointRefused

RETRIES = 2
MAX_WAIT_SECONDS = 60
MAX_ADAPTATIONS = 5
KEEP_ALIVE_FACTOR = 5
"""Keep-alives with no output are borne this many times as long as silence: hidden reasoning is slow."""
TRAILER_SECONDS = 3
"""How long usage may follow the finish."""
LISTING_SECONDS = 20
MAX_LISTING_BYTES = 16 << 20
MAX_EMBEDDINGS_BYTES = 64 << 20
MAX_ERROR_BYTES = 256 << 10
_TIMEOUT = aiohttp.ClientTimeout(total=None, connect=CONNECT_SECONDS)
_BROKEN = (aiohttp.ClientError, HttpProcessingError)


class ChatCompletions:
    def __init__(
        self,
        session: aiohttp.ClientSession,
        *,
        silence_seconds: float = 120,
        max_answer_bytes: int = 4 << 20,
        backoff_seconds: float = 0.5,
    ) -> None:
        self._session = session
        self._silence = silence_seconds
        self._max_bytes = max_answer_bytes
        self._backoff = backoff_seconds

    async def complete(
        self, endpoint: Endpoint, request: Request, *, purpose: str, on_text: OnText | None = None
    ) -> Reply:
        endpoint = _with_usable_key(endpoint)
        tool_names = {wire_name(tool.name): tool.name for tool in request.tools}
        body = encode(request, endpoint)
        refused = [body]
        waits: list[float] = []
        while True:
            builder = ReplyBuilder(endpoint, on_text, self._max_bytes)
            try:
                async with self._open(endpoint, "chat/completions", purpose, body) as response:
                    await self._read(response, builder)
                return replace(builder.reply(tool_names), quirks=endpoint.quirks - quirks.FOR_ONE_CALL)
            except Complaint as complaint:
                error = complaint.explain(endpoint.api_key)
                if not builder.size and not isinstance(error, ContextOverflow):
                    adapted = replace(endpoint, quirks=quirks.learn(endpoint.quirks, complaint.text, body))
                    if len(refused) <= MAX_ADAPTATIONS and (other := encode(request, adapted)) not in refused:
                        endpoint, body = adapted, other
                        refused.append(body)
                        continue
            except ProviderError as failure:
                error = failure
            wait = None if builder.size else self._wait(error, purpose, waits)
            if wait is None:
                error.partial = builder.partial()
                raise error from None
            waits.append(wait)
            await asyncio.sleep(wait)

    async def list_models(self, endpoint: Endpoint) -> list[ModelInfo]:
        endpoint = _with_usable_key(endpoint)
        seconds = min(LISTING_SECONDS, self._silence)
        try:
            async with asyncio.timeout(seconds), self._open(endpoint, "models", "models") as response:
                listing = await _document(response, MAX_LISTING_BYTES)
            return read_models(listing, endpoint.api_key)
        except Complaint as complaint:
            error = complaint.explain(endpoint.api_key)
        except TimeoutError:
            error = failures.silent(seconds)
        raise error

    async def embed(
        self, endpoint: Endpoint, texts: Sequence[str], *, dimensions: int | None = None
    ) -> Embeddings:
        endpoint = _with_usable_key(endpoint)
        body = {"model": endpoint.model, "input": list(texts), **endpoint.fields}
        if dimensions:
            body["dimensions"] = dimensions
        waits: list[float] = []
        while True:
            try:
                async with self._open(endpoint, "embeddings", "embedding", body) as response:
                    async with asyncio.timeout(self._silence):
                        document = await _document(response, MAX_EMBEDDINGS_BYTES)
                return read_embeddings(document, len(texts))
            except Complaint as complaint:
                error = complaint.explain(endpoint.api_key)
            except TimeoutError:
                error = failures.silent(self._silence)
            except ProviderError as failure:
                error = failure
            if (wait := self._wait(error, "embedding", waits)) is None:
                raise error from None
            waits.append(wait)
            await asyncio.sleep(wait)

    def _wait(self, error: ProviderError, purpose: str, waits: list[float]) -> float | None:
        """Seconds until the next attempt, or None to give up."""
        # Compaction has its own back-off, which promises one call a turn to a failing summariser.
        if purpose == "summary" and error.code != "endpoint_unreachable":
            return None
        if not error.transient or len(waits) >= RETRIES:
            return None
        wait = error.retry_after
        if wait is None:
            wait = self._backoff * 2 ** len(waits) * random.uniform(1, 1.5)
        return wait if sum(waits) + wait <= MAX_WAIT_SECONDS else None

    @asynccontextmanager
    async def _open(
        self, endpoint: Endpoint, route: str, purpose: str, body: dict[str, Any] | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """A successful response. Leaving before its end, as cancellation does, closes the socket."""
        base = URL(endpoint.base_url)
        headers = {"X-XSession-Purpose": purpose, **_credentials(base.host or "", endpoint.api_key)}
        data = None
        if body is not None:
            # A compressing proxy would hold the text back.
            headers |= {"Accept-Encoding": "identity", "Content-Type": "application/json"}
            data = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        try:
            async with asyncio.timeout(self._silence):
                response = await self._session.request(
                    "GET" if body is None else "POST",
                    (base / route).with_query(base.query),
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
            raise failures.silent(self._silence) from None
        except _BROKEN as error:
            raise failures.unreachable(error) from None
        try:
            if response.status >= 300:
                payload = None
                with suppress(TimeoutError):
                    async with asyncio.timeout(TRAILER_SECONDS):
                        payload = await _document(response, MAX_ERROR_BYTES)
                raise Complaint(response.status, payload, response.headers)
            yield response
        finally:
            response.release()

    async def _read(self, response: aiohttp.ClientResponse, builder: ReplyBuilder) -> None:
        """Returns only if the provider said that the answer is over."""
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
            failure = failures.silent(self._silence)
        except _BROKEN:
            failure = failures.cut_off()
        if not builder.finish:
            raise failure

    async def _pump(self, response: aiohttp.ClientResponse, builder: ReplyBuilder) -> bool:
        """The hot path. Returns whether [DONE] came."""
        events = EventReader()
        patience = self._silence * KEEP_ALIVE_FACTOR
        # JSON escapes make text at most six times as long. This also bounds an endless line.
        max_idle_bytes = self._max_bytes * 6 + (1 << 20)
        clock = asyncio.get_running_loop().time
        # A new timer for every chunk is costly, so the deadline is moved in steps.
        step = self._silence / 200
        size = idle_bytes = 0
        idle_since = moved = clock()
        finished = in_trailer = False
        async with asyncio.timeout(self._silence + step) as deadline:
            while True:
                received = await response.content.readany()
                for chunk in events.feed(received) if received else events.close():
                    if chunk is DONE:
                        return True
                    builder.add(chunk)
                if not received:
                    return False
                now = clock()
                if builder.size > size:
                    if in_trailer:  # this host puts a finish on every chunk
                        in_trailer, moved = False, -math.inf
                    size, idle_bytes, idle_since = builder.size, 0, now
                elif (idle_bytes := idle_bytes + len(received)) > max_idle_bytes:
                    raise failures.too_large(self._max_bytes)
                elif now - idle_since > patience:
                    raise failures.silent(patience)
                if builder.finish and not finished:
                    finished = in_trailer = True
                    deadline.reschedule(now + TRAILER_SECONDS)
                elif now - moved > step and not in_trailer:
                    moved = now
                    deadline.reschedule(now + self._silence + step)
                if size and not in_trailer:
                    await pacing.rest(response, received=len(received))


def _with_usable_key(endpoint: Endpoint) -> Endpoint:
    key = endpoint.api_key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(
            "authentication_failed",
            "The key has a line break or a character that no key has. Enter it again in the profile.",
        )
    return replace(endpoint, api_key=key)


def _credentials(host: str, key: str) -> dict[str, str]:
    if not key:
        return {}
    headers = {"Authorization": f"Bearer {key}"}
    if host.endswith((".azure.com", ".azure.us", ".azure-api.net")):
        headers["api-key"] = key
    elif host == "api.anthropic.com":
        # Its model list is outside the compatibility layer.
        headers |= {"x-api-key": key, "anthropic-version": "2023-06-01"}
    return headers


async def _document(response: aiohttp.ClientResponse, max_bytes: int) -> Any:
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
