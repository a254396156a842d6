"""A scripted model, served over real HTTP on 127.0.0.1 from a background thread.

    with ScriptedModel() as model:                 # model.url ends in /v1
        model.queue("Plain text.", Say("Four.", reasoning="Two plus two.", usage=(12, 3)))
        model.queue(Say(calls=[("get_weather", {"city": "Oslo"})]))
        model.queue(Fail(429, "Slow down.", headers={"retry-after": "0"}))
        model.queue(lambda body: f"You sent {len(body['messages'])} messages.")
        model.queue("A good title", purpose="title")
        model.always("I forget everything.", purpose="summary")

        held = Say("one two three four", pause_after=2)
        model.queue(held)
        ...                                        # start a turn
        held.wait_paused()                         # "one two " has been sent
        held.release()

        model.queue(Say("Counting: ", forever=True))
        ...                                        # start a turn, then stop it
        model.wait_for(2).wait_disconnected()      # the second request whose purpose is "turn"
        model.of("turn")[0].body["messages"]

It speaks Chat Completions, Responses and Anthropic Messages, each at its route, and a Say suits all three.
/v1/embeddings has the purpose "embedding", and by default counts each text's letters.

Each purpose (the X-XSession-Purpose header) has its own queue. When it is empty, the reply set by
`always` is used: at first ANSWER, TITLE and SUMMARY. A 429 or 5xx is retried by the adapter and so takes
several replies; `Fail(400)` or `Fail(401)` fails a call at once. The waits block, so an async test calls
them through `asyncio.to_thread`.
"""

import asyncio
import itertools
import json
import re
import string
import threading
import time
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.model_streams import DONE, STREAMS, event

__all__ = ["DONE", "Fail", "Raw", "Say", "ScriptedModel", "event"]

PATIENCE = 30
ANSWER = "Hello from the scripted model."
TITLE = "Scripted title"
SUMMARY = """## Goal
Carry on helping the user with their work.

## Constraints
None were noted.

## Decisions
Nothing has been settled yet.

## Files
No file was named.

## Tool results
No tool was used.

## Remaining work
Answer the next question.
"""


def _wait(event, what, timeout):
    assert event.wait(timeout), f"{what} within {timeout} s"


@dataclass
class Say:
    """A streamed answer, one word a chunk."""

    text: str = ""
    reasoning: str = ""
    calls: Sequence[tuple] = ()
    """(name, arguments) or (name, arguments, id); arguments are a dict, or a string sent as it is."""
    usage: tuple[int, ...] | None = None
    """Prompt and completion tokens, then cached, cache-write and reasoning ones; none unless given."""
    cites: Sequence[tuple[str, str]] = ()
    """(url, title) of web pages, in the two protocols that search."""
    finish: str = ""
    pace: float = 0
    """Seconds between words."""
    pause_after: int | None = None
    """Fall silent after this many words of the text, until `release()`."""
    forever: bool = False
    """After the text, send "tick1 tick2 ..." until the client leaves or `release()`."""
    cut: bool = False
    """Cut the socket after the text, with no finish."""
    paused: threading.Event = field(default_factory=threading.Event, repr=False)
    released: threading.Event = field(default_factory=threading.Event, repr=False)

    def wait_paused(self, timeout=PATIENCE):
        _wait(self.paused, "The reply did not reach its pause", timeout)

    def release(self):
        self.released.set()


@dataclass
class Raw:
    """A response given write by write. `Raw(**response)` plays one response of a provider case."""

    writes: Sequence[str | bytes] = ()
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=lambda: {"content-type": "text/event-stream"})
    abort: bool = False


@dataclass
class Fail:
    """An HTTP error in OpenAI's shape."""

    status: int = 400
    message: str = "The scripted model refused."
    code: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)

    def raw(self):
        body = json.dumps({"error": {"message": self.message, "code": self.code}})
        return Raw([body], self.status, {"content-type": "application/json", **self.headers})


@dataclass
class Received:
    """One request. Its purpose is "models" for GET /v1/models, and "running" for Ollama's /api/ps."""

    purpose: str
    path: str
    headers: Mapping[str, str]
    body: dict
    at: float = field(default_factory=time.monotonic)
    left: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def text(self):
        """All that the model was told, for `in` checks."""
        return "\n".join(
            texts_in([self.body.get(name) for name in ("system", "instructions", "messages", "input")])
        )

    @property
    def disconnected(self):
        """Whether the client left before the reply's end."""
        return self.left.is_set()

    def wait_disconnected(self, timeout=PATIENCE):
        _wait(self.left, "The client did not disconnect", timeout)


def texts_in(value):
    """The text of messages, in any protocol."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in([value.get(name) for name in ("content", "text", "output")])
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)


def as_json(document):
    return Raw([json.dumps(document)], 200, {"content-type": "application/json"})


def letter_counts(body):
    vectors = [[text.lower().count(letter) for letter in string.ascii_lowercase] for text in body["input"]]
    data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    return as_json(
        {"data": data, "usage": {"prompt_tokens": sum(len(text.split()) for text in body["input"])}}
    )


def words(text):
    return re.findall(r"\S+\s*|\s+", text)


class ScriptedModel:
    def __init__(self, models=("scripted", "scripted-large"), port=0):
        self.models = list(models)
        """What GET /v1/models lists: ids, or whole entries. Queue under "models" to script it."""
        self.port = port
        self.requests: list[Received] = []
        self._arrived = threading.Condition()
        self._call_ids = itertools.count(1)
        self.reset()

    @property
    def address(self):
        """host:port, as XSESSION_ALLOW_PRIVATE_ENDPOINTS takes it."""
        return f"127.0.0.1:{self.port}"

    @property
    def url(self):
        return f"http://{self.address}/v1"

    def reset(self):
        """Forget the script and the requests, so that one server can serve many tests."""
        self._queues = defaultdict(deque)
        self._defaults = {"title": TITLE, "summary": SUMMARY, "models": self._listing}
        self._defaults |= {"embedding": letter_counts, "running": Fail(404)}
        self.requests.clear()

    def queue(self, *replies, purpose="turn"):
        """Each reply is a str, Say, Fail or Raw, or a function from the request's body to one of those."""
        self._queues[purpose].extend(replies)

    def always(self, reply, purpose="turn"):
        self._defaults[purpose] = reply

    def of(self, purpose):
        return [request for request in self.requests if request.purpose == purpose]

    def wait_for(self, nth=1, purpose="turn", timeout=PATIENCE):
        """The nth request of this purpose, counting from 1, once it has come."""
        with self._arrived:
            came = self._arrived.wait_for(lambda: len(self.of(purpose)) >= nth, timeout)
        assert came, f"Only {len(self.of(purpose))} of {nth} {purpose} requests came within {timeout} s"
        return self.of(purpose)[nth - 1]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="scripted-model", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result(PATIENCE)
        return self

    def __exit__(self, *exc_info):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result(PATIENCE)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(PATIENCE)
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=256 << 20)
        for route in (*STREAMS, "/v1/embeddings"):
            app.router.add_post(route, self._handle)
        app.router.add_get("/api/ps", self._handle)
        app.router.add_get("/v1/models", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=2048).start()
        self.port = self._runner.addresses[0][1]

    def _listing(self, body):
        data = [{"id": entry} if isinstance(entry, str) else entry for entry in self.models]
        return as_json({"object": "list", "data": data})

    async def _handle(self, request):
        if request.method == "GET":
            purpose, body = "running" if request.path == "/api/ps" else "models", {}
        else:
            purpose, body = request.headers.get("X-XSession-Purpose", "turn"), await request.json()
        received = Received(purpose, request.path_qs, request.headers.copy(), body)
        queue = self._queues[purpose]
        reply = queue.popleft() if queue else self._defaults.get(purpose, ANSWER)
        with self._arrived:
            self.requests.append(received)
            self._arrived.notify_all()
        if callable(reply):
            reply = reply(body)
        if isinstance(reply, str):
            reply = Say(reply)
        if isinstance(reply, Fail):
            reply = reply.raw()
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        try:
            await (self._play if isinstance(reply, Raw) else self._say)(reply, request, response)
        except ConnectionError:
            received.left.set()
        except asyncio.CancelledError:
            if not (reply.abort if isinstance(reply, Raw) else reply.cut):
                received.left.set()
            raise
        return response

    async def _play(self, raw, request, response):
        response.set_status(raw.status)
        response.headers.clear()
        response.headers.update(raw.headers)
        await response.prepare(request)
        for piece in raw.writes:
            await response.write(piece.encode() if isinstance(piece, str) else piece)
            await asyncio.sleep(0.002)  # so that the client meets each write by itself
        if raw.abort:
            request.transport.close()

    async def _say(self, say, request, response):
        stream = STREAMS[request.path](say)

        async def send(events):
            await response.write(events.encode())

        # Paced against the clock, so that a busy machine does not lower the rate.
        async def pace(seconds):
            nonlocal due
            if seconds:
                due += seconds
                await asyncio.sleep(due - time.monotonic())

        await response.prepare(request)
        await send(stream.begin())
        due = time.monotonic()
        for word in words(say.reasoning):
            await send(stream.reasoning(word))
            await pace(say.pace)
        text = words(say.text)
        for word in text[: say.pause_after]:
            await send(stream.text(word))
            await pace(say.pace)
        if say.pause_after is not None:
            say.paused.set()
            while not say.released.is_set():  # noqa: ASYNC110 (it is set from the test's thread)
                await asyncio.sleep(0.01)
            due = time.monotonic()
            for word in text[say.pause_after :]:
                await send(stream.text(word))
                await pace(say.pace)
        ticks = itertools.count(1)
        while say.forever and not say.released.is_set():
            await send(stream.text(f"tick{next(ticks)} "))
            await pace(say.pace or 0.02)
        if say.cut:
            request.transport.close()
            return
        for name, arguments, *given in say.calls:
            call_id = given[0] if given else f"call_{next(self._call_ids)}"
            raw = arguments if isinstance(arguments, str) else json.dumps(arguments)
            await send(stream.call(call_id, name, raw))
        await response.write_eof(stream.end(say.finish or ("tool_calls" if say.calls else "stop")).encode())
