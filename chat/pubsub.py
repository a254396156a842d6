"""Sends and receives lists of JSON objects on Redis's channels. Use it on the loop."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from redis.asyncio import Redis
from redis.asyncio.client import PubSub

from chat import runtime

logger = logging.getLogger(__name__)

Handler = Callable[[list[Any]], None]

WAIT_SECONDS = 2
RETRY_SECONDS = 0.5
QUIET_SECONDS = 10
"""How often a subscriber checks its connection, and how long Redis may take to answer that."""


def _prefix() -> str:
    """Redis shares its channels between its numbered databases, so this keeps installations apart."""
    return f"xsession.{settings.DATABASES['default']['NAME']}."


class Publisher:
    """Keeps the order across channels, and sends in one go what gathers while it waits for Redis."""

    def __init__(self) -> None:
        options: dict[str, Any] = settings.REDIS_OPTIONS
        self._redis = Redis.from_url(settings.REDIS_URL, **options)
        self._prefix = _prefix()
        self._unsent: list[tuple[str, list[Any]]] = []
        self._sending = False

    def send(self, channel: str, item: Any) -> None:
        if self._unsent and self._unsent[-1][0] == channel:
            self._unsent[-1][1].append(item)
        else:
            self._unsent.append((channel, [item]))
        if not self._sending:
            self._sending = True
            runtime.spawn(self._send_all())

    async def _send_all(self) -> None:
        while batch := self._unsent:
            self._unsent = []
            try:
                async with asyncio.timeout(WAIT_SECONDS), self._redis.pipeline(transaction=False) as pipeline:
                    for channel, items in batch:
                        text = json.dumps(items, ensure_ascii=False)
                        pipeline.publish(self._prefix + channel, text.encode("utf-8", "surrogatepass"))
                    await pipeline.execute()
            except Exception as error:
                logger.warning("Broadcasts were dropped, and sockets will heal from the database: %r", error)
                await asyncio.sleep(1)
        self._sending = False


class Subscriber:
    """Keeps one connection subscribed to the wanted channels, and makes a new one when that is lost."""

    def __init__(self) -> None:
        self._prefix = _prefix()
        self._handlers: dict[bytes, Handler] = {}
        self._waiting: list[asyncio.Future[bool]] = []
        self._changed = asyncio.Event()
        self._confirmations = asyncio.Queue[bytes]()
        self._lost = False
        runtime.spawn(self._stay_connected())

    def add(self, channel: str, handler: Handler) -> asyncio.Future[bool]:
        """The result is True once all that is published will be heard, and False if Redis is slow or away."""
        self._handlers[self._name(channel)] = handler
        self._changed.set()
        loop = asyncio.get_running_loop()
        subscribed: asyncio.Future[bool] = loop.create_future()
        if self._lost:
            subscribed.set_result(False)
        else:
            self._waiting.append(subscribed)
            loop.call_later(WAIT_SECONDS, _settle, [subscribed], False)
        return subscribed

    def remove(self, channel: str) -> None:
        del self._handlers[self._name(channel)]
        self._changed.set()

    def _name(self, channel: str) -> bytes:
        return (self._prefix + channel).encode()

    async def _stay_connected(self) -> None:
        # Reading has no time limit, since a channel may be silent for days.
        options: dict[str, Any] = settings.REDIS_OPTIONS | {"socket_timeout": None}
        while True:
            self._confirmations = asyncio.Queue()
            try:
                async with Redis.from_url(settings.REDIS_URL, **options) as redis, redis.pubsub() as pubsub:
                    async with asyncio.timeout(QUIET_SECONDS):
                        await pubsub.connect()  # type: ignore[no-untyped-call]
                    async with asyncio.TaskGroup() as tasks:
                        tasks.create_task(self._receive(pubsub))
                        tasks.create_task(self._keep_subscribed(pubsub))
            except Exception as error:
                if not self._lost:
                    logger.warning("Broadcasts are not heard until Redis is back: %r", error)
                self._lost = True
            await asyncio.sleep(RETRY_SECONDS)

    async def _keep_subscribed(self, pubsub: PubSub) -> None:
        subscribed: set[bytes] = set()
        while True:
            self._changed.clear()
            wanted, waiting, self._waiting = set(self._handlers), self._waiting, []
            # With nothing new, one channel is asked for again: the answer shows that the connection lives.
            asked = wanted - subscribed or {min(wanted, default=self._name(""))}
            async with asyncio.timeout(QUIET_SECONDS):
                if unwanted := subscribed - wanted:
                    await pubsub.unsubscribe(*unwanted)
                await pubsub.subscribe(*asked)
                while asked:
                    asked.discard(await self._confirmations.get())
            subscribed, self._lost = wanted, False
            _settle(waiting, True)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(QUIET_SECONDS):
                    await self._changed.wait()

    async def _receive(self, pubsub: PubSub) -> None:
        while True:
            if not (message := await pubsub.get_message(timeout=None)):
                continue
            if message["type"] == "subscribe":
                self._confirmations.put_nowait(message["channel"])
            elif message["type"] == "message" and (handler := self._handlers.get(message["channel"])):
                try:
                    handler(json.loads(message["data"]))
                except Exception:
                    logger.exception("A broadcast could not be handled")


def _settle(waiting: list[asyncio.Future[bool]], subscribed: bool) -> None:
    for future in waiting:
        if not future.done():
            future.set_result(subscribed)
