"""Recall and search with 100,000 messages in reach: `python -m bench.search [--postgres] [--keep FOLDER]`.

One person has them in one conversation, and a second in 1,000, half of which are archived. Filling the
database takes about two minutes. With `--keep` it stays in FOLDER, and the next run starts at once.
"""

import argparse
import base64
import contextlib
import gc
import itertools
import os
import random
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import django

from tests.support.services import Postgres

WARM_UP = 30
"""Questions that are not counted, in which a new database server fills its buffers."""
PEOPLE = ("long@example.com", "many@example.com")


def timed(work, *arguments):
    """Milliseconds of CPU in this process and PostgreSQL's, which other load changes less; and elapsed."""
    from bench.search_data import run

    servers = run("SELECT pg_backend_pid()") if os.environ["DATABASE_URL"] else []

    def cpu():
        others = (Path(f"/proc/{pid}/schedstat").read_text().split()[0] for pid in servers)
        return time.process_time() + sum(map(int, others)) / 1e9

    before, started = cpu(), time.perf_counter()
    work(*arguments)
    return (cpu() - before) * 1000, (time.perf_counter() - started) * 1000


def report(name, times):
    def spread(values):
        worst = f", p95 {statistics.quantiles(values, n=20)[-1]:,.1f}" if len(values) >= 20 else ""
        return f"median {statistics.median(values):,.1f}{worst}"

    cpu, elapsed = zip(*times, strict=True)
    print(f"{name}: ms of CPU {spread(cpu)}; elapsed {spread(elapsed)}", flush=True)


def time_recall(conversation, questions, *, personal, embedded):
    """All that recall adds to a turn, but for the call to an embedding model."""
    from bench.search_data import DIMENSIONS, MODEL, text
    from chat.context import recall, snapshot
    from chat.core.request import add_recall, build
    from chat.models import Message
    from profiles.models import Profile

    def work(context, built, vector):
        search = recall.plan(conversation, built, personal=personal)
        search = replace(search, model=SimpleNamespace(key=MODEL))
        found = recall.run(conversation, context, built, search, vector)
        assert add_recall(built, found.records).recalled
        assert not found.incomplete

    last = Message.objects.filter(conversation=conversation, seq=conversation.last_seq)
    state = snapshot.read_snapshot(conversation, Profile(context_window=8192))
    # As just after a summary, when recall has the most room to fill.
    context = replace(state.context, tail=state.context.tail[-6:])
    built, chance = build(context, state.budget), random.Random(2 + embedded)
    assert built.recall_room > 3000
    for number in range(questions):
        last.update(content=text(chance, number, chance.randint(4, 20)))
        vector = [chance.gauss() for _ in range(DIMENSIONS)] if embedded else None
        yield timed(work, context, built, vector)


def time_searches(owner):
    from rest_framework.test import APIClient

    from bench.search_data import HAN, WORDS
    from profiles.audit.log import OPERATOR
    from profiles.tenants import tokens

    def get(query, order):
        answer = api.get("/api/v1/search/", {"q": query, "order": order}, SERVER_NAME="127.0.0.1")
        assert answer.json()["results"]

    _, secret = tokens.issue_token(principal=owner, who=OPERATOR, name="bench", scopes=None)
    api = APIClient(headers={"Authorization": f"Bearer {secret}"})
    queries = {
        "a rare word": WORDS[20_000],
        "a word in 1% of messages": WORDS[250],
        "two words": f"{WORDS[100]} {WORDS[200]}",
        "two Chinese characters": HAN[10] + HAN[20],
        "the commonest word": WORDS[0],
    }
    for (name, query), order in itertools.product(queries.items(), ("newest", "best")):
        report(f"search/, {order}, {name}", [timed(get, query, order) for _ in range(3)])


def last_chats(folder, messages):
    """Each person's newest chat. The database is filled first, unless an earlier run did that."""
    from django.core.management import call_command

    from bench import search_data
    from chat.models import Conversation
    from profiles.tenants import accounts
    from profiles.tenants.scoping import all_tenants

    call_command("migrate", verbosity=0)
    with all_tenants():
        if not (filled := folder / "filled").exists():
            people = [accounts.add_user(email=email, tenant="bench", role="member") for email in PEOPLE]
            search_data.fill(*people, messages)
            filled.touch()
        chats = Conversation.objects.select_related("owner").order_by("created_at")
        return chats.first(), chats.last()


def warm(folder):
    """Leaves the files as a running server has them: in the system's cache, and with a short log."""
    from chat.index.engines import empty_the_log

    empty_the_log()
    files = [path for path in folder.rglob("*") if path.is_file() and "pg_wal" not in path.parts]
    # In another process, since closing one of SQLite's files would drop this one's locks on it.
    subprocess.run(["cat", *files], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)


def measure(folder, messages, questions, only):
    from profiles.tenants.scoping import tenant_scope

    long, many = last_chats(folder, messages)
    warm(folder)
    # As `xsession serve` does.
    gc.set_threshold(20_000)
    gc.freeze()
    with tenant_scope(long.tenant_id):
        for embedded, chat in itertools.product((False, True), (long, many)) if only != "search" else ():
            name = f"recall, {'one chat' if chat is long else 'many chats'}, words{' and vectors' * embedded}"
            times = time_recall(chat, WARM_UP + questions, personal=chat is many, embedded=embedded)
            report(name, list(times)[WARM_UP:])
        if only != "recall":
            time_searches(long.owner)


@contextlib.contextmanager
def database(keep, *, postgres):
    """Sets Django up on a database of the benchmark's own, and gives the folder that it is in."""
    with contextlib.ExitStack() as cleanup:
        folder = (keep or Path(cleanup.enter_context(tempfile.TemporaryDirectory()))).absolute()
        folder /= "postgresql" if postgres else "sqlite"
        folder.mkdir(parents=True, exist_ok=True)
        url = ""
        if postgres:
            url = cleanup.enter_context(contextlib.closing(Postgres(kept=keep and folder / "cluster"))).url()
        os.environ.update(
            DJANGO_SETTINGS_MODULE="xsession.settings",
            XSESSION_DATA_DIR=str(folder),
            XSESSION_ENCRYPTION_KEYS=base64.urlsafe_b64encode(bytes(32)).decode(),
            XSESSION_SECRET_KEY="The hashes of a kept database need the same secret in every run.",
            XSESSION_REQUESTS_PER_MINUTE="0",
            DATABASE_URL=url,
        )
        django.setup()
        yield folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--messages", type=int, default=100_000, help="a multiple of 100")
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--only", choices=["recall", "search"])
    options = parser.parse_args()
    with database(options.keep, postgres=options.postgres) as folder:
        measure(folder, options.messages, options.questions, options.only)


if __name__ == "__main__":
    main()
