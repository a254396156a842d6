"""Inserts and deletes passages, keeping the inverted index and each source's counts in step."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import connection, transaction
from django.db.models import F, QuerySet

from chat.index.engines import engine
from chat.index.passages import Cut, hasher, sample_marks, source_mark, version
from chat.index.terms import spaced
from chat.models import Conversation, Passage, Source, Vector
from profiles.tenants import prepared

BATCH = 200
COUNT = """
    INSERT INTO chat_source (id, tenant_id, scope, conversation_id, kind, version,
        passages, first_passage, last_passage, embedded_with, embed_from)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, '', %s)
    ON CONFLICT (id) DO UPDATE SET
        passages = chat_source.passages + EXCLUDED.passages,
        first_passage = COALESCE(chat_source.first_passage, EXCLUDED.first_passage),
        last_passage = COALESCE(EXCLUDED.last_passage, chat_source.last_passage),
        embed_from = CASE WHEN chat_source.embed_from < EXCLUDED.embed_from
            THEN chat_source.embed_from ELSE EXCLUDED.embed_from END
"""


@dataclass(frozen=True, slots=True)
class Said:
    """One text of a source: a message, or with `seq` 0 the title."""

    seq: int
    text: str
    said_at: datetime
    message_id: UUID | None = None
    role: str = ""
    archive_id: UUID | None = None
    author_name: str = ""
    """Blank for the conversation's owner and for a model."""


def source_of(conversation: Conversation, kind: str = Source.Kind.CONVERSATION) -> Source:
    """An unsaved source, whose row `insert` makes."""
    return Source(
        id=conversation.id,
        tenant_id=conversation.tenant_id,
        scope=conversation.owner_id,
        conversation_id=conversation.id,
        kind=kind,
        version=version(hashed=kind == Source.Kind.ARCHIVE),
    )


def build(source: Source, texts: Iterable[tuple[Said, Iterable[Cut]]]) -> Iterator[Passage]:
    """Unsaved passages. An archive's hold no words, and nothing of their order."""
    hashed = hasher(source.scope) if source.kind == Source.Kind.ARCHIVE else None
    mark = source_mark(source.id)
    for said, cuts in texts:
        for cut in cuts:
            stems = sorted(map(hashed, cut.stems)) if hashed else [*cut.stems, mark]
            yield Passage(
                tenant_id=source.tenant_id,
                scope=source.scope,
                source_id=source.id,
                message_id=None if hashed else said.message_id,
                seq=said.seq,
                start=cut.start,
                end=cut.end,
                said_at=said.said_at,
                asks=cut.asks,
                stems=spaced(stems + sample_marks(source.id, said.seq, cut.start)),
                terms="" if hashed else cut.terms,
            )


@transaction.atomic(savepoint=False)
def insert(source: Source, passages: Sequence[Passage]) -> None:
    """Stores the passages, and the source's row if it has none."""
    batches = (passages[start : start + BATCH] for start in range(0, len(passages), BATCH))
    ids = [id for batch in batches for id in prepared.insert_numbered(batch)]
    if ids:
        engine().add(ids)
    keys = (source.id, source.tenant_id, source.scope, source.conversation_id)
    counts = (len(ids), min(ids, default=None), max(ids, default=None))
    first_seq = min((passage.seq for passage in passages), default=0)
    with connection.cursor() as cursor:
        cursor.execute(
            COUNT, [*(key and key.hex for key in keys), source.kind, source.version, *counts, first_seq]
        )


@transaction.atomic(savepoint=False)
def delete(source_id: UUID, passages: QuerySet[Passage]) -> int:
    """Deletes these passages of one source, with their vectors."""
    ids = list(passages.values_list("pk", flat=True))
    if ids:
        engine().remove(ids)
        Vector.objects.filter(pk__in=ids).delete()
        Passage.objects.filter(pk__in=ids).delete()
        Source.objects.filter(pk=source_id).update(passages=F("passages") - len(ids))
    return len(ids)
