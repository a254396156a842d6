"""Drives xsession, and Open WebUI if it is given, against one paced model. Needs Linux."""

import argparse
import asyncio
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import aiohttp

from bench.speed import measures
from bench.speed.open_webui import OpenWebUI
from bench.speed.ours import XSession
from tests.support.waiting import accepts, free_port, wait_until

PARTS = ["restart", "first-token", "load", "history"]


def arguments():
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("--peer", metavar="PROGRAM", help="the path of an installed open-webui")
    parser.add_argument("--scaled-out", action="store_true", help="on PostgreSQL, Redis and a worker")
    parser.add_argument("--plain-orm", action="store_true", help="with no prepared queries")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--turns", nargs="+", type=int, default=[30, 100, 300], help="the peer gets up to 100"
    )
    parser.add_argument("--runs", type=int, default=1, help="each on new data, the products taking turns")
    parser.add_argument("--soak", type=int, default=0, metavar="MINUTES")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures there")
    return parser.parse_args()


async def figures_of(product, mock, options):
    ours = isinstance(product, XSession)
    await product.add_users(1)
    if "restart" in options.only:
        yield await measures.restart(product)
    if "first-token" in options.only:
        yield await measures.first_token(product, mock)
    for count in options.turns if "load" in options.only else ():
        if ours or count <= 100:
            yield await measures.load(product, mock, count)
    if ours and "history" in options.only:
        yield await measures.history(product)
    if ours and options.soak:
        yield await measures.soak(product, mock, options.soak)


async def main(options, mock):
    results = {}
    makers = [lambda *common: XSession(*common, scaled_out=options.scaled_out, plain_orm=options.plain_orm)]
    if options.peer:
        makers.append(lambda *common: OpenWebUI(*common, program=options.peer))
    # The peer closes an idle connection after 5 s, and a request that met that would count against it.
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=2)
    async with aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar()) as http:
        for make in makers * options.runs:
            with tempfile.TemporaryDirectory() as folder:
                product = make(http, Path(folder), mock)
                print(product.name, flush=True)
                try:
                    product.launch()
                    await measures.until_ready(product)
                    async for figures in figures_of(product, mock, options):
                        for name, value in figures.items():
                            results.setdefault(product.name, {}).setdefault(name, []).append(value)
                            print(f"  {name}: {round(value, 2)}", flush=True)
                finally:
                    product.close()
    return results


def print_medians(results):
    for product, figures in results.items():
        print(f"{product}: median (least to most)")
        for name, values in figures.items():
            print(f"  {name}: {median(values):.2f} ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    chosen, port = arguments(), free_port()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with subprocess.Popen([sys.executable, "-m", "bench.speed.mock", str(port)]) as model:
        try:
            wait_until(lambda: accepts(port), "the model to start")
            found = asyncio.run(main(chosen, f"http://127.0.0.1:{port}"))
        finally:
            model.kill()
    if chosen.runs > 1:
        print_medians(found)
    if chosen.json:
        chosen.json.write_text(json.dumps(found, indent=1))
