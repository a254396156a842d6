"""Stores one imported conversation. It appears whole, with its import's count, or not at all."""

import hashlib
import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

from django.db import transaction

from archive.format.content import ATTACHMENTS, BY_NAME, MESSAGES, Section
from archive.imports.foreign import Foreign
from archive.imports.ordering import Rows, arrange
from archive.moves import purging, rows, steps
from chat.conversations import ledger
from chat.files import blobs
from chat.index import writer
from chat.jobs import leases, queue
from chat.models import Conversation
from chat.search.choices import settings_of
from chat.turns.titles import first_words
from profiles.services import default_profile
from profiles.tenants.models import Principal

Batches = list[tuple[Section, list[Any]]]
Arrived = Callable[[Conversation], None]
"""Called in the transaction that makes the conversation visible."""


def origin_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


def is_here(owner: Principal, **which: object) -> bool:
    here = Conversation.objects.filter(owner=owner, **which)
    return here.exclude(status=Conversation.Status.DELETING).exists()


def store(owner: Principal, foreign: Foreign, arrived: Arrived) -> bool:
    """Stores it, or returns False if it was imported before. One that has grown since is a new one."""
    origin = origin_of(foreign.key, [(node.key, node.parent, node.bits) for node in foreign.nodes])
    if is_here(owner, origin=origin):
        return False
    conversation = Conversation(
        tenant_id=owner.tenant_id,
        owner=owner,
        profile=default_profile(owner.id),
        system_prompt=foreign.system_prompt,
        pinned=foreign.pinned,
        memory=settings_of(owner.id).memory,
        find_rules=owner.find_rules,
        status=Conversation.Status.RESTORING,
    )
    made = arrange(conversation, foreign)
    for message in made.messages:
        ledger.check_size(message.content + message.reasoning, what="message", code="message_too_large")
    conversation.title = " ".join(foreign.title.split())[:200] or first_words(made.messages[0].content[:1000])
    with ExitStack() as held:
        for attachment, data in made.attachments:
            blob = held.enter_context(blobs.reserved(owner.tenant_id, io.BytesIO(data)))
            attachment.original = attachment.extracted = blob
        batches = list(_batches(made))

        def show() -> None:
            conversation.status, conversation.origin = Conversation.Status.ACTIVE, origin
            conversation.save(update_fields=["status", "origin"])
            writer.index_title(conversation)
            arrived(conversation)

        at_once = len({section.name for section, _ in batches}) == len(batches)
        (_write_at_once if at_once else _write_in_steps)(conversation, batches, show)
    return True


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
