"""Reading many streams at once in beats. Waking for each token costs several times what parsing it does."""

import asyncio
import contextlib
from collections.abc import Iterator

import aiohttp

STEP_SECONDS = 0.05
STREAMS_A_STEP = 10
MOST_STEPS = 5
BULK_BYTES = 16_384

_streams = 0


@contextlib.contextmanager
def counted() -> Iterator[None]:
    global _streams
    _streams += 1
    try:
        yield
    finally:
        _streams -= 1


async def rest(response: aiohttp.ClientResponse, *, received: int) -> None:
    """Lets tokens gather until the next beat: not at all below 10 streams, and for 250 ms from 50."""
    beat = min(_streams // STREAMS_A_STEP, MOST_STEPS) * STEP_SECONDS
    transport = response.connection and response.connection.transport
    if not beat or received > BULK_BYTES or not transport or transport.is_closing():
        return
    # Paused above TLS, the socket would still be read, into a buffer that a reset throws away.
    transport = getattr(getattr(transport, "_ssl_protocol", None), "_transport", None) or transport
    transport.pause_reading()
    try:
        await asyncio.sleep(beat - asyncio.get_running_loop().time() % beat)
    finally:
        if not transport.is_closing():
            transport.resume_reading()
