"""Fills a database for `bench.search`, without the ORM's cost for each row. Import it after Django's setup.

The texts are 30 made-up words drawn by Zipf's law from 50,000, so the commonest are not stop words; every
tenth text is 60 Chinese characters.
"""

import io
import itertools
import random
import string
from datetime import UTC, datetime, timedelta

import numpy as np
from django.db import connection, transaction

from archive.format import document, records
from archive.format.content import MESSAGES
from archive.models import Archive
from chat.index import passages, rows
from chat.index.engines import Gin, engine
from chat.models import Conversation, Message, Passage, Source
from chat.search import vectors
from profiles import storage

DIMENSIONS = 384
MODEL = "bench"

_chance = random.Random(1)
WORDS = ["".join(_chance.choices(string.ascii_lowercase, k=_chance.randint(3, 9))) for _ in range(50_000)]
HAN = [chr(0x4E00 + number) for number in range(3000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_HAN_ZIPF = _ZIPF[: len(HAN)]


def text(chance, number, words=30):
    if number % 10 == 0:
        return "".join(chance.choices(HAN, cum_weights=_HAN_ZIPF, k=2 * words))
    return " ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=words)) + "."


def run(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone() if cursor.description else None


def fill(long, many, messages):
    """Gives `long` the messages in one chat, and `many` the same in chats of 100, half of them archived."""
    texts = (text(_chance, number) for number in range(messages))
    cuts, numbers = [(each, passages.prepare(each).cuts[0]) for each in texts], itertools.count(1)
    gin = Gin.INDEXES if connection.vendor == "postgresql" else ()
    definitions = [run(f"SELECT pg_get_indexdef('{name}'::regclass)")[0] for name in gin]
    for name in gin:
        run(f"DROP INDEX {name}")
    with transaction.atomic():
        _add_chat(long, cuts, numbers)
        hashed = passages.hasher(many.id)
        for left, first in zip(range(messages // 100, 0, -1), range(0, messages, 100), strict=True):
            _add_chat(many, cuts[first : first + 100], numbers, None if left % 2 else hashed)
    if not gin:
        engine().refill()
        return
    run("SELECT setval(pg_get_serial_sequence('chat_passage', 'id'), max(id)) FROM chat_passage")
    run("SET maintenance_work_mem = '1GB'")
    for name, definition in zip(gin, definitions, strict=True):
        run(definition)
        run(f"ALTER INDEX {name} ALTER 1 SET STATISTICS 0")
    run("VACUUM ANALYZE")


def _add_chat(owner, cuts, numbers, hashed=None):
    """With `hashed`, it is archived."""
    status = Conversation.Status.ARCHIVED if hashed else Conversation.Status.ACTIVE
    chat = Conversation.objects.create(
        tenant_id=owner.tenant_id, owner=owner, last_seq=len(cuts), status=status
    )
    messages, indexed, mark = [], [], passages.source_mark(chat.id)
    for seq, (content, cut) in enumerate(cuts, 1):
        number, id = next(numbers), f"{_chance.getrandbits(128):032x}"
        at = str(datetime(2026, 1, 1) + timedelta(seconds=number))  # noqa: DTZ001
        stems = sorted(map(hashed, cut.stems)) if hashed else [*cut.stems, mark]
        marked = " ".join(["", *stems, *passages.sample_marks(chat.id, seq, 0), ""])
        messages.append((id, at, seq, content))
        indexed.append((number, at, seq, len(content), marked, *((None, "") if hashed else (id, cut.terms))))
    message = Message(role="user", tenant_id=owner.tenant_id, conversation=chat, tokens=60)
    if hashed:
        _archive(chat, message, messages)
    else:
        _insert(message, ["id", "created_at", "seq", "content"], messages)
    _insert(
        Passage(tenant_id=owner.tenant_id, scope=owner.id, source_id=chat.id, start=0),
        ["id", "said_at", "seq", "end", "stems", "message_id", "terms"],
        indexed,
    )
    source = rows.source_of(chat, Source.Kind.ARCHIVE if hashed else Source.Kind.CONVERSATION)
    source.passages, source.first_passage, source.last_passage = len(cuts), indexed[0][0], indexed[-1][0]
    source.save(force_insert=True)
    noise = np.random.default_rng(source.first_passage)
    for batch in range(0, len(cuts), vectors.SKETCHED):
        ids = [row[0] for row in indexed[batch : batch + vectors.SKETCHED]]
        vectors.store(source, MODEL, ids, noise.standard_normal((len(ids), DIMENSIONS), np.float32))


def _archive(chat, template, messages):
    writer = document.Writer(file := io.BytesIO(), {})
    writer.begin(MESSAGES)
    record = records.to_record(MESSAGES, vars(template))
    for id, at, seq, content in messages:
        said_at = datetime.fromisoformat(at).replace(tzinfo=UTC).isoformat()
        writer.add(MESSAGES, record | {"id": id, "created_at": said_at, "seq": seq, "content": content})
    writer.close()
    storage.save(name := f"{chat.tenant_id}/{chat.id}.json.zst", file)
    stored = {"status": Archive.Status.STORED, "file": name, "spans": writer.spans}
    Archive.objects.create(tenant_id=chat.tenant_id, conversation=chat, owner=chat.owner, **stored)


def _insert(template, varying, values):
    """Inserts many copies of a row, which differ in the columns `varying`."""
    fields = [f for f in template._meta.concrete_fields if f.column not in varying and not f.primary_key]
    fixed = tuple(f.get_db_prep_save(getattr(template, f.attname), connection) for f in fields)
    columns = [*varying, *(f.column for f in fields)]
    target = f"{template._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", (row + fixed for row in values))
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in values:
                copy.write_row(row + fixed)
