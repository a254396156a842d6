"""Scrubbing the index, checking it against the ledger, and making it again."""

import asyncio
import time
from collections.abc import Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import Max, QuerySet

from chat import runtime
from chat.index import writer
from chat.index.engines import engine
from chat.jobs import periodic
from chat.models import Conversation, Message, Piece, Removal
from chat.models.locks import lock_conversation
from profiles.tenants.scoping import all_tenants

SCRUB_SECONDS = 5
REST_FACTOR = 30
"""A scrub rewrites the whole index, so the rest after one is this many times as long as it took."""
STRETCH = 200
"""Messages that are checked or indexed under one hold of their conversation's lock."""


async def scrub_and_rest() -> None:
    started = time.monotonic()
    if await runtime.in_background(scrub):
        await asyncio.sleep((time.monotonic() - started) * REST_FACTOR)


def scrub() -> bool:
    """Clears the words of removed pieces from the index's pages. Returns whether there were any."""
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
    scrub()
    return len(drifted)


def _conversation_ids() -> list[UUID]:
    return list(Conversation.objects.values_list("pk", flat=True))


def _final_messages(conversation: Conversation) -> QuerySet[Message]:
    final = Message.objects.filter(conversation=conversation, seq__lte=conversation.last_seq)
    return final.only("content", "created_at")


def _has_drifted(conversation_id: UUID) -> bool:
    stored = Piece.objects.filter(conversation_id=conversation_id)
    after = 0
    while True:
        with transaction.atomic():
            conversation = lock_conversation(conversation_id)
            if conversation is None:
                return False
            if conversation.status != Conversation.Status.ACTIVE:
                # An archived conversation whose rows are still leaving has some pieces left, too.
                settled = conversation.status == Conversation.Status.ARCHIVED
                return settled and stored.exists() and not _final_messages(conversation).exists()
            if after >= conversation.last_seq:
                strays = stored.exclude(message=None).exclude(
                    message__in=_final_messages(conversation).values("pk")
                )
                return strays.exists() or _differ(
                    stored.filter(message=None), writer.title_pieces(conversation)
                )
            stretch = _final_messages(conversation).filter(seq__range=(after + 1, after + STRETCH))
            wanted = (
                piece for row in stretch.iterator(20) for piece in writer.message_pieces(conversation, row)
            )
            if _differ(stored.filter(message__in=stretch.values("pk")), wanted):
                return True
            after += STRETCH


def _differ(stored: QuerySet[Piece], wanted: Iterator[Piece]) -> bool:
    def marks(pieces: Iterator[Piece]) -> list[int]:
        return sorted(hash((p.owner_id, p.message_id, p.start, p.said_at, p.terms)) for p in pieces)

    return marks(stored.iterator(STRETCH)) != marks(wanted)


@transaction.atomic
def _index_again(conversation_id: UUID) -> None:
    conversation = lock_conversation(conversation_id)
    if conversation and conversation.status in {Conversation.Status.ACTIVE, Conversation.Status.ARCHIVED}:
        writer.remove_conversation(conversation)
        if conversation.status == Conversation.Status.ACTIVE:
            writer.index_title(conversation)
            writer.index_messages(conversation, _final_messages(conversation).iterator(20))


periodic.register(scrub_and_rest, seconds=SCRUB_SECONDS)
