"""MCP connections, kept for a while: a server may hold state, such as a browser, for each one."""

import asyncio
import contextlib
import time
from collections.abc import Hashable, Iterator
from importlib import metadata
from typing import Any

import aiohttp
from mcp import Client, MCPError
from mcp.client import advertise
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp_types import PARSE_ERROR, CallToolResult, Implementation
from pydantic import BaseModel

from chat import runtime
from chat.provider.text import clean, clean_json, without_key
from chat.tools import results
from chat.tools.client.transport import Failure, McpTransport
from chat.tools.problems import BAD_ANSWER, UNREACHABLE, WRONG_PATH, ToolProblem

IDLE_SECONDS = 600
MOST_KEPT = 500
FRESH_SECONDS = 2
CLOSE_SECONDS = 5
MOST_PAGES = 50
JSON_DEPTH = 64

Json = dict[str, Any]

_APPS = advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})
_kept: dict[Hashable, "Connection"] = {}


class Connection:
    def __init__(self, key: Hashable, transport: McpTransport) -> None:
        self._key, self.transport = key, transport
        self._opened: asyncio.Future[Client | Exception] = asyncio.get_running_loop().create_future()
        self._changed = asyncio.Event()
        self._users = 0
        self._answered_at = float("-inf")

    @property
    def fresh(self) -> bool:
        """Whether it answered so lately that there is no need to ask if it is alive."""
        return time.monotonic() - self._answered_at < FRESH_SECONDS

    def retire(self) -> None:
        """Takes it out of use. It closes when its last user is done."""
        if _kept.get(self._key) is self:
            del _kept[self._key]
        self._changed.set()

    async def open(self, url: str) -> None:
        holder = runtime.spawn(self._hold(url))
        try:
            with self._exchange():
                if isinstance(opened := await self._opened, Exception):
                    raise opened
                self._client = opened
                _keep(self._key, self)
        except BaseException:
            holder.cancel()
            raise

    async def list_tools(self) -> tuple[list[Json], str]:
        """Lists the server's tools, and returns its instructions too."""
        tools: list[Json] = []
        cursor = None
        with self._exchange():
            for _ in range(MOST_PAGES if self._client.server_capabilities.tools else 0):
                page = await self._client.list_tools(cursor=cursor)
                tools += map(self._plain, page.tools)
                if not (cursor := page.next_cursor):
                    break
        return tools, clean(self._client.instructions or "", self.transport.token)

    async def read_resource(self, uri: str) -> Json:
        with self._exchange():
            try:
                return self._plain(await self._client.session.read_resource(uri))
            except MCPError as error:
                if not _is_answer(error):
                    raise
                refusal = self._problem(error)
        raise refusal

    async def call(self, name: str, arguments: Json, *, silence: float) -> Json:
        """Sends one call. `Client.call_tool` is not used, since it sends a call again for some answers."""
        clock = asyncio.get_running_loop().time

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            with contextlib.suppress(RuntimeError):  # the call is over
                deadline.reschedule(clock() + silence)

        with self._exchange():
            try:
                async with asyncio.timeout(silence) as deadline:
                    result = await self._client.session.call_tool(
                        name, arguments, progress_callback=on_progress, allow_input_required=True
                    )
            except TimeoutError:
                raise ToolProblem(UNREACHABLE, f"The server was silent for {silence:g} s.") from None
            except MCPError as error:
                if not _is_answer(error):
                    raise
                return results.error(without_key(error.message, self.transport.token))
        if not isinstance(result, CallToolResult):
            return results.error("The tool asked for further input, which this client cannot give.")
        return self._plain(result)

    def _plain(self, model: BaseModel) -> Json:
        """Converts an answer to JSON that can be stored, with no echo of the token."""
        dumped = model.model_dump(by_alias=True, exclude_none=True)
        plain: Json = clean_json(dumped, self.transport.token, JSON_DEPTH)
        return plain

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps it open, even if it is retired meanwhile."""
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self._changed.set()

    @contextlib.contextmanager
    def _exchange(self) -> Iterator[None]:
        with self.in_use():
            try:
                yield
                self._answered_at = time.monotonic()
            except Exception as error:
                self.retire()
                raise self._problem(error) from None

    def _problem(self, error: BaseException) -> ToolProblem:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        for cause in (error, error.__cause__):
            if isinstance(cause, Failure):
                return cause.problem
        if isinstance(error, ToolProblem):
            return error
        if isinstance(error, SessionNotFoundError):
            return ToolProblem(BAD_ANSWER, "The server has forgotten this connection.", turned_away=True)
        if isinstance(error, ConnectionClosedError):
            return ToolProblem(UNREACHABLE, "The connection to the server ended with no answer.")
        if isinstance(error, MCPError) and _is_answer(error):
            said = without_key(error.message[:500], self.transport.token)
            return ToolProblem(BAD_ANSWER, f"The server answered with an error: {said}")
        return ToolProblem(BAD_ANSWER, "The server's answer is not valid MCP.")

    async def _hold(self, url: str) -> None:
        """The SDK's contexts must be entered and left by one task."""
        try:
            async with asyncio.timeout(None) as closing, self.transport.client() as http:
                streams = streamable_http_client(
                    url, http_client=http, max_sse_event_size=None, keep_open_on_network_error=True
                )
                async with Client(
                    streams,
                    client_info=_identity(),
                    extensions=[_APPS],
                    cache=None,
                    validate_tool_results=False,
                ) as client:
                    self._opened.set_result(client)
                    await self._unused()
                    closing.reschedule(asyncio.get_running_loop().time() + CLOSE_SECONDS)
        except Exception as error:
            if not self._opened.done():
                self._opened.set_result(error)
        finally:
            self.retire()

    async def _unused(self) -> None:
        while self._users or _kept.get(self._key) is self:
            self._changed.clear()
            try:
                await asyncio.wait_for(self._changed.wait(), IDLE_SECONDS)
            except TimeoutError:
                if not self._users:
                    self.retire()


def kept(key: Hashable, token: str) -> Connection | None:
    if connection := _kept.get(key):
        connection.transport.token = token
    return connection


async def connect(
    key: Hashable, *, session: aiohttp.ClientSession, url: str, token: str, limit: int
) -> Connection:
    """Addresses are stored with no trailing slash, and some servers answer only with one."""

    async def attempt(address: str) -> Connection:
        connection = Connection(key, McpTransport(session, limit=limit))
        connection.transport.token = token
        await connection.open(address)
        return connection

    try:
        return await attempt(url)
    except ToolProblem as problem:
        if problem.code != WRONG_PATH:
            raise
    path, mark, query = url.partition("?")
    return await attempt(f"{path}/{mark}{query}")


def _keep(key: Hashable, connection: Connection) -> None:
    if replaced := _kept.get(key) or (next(iter(_kept.values())) if len(_kept) >= MOST_KEPT else None):
        replaced.retire()
    _kept[key] = connection


def _is_answer(error: MCPError) -> bool:
    """The SDK reports its own failures as JSON-RPC errors too."""
    lost = isinstance(error, ConnectionClosedError | SessionNotFoundError)
    return not (lost or error.code == PARSE_ERROR or error.message.startswith("SSE stream failed"))


def _identity() -> Implementation:
    try:
        return Implementation(name="xsession", version=metadata.version("xsession"))
    except metadata.PackageNotFoundError:
        return Implementation(name="xsession", version="0")
