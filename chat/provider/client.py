"""The adapter over HTTP, for any protocol: it fits a request, sends it, learns from refusals and retries."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import aiohttp
from yarl import URL

from chat.core.messages import Request
from chat.provider import failures, learning, model_list, notices, pictures, quirks
from chat.provider.adapter import (
    ContextOverflow,
    Embeddings,
    Endpoint,
    ModelInfo,
    Notice,
    OnText,
    ProviderError,
    Reply,
)
from chat.provider.embeddings import read_embeddings
from chat.provider.failures import ErrorResponse
from chat.provider.fitting import fit
from chat.provider.reply_builder import ReplyBuilder
from chat.provider.tool_calls import wire_name
from chat.provider.transport import Transport, route_url
from chat.provider.truncation import window_if_cut

RETRIES = 2
MAX_WAIT_SECONDS = 60
MAX_ADAPTATIONS = 10
LISTING_SECONDS = 20
MAX_PAGES = 250
MAX_LISTING_BYTES = 16 << 20
MAX_EMBEDDINGS_BYTES = 64 << 20
OLLAMA_PORT = 11434
OLLAMA_SECONDS = 2
OWN_PURPOSES = ("summary", "title")
"""Calls that xsession makes for itself, which have no use for the web."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """A request as it goes to an endpoint with certain quirks."""

    endpoint: Endpoint
    request: Request
    body: dict[str, Any]
    notices: list[Notice]


def bearer_credentials(endpoint: Endpoint) -> dict[str, str]:
    if not (key := endpoint.api_key):
        return {}
    headers = {"Authorization": f"Bearer {key}"}
    if endpoint.host.endswith((".azure.com", ".azure.us", ".azure-api.net")):
        headers["api-key"] = key
    elif endpoint.host == "api.anthropic.com":
        # Its model list is outside the compatibility layer.
        headers |= {"x-api-key": key, "anthropic-version": "2023-06-01"}
    return headers


class HttpAdapter:
    """A protocol is a subclass that sets the four attributes below."""

    route: ClassVar[str]
    write_body: ClassVar["staticmethod[[Request, Endpoint], dict[str, Any]]"]
    builder: ClassVar[type[ReplyBuilder]]
    credentials = staticmethod(bearer_credentials)

    def __init__(
        self,
        session: aiohttp.ClientSession,
        *,
        silence_seconds: float = 120,
        max_answer_bytes: int = 4 << 20,
        backoff_seconds: float = 0.5,
    ) -> None:
        self._transport = Transport(session, silence_seconds, max_answer_bytes)
        self._backoff = backoff_seconds

    @classmethod
    def prepare(cls, request: Request, endpoint: Endpoint) -> Attempt:
        fitted, told = fit(request, endpoint)
        return Attempt(endpoint, fitted, cls.write_body(fitted, endpoint), told)

    async def complete(
        self, endpoint: Endpoint, request: Request, *, purpose: str, on_text: OnText | None = None
    ) -> Reply:
        endpoint = _with_usable_key(endpoint)
        if purpose in OWN_PURPOSES:
            endpoint = replace(endpoint, web_search=False)
        url, headers = (
            route_url(endpoint, self.route),
            {**request.headers, **self._headers(endpoint, purpose)},
        )
        attempt = await self._prepare(request, endpoint)
        tried = [attempt.body]
        waits: list[float] = []
        while True:
            builder = self.builder(attempt.endpoint, on_text, self._transport.max_answer_bytes)
            builder.output_limit = attempt.request.max_output_tokens
            try:
                body: dict[str, Any] | None = attempt.body
                while body:
                    await self._transport.stream(url, headers, body, builder)
                    body = builder.resume(attempt.body)
                return await self._reply(attempt, builder, purpose)
            except ErrorResponse as refusal:
                error = refusal.explain(endpoint.api_key)
                if not builder.size and len(tried) <= MAX_ADAPTATIONS:
                    other = await self._adapted(request, attempt, refusal, error)
                    if other and other.body not in tried:
                        attempt = other
                        tried.append(attempt.body)
                        continue
            except ProviderError as failure:
                error = failure
            if builder.size or not await self._waited(error, purpose, waits):
                error.partial = builder.partial()
                raise error from None

    async def list_models(self, endpoint: Endpoint) -> list[ModelInfo]:
        endpoint = _with_usable_key(endpoint)
        url, headers = route_url(endpoint, "models"), self._headers(endpoint, "models")
        seconds = min(LISTING_SECONDS, self._transport.silence_seconds)
        models: dict[str, ModelInfo] = {}
        try:
            async with asyncio.timeout(seconds):
                for _ in range(MAX_PAGES):
                    page = await self._transport.document(url, headers, max_bytes=MAX_LISTING_BYTES)
                    known = len(models)
                    models |= model_list.read_models(page, endpoint.api_key)
                    if (
                        not (query := model_list.next_page(page))
                        or not known < len(models) < model_list.MAX_MODELS
                    ):
                        break
                    url = url.update_query(query)
        except ErrorResponse as refusal:
            raise refusal.explain(endpoint.api_key) from None
        except TimeoutError:
            raise failures.silent(seconds) from None
        if model_list.is_ollamas(page):
            windows = await self._ollama_windows(endpoint)
            models |= {name: ModelInfo(name, windows[name]) for name in models.keys() & windows}
        return sorted(models.values(), key=lambda model: model.id.casefold())

    async def embed(
        self, endpoint: Endpoint, texts: Sequence[str], *, dimensions: int | None = None
    ) -> Embeddings:
        endpoint = _with_usable_key(endpoint)
        url, headers = route_url(endpoint, "embeddings"), self._headers(endpoint, "embedding")
        body = {"model": endpoint.model, "input": list(texts), **endpoint.fields}
        if dimensions:
            body["dimensions"] = dimensions
        waits: list[float] = []
        while True:
            try:
                document = await self._transport.document(url, headers, body, max_bytes=MAX_EMBEDDINGS_BYTES)
                return read_embeddings(document, len(texts))
            except ErrorResponse as refusal:
                error = refusal.explain(endpoint.api_key)
            except ProviderError as failure:
                error = failure
            if not await self._waited(error, "embedding", waits):
                raise error from None

    def _headers(self, endpoint: Endpoint, purpose: str) -> dict[str, str]:
        return {"X-XSession-Purpose": purpose, **self.credentials(endpoint)}

    async def _prepare(self, request: Request, endpoint: Endpoint) -> Attempt:
        if pictures.needs_decoding(endpoint.quirks):
            return await asyncio.to_thread(self.prepare, request, endpoint)
        return self.prepare(request, endpoint)

    async def _adapted(
        self, request: Request, refused: Attempt, refusal: ErrorResponse, error: ProviderError
    ) -> Attempt | None:
        """The request changed as the refusal suggests, or None if it suggests nothing."""
        known = refused.endpoint.quirks
        if not isinstance(error, ContextOverflow):
            learned = learning.learn(known, refusal.text, refused.request, refused.body)
        else:
            learned = learning.with_smaller_pictures(known, refused.request) if error.in_bytes else known
        if learned == known:
            return None
        return await self._prepare(request, replace(refused.endpoint, quirks=learned))

    async def _reply(self, attempt: Attempt, builder: ReplyBuilder, purpose: str) -> Reply:
        """The builder's reply, with what the call showed about the endpoint."""
        endpoint = attempt.endpoint
        reply = builder.reply({wire_name(tool.name): tool.name for tool in attempt.request.tools})
        learned = endpoint.quirks - quirks.FOR_ONE_CALL
        if reply.reasoning or (reply.usage and reply.usage.reasoning_tokens):
            learned |= {quirks.REASONS}
        reply = replace(reply, quirks=learned, notices=(*attempt.notices, *reply.notices))
        if builder.fingerprint == "fp_ollama" or URL(endpoint.base_url).port == OLLAMA_PORT:
            reply = replace(reply, served_window=(await self._ollama_windows(endpoint)).get(endpoint.model))
        # A summary of half the text would pass for one of the whole.
        if purpose == "summary" and (window := window_if_cut(attempt.request, reply)):
            raise ContextOverflow(notices.prompt_cut(window).message, limit=window)
        return reply

    async def _ollama_windows(self, endpoint: Endpoint) -> dict[str, int]:
        """The windows of Ollama's loaded models. A proxy in front of it may hide them."""
        url, headers = URL(endpoint.base_url).parent / "api/ps", self._headers(endpoint, "models")
        try:
            async with asyncio.timeout(OLLAMA_SECONDS):
                return model_list.ollama_windows(
                    await self._transport.document(url, headers, max_bytes=1 << 20)
                )
        except (ErrorResponse, ProviderError, TimeoutError):
            return {}

    async def _waited(self, error: ProviderError, purpose: str, waits: list[float]) -> bool:
        """Waits for the next attempt and adds the wait to `waits`, or returns False to give up."""
        # Compaction has its own back-off, which promises one call a turn to a failing summariser.
        if purpose == "summary" and error.code != "endpoint_unreachable":
            return False
        if not error.transient or len(waits) >= RETRIES:
            return False
        wait = error.retry_after
        if wait is None:
            wait = self._backoff * 2 ** len(waits) * random.uniform(1, 1.5)
        if sum(waits) + wait > MAX_WAIT_SECONDS:
            return False
        waits.append(wait)
        await asyncio.sleep(wait)
        return True


def _with_usable_key(endpoint: Endpoint) -> Endpoint:
    key = endpoint.api_key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(
            "authentication_failed",
            "The key has a line break or a character that no key has. Enter it again in the profile.",
        )
    return replace(endpoint, api_key=key)
