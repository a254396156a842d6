"""What the benchmark needs of a product: tabs that send a turn and watch it arrive."""

import asyncio
import time
import uuid
from dataclasses import dataclass, field

import psutil


@dataclass
class Turn:
    tag: str = field(default_factory=lambda: uuid.uuid4().hex)
    sent: float = field(default_factory=time.monotonic)
    first: float = 0
    last: float = 0
    text: str = ""
    failed: bool = False
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def add(self, text):
        self.last = time.monotonic()
        self.first = self.first or self.last
        self.text += text

    def end(self, *, failed):
        self.failed |= failed
        self.ended.set()


class Tab:
    """A conversation, with its socket open. A product gives `post` and `on_frame`."""

    turn = None

    def watch(self, socket):
        async def read():
            async for frame in socket:
                await self.on_frame(frame.data)

        self.socket, self._reader = socket, asyncio.create_task(read())

    async def ask(self, words, *, patience=120):
        self.turn = turn = Turn()
        try:
            async with asyncio.timeout(patience):
                await self.post(f"n={words} rate=50 tag={turn.tag}")
                await turn.ended.wait()
        except Exception:
            turn.failed = True
        return turn

    async def close(self):
        self._reader.cancel()
        await self.socket.close()


class Product:
    """A product gives `name`, `url`, `health`, `launch`, `kill`, `pids`, `add_users` and `open_tab`."""

    def __init__(self, http):
        self.http, self.tokens = http, []

    def headers(self, token):
        return {"Authorization": f"Bearer {token}"}

    async def call(self, token, path, body=None, headers=None):
        headers = (self.headers(token) if token else {}) | (headers or {})
        method = "GET" if body is None else "POST"
        async with self.http.request(method, self.url + path, json=body, headers=headers) as response:
            response.raise_for_status()
            return await response.json()

    def processes(self):
        roots = [psutil.Process(pid) for pid in self.pids()]
        return [process for root in roots for process in (root, *root.children(recursive=True))]

    def cpu_seconds(self):
        """With that of children that have ended."""
        return sum(sum(process.cpu_times()[:4]) for process in self.processes())

    def memory_mib(self):
        """Proportional set size, which counts a page that processes share once."""
        return sum(process.memory_full_info().pss for process in self.processes()) / 2**20
