"""Reads many streams at once in beats. Waking for each token costs several times what parsing it does."""

import asyncio
import contextlib
import socket
from collections.abc import Iterator

import aiohttp

STEP_SECONDS = 0.05
STREAMS_A_STEP = 10
MOST_STEPS = 5
CROWD, LONGEST_SECONDS = 200, 0.5
BULK_BYTES = 16_384

_streams = 0
_resting: dict[asyncio.AbstractEventLoop, list[socket.socket]] = {}
"""The sockets that wait for the next beat, which is one timer for all of them."""


@contextlib.contextmanager
def counted() -> Iterator[None]:
    """Counts a stream as open."""
    global _streams
    _streams += 1
    try:
        yield
    finally:
        _streams -= 1


def gather_until_next_beat(response: aiohttp.ClientResponse, *, received: int) -> None:
    """Lets tokens gather in the socket: not at all below 10 streams, for 250 ms from 50, and 500 from 200.

    The socket's low-water mark keeps the loop asleep, yet a close or a reset wakes it at once. Pausing a
    TLS transport instead would read on, into a buffer that a reset throws away.
    """
    beat = (
        LONGEST_SECONDS if _streams >= CROWD else min(_streams // STREAMS_A_STEP, MOST_STEPS) * STEP_SECONDS
    )
    transport = response.connection and response.connection.transport
    if not beat or received > BULK_BYTES or not transport or transport.is_closing():
        return
    loop, connection = asyncio.get_running_loop(), transport.get_extra_info("socket")
    if loop not in _resting:
        _resting[loop] = []
        loop.call_later(beat - loop.time() % beat, _wake_all, loop)
    _resting[loop].append(connection)
    _wake_at(connection, BULK_BYTES)


def _wake_all(loop: asyncio.AbstractEventLoop) -> None:
    for connection in _resting.pop(loop):
        _wake_at(connection, 1)


def _wake_at(connection: socket.socket, size: int) -> None:
    with contextlib.suppress(OSError):  # it may have closed since
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)
