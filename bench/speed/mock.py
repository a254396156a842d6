"""A paced model that costs little CPU: `python -m bench.speed.mock PORT`.

The last message says what to send: `n=500 rate=50 tag=abc`. Each word is numbered, so a gap shows.
"""

import asyncio
import json
import re
import sys
import time

from aiohttp import web

from tests.support.model import DONE, SUMMARY, event

STARTED = {}
"""By tag, when the first word was sent, on the clock that all processes of a machine share."""
WORD = event({"content": " w%05d"}).encode()


def answer(count):
    return "".join(f" w{number:05d}" for number in range(count))


def _stream(transport, start, count, rate):
    """One write for each word, from a timer: a coroutine would take a core from the product under test."""
    loop = asyncio.get_running_loop()
    ended = loop.create_future()

    def send(number):
        if number == count or transport.is_closing():
            return ended.set_result(None)
        word = WORD % number
        transport.write(b"%x\r\n%s\r\n" % (len(word), word))
        return loop.call_at(start + min(number + 1, count - 1) / rate, send, number + 1)

    send(0)
    return ended


async def complete(request):
    body = await request.json()
    options = dict(re.findall(r"\b(n|rate|tag)=(\w+)", str(body["messages"][-1]["content"])))
    if request.headers.get("X-XSession-Purpose") == "summary":
        whole = event({"content": SUMMARY}, "stop") + DONE
        return web.Response(text=whole, content_type="text/event-stream")
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    STARTED[options.get("tag")] = start = time.monotonic()
    await _stream(request.transport, start, int(options.get("n", 5)), int(options.get("rate", 50)))
    await response.write_eof((event(finish="stop") + DONE).encode())
    return response


async def models(request):
    return web.json_response({"object": "list", "data": [{"id": "mock", "object": "model"}]})


async def started(request):
    text = json.dumps(STARTED)
    STARTED.clear()
    return web.json_response(text=text)


if __name__ == "__main__":
    app = web.Application(client_max_size=2**28)
    app.add_routes(
        [
            web.post("/v1/chat/completions", complete),
            web.get("/v1/models", models),
            web.get("/started", started),
        ]
    )
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), access_log=None, backlog=2048, print=None)
