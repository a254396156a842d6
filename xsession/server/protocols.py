"""Daphne's protocols, changed so that no client can make the server's memory grow.

As they come, they read a whole body into memory and never wait for a slow reader.
"""

import asyncio
import io
import json
import logging
import re
from http import HTTPStatus
from typing import IO, Any

from daphne import http_protocol, ws_protocol
from django.conf import settings
from twisted.web import http

from profiles import storage
from profiles.tenants.errors import Refusal
from xsession.server.uploads import Spool

logger = logging.getLogger(__name__)

UPLOAD_PATHS = re.compile(rb"/api/v1/(imports|conversations/recover)/?(\?.*)?")
FILE_PATHS = re.compile(
    rb"/api/v1/(conversations/([^/]+/attachments|read-file)|projects/[^/]+/files)/?(\?.*)?"
)
UPLOAD_LIMITS = ((UPLOAD_PATHS, "XSESSION_MAX_IMPORT_BYTES"), (FILE_PATHS, "XSESSION_MAX_ATTACHMENT_BYTES"))
FORM_FRAME = 64 * 1024
MOST_IN_MEMORY = 256 * 1024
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


class WebRequest(http_protocol.WebRequest):  # type: ignore[misc]
    content: IO[bytes]
    body: IO[bytes]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, parsePOSTFormSubmission=False)
        self.valve = Valve()
        self._received = 0
        # The start of a refused body may come with its headers, and `gotLength` is then never called.
        self.content = io.BytesIO()

    def gotLength(self, length: int | None) -> None:
        self.content = io.BytesIO()

    def handleContentChunk(self, data: bytes) -> None:
        # A chunked body gives no length beforehand.
        self._received += len(data)
        if not self.channel.admits(self._received):
            self.content.close()
            return
        try:
            if self._received > MOST_IN_MEMORY and isinstance(self.content, io.BytesIO):
                data, self.content = self.content.getvalue() + data, Spool()
            self.content.write(data)
            self.content.flush()
        except OSError as error:
            logger.warning("A request's body could not be kept: %r", error)
            self.content.close()
            self.channel.refuse(storage.failure(error))

    def process(self) -> Any:
        if self.requestHeaders.getRawHeaders(b"Upgrade", [b""])[0].lower() == b"websocket":
            return super().process()
        self.registerProducer(self.valve, True)
        # Daphne queues all of `content` at once, so it gets an empty one. `body` goes into the scope.
        self.body, self.content = self.content, io.BytesIO()
        self.body.seek(0)
        processing = super().process()
        if self.application_queue is None:
            self.body.close()
        return processing

    def finish(self) -> None:
        if self.producer:
            self.unregisterProducer()
        super().finish()

    def connectionLost(self, reason: Any) -> None:
        self.valve.stopProducing()
        super().connectionLost(reason)


class Channel(http.HTTPChannel):
    requestFactory = WebRequest
    _refused = False
    _request_line = b""

    def lineReceived(self, line: bytes) -> None:
        # Twisted tells the request its path only once the whole body is in.
        self._request_line = self._request_line or line.strip()
        super().lineReceived(line)

    def allHeadersReceived(self) -> None:
        headers = self.requests[-1].requestHeaders
        path = b"" if headers.hasHeader(b"Upgrade") else self._request_line.split()[1]
        self._limit, self._setting = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, "XSESSION_MAX_MESSAGE_BYTES"
        self._frame = 0
        for paths, setting in UPLOAD_LIMITS:
            if paths.fullmatch(path):
                self._limit, self._setting = getattr(settings, setting), setting
                # The limit is the file's, and a form has more than the file. The view checks the file itself.
                if headers.getRawHeaders(b"Content-Type", [b""])[0].lower().startswith(b"multipart/"):
                    self._frame = FORM_FRAME
        if self.admits(self.length or 0):
            super().allHeadersReceived()

    def allContentReceived(self) -> None:
        self._request_line = b""
        if not self._refused:
            super().allContentReceived()

    def dataReceived(self, data: bytes) -> None:
        if not self._refused:
            super().dataReceived(data)

    def admits(self, size: int) -> bool:
        if size > self._limit + self._frame and not self._refused:
            message = (
                f"The request is above the limit of {self._limit:,} bytes, which follows {self._setting}."
            )
            self.refuse(Refusal("request_too_large", message, status=413, extra={"limit": self._limit}))
        return not self._refused

    def lineLengthExceeded(self, line: bytes) -> None:
        """Twisted would close the connection without a word."""
        message = f"The address, or a header, is above the limit of {self.MAX_LENGTH:,} bytes."
        self.refuse(Refusal("request_too_large", message, status=414, extra={"limit": self.MAX_LENGTH}))

    def refuse(self, refusal: Refusal) -> None:
        """Answers before the request is whole, and reads no more of it."""
        self._refused = True
        body, phrase = json.dumps(refusal.body()).encode(), HTTPStatus(refusal.status).phrase.encode()
        transport: Any = self.transport
        transport.write(
            b"HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nConnection: close\r\n"
            b"Content-Length: %d\r\n\r\n%s" % (refusal.status, phrase, len(body), body)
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

    def sendData(self, data: bytes, sync: bool = False, chopsize: int | None = None) -> None:
        """Autobahn's own colours a debug line for every frame, even when nothing logs it."""
        self.transport.write(data)

    def onMessage(self, payload: bytes, isBinary: bool) -> None:
        waiting = self.application_queue.qsize()
        self._waiting_bytes = len(payload) + (self._waiting_bytes if waiting else 0)
        if waiting > MOST_WAITING_FRAMES or self._waiting_bytes > 2 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            self.dropConnection(abort=True)
        else:
            super().onMessage(payload, isBinary)
