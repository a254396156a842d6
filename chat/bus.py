"""Carries broadcasts between processes early. Nothing depends on one arriving: the database has it too.

In one process a broadcast is a call. Scaled out it goes through Redis, where each group has a channel, and
each conversation has its own.
"""

import asyncio
import functools
from collections.abc import Callable
from typing import Any

from django.conf import settings

from chat import runtime
from chat.pubsub import Publisher, Subscriber

Broadcast = dict[str, Any]
Handler = Callable[[list[Broadcast]], None]

SOCKETS = "sockets"
"""The text and the events of conversations. Scaled out, a process hears only those that it watches."""
ACCESS = "access"
WORKERS = "workers"

_handlers: dict[str, Handler] = {}


def publish(group: str, broadcast: Broadcast) -> None:
    """Sends a broadcast to a group, from any thread."""
    runtime.loop().call_soon_threadsafe(publish_on_loop, group, [broadcast])


def publish_on_loop(group: str, broadcasts: list[Broadcast]) -> None:
    if settings.XSESSION_SCALED_OUT:
        for broadcast in broadcasts:
            channel = _channel_of(broadcast["conversation"]) if group == SOCKETS else group
            _publisher().send(channel, broadcast)
    elif handler := _handlers.get(group):
        handler(broadcasts)


def subscribe(group: str, handler: Handler) -> None:
    """Gives a group's broadcasts to the handler. Call it on the loop, where the handler runs too."""
    _handlers[group] = handler
    if settings.XSESSION_SCALED_OUT and group != SOCKETS:
        _subscriber().add(group, handler)


def watch(conversation: str) -> asyncio.Future[bool]:
    """Starts to hear a conversation, when scaled out. The result is False if Redis did not confirm that."""
    return _subscriber().add(_channel_of(conversation), _handlers[SOCKETS])


def unwatch(conversation: str) -> None:
    _subscriber().remove(_channel_of(conversation))


def _channel_of(conversation: str) -> str:
    return f"conversation.{conversation}"


_publisher = functools.cache(Publisher)
_subscriber = functools.cache(Subscriber)
