"""How long another tenant's writes wait beside heavy work: `python -m bench.neighbours [--runs 5]`.

A real server in one process on SQLite. The neighbour renames a conversation twenty times a second. The files
and the message are Python's reference prose, shuffled, so that no two are the same.
"""

import argparse
import contextlib
import random
import re
import shutil
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pydoc_data.topics import topics

from tests.support.migrated import migrated_folder
from tests.support.model import ScriptedModel
from tests.support.stack import Stack

LINES = [line for line in "\n".join(topics.values()).splitlines() if line.strip()]
FILES, FILE_BYTES, MESSAGE_BYTES = 10, 20 * 2**20, 4_000_000


def prose(seed, size):
    lines = random.Random(seed).choices(LINES, k=size // 30)
    return "\n".join(lines).encode()[:size].decode(errors="ignore")


def plain_prose(size):
    """In small letters and with few signs, so that 4 MB of it fits the largest window."""
    sentences = prose("message", 2 * size).lower().split(". ")
    return ". ".join(" ".join(re.findall("[a-z]+", sentence)) for sentence in sentences)[:size]


def with_files(api, files):
    """Attaches all at once, sends them, edits the message, forks, and deletes both conversations."""
    route = f"conversations/{api.conversation(title='Files')}/"

    def attach(number):
        return api.call("POST", route + "attachments/", files={"file": (f"{number}.txt", files[number])})[
            "id"
        ]

    with ThreadPoolExecutor(FILES) as pool:
        ids = list(pool.map(attach, range(FILES)))
    assert api.ended(api.post(route + "turns/", content="Compare.", attachments=ids))["status"] == "completed"
    question = api.all(route + "messages/")[-1]["id"]
    assert api.ended(api.post(f"messages/{question}/edit/", content="Again."))["status"] == "completed"
    api.delete(f"conversations/{api.post(route + 'fork/')['id']}/")
    api.delete(route)


def with_message(api, text):
    """Sends it to a model whose window holds it, forks, and deletes both conversations."""
    route = f"conversations/{api.conversation(title='Message')}/"
    assert api.ended(api.post(route + "turns/", content=text))["status"] == "completed"
    api.delete(f"conversations/{api.post(route + 'fork/')['id']}/")
    api.delete(route)


def longest_wait(neighbour, work):
    """Returns the neighbour's slowest write during the work and the second after it, and the work's time."""
    route, ended, waits = f"conversations/{neighbour.conversation()}/", threading.Event(), []

    def write():
        while not ended.wait(0.05):
            began = time.perf_counter()
            neighbour.patch(route, title=f"Title {len(waits)}")
            waits.append(time.perf_counter() - began)

    with ThreadPoolExecutor(1) as pool:
        writing, began = pool.submit(write), time.perf_counter()
        try:
            work()
            took = time.perf_counter() - began
            time.sleep(1)
        finally:
            ended.set()
        writing.result()
    return max(waits), took


def main(runs, only):
    files = [prose(seed, FILE_BYTES).encode() for seed in range(FILES)]
    text = plain_prose(MESSAGE_BYTES)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Stack(Path(folder))) as stack,
        ScriptedModel() as model,
    ):
        shutil.copytree(migrated_folder(), stack.data)
        api, neighbour = stack.start().client(), stack.client()
        api.profile(model, context_window=1_000_000)
        for name, work in {
            "nothing": lambda: time.sleep(2),
            "ten 20 MiB files": lambda: with_files(api, files),
            "a 4 MB message": lambda: with_message(api, text),
        }.items():
            if only not in name:
                continue
            waits, times = zip(*(longest_wait(neighbour, work) for _ in range(runs)), strict=True)
            print(
                f"beside {name}: longest wait {statistics.median(waits):.2f} s (median of {runs} runs; "
                f"worst {max(waits):.2f} s); the work took {statistics.median(times):.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", choices=["", "files", "message"])
    main(**vars(parser.parse_args()))
