"""A fork: an independent copy of the path to one message, with the summaries and rules that held there."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar
from uuid import UUID, uuid5

from django.db import transaction

from chat import ledger, tree
from chat.access import lock_active_conversation
from chat.models import Conversation, Message, Rule, Summary
from chat.search.index import index_messages, index_title
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid

Row = TypeVar("Row", Message, Rule, Summary)

MARK = " (fork)"


@transaction.atomic
def fork_conversation(*, actor: Actor, conversation_id: UUID, through_seq: int | None = None) -> Conversation:
    """Messages keep their `seq`, so that what a summary or an excerpt says of one stays true."""
    source = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    last = _last_message(source, through_seq)
    fork = Conversation(
        tenant_id=source.tenant_id,
        owner_id=source.owner_id,
        title=source.title and source.title.removesuffix(MARK)[: 200 - len(MARK)] + MARK,
        profile_id=source.profile_id,
        system_prompt=source.system_prompt,
        last_seq=last.seq if last else 0,
        last_rule=source.last_rule,
    )
    fork.head_id = _new_id(fork, last.id if last else None)
    if source.correction:
        counted = min(source.correction["through_seq"], fork.last_seq)
        fork.correction = source.correction | {"through_seq": counted}
    fork.save(force_insert=True)
    index_title(fork)
    copied: set[int] = set()
    for messages in tree.ancestry(last) if last else ():
        for message in messages:
            message.turn_id, message.on_path = None, True
            copied.add(message.seq)
        ledger.write([_moved(message, fork, "parent_id") for message in messages])
        index_messages(fork, messages)
    summaries = Summary.objects.filter(conversation=source, status=Summary.Status.COMMITTED)
    for batch in _batches(row for row in summaries.iterator(tree.BATCH) if row.through_seq in copied):
        Summary.objects.bulk_create(_moved(row, fork, "base_id", "through_id") for row in batch)
    rules = Rule.objects.filter(conversation=source, dropped=False)
    # One that a person added to the list has no message, and held from then on.
    since = source.last_seq if fork.head_id == _new_id(fork, source.head_id) else fork.last_seq
    held = (
        row
        for row in rules.iterator(tree.BATCH)
        if (row.seq in copied if row.message_id else row.seq <= since)
    )
    for rule_batch in _batches(held):
        Rule.objects.bulk_create(_moved(row, fork, "message_id") for row in rule_batch)
    actor.audit("conversation.forked", fork, source=source.id, messages=len(copied))
    return fork


def _last_message(source: Conversation, through_seq: int | None) -> Message | None:
    if through_seq is None:
        return source.head
    for message in Message.objects.filter(conversation=source, seq=through_seq, seq__lte=source.last_seq):
        return message
    raise invalid("through_seq", f"This conversation has no finished message {through_seq}.")


def _new_id(fork: Conversation, old: UUID | None) -> UUID | None:
    """Derived from the old one, so that rows can point at each other with no table of ids."""
    return uuid5(fork.id, old.hex) if old else None


def _moved(row: Row, fork: Conversation, *pointers: str) -> Row:
    for name in ("id", *pointers):
        setattr(row, name, _new_id(fork, getattr(row, name)))
    row.conversation_id = fork.id
    return row


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, tree.BATCH)):
        yield batch
