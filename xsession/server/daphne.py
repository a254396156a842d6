"""Daphne's server with our protocols, listening on a socket that is already bound."""

# Importing Daphne's server first installs Twisted's asyncio reactor.
from daphne import server, ws_protocol  # isort: skip

import asyncio
import functools
import logging
import socket
from collections.abc import Awaitable, Callable
from typing import Any, cast

from django.conf import settings
from twisted.internet import reactor as _reactor
from twisted.logger import STDLibLogObserver, globalLogBeginner
from twisted.web import http

from chat import runtime
from xsession.server import draining, protocols

logger = logging.getLogger(__name__)
reactor: Any = _reactor

STALL_SECONDS = 60
IDLE_SECONDS = 120
SETTLE_SECONDS = 0.2
RESTARTING = 4503

Step = Callable[[], Awaitable[None]]


class Server(server.Server):  # type: ignore[misc]
    def __init__(self, application: Any, listener: socket.socket) -> None:
        super().__init__(application, endpoints=[listener], server_name="xsession", websocket_timeout=-1)
        self.connections: dict[Any, dict[str, Any]] = {}
        self._listener = listener
        self._requests: set[asyncio.Task[None]] = set()
        self.ws_factory = ws_protocol.WebSocketFactory(self, server=self.server_name)
        self.ws_factory.protocol = protocols.WebSocketProtocol
        self.ws_factory.setProtocolOptions(
            autoPingTimeout=self.ping_timeout,
            allowNullOrigin=True,
            maxMessagePayloadSize=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
            maxFramePayloadSize=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        )

    def serve(self, start: Step, drain: Step, stop: Step) -> None:
        """Runs `start`, serves until it is told to end, and runs `stop`. It still serves during `drain`."""
        globalLogBeginner.beginLoggingTo([cast(Any, STDLibLogObserver("twisted"))], redirectStandardIO=False)
        loop = server.twisted_loop
        asyncio.set_event_loop(loop)
        runtime.adopt(loop)
        life = loop.create_task(self._live(start, drain, stop))
        reactor.run(installSignalHandlers=False)
        life.result()

    async def _live(self, start: Step, drain: Step, stop: Step) -> None:
        ending = draining.Ending()
        for number in draining.SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, ending.hear, number)

        async def wind_down() -> None:
            await drain()
            port.stopListening()
            # The last events of the turns that have just ended are still on their way to the sockets.
            await asyncio.sleep(SETTLE_SECONDS)
            for protocol in list(self.connections):
                if (
                    isinstance(protocol, protocols.WebSocketProtocol)
                    and protocol.state == protocol.STATE_OPEN
                ):
                    protocol.serverClose(RESTARTING)
            while self._requests:
                await asyncio.wait(self._requests)
            await asyncio.sleep(SETTLE_SECONDS)

        try:
            port = reactor.adoptStreamPort(self._listener.fileno(), self._listener.family, _Factory(self))
            self._listener.close()
            self.application_checker()
            self.timeout_checker()
            await start()
            await ending.after(wind_down)
            await stop()
        finally:
            reactor.stop()

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        if scope["type"] != "http":
            return super().create_application(protocol, scope)
        inbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        scope |= {"asgi": {"version": "3.0"}, "body_file": protocol.body}
        request = runtime.spawn(
            self.application(scope, inbox.get, functools.partial(self.handle_reply, protocol))
        )
        self.connections[protocol]["application_instance"] = request
        self._requests.add(request)
        request.add_done_callback(self._requests.discard)
        request.add_done_callback(lambda _: protocol.body.close())
        return inbox

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message["type"] in {"websocket.send", "http.response.body"} and not protocol.valve.open.is_set():
            try:
                await asyncio.wait_for(protocol.valve.open.wait(), STALL_SECONDS)
            except TimeoutError:
                protocol.transport.abortConnection()
                return
        # Sending on a socket that is closing raises, and the application will hear of the close anyway.
        if message["type"] != "websocket.send" or protocol.state == protocol.STATE_OPEN:
            await super().handle_reply(protocol, message)


class _Factory(http.HTTPFactory):
    protocol: Any = protocols.Channel

    def __init__(self, daphne: Server) -> None:
        super().__init__(timeout=IDLE_SECONDS)
        self.server = daphne

    def log(self, request: http.Request) -> None:
        """Writes no access log, since the paths of invitation and password links are secrets."""
