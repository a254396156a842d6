"""Upgrades what an earlier commit wrote: `python -m bench.upgrade OLD_CHECKOUT [--postgres] [--chats 100]`.

The earlier code fills a database. One copy is upgraded in one go, and timed. Another is killed again and
again on the way. Both must then give the answers that the earlier code gave, and pass `xsession verify`.
"""

import argparse
import json
import random
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import psycopg

from tests.released.test_stored import as_then
from tests.released.write import fill
from tests.support.client import Client
from tests.support.model import ScriptedModel
from tests.support.old_release import contents
from tests.support.services import Postgres
from tests.support.stack import Stack
from tests.support.tool_server import CountingServer
from tests.support.waiting import wait_until

OWNER = "owner@example.com"
MESSAGES_IN_A_CHAT = 40
KEPT_COLUMNS = {
    "chat_message": "id, conversation_id, parent_id, seq, role, content, reasoning, on_path, created_at",
    "chat_conversation": "id, owner_id, title, head_id, last_seq, created_at",
}


def query(stack, sql):
    url = stack.env.get("DATABASE_URL")
    with closing(
        psycopg.connect(url) if url else sqlite3.connect(stack.data / "xsession.sqlite3")
    ) as database:
        return database.execute(sql).fetchall()


def ledger(stack):
    return [
        query(stack, f"SELECT {columns} FROM {table} ORDER BY id") for table, columns in KEPT_COLUMNS.items()
    ]


def migrations(stack):
    return query(stack, "SELECT count(*) FROM django_migrations")[0][0]


def output(stack, *arguments):
    done = stack.run(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def export(chats):
    """Chats in the form of Claude's export, of 60 words a message."""
    chance = random.Random(1)
    words = ["".join(chance.choices("bcdfghklmnprstaeiou", k=chance.randrange(3, 9))) for _ in range(5000)]

    def message(number):
        return {"sender": ("human", "assistant")[number % 2], "text": " ".join(chance.choices(words, k=60))}

    return [
        {"uuid": f"{n}", "name": f"Chat {n}", "chat_messages": list(map(message, range(MESSAGES_IN_A_CHAT)))}
        for n in range(chats)
    ]


def write_with_old_code(old, model, chats):
    output(old, "adduser", OWNER, "--tenant", "acme", "--role", "owner")
    api = Client(old.start().url, output(old, "token", OWNER, "--tenant", "acme"))
    with CountingServer() as tools:
        tools.offer("tick")
        record = fill(api, model, tools)
    (file := old.folder / "export.json").write_text(json.dumps(export(chats)))
    output(old, "import", str(file), "--owner", OWNER, "--tenant", "acme")
    old.kill()
    return record | {"token": api.token, "ledger": ledger(old)}


def kill_until_migrated(stack, total):
    """Each start is killed a random moment after it has committed one to eight more migrations."""
    chance, stops = random.Random(1), []
    while (done := migrations(stack)) < total:
        stack.spawn("web", "serve", "--port", str(stack.port))
        wanted = min(done + chance.randint(1, 8), total)
        while migrations(stack) < wanted:
            assert stack.processes["web"].poll() is None, stack.log()
            time.sleep(0.2)
        time.sleep(chance.uniform(0, 0.15))
        stack.kill()
        stops.append(migrations(stack))
    print(f"Killed {len(stops)} times, with these numbers of migrations applied: {stops}")


def start_and_check(stack, record, model):
    began, api = time.monotonic(), Client(stack.url, record["token"])
    server = psutil.Process(stack.start().worker.pid)

    def spent():
        return f"{time.monotonic() - began:.1f} s ({sum(server.cpu_times()[:2]):.1f} s of the server's CPU)"

    print(f"Serving after {spent()}; to index: {api.get('memory/status/')['pending']:,}")
    assert (
        as_then({route: api.get(route) for route in record["answers"]}, record["answers"])
        == record["answers"]
    )
    assert ledger(stack) == record["ledger"]
    chat = api.conversation(profile=api.profile(model, name="New")["id"])
    assert api.say(chat, "Still there?")["status"] == "completed"
    print(f"A turn completed; to index: {api.get('memory/status/')['pending']:,}")
    wait_until(lambda: not api.get("memory/status/")["pending"], "the index", timeout=3600)
    print(f"Indexed after {spent()}")
    api.post(f"archives/{record['archive']}/restore/")
    wait_until(lambda: api.get(f"conversations/{record['old']}/")["status"] == "active")
    assert (
        as_then({route: api.get(route) for route in record["restored"]}, record["restored"])
        == record["restored"]
    )
    print(output(stack, "verify").splitlines()[-1])
    stack.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="a checkout of the earlier commit")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--chats", type=int, default=100)
    options = parser.parse_args()
    with ExitStack() as held:
        scratch = Path(held.enter_context(tempfile.TemporaryDirectory()))
        postgres = held.enter_context(closing(Postgres(durable=True))) if options.postgres else None
        model = held.enter_context(ScriptedModel())

        def new_stack(name, template="template1", **more):
            (scratch / name).mkdir()
            if postgres:
                more["DATABASE_URL"] = postgres.url(postgres.new_database(template))
            return held.enter_context(closing(Stack(scratch / name, **more)))

        def copy_of_old(name):
            stack = new_stack(name, old.env.get("DATABASE_URL", "").rpartition("/")[2])
            shutil.copytree(old.data, stack.data)
            return stack

        old = new_stack("old", program=[sys.executable, str(options.old.resolve() / "manage.py")])
        record = write_with_old_code(old, model, options.chats)
        print(f"The earlier code wrote {len(record['ledger'][0]):,} messages")
        start_and_check(whole := copy_of_old("whole"), record, model)
        kill_until_migrated(killed := copy_of_old("killed"), migrations(whole))
        start_and_check(killed, record, model)
        for copy in killed.data.glob("before-upgrade-*"):
            print(f"{copy.name}: {copy.stat().st_size >> 20} MiB")
            assert contents(copy) == contents(old.data / "xsession.sqlite3")


if __name__ == "__main__":
    main()
