"""Daphne's protocols, changed so that no client can make the server's memory grow.

As they come, they read a whole body into memory and never wait for a slow reader.
"""

import asyncio
import io
import json
import re
from typing import IO, Any

from daphne import http_protocol, ws_protocol
from django.conf import settings
from twisted.web import http

UPLOAD_PATHS = re.compile(rb"/api/v1/(imports|conversations/recover)/?(\?.*)?")
FILE_PATHS = re.compile(rb"/api/v1/(conversations/[^/]+/attachments|projects/[^/]+/files)/?(\?.*)?")
FORM_FRAME = 64 * 1024
BODY_PIECE = 256 * 1024
LINGER_SECONDS = 5
MOST_WAITING_FRAMES = 2000


class Valve:
    """A Twisted producer. The transport shuts it while its write buffer is full."""

    def __init__(self) -> None:
        self.open = asyncio.Event()
        self.open.set()

    def pauseProducing(self) -> None:
        self.open.clear()

    def resumeProducing(self) -> None:
        self.open.set()

    stopProducing = resumeProducing


class BodyQueue(asyncio.Queue[dict[str, Any]]):
    """Gives the application the body from Twisted's temporary file, a piece at a time."""

    def __init__(self, body: IO[bytes]) -> None:
        super().__init__()
        self._body: IO[bytes] | None = body

    async def get(self) -> dict[str, Any]:
        if self._body is None or self._body.closed:
            return await super().get()
        piece = self._body.read(BODY_PIECE)
        if len(piece) < BODY_PIECE:
            self._body = None
        else:
            await asyncio.sleep(0)
        return {"type": "http.request", "body": piece, "more_body": self._body is not None}

    def put_nowait(self, item: dict[str, Any]) -> None:
        if item["type"] != "http.request":
            super().put_nowait(item)


class WebRequest(http_protocol.WebRequest):  # type: ignore[misc]
    content: IO[bytes]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, parsePOSTFormSubmission=False)
        self.valve = Valve()
        self.body: IO[bytes] = io.BytesIO()
        self._received = 0

    def handleContentChunk(self, data: bytes) -> None:
        # A chunked body gives no length beforehand.
        self._received += len(data)
        if self.channel.admits(self._received):
            super().handleContentChunk(data)

    def process(self) -> Any:
        if self.requestHeaders.getRawHeaders(b"Upgrade", [b""])[0].lower() == b"websocket":
            return super().process()
        self.registerProducer(self.valve, True)
        # Daphne queues all of `content` at once, so it gets an empty one, and `BodyQueue` the real one.
        self.body, self.content = self.content, io.BytesIO()
        self.body.seek(0)
        return super().process()

    def finish(self) -> None:
        self.body.close()
        if self.producer:
            self.unregisterProducer()
        super().finish()

    def connectionLost(self, reason: Any) -> None:
        self.valve.stopProducing()
        self.body.close()
        super().connectionLost(reason)


class Channel(http.HTTPChannel):
    requestFactory = WebRequest
    _refused = False
    _path: Any

    def allHeadersReceived(self) -> None:
        self._limit, self._setting = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, "XSESSION_MAX_MESSAGE_BYTES"
        upgrade = self.requests[-1].requestHeaders.hasHeader(b"Upgrade")
        if UPLOAD_PATHS.fullmatch(self._path) and not upgrade:
            self._limit, self._setting = settings.XSESSION_MAX_IMPORT_BYTES, "XSESSION_MAX_IMPORT_BYTES"
        elif FILE_PATHS.fullmatch(self._path) and not upgrade:
            self._limit = settings.XSESSION_MAX_ATTACHMENT_BYTES + FORM_FRAME
            self._setting = "XSESSION_MAX_ATTACHMENT_BYTES"
        if self.admits(self.length or 0):
            super().allHeadersReceived()

    def allContentReceived(self) -> None:
        if not self._refused:
            super().allContentReceived()

    def dataReceived(self, data: bytes) -> None:
        if not self._refused:
            super().dataReceived(data)

    def admits(self, size: int) -> bool:
        if size > self._limit and not self._refused:
            message = (
                f"The request is above the limit of {self._limit:,} bytes, which follows {self._setting}."
            )
            self._refuse(b"413 Content Too Large", message, self._limit)
        return not self._refused

    def lineLengthExceeded(self, line: bytes) -> None:
        """Twisted would close the connection without a word."""
        message = f"The address, or a header, is above the limit of {self.MAX_LENGTH:,} bytes."
        self._refuse(b"414 URI Too Long", message, self.MAX_LENGTH)

    def _refuse(self, status: bytes, message: str, limit: int) -> None:
        self._refused = True
        body = json.dumps({"code": "request_too_large", "message": message, "limit": limit}).encode()
        transport: Any = self.transport
        transport.write(
            b"HTTP/1.1 %s\r\nContent-Type: application/json\r\nConnection: close\r\n"
            b"Content-Length: %d\r\n\r\n%s" % (status, len(body), body)
        )
        # Most clients read only after they have sent all, and closing now would reset their connection.
        asyncio.get_running_loop().call_later(LINGER_SECONDS, transport.abortConnection)


class WebSocketProtocol(ws_protocol.WebSocketProtocol):  # type: ignore[misc]
    _waiting_bytes = 0

    def makeConnection(self, transport: Any) -> None:
        self.valve = Valve()
        transport.unregisterProducer()
        transport.registerProducer(self.valve, True)
        super().makeConnection(transport)

    def onMessage(self, payload: bytes, isBinary: bool) -> None:
        waiting = self.application_queue.qsize()
        self._waiting_bytes = len(payload) + (self._waiting_bytes if waiting else 0)
        if waiting > MOST_WAITING_FRAMES or self._waiting_bytes > 2 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            self.dropConnection(abort=True)
        else:
            super().onMessage(payload, isBinary)
