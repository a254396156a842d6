"""Each measure takes a running product and returns its figures by name."""

import asyncio
import contextlib
import math
import time
from statistics import median

import aiohttp

from bench.speed.mock import answer

WORDS, RATE = 500, 50
SAMPLES, WARM_UP = 30, 3


def p95(values):
    return sorted(values)[math.ceil(0.95 * len(values)) - 1] if values else math.nan


async def until_ready(product):
    for _ in range(30_000):
        with contextlib.suppress(aiohttp.ClientError):
            return await product.call("", product.health)
        await asyncio.sleep(0.01)
    raise TimeoutError(f"{product.name} did not start")


async def restart(product):
    times = []
    for _ in range(3):
        product.kill()
        began = time.monotonic()
        product.launch()
        await until_ready(product)
        times.append(time.monotonic() - began)
    await asyncio.sleep(5)
    return {"restart to ready, s": median(times), "idle memory, MiB": product.memory_mib()}


async def _direct(http, mock):
    """The wait for a first token with nothing in between."""
    times = []
    for _ in range(SAMPLES):
        began = time.monotonic()
        async with http.post(
            f"{mock}/v1/chat/completions", json={"messages": [{"content": "n=1"}]}
        ) as response:
            await response.content.readline()
            times.append(time.monotonic() - began)
            await response.read()
    return median(times)


async def _first_token(tab):
    turn = await tab.ask(5)
    assert not turn.failed
    await asyncio.sleep(0.2)
    return turn.first - turn.sent


async def first_token(product, mock):
    times = []
    for _ in range(WARM_UP + SAMPLES):
        tab = await product.open_tab(0)
        times.append(await _first_token(tab))
        await tab.close()
    return {
        "added time to first token, ms": (median(times[WARM_UP:]) - await _direct(product.http, mock)) * 1000
    }


async def turns_at_once(product, mock, tabs):
    """A failed turn is counted as one, and its lag as endless."""
    # Of many turns, the first must still be streaming when the last one starts.
    words, before = max(WORDS, 4 * len(tabs)), product.cpu_seconds()
    turns = await asyncio.gather(*(tab.ask(words) for tab in tabs))
    await asyncio.sleep(0.5)
    cpu = product.cpu_seconds() - before
    async with product.http.get(f"{mock}/started") as response:
        started = await response.json()
    whole = [turn for turn in turns if not turn.failed and turn.text.split() == answer(words).split()]
    lags = [turn.last - started[turn.tag] - (words - 1) / RATE for turn in whole]
    edges = sorted([(turn.first, 1) for turn in whole] + [(turn.last, -1) for turn in whole])
    streaming = peak = 0
    for _, change in edges:
        streaming += change
        peak = max(peak, streaming)
    return {
        "whole": len(whole),
        "streaming at the peak": peak,
        "CPU for 1,000 tokens, ms": cpu * 1e6 / max(sum(len(turn.text.split()) for turn in turns), 1),
        "p95 lag, s": p95(lags + [math.inf] * (len(turns) - len(whole))),
        "p95 first token, s": p95([turn.first - turn.sent for turn in whole]),
    }


async def load(product, mock, count):
    await product.add_users(count)
    tabs = [await product.open_tab(user) for user in range(count)]
    figures = await turns_at_once(product, mock, tabs)
    await asyncio.gather(*(tab.close() for tab in tabs))
    return {f"{count} turns: {name}": value for name, value in figures.items()}


async def history(product):
    """The two conversations take turns, so that a change in the machine's load meets both."""
    tabs = {count: await product.open_tab(0, messages=count) for count in (100, 100_000)}
    times = {}
    for _ in range(WARM_UP + SAMPLES):
        for count, tab in tabs.items():
            times.setdefault(f"first token at {count:,} messages, ms", []).append(await _first_token(tab))
            began = time.monotonic()
            await tab.reload()
            times.setdefault(f"opening a chat of {count:,} messages, ms", []).append(time.monotonic() - began)
    await asyncio.gather(*(tab.close() for tab in tabs.values()))
    return {name: median(values[WARM_UP:]) * 1000 for name, values in sorted(times.items())}


async def soak(product, mock, minutes, count=30):
    """Waves of turns in new conversations, with new sockets. Prints a line a minute."""
    await product.add_users(count)
    began, reported, failed = time.monotonic(), 0, 0
    while reported < minutes:
        tabs = [await product.open_tab(user) for user in range(count)]
        failed += count - (await turns_at_once(product, mock, tabs))["whole"]
        await asyncio.gather(*(tab.close() for tab in tabs))
        if (minute := int(time.monotonic() - began) // 60) > reported:
            reported, files = minute, sum(process.num_fds() for process in product.processes())
            events = product.stack.python("result = Event.objects.count()")
            print(
                f"minute {minute}: {product.memory_mib():.0f} MiB, {files} open files, {events} events",
                flush=True,
            )
    return {"failed turns in the long run": failed}
