"""Keeps the index in step with the ledger. Call these in the transaction that changes the text."""

import math
from collections.abc import Iterable

from django.db import transaction

from chat.index import backlog, file_rows, rows
from chat.index.passages import Prepared, prepare
from chat.index.rows import BATCH, Said
from chat.models import Backlog, Conversation, Message, Passage, Removal, Sketch, Source

__all__ = [
    "Prepared",
    "add",
    "index_messages",
    "index_title",
    "prepare",
    "remove_batch",
    "remove_conversation",
]


def add(conversation: Conversation, message: Message, prepared: Prepared) -> None:
    """Indexes a final message, with what `prepare` made of it. The rest of a long one follows the commit."""
    source = rows.source_of(conversation)
    said = Said(message.seq, "", message.created_at, message.id)
    if prepared.cuts or prepared.rest:
        rows.insert(source, list(rows.build(source, [(said, prepared.cuts)])))
    if prepared.rest:
        # A turn writes on a thread that all turns share, so most of its rest is left to the background.
        seconds = 0 if message.turn_id and message.role != Message.Role.USER else math.inf
        backlog.add(source, message.seq, message.seq, prepared.rest, seconds=seconds)


def index_messages(conversation: Conversation, messages: Iterable[Message]) -> None:
    """Has messages that were inserted in bulk indexed, once the transaction has committed."""
    if seqs := [message.seq for message in messages]:
        source = rows.source_of(conversation)
        rows.insert(source, [])
        backlog.add(source, min(seqs), max(seqs))


def index_title(conversation: Conversation) -> None:
    """Replaces what was indexed for the title."""
    if rows.delete(conversation.id, Passage.objects.filter(source_id=conversation.id, seq=0)):
        Removal.objects.create()
    if passages := title_passages(conversation):
        rows.insert(rows.source_of(conversation), passages)


def title_passages(conversation: Conversation) -> list[Passage]:
    said = Said(0, conversation.title, conversation.created_at)
    return list(rows.build(rows.source_of(conversation), [(said, prepare(said.text).cuts)]))


@transaction.atomic(savepoint=False)
def remove_batch(conversation: Conversation, size: int = BATCH) -> int:
    """Takes some of the conversation, of its files or of its archive out of the index.

    Returns 0 once none is left.
    """
    if removed := file_rows.remove_some_of(file_rows.attachments_id(conversation.id), size):
        return removed
    for source_id in Source.objects.filter(conversation=conversation).values_list("pk", flat=True):
        Backlog.objects.filter(source_id=source_id).delete()
        if removed := rows.delete(source_id, Passage.objects.filter(source_id=source_id)[:size]):
            Removal.objects.create()
            return removed
        Sketch.objects.filter(source_id=source_id).delete()
        Source.objects.filter(pk=source_id).delete()
    return 0


def remove_conversation(conversation: Conversation) -> None:
    while remove_batch(conversation):
        pass
