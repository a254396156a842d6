"""Scrubs the index, checks it against the ledger, and makes it again."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from itertools import chain
from uuid import UUID

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from chat import runtime
from chat.index import backlog, rows, writer
from chat.index.engines import engine
from chat.index.passages import Cut, prepare, version
from chat.jobs import periodic
from chat.models import Backlog, Conversation, IndexedFile, Message, Passage, Removal, Source
from chat.models.locks import lock_conversation
from chat.search.catching_up import catch_up
from profiles.tenants.scoping import all_tenants

SCRUB_SECONDS = 5
REST_FACTOR = 30
"""A scrub rewrites the whole index, so the rest after one is this many times as long as it took."""
STRETCH = 200
"""Messages that are compared with their passages at a time."""


async def scrub_and_rest() -> None:
    started = time.monotonic()
    if await runtime.in_background(scrub):
        await asyncio.sleep((time.monotonic() - started) * REST_FACTOR)


def scrub() -> bool:
    """Clears the words of removed passages from the index's pages. Returns whether there were any."""
    last = Removal.objects.aggregate(last=Max("pk"))["last"]
    if last is None:
        return False
    with engine().alone() as alone:
        if alone:
            for _ in engine().scrub():
                # Python's locks are not fair: without a pause, waiting writers would not get their turn.
                time.sleep(0.005)
            with transaction.atomic():
                Removal.objects.filter(pk__lte=last).delete()
    return True


def problems() -> Iterator[str]:
    """Every way in which the index differs from the ledger, in all tenants. It may run beside a server."""
    with all_tenants():
        drifted = [id for id in _conversation_ids() if _has_drifted(id)]
    for conversation_id in drifted:
        yield f"The search index differs from conversation {conversation_id}. Run `xsession reindex`."
    if not engine().is_sound():
        yield "The search index has lost or gained words. Run `xsession reindex`."


def rebuild() -> int:
    """Makes the index agree with the ledger. Returns the number of conversations that did not."""
    engine().refill()
    with all_tenants():
        drifted = [id for id in _conversation_ids() if _has_drifted(id)]
        for conversation_id in drifted:
            _index_again(conversation_id)
        with transaction.atomic():
            # Hashes cannot be compared without reading every file, so they are simply made again.
            Source.objects.filter(kind=Source.Kind.ARCHIVE).update(version="")
            # A running server takes these out, and reads each file's text from the storage again.
            IndexedFile.objects.update(version="")
            Backlog.objects.update(due_at=timezone.now())
    while catch_up():
        pass
    scrub()
    return len(drifted)


def _conversation_ids() -> list[UUID]:
    return list(Conversation.objects.values_list("pk", flat=True))


def _has_drifted(conversation_id: UUID) -> bool:
    """A difference is looked at again under the lock, since it may be a change that was under way."""
    if not _differs(Conversation.objects.filter(pk=conversation_id).first()):
        return False
    with transaction.atomic():
        return _differs(lock_conversation(conversation_id))


def _differs(conversation: Conversation | None) -> bool:
    if conversation is None:
        return False
    source = Source.objects.filter(pk=conversation.id, kind=Source.Kind.CONVERSATION).first()
    final = Message.objects.filter(conversation=conversation, seq__lte=conversation.last_seq).order_by("seq")
    if conversation.status != Conversation.Status.ACTIVE:
        # An archived conversation whose rows are still leaving has some passages left, too.
        return conversation.status == Conversation.Status.ARCHIVED and bool(source) and not final.exists()
    if source and (source.version != version(hashed=False) or Backlog.objects.filter(source=source).exists()):
        return False  # It waits to be indexed.
    stored = Passage.objects.filter(source_id=conversation.id)
    if stored.count() != (source.passages if source else 0):
        return True
    after, wanted = -1, writer.title_passages(conversation)
    texts = final.values_list("seq", "content", "created_at", "id")
    while seqs := list(final.filter(seq__gt=after).values_list("seq", flat=True)[:STRETCH]):
        said = (rows.Said(*row) for row in texts.filter(seq__range=(seqs[0], seqs[-1])).iterator(20))
        built = rows.build(rows.source_of(conversation), ((each, _cuts_of(each.text)) for each in said))
        if marks(stored.filter(seq__range=(after + 1, seqs[-1])).iterator(STRETCH)) != marks(
            chain(wanted, built)
        ):
            return True
        after, wanted = seqs[-1], []
    since = Message.objects.filter(conversation=conversation, seq__gt=conversation.last_seq).values("pk")
    return marks(stored.filter(seq__gt=after).exclude(message__in=since)) != marks(wanted)


def _cuts_of(text: str) -> Iterator[Cut]:
    rest: int | None = 0
    while rest is not None:
        prepared = prepare(text, rest)
        yield from prepared.cuts
        rest = prepared.rest


def marks(passages: Iterable[Passage]) -> list[int]:
    """Hashes passages, so that stored ones can be compared with those that were built again."""
    return sorted(
        hash((p.scope, p.message_id, p.seq, p.start, p.end, p.said_at, p.asks, p.stems, p.terms))
        for p in passages
    )


@transaction.atomic
def _index_again(conversation_id: UUID) -> None:
    conversation = lock_conversation(conversation_id)
    if conversation and conversation.status in {Conversation.Status.ACTIVE, Conversation.Status.ARCHIVED}:
        # Passages whose source's row is lost would otherwise stay.
        rows.insert(source := rows.source_of(conversation), [])
        writer.remove_conversation(conversation)
        if conversation.status == Conversation.Status.ACTIVE:
            rows.insert(source, writer.title_passages(conversation))
            backlog.add(source, 1, conversation.last_seq)


periodic.register(scrub_and_rest, seconds=SCRUB_SECONDS)
