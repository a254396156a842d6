"""Finds the conversation that an earlier import made, and reads what it holds, live or archived."""

import hashlib
from collections.abc import Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from archive.format import document
from archive.format.content import MESSAGES, MOVED, Section
from archive.format.records import Values
from archive.imports.waiting import run_or_await
from archive.models import Archive, ImportLink
from archive.moves import rows, steps
from archive.moves.fetching import fetch
from archive.moves.starting import start_restoring
from archive.retention.models import Review
from chat.models import Conversation, Job
from chat.models.locks import lock_conversation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Principal

Status = Conversation.Status
MOST_TRIED = 5
BUSY = "conversation_busy"


class Archived(Exception):
    """The conversation has grown, and must come out of its archive to be extended."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation


def busy() -> Refusal:
    message = "It was in use, and so was not extended. Import the file again later."
    return Refusal(BUSY, message, status=409)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


def owned(owner: Principal) -> QuerySet[Conversation]:
    kept = [status for status in Status if status != Status.DELETING]
    return Conversation.objects.filter(owner=owner, status__in=kept)


def candidates(owner: Principal, key: str, created_at: datetime | None) -> Iterator[Conversation]:
    """Lists those that may be this one. Release 0.1.0 kept no link, so its imports go by their time."""
    linked = ImportLink.objects.filter(key=key).values("conversation")
    yield from owned(owner).filter(pk__in=linked).order_by("-updated_at")[:MOST_TRIED]
    for found in (
        owned(owner).filter(created_at=created_at).exclude(origin="")[:MOST_TRIED] if created_at else ()
    ):
        if not ImportLink.objects.filter(conversation=found).exists():
            yield found


def link(conversation: Conversation, *, key: str, origin: str, left_head: bool = False) -> None:
    """Records what the conversation was imported from, in the transaction that stores it."""
    conversation.origin = origin
    conversation.save(update_fields=["origin"])
    values = {"tenant_id": conversation.tenant_id, "key": key}
    moved = {} if left_head else {"head_id": conversation.head_id}
    ImportLink.objects.update_or_create(conversation=conversation, defaults={**values, **moved})


def stored_rows(conversation: Conversation) -> Iterator[tuple[Section, Values]]:
    """Reads the messages whole, and at least the id of every other row."""
    if archive := Archive.objects.filter(conversation=conversation, status=Archive.Status.STORED).first():
        with fetch(archive) as file:
            yield from ((section, values) for section, values in document.read(file) if section in MOVED)
        return
    for section in MOVED:
        found = rows.of(section, conversation.id)
        if section is MESSAGES:
            for batch in rows.plan(section, found.filter(seq__lte=conversation.last_seq)):
                yield from ((section, values) for values in batch.rows().order_by("seq").values())
        else:
            yield from ((section, values) for values in found.values("id"))
    # Rows may be missing if it is on its way into or out of an archive.
    if not Conversation.objects.filter(pk=conversation.pk, status=Status.ACTIVE).exists():
        raise busy()


def restore(conversation: Conversation, actor: Actor) -> steps.Steps:
    """Brings a conversation out of its archive, and yields between steps until that has ended.

    One that is under review stays: taking it out of the queue must be somebody's decision.
    """
    with transaction.atomic():
        locked = lock_conversation(conversation.id)
        archive = Archive.objects.filter(conversation=conversation, status=Archive.Status.STORED).first()
        under_review = Review.objects.filter(conversation=conversation).exists()
        if locked and archive and locked.status == Status.ARCHIVED and not under_review:
            archive.conversation = locked
            start_restoring(archive, actor.who, None)
            actor.audit("conversation.restore_requested", locked, archive=archive.id)
    yield from run_or_await(Job.objects.filter(kind=steps.RESTORE, conversation=conversation))
