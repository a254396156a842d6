"""Puts the SDK's HTTP on the guarded session, so that one address guard covers every outbound request."""

import json
from collections.abc import AsyncIterator

import aiohttp
import httpx2
from yarl import URL

from chat.tools.problems import BAD_ANSWER, TOO_LARGE, UNAUTHORIZED, UNREACHABLE, WRONG_PATH, ToolProblem
from profiles.guard import EndpointRefused, RedirectRefused

# aiohttp does the framing and the decompression.
_AIOHTTP_SETS = {"host", "connection", "accept-encoding", "content-length", "content-encoding"}
_ANSWERS = ("application/json", "text/event-stream")
_CUT = "The connection to the server was cut."


class Failure(httpx2.TransportError):
    """The only kind of error that the SDK hands on to the request that met it."""

    def __init__(self, problem: ToolProblem) -> None:
        super().__init__(problem.message)
        self.problem = problem


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse, limit: int) -> None:
        self._response, self._limit = response, limit

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        try:
            async for piece in self._response.content.iter_any():
                if (size := size + len(piece)) > self._limit:
                    raise Failure(ToolProblem(TOO_LARGE, f"The server sent over {self._limit:,} bytes."))
                yield piece
        except (aiohttp.ClientError, OSError):
            raise Failure(ToolProblem(UNREACHABLE, _CUT)) from None

    async def aclose(self) -> None:
        self._response.release()


class GuardedTransport(httpx2.AsyncBaseTransport):
    """aiohttp repeats only idempotent methods on a dead connection, so a POST is sent at most once."""

    def __init__(self, session: aiohttp.ClientSession, *, limit: int) -> None:
        self._session, self._limit = session, limit

    def client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=self, trust_env=False, timeout=None)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            response = await self._session.request(
                request.method,
                URL(str(request.url.copy_with(userinfo=b"")), encoded=True),
                data=await request.aread() or None,
                headers={name: value for name, value in request.headers.items() if name not in _AIOHTTP_SETS},
            )
        except RedirectRefused as error:
            raise Failure(ToolProblem(WRONG_PATH, str(error))) from None
        except EndpointRefused as error:
            raise Failure(ToolProblem("endpoint_refused", str(error), turned_away=True)) from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            why = (
                "its TLS certificate or handshake failed" if isinstance(error, aiohttp.ClientSSLError) else ""
            )
            message = (
                f"Could not connect to {request.url.host}: {why or 'check the address, and that it runs'}."
            )
            raise Failure(ToolProblem(UNREACHABLE, message, turned_away=True)) from None
        except (aiohttp.ClientError, OSError, ValueError):
            raise Failure(ToolProblem(UNREACHABLE, _CUT)) from None
        headers = [pair for pair in response.raw_headers if pair[0].decode().lower() not in _AIOHTTP_SETS]
        return httpx2.Response(response.status, headers=headers, stream=_Body(response, self._limit))


class McpTransport(GuardedTransport):
    """Adds the token, and tells apart the HTTP failures that the SDK would report as one."""

    token = ""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            # Nothing here listens to a server between calls, so no socket is held open for that.
            return httpx2.Response(405)
        if self.token:
            request.headers["authorization"] = f"Bearer {self.token}"
        response = await super().handle_async_request(request)
        method = json.loads(request.content or "{}").get("method", "")
        if problem := _problem_in(response, method):
            await response.aclose()
            raise Failure(problem)
        return response


def _problem_in(response: httpx2.Response, method: str) -> ToolProblem | None:
    status = response.status_code
    answered = status == 200 and response.headers.get("content-type", "").lower().startswith(_ANSWERS)
    if status == 401:
        challenge = response.headers.get("www-authenticate", "")
        message = "The server asks for authorization (HTTP 401). Connect to it, or check its token."
        return ToolProblem(UNAUTHORIZED, message, turned_away=True, challenge=challenge)
    if answered or method not in ("initialize", "tools/list", "tools/call"):
        return None
    if status == 403:
        return ToolProblem("tool_server_forbidden", "The server refused access (HTTP 403).", turned_away=True)
    if method == "initialize" and status in (200, 404, 405):
        message = f"No Streamable HTTP MCP server is at this path (HTTP {status}). It often ends in /mcp."
        return ToolProblem(WRONG_PATH, message)
    # A gateway's 502 or 504 says nothing about what the server behind it did.
    if status == 408 or not 400 <= status < 500:
        return ToolProblem(BAD_ANSWER, f"The server gave no MCP answer (HTTP {status}).")
    return None
