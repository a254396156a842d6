"""Search and recall with 100,000 messages in reach: `python -m bench.search [--postgres]`.

One person has them in one conversation, and a second in 1,000. The texts are 30 made-up words drawn by
Zipf's law from 50,000, so the commonest are not stop words; every tenth text is 60 Chinese characters.
"""

import argparse
import contextlib
import itertools
import os
import random
import statistics
import string
import tempfile
import time
import uuid
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import django

from tests.support.services import Postgres
from tests.support.stack import new_key

QUESTIONS = 100
DIMENSIONS = 384

chance = random.Random(1)
WORDS = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(50_000)]
HAN = [chr(0x4E00 + number) for number in range(3000)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {
    "a rare word": WORDS[20_000],
    "a word in 1% of messages": WORDS[250],
    "two words": f"{WORDS[100]} {WORDS[200]}",
    "two Chinese characters": HAN[10] + HAN[20],
    "the commonest word": WORDS[0],
}


def text(number, words=30):
    if number % 10 == 0:
        return "".join(chance.choices(HAN, cum_weights=ZIPF[: len(HAN)], k=2 * words))
    return " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=words)) + "."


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


def load(owner, texts, size, numbers):
    """Stores the texts in conversations of `size` messages, and returns the last of them."""
    from chat.index import passages, rows
    from chat.models import Conversation, Message, Passage

    for first in range(0, len(texts), size):
        row = Conversation.objects.create(tenant_id=owner.tenant_id, owner=owner, last_seq=size)
        mark, said = passages.source_mark(row.id), []
        for seq, (content, stems, terms) in enumerate(texts[first : first + size], 1):
            number = next(numbers)
            at = str(datetime(2026, 1, 1) + timedelta(seconds=number))  # noqa: DTZ001
            marked = " ".join(["", stems, mark, *passages.sample_marks(row.id, seq, 0), ""])
            said.append((uuid.UUID(int=number).hex, at, seq, content, number, marked, terms))
        insert(
            Message(role="user", tenant_id=owner.tenant_id, conversation=row, tokens=60),
            ["id", "created_at", "seq", "content"],
            (each[:4] for each in said),
        )
        insert(
            Passage(tenant_id=owner.tenant_id, scope=owner.id, source_id=row.id, start=0),
            ["message_id", "said_at", "seq", "end", "id", "stems", "terms"],
            ((*each[:3], len(each[3]), *each[4:]) for each in said),
        )
        source = rows.source_of(row)
        source.passages, source.first_passage, source.last_passage = size, said[0][4], said[-1][4]
        source.save(force_insert=True)
    return row


def add_vectors(owner):
    import numpy as np

    from chat.models import Source
    from chat.search import vectors

    noise = np.random.default_rng(1)
    for source in Source.objects.filter(scope=owner.id):
        for first in range(source.first_passage, source.last_passage + 1, vectors.SKETCHED):
            ids = range(first, min(first + vectors.SKETCHED, source.last_passage + 1))
            vectors.store(source, "bench", ids, noise.standard_normal((len(ids), DIMENSIONS), np.float32))


def run(sql):
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone() if cursor.description else None


def timed(work, *arguments):
    """Milliseconds of CPU in this process and PostgreSQL's, which other load changes little; and elapsed."""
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


def time_recall(conversation, *, personal, embedded):
    """All that recall adds to a turn, but for the call to an embedding model."""
    from django.db import transaction

    from chat.context import recall, snapshot
    from chat.core.request import add_recall, build
    from chat.models import Message

    def work(context, built, vector):
        search = recall.plan(conversation, built, personal=personal)
        search = replace(search, model=SimpleNamespace(key="bench"))
        assert add_recall(built, recall.run(conversation, context, built, search, vector).records).recalled

    last = Message.objects.filter(conversation=conversation, seq=conversation.last_seq)
    state = snapshot.read_snapshot(conversation, conversation.profile)
    built = build(state.context, state.budget)
    for number in range(QUESTIONS):
        with transaction.atomic():
            last.update(content=text(number, chance.randint(4, 20)))
        vector = [chance.gauss() for _ in range(DIMENSIONS)] if embedded else None
        yield timed(work, state.context, built, vector)


def measure(messages):
    from django.core.management import call_command
    from django.db import connection, transaction

    from chat.index import writer
    from chat.index.engines import Gin, engine
    from chat.models import Message
    from chat.search import upkeep
    from profiles.models import Profile
    from tests.support.team import Person

    def get(person, query, order):
        answer = person.api.get("/api/v1/search/", {"q": query, "order": order}, SERVER_NAME="127.0.0.1")
        assert answer.status_code == 200, answer.content

    call_command("migrate", verbosity=0)
    long, many = (Person(f"{name}@example.com", "bench", "member") for name in ("long", "many"))
    postgres = connection.vendor == "postgresql"
    cuts = ((each, writer.prepare(each).cuts[0]) for each in map(text, range(messages)))
    texts, numbers = [(each, " ".join(cut.stems), cut.terms) for each, cut in cuts], itertools.count(1)
    with long.scope():
        indexes = [run(f"SELECT pg_get_indexdef('{name}'::regclass)")[0] for name in Gin.INDEXES if postgres]
        for name in Gin.INDEXES if postgres else ():
            run(f"DROP INDEX {name}")
        with transaction.atomic():
            chats = [
                load(long.principal, texts, messages, numbers),
                load(many.principal, texts, 100, numbers),
            ]
        if postgres:
            run("SELECT setval(pg_get_serial_sequence('chat_passage', 'id'), max(id)) FROM chat_passage")
            for statement in (
                *indexes,
                *(f"ALTER INDEX {name} ALTER 1 SET STATISTICS 0" for name in Gin.INDEXES),
            ):
                run(statement)
            run("VACUUM ANALYZE")
        else:
            engine().refill()
        for table in ("chat_message", "chat_passage", "chat_terms", *["chat_stems"] * postgres):
            (size,) = run(
                f"SELECT pg_table_size('{table}')"
                if postgres
                else f"SELECT sum(pgsize) FROM dbstat('main', 1) WHERE name IN ('{table}', '{table}_data')"
            )
            print(f"{table}: {size / messages / 2:,.0f} bytes a message")
        for embedded, (chat, personal) in itertools.product(
            (False, True), zip(chats, (False, True), strict=True)
        ):
            chat.profile = Profile(context_window=8192)
            if embedded:
                with transaction.atomic():
                    add_vectors(chat.owner)
                if postgres:
                    run("ANALYZE chat_vector, chat_sketch")
            name = f"recall, {'1,000 chats' if personal else 'one chat'}, words{' and vectors' * embedded}"
            report(name, list(time_recall(chat, personal=personal, embedded=embedded)))
        for (name, query), order in itertools.product(QUERIES.items(), ("newest", "best")):
            report(f"search/, {order}, {name}", [timed(get, many, query, order) for _ in range(3)])
        with transaction.atomic():
            said = [Message(seq=101 + at, content=text(1)) for at in range(50)]
            report(
                "index a message",
                [timed(lambda m: writer.add(chats[1], m, writer.prepare(m.content)), m) for m in said],
            )
            writer.remove_conversation(chats[1])
        report("scrub", [timed(upkeep.scrub)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--messages", type=int, default=100_000)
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
