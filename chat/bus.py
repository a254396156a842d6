"""Carries broadcasts between processes early. Nothing depends on one arriving: the database has it too."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from channels.layers import DEFAULT_CHANNEL_LAYER, channel_layers, get_channel_layer
from django.conf import settings

from chat import runtime

logger = logging.getLogger(__name__)

Broadcast = dict[str, Any]
Handler = Callable[[list[Broadcast]], None]

SOCKETS = "sockets"
WORKERS = "workers"
SEND_SECONDS = 2

_handlers: dict[str, Handler] = {}
_unsent: dict[str, list[Broadcast]] = {}


def publish(group: str, broadcast: Broadcast) -> None:
    """Sends a broadcast to a group, from any thread."""
    runtime.loop().call_soon_threadsafe(publish_on_loop, group, [broadcast])


def publish_on_loop(group: str, broadcasts: list[Broadcast]) -> None:
    if not settings.XSESSION_SCALED_OUT:
        if handler := _handlers.get(group):
            handler(broadcasts)
    elif group in _unsent:
        _unsent[group].extend(broadcasts)
    else:
        _unsent[group] = broadcasts
        runtime.spawn(_send(group))


def subscribe(group: str, handler: Handler) -> None:
    """Gives a group's broadcasts to the handler. Call it on the loop, where the handler runs too."""
    _handlers[group] = handler
    if settings.XSESSION_SCALED_OUT:
        runtime.spawn(runtime.repeat(lambda: _receive(group, handler), seconds=1))


async def _send(group: str) -> None:
    """One sender for a group keeps the order, and merges what gathers while it waits for Redis."""
    while broadcasts := _unsent[group]:
        _unsent[group] = []
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await get_channel_layer().group_send(group, {"type": "broadcasts", "broadcasts": broadcasts})
        except Exception as error:
            logger.warning("Broadcasts were dropped, and sockets will heal from the database: %r", error)
            await asyncio.sleep(1)
    del _unsent[group]


async def _receive(group: str, handler: Handler) -> None:
    # A layer of its own, since flushing a shared one would silently end the other groups' subscriptions.
    layer = channel_layers.make_backend(DEFAULT_CHANNEL_LAYER)
    channel = await layer.new_channel()
    try:
        await layer.group_add(group, channel)
        while True:
            handler((await layer.receive(channel))["broadcasts"])
    finally:
        await layer.flush()
