"""Search at a million messages: `python -m bench.search [--postgres] [--messages N]`.

One person has a tenth of the messages, and ninety others share the rest. The texts are 50 made-up words
drawn by Zipf's law from 50,000; every tenth text is 100 Chinese characters.
"""

import argparse
import contextlib
import itertools
import os
import random
import string
import tempfile
import time
import uuid
from datetime import UTC, datetime, timedelta

import django
import psutil

from tests.support.services import Postgres
from tests.support.stack import new_key

CONVERSATION = 100
PEOPLE = 91

chance = random.Random(1)
WORDS = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(50_000)]
HAN = [chr(0x4E00 + number) for number in range(3000)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {
    "a rare word": WORDS[20_000],
    "a word in 1% of messages": WORDS[400],
    "two words": f"{WORDS[100]} {WORDS[200]}",
    "two Chinese characters": HAN[10] + HAN[20],
    "the commonest word": WORDS[0],
}


def text(number):
    if number % 10 == 0:
        return "".join(chance.choices(HAN, cum_weights=ZIPF[: len(HAN)], k=100))
    return " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=50)) + "."


def insert(template, varying, rows):
    """Many copies of a row, without the ORM's cost for each."""
    from django.db import connection

    fields = [f for f in template._meta.concrete_fields if f.column not in varying and not f.primary_key]
    fixed = tuple(f.get_db_prep_save(getattr(template, f.attname), connection) for f in fields)
    columns = [*varying, *(f.column for f in fields)]
    target = f"{template._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", (row + fixed for row in rows))
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row + fixed)


def load(people, messages):
    from django.db import transaction

    from chat.index.terms import spaced, terms_of
    from chat.models import Conversation, Message, Piece

    # No one has the same text twice.
    pool = [(each, spaced(terms_of(each))) for each in map(text, range(messages // 10))]
    texts = [
        itertools.cycle(pool[n * 997 % len(pool) :] + pool[: n * 997 % len(pool)]) for n in range(PEOPLE)
    ]
    times = (str(datetime(2026, 1, 1) + timedelta(seconds=n)) for n in itertools.count())  # noqa: DTZ001
    ids = (uuid.UUID(int=number).hex for number in itertools.count(1))
    with transaction.atomic():
        for number in range(messages // CONVERSATION):
            who = 0 if number % 10 == 0 else 1 + (number - number // 10 - 1) % (PEOPLE - 1)
            owner = people[who].principal
            row = Conversation.objects.create(tenant_id=owner.tenant_id, owner=owner, last_seq=CONVERSATION)
            said = [(next(ids), next(times), *next(texts[who])) for _ in range(CONVERSATION)]
            common = {"tenant_id": owner.tenant_id, "conversation": row}
            insert(
                Message(role="user", **common),
                ["id", "created_at", "content", "seq"],
                ((*each[:3], seq) for seq, each in enumerate(said, 1)),
            )
            insert(
                Piece(owner=owner, start=0, **common),
                ["message_id", "said_at", "terms"],
                ((id, at, terms) for id, at, _, terms in said),
            )


def run(sql):
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone() if cursor.description else None


def timed(work, runs=1):
    """The mean CPU time of this process and of PostgreSQL's, which other load changes little."""
    servers = [psutil.Process(*run("SELECT pg_backend_pid()"))] if os.environ["DATABASE_URL"] else []

    def cpu():
        return time.process_time() + sum(sum(server.cpu_times()[:2]) for server in servers)

    before, started = cpu(), time.perf_counter()
    for _ in range(runs):
        work()
    elapsed = time.perf_counter() - started
    return f"{(cpu() - before) / runs * 1000:,.1f} ms of CPU, {elapsed / runs * 1000:,.1f} ms elapsed"


def measure(messages):
    from django.core.management import call_command
    from django.db import connection, transaction

    from chat.index import writer
    from chat.index.engines import engine
    from chat.models import Conversation, Message
    from chat.search import upkeep
    from tests.support.team import Person

    def get(person, route, query):
        answer = person.api.get(f"/api/v1/{route}/", {"q": query}, SERVER_NAME="127.0.0.1")
        assert answer.status_code == 200, answer.content

    call_command("migrate", verbosity=0)
    people = [Person(f"p{number}@example.com", "bench", "member") for number in range(PEOPLE)]
    postgres = connection.vendor == "postgresql"
    with people[0].scope():
        if postgres:
            (definition,) = run("SELECT pg_get_indexdef('chat_terms'::regclass)")
            run("DROP INDEX chat_terms")
            run("SET max_parallel_workers_per_gather = 0")
        print("load:", timed(lambda: load(people, messages)), flush=True)
        print("index:", timed((lambda: run(definition)) if postgres else engine().refill), flush=True)
        if postgres:
            run("ALTER INDEX chat_terms ALTER COLUMN 1 SET STATISTICS 0")
            run("VACUUM ANALYZE")
        for table in ("chat_message", "chat_piece", "chat_terms"):
            (size,) = run(
                f"SELECT pg_table_size('{table}')"
                if postgres
                else f"SELECT sum(pgsize) FROM dbstat('main', 1) WHERE name IN ('{table}', '{table}_data')"
            )
            print(f"{table}: {size / 1e6:,.0f} MB")
        get(people[2], "search", WORDS[1])
        for person, share in ((people[1], 100), (people[0], 10)):
            for (name, query), route in itertools.product(QUERIES.items(), ("search", "conversations")):
                spent = timed(lambda: get(person, route, query), runs=5)  # noqa: B023
                print(f"{messages // share:,} own, {name}, {route}/: {spent}", flush=True)
        conversation = Conversation.objects.filter(owner=people[1].principal).first()
        with transaction.atomic():
            said = (Message(content=text(1), created_at=datetime.now(UTC)) for _ in itertools.count())
            print("index a message:", timed(lambda: writer.index_messages(conversation, [next(said)]), 200))
            writer.remove_conversation(conversation)
        print("scrub:", timed(upkeep.scrub))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--messages", type=int, default=1_000_000)
    options = parser.parse_args()
    with contextlib.ExitStack() as cleanup:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="xsession.settings",
            XSESSION_DATA_DIR=cleanup.enter_context(tempfile.TemporaryDirectory()),
            XSESSION_ENCRYPTION_KEYS=new_key(),
            XSESSION_REQUESTS_PER_MINUTE="0",
            DATABASE_URL=cleanup.enter_context(contextlib.closing(Postgres())).url()
            if options.postgres
            else "",
        )
        django.setup()
        measure(options.messages)


if __name__ == "__main__":
    main()
