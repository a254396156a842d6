"""The ASGI application that `xsession serve` runs."""

import asyncio
import contextvars
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from typing import IO, Any

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.urls import re_path

from chat.api.inbox.socket import InboxConsumer
from chat.api.socket.consumer import ConversationConsumer
from chat.api.socket.session import SessionConsumer
from chat.runtime import Threads, spawn
from xsession.gateway.async_response import AsyncResponse
from xsession.health import livez
from xsession.server import slow_requests

in_web_thread = Threads("web", 12)


class PooledHandler(ASGIHandler):
    """Runs the middleware and the view in one go, on a thread that keeps its database connection.

    Django's own handler changes threads twice for each middleware, and starts a thread and a database
    connection for each request.
    """

    def __init__(self) -> None:
        self.load_middleware(is_async=False)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """Answers the request, and gives up if the client leaves."""
        answering = asyncio.current_task()
        assert answering

        async def cancel_on_disconnect() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            answering.cancel()

        listening = asyncio.create_task(cancel_on_disconnect())
        try:
            request, response = self.create_request(scope, scope["body_file"])
            response = await self.run_get_response(request) if request else response
            with suppress(asyncio.CancelledError):
                await self.send_response(response, send)
        finally:
            listening.cancel()
        if not response.closed:
            # Not awaited: a gateway's call to its model lasts as long as this task.
            spawn(in_web_thread(response.close))

    def create_request(self, scope: Any, body_file: IO[bytes]) -> Any:
        """Reads the body from the server's own file, which Django would copy into another."""
        request, refusal = super().create_request(scope, body_file)
        if request:
            request.body_file = body_file  # type: ignore[attr-defined]
            # A chunked request states no length, and the parsers would take it for empty.
            request.META["CONTENT_LENGTH"] = str(body_file.seek(0, os.SEEK_END))
            body_file.seek(0)
        return request, refusal

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        if request.path_info.rstrip("/") == "/livez" and request.method in ("GET", "HEAD"):
            # Not on a thread: all of them may be waiting for the database.
            return livez(request)
        in_thread = slow_requests.threads_for(request) or in_web_thread
        response = await in_thread(self._respond, request)
        if isinstance(response, AsyncResponse):
            return await response.made()
        if isinstance(response, StreamingHttpResponse) and not response.is_async:
            response.streaming_content = _piece_by_piece(iter(response), in_thread)
        return response

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if not (response.streaming or isinstance(response, AsyncResponse)):
            response.close()  # Here, since it would take another change of thread later.
        return response


async def _piece_by_piece(pieces: Iterator[bytes], in_thread: Callable[..., Any]) -> AsyncIterator[bytes]:
    """Django would read a plain iterator into a list. Each piece may be made on another thread."""
    context = contextvars.Context()
    while (piece := await in_thread(lambda: context.run(next, pieces, None))) is not None:
        yield piece


class NoSuchSocket(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.close()


websocket_routes: list[Any] = [
    re_path(r"^ws/v1/notifications/?$", InboxConsumer.as_asgi(), name="inbox-socket")
]
if settings.XSESSION_CHAT_ENABLED:
    websocket_routes.append(
        re_path(
            r"^ws/v1/conversations/(?P<id>[^/]+)/?$",
            ConversationConsumer.as_asgi(),
            name="conversation-socket",
        )
    )
    websocket_routes.append(
        re_path(r"^ws/v1/sessions/(?P<id>[^/]+)/?$", SessionConsumer.as_asgi(), name="session-socket")
    )

application = ProtocolTypeRouter(
    {
        "http": PooledHandler(),
        "websocket": URLRouter([*websocket_routes, re_path("", NoSuchSocket.as_asgi())]),
    }
)
