"""CPU that the model adapter spends on a streamed chunk: `python -m bench.provider`.

The scripted model runs in another process, so only the client's CPU is counted.
"""

import asyncio
import multiprocessing
import statistics
import time

from chat.core.messages import Message, Request
from chat.provider import ChatCompletions, Endpoint
from profiles.guard import Policy, guarded_session
from tests.support.model import Say, ScriptedModel

STREAMS, WORDS, WORDS_A_SECOND, RUNS = 100, 200, 50, 3
TEXT = "some words stream past " * (WORDS // 4)


def serve(pipe):
    with ScriptedModel() as model:
        model.always(Say(TEXT, pace=1 / WORDS_A_SECOND))
        pipe.send(model.url)
        pipe.poll(300)


async def measure(url):
    endpoint = Endpoint(url, "scripted", "sk-made-up-for-the-benchmark")
    request = Request((Message("user", "Hello"),))
    async with guarded_session(Policy.parse(url)) as session:

        async def adapter():
            reply = await ChatCompletions(session).complete(
                endpoint, request, purpose="turn", on_text=lambda field, text: None
            )
            assert reply.content == TEXT

        async def bytes_only():
            async with session.post(f"{url}/chat/completions", json={}) as response:
                while await response.content.readany():
                    pass

        for name, call in (("adapter", adapter), ("aiohttp alone, nothing parsed", bytes_only)):
            costs = []
            for _ in range(RUNS):
                began = time.process_time()
                await asyncio.gather(*(call() for _ in range(STREAMS)))
                costs.append((time.process_time() - began) / (STREAMS * WORDS) * 1e6)
            print(f"{name}: {statistics.median(costs):.0f} µs a chunk ({min(costs):.0f} to {max(costs):.0f})")


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(theirs,), daemon=True)
    server.start()
    asyncio.run(measure(ours.recv()))
    ours.send("stop")
    server.join()
