"""Stores a new imported conversation. It appears whole, with its entry in the account, or not at all."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction

from archive.format.content import ATTACHMENTS, BY_NAME, MESSAGES, Section
from archive.imports.account import Entry, Kind, Omitted, Outcome
from archive.moves import purging, rows, steps
from chat.index import writer
from chat.jobs import leases, queue
from chat.models import Attachment, Conversation, Message, Rule

Batches = list[tuple[Section, list[Any]]]
Arrived = Callable[[Entry], None]
"""Called in the transaction that makes a conversation, or what it has gained, visible."""
StoreFile = Callable[[ExitStack], Omitted | None]


@dataclass
class Rows:
    messages: list[Message] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    attachments: list[tuple[Attachment, StoreFile]] = field(default_factory=list)
    """Each with the function that stores its bytes and completes its row."""
    omitted: list[tuple[UUID | None, Omitted]] = field(default_factory=list)
    """Each with the message that lacks it."""

    def store_files(self, held: ExitStack) -> None:
        for attachment, store in self.attachments:
            if omitted := store(held):
                self.omitted.append((attachment.message_id, omitted))

    def entry(self, outcome: Outcome, conversation: Conversation) -> Entry:
        """Counts the rows. A kind of part that many messages lack is named once."""
        omitted = [each for _, each in self.omitted]
        repeating = (Kind.PART, Kind.HIDDEN)
        omitted = [
            *(each for each in omitted if each.kind not in repeating),
            *dict.fromkeys(each for each in omitted if each.kind in repeating),
        ]
        arrived = count_files(each.kind for each, _ in self.attachments) + Counter(
            messages=len(self.messages)
        )
        return Entry(outcome, conversation, arrived, omitted)


def count_files(kinds: Iterable[str]) -> Counter[str]:
    return Counter("pictures" if kind == Attachment.Kind.IMAGE else "files" for kind in kinds)


def store_new(conversation: Conversation, made: Rows, arrived: Arrived) -> None:
    with ExitStack() as held:
        made.store_files(held)
        batches = list(_batches(made))

        def show() -> None:
            conversation.status = Conversation.Status.ACTIVE
            conversation.save(update_fields=["status"])
            writer.index_title(conversation)
            arrived(made.entry("imported", conversation))

        at_once = len({section.name for section, _ in batches}) == len(batches)
        (_write_at_once if at_once else _write_in_steps)(conversation, batches, show)


def _batches(made: Rows) -> Iterator[tuple[Section, list[Any]]]:
    sized: list[tuple[Section, list[tuple[Any, int]]]] = [
        (BY_NAME["rules"], [(rule, len(rule.text)) for rule in made.rules]),
        (ATTACHMENTS, [(attachment, 0) for attachment, _ in made.attachments]),
        (MESSAGES, [(message, len(message.content) + len(message.reasoning)) for message in made.messages]),
    ]
    return ((section, batch) for section, found in sized for batch in rows.grouped(found))


def _write_at_once(conversation: Conversation, batches: Batches, show: Callable[[], None]) -> None:
    with transaction.atomic():
        conversation.save(force_insert=True)
        for section, batch in batches:
            rows.write(conversation, section, batch)
        show()


def _write_in_steps(conversation: Conversation, batches: Batches, show: Callable[[], None]) -> None:
    with transaction.atomic():
        conversation.save(force_insert=True)
        # If this process dies, the job falls to a worker, which removes the half that was written.
        job = steps.lease_now(steps.DELETION, conversation)
    try:
        with steps.keeping_lease(job):
            for section, batch in batches:
                rows.insert(job, section, batch)
        with leases.fenced(job):
            queue.finish(job)
            show()
    except Exception:
        purging.attempt(job)
        raise
