"""Keeping the index in step with the ledger. Call these in the transaction that changes the text."""

import itertools
from collections.abc import Iterable, Iterator
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.index.engines import engine
from chat.index.terms import pieces_of, spaced, terms_of
from chat.models import Conversation, Message, Piece, Removal

BATCH = 200

Prepared = list[tuple[int, str]]


def prepare(text: str) -> Prepared:
    """Works out a text's terms. Call it before the write transaction, and off the event loop."""
    return [(start, spaced(terms)) for start, stretch in pieces_of(text) if (terms := terms_of(stretch))]


def add(conversation: Conversation, message: Message, prepared: Prepared) -> None:
    """Indexes a final message, with what `prepare` made of its content."""
    _insert(_pieces(conversation, message.id, prepared, message.created_at))


def index_messages(conversation: Conversation, messages: Iterable[Message]) -> None:
    """For final messages that are not indexed yet; never for the checkpoint of an arriving answer."""
    _insert(piece for message in messages for piece in message_pieces(conversation, message))


def index_title(conversation: Conversation) -> None:
    """Replaces what was indexed for the title."""
    _delete(Piece.objects.filter(conversation=conversation, message=None), BATCH)
    _insert(title_pieces(conversation))


def remove_batch(conversation: Conversation, size: int = BATCH) -> int:
    """Takes some of the conversation, title included, out of the index. Returns 0 once none is left."""
    return _delete(Piece.objects.filter(conversation=conversation), size)


def remove_conversation(conversation: Conversation) -> None:
    while remove_batch(conversation):
        pass


def message_pieces(conversation: Conversation, message: Message) -> Iterator[Piece]:
    return _pieces(conversation, message.id, prepare(message.content), message.created_at)


def title_pieces(conversation: Conversation) -> Iterator[Piece]:
    return _pieces(conversation, None, prepare(conversation.title), conversation.created_at)


def _pieces(
    conversation: Conversation, message_id: UUID | None, prepared: Prepared, said_at: datetime
) -> Iterator[Piece]:
    for start, terms in prepared:
        yield Piece(
            tenant_id=conversation.tenant_id,
            owner_id=conversation.owner_id,
            conversation_id=conversation.id,
            message_id=message_id,
            start=start,
            said_at=said_at,
            terms=terms,
        )


@transaction.atomic(savepoint=False)
def _insert(pieces: Iterator[Piece]) -> None:
    while batch := list(itertools.islice(pieces, BATCH)):
        engine().add([piece.pk for piece in Piece.objects.bulk_create(batch)])


@transaction.atomic(savepoint=False)
def _delete(pieces: QuerySet[Piece], size: int) -> int:
    ids = list(pieces.values_list("pk", flat=True)[:size])
    if ids:
        engine().remove(ids)
        Piece.objects.filter(pk__in=ids).delete()
        Removal.objects.create()
    return len(ids)
