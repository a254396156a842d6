"""An archive's size, and the time and memory of moving 100,000 messages.

`python -m bench.archives [--prose FILE] [--messages N] [--postgres]`

Questions have 200 characters and answers 990, taken in order from FILE, which should hold 600 KB of prose.
Without it the text is Python's own reference, which is shorter and so repeats. Every turn has its usage row.
The moves run on a real server, while another conversation is written to.
"""

import argparse
import contextlib
import itertools
import random
import statistics
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from pydoc_data.topics import topics

import psutil

from tests.support.services import Postgres
from tests.support.stack import Stack
from tests.support.waiting import wait_until

MIB = 2**20


def fill(conversation_id, count, prose_file):
    """Runs in the stack's console."""
    from django.db import transaction

    from chat.index.writer import index_messages
    from chat.models import Conversation, Message, ModelCall, Turn

    prose = Path(prose_file).read_text() if prose_file else " ".join(topics[name] for name in sorted(topics))
    characters, chance = itertools.cycle(" ".join(prose.split())), random.Random(1)
    conversation = Conversation.objects.get(pk=conversation_id)
    place = {"tenant_id": conversation.tenant_id, "conversation_id": conversation.id}
    model = {"profile_id": uuid.uuid4(), "model": "gpt-5-mini"}
    now, size = conversation.created_at, 0

    def later(seconds):
        nonlocal now
        now += timedelta(seconds=chance.uniform(seconds / 2, seconds * 2))
        return now

    def message(turn, role, length, **fields):
        text = "".join(itertools.islice(characters, length))
        conversation.last_seq += 1
        row = Message(seq=conversation.last_seq, parent_id=conversation.head_id, turn=turn, **place, **fields)
        row.role, row.content, row.tokens, row.created_at = role, text, len(text) // 3, later(0.002)
        conversation.head_id = row.id
        return row

    for batch in range(0, count // 2, 500):
        turns, calls, messages = [], [], []
        for _ in range(min(500, count // 2 - batch)):
            usage = {
                "principal_id": conversation.owner_id,
                "prompt_tokens": chance.randint(1000, 20_000),
                "completion_tokens": chance.randint(170, 230),
            }
            turn = Turn(created_at=later(60), profile_id=model["profile_id"], steps=1, **place, **usage)
            messages.append(message(turn, "user", 200))
            turn.started_at = later(0.01)
            messages.append(message(turn, "assistant", 990, **model))
            call = ModelCall(created_at=later(4), turn_id=turn.id, **place, **usage, **model)
            call.purpose, call.estimated = "turn", False
            turn.status, turn.finish_reason, turn.ended_at = "completed", "stop", later(0.003)
            turns.append(turn)
            calls.append(call)
        with transaction.atomic():
            for rows in (turns, calls, messages):
                type(rows[0]).objects.bulk_create(rows)
            index_messages(conversation, messages)
            conversation.save()
        size += sum(len(row.content.encode()) for row in messages)
    return size


def measured(name, process, api, work):
    """Prints what `work` cost the process, and how long writes to another conversation took meanwhile."""
    other, watched, waits = api.conversation(title="Other"), psutil.Process(process.pid), []
    before = peak = watched.memory_info().rss
    cpu, started = sum(watched.cpu_times()[:2]), time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while not running.done() and len(waits) < 20_000:
            peak, sent = max(peak, watched.memory_info().rss), time.monotonic()
            api.patch(f"conversations/{other}/", system_prompt=str(sent))
            waits.append(time.monotonic() - sent)
            time.sleep(0.25)
    print(
        f"{name:8} {time.monotonic() - started:5.0f} s, CPU {sum(watched.cpu_times()[:2]) - cpu:4.0f} s, "
        f"memory {before / MIB:.0f} -> {peak / MIB:.0f} MiB, other writes: median "
        f"{statistics.median(waits) * 1000:.0f} ms, longest {max(waits) * 1000:.0f} ms",
        flush=True,
    )
    return running.result()


def settled(api, archive):
    def ended():
        time.sleep(0.5)
        now = api.get(f"archives/{archive['id']}/")
        assert not now["error"], now["error"]
        return now["status"] not in {"pending", "restoring"} and now

    return wait_until(ended, "the move", timeout=1800)


def run(stack, options):
    api = stack.client()

    def filled(count):
        id, prose = api.conversation(title="Prose"), options.prose and str(options.prose.resolve())
        return id, stack.python(f"from bench.archives import fill; result = fill({id!r}, {count}, {prose!r})")

    def archive(id):
        return settled(api, api.post(f"conversations/{id}/archive/"))

    id, text = filled(1000)
    print(f"1,000 messages with {text:,} bytes of text: an archive of {archive(id)['size']:,} bytes")
    if not options.messages:
        return
    id, text = filled(options.messages)
    print(f"{options.messages:,} messages with {text:,} bytes of text:")
    stored = measured("archive", stack.worker, api, lambda: archive(id))
    for cursor in (options.messages, options.messages // 2, 100):
        started = time.monotonic()
        api.get(f"archives/{stored['id']}/messages/", cursor=cursor)
        print(f"  a page before message {cursor:,}: {(time.monotonic() - started) * 1000:.0f} ms")
    measured(
        "restore", stack.worker, api, lambda: settled(api, api.post(f"archives/{stored['id']}/restore/"))
    )
    web, file = stack.processes["web"], stack.folder / "journal.ndjson"

    def download():
        with (
            api.request("GET", f"conversations/{id}/journal/", stream=True) as response,
            file.open("wb") as out,
        ):
            out.writelines(response.iter_content(MIB))

    measured("journal", web, api, download)
    started = time.monotonic()
    stack.spawn("recover", "recover", str(file))
    recovering, peak = psutil.Process(stack.processes["recover"].pid), 0
    while stack.processes["recover"].poll() is None:
        with contextlib.suppress(psutil.Error):
            peak, cpu = max(peak, recovering.memory_info().rss), sum(recovering.cpu_times()[:2])
        time.sleep(0.2)
    assert stack.processes["recover"].returncode == 0, stack.log()
    print(
        f"recover  {time.monotonic() - started:5.0f} s, CPU {cpu:4.0f} s, memory at most {peak / MIB:.0f} MiB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prose", type=Path)
    parser.add_argument("--messages", type=int, default=100_000, help="0 measures the size only")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with contextlib.ExitStack() as cleanup:
        folder, url = Path(cleanup.enter_context(tempfile.TemporaryDirectory())), None
        if options.postgres:
            postgres = cleanup.enter_context(contextlib.closing(Postgres(durable=True)))
            url = postgres.url(postgres.new_database())
        run(cleanup.enter_context(contextlib.closing(Stack(folder, database_url=url))).start(), options)


if __name__ == "__main__":
    main()
