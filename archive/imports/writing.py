"""Stores one imported conversation. It appears whole, with its import's count, or not at all."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Any

from django.db import transaction

from archive.format.content import BY_NAME
from archive.imports.foreign import Foreign
from archive.imports.ordering import arrange
from archive.moves import purging, rows, steps
from chat.conversations import ledger
from chat.index import writer
from chat.jobs import leases, queue
from chat.models import Conversation
from chat.turns.titles import first_words
from profiles.services import default_profile
from profiles.tenants.models import Principal

Arrived = Callable[[Conversation], None]
"""Called in the transaction that makes the conversation visible."""


def origin_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


def is_here(owner: Principal, **which: object) -> bool:
    here = Conversation.objects.filter(owner=owner, **which)
    return here.exclude(status=Conversation.Status.DELETING).exists()


def store(owner: Principal, foreign: Foreign, arrived: Arrived) -> bool:
    """False if it was imported before. One that has grown since then arrives as a new conversation."""
    origin = origin_of(foreign.key, [(node.key, node.parent, node.bits) for node in foreign.nodes])
    if is_here(owner, origin=origin):
        return False
    conversation = Conversation(
        tenant_id=owner.tenant_id,
        owner=owner,
        profile=default_profile(owner.id),
        system_prompt=foreign.system_prompt,
        pinned=foreign.pinned,
        status=Conversation.Status.RESTORING,
    )
    made = arrange(conversation, foreign)
    for message in made.messages:
        ledger.check_size(message.content + message.reasoning, what="message", code="message_too_large")
    conversation.title = " ".join(foreign.title.split())[:200] or first_words(made.messages[0].content[:1000])
    sections = {
        "rules": made.rules,
        "attachments": made.attachments,
        "attachment_parts": made.parts,
        "messages": made.messages,
    }
    small = len(made.messages) <= rows.ROWS
    whole: AbstractContextManager[Any] = transaction.atomic() if small else nullcontext()
    with whole:
        with transaction.atomic():
            conversation.save(force_insert=True)
            # If this process dies, the job falls to a worker, which removes the half that was written.
            job = steps.lease_now(steps.DELETION, conversation)
        try:
            for name, found in sections.items():
                for batch in _batches(found):
                    with leases.fenced(job):
                        rows.insert(conversation, BY_NAME[name], batch)
            with leases.fenced(job):
                conversation.status, conversation.origin = Conversation.Status.ACTIVE, origin
                conversation.save(update_fields=["status", "origin"])
                writer.index_title(conversation)
                queue.finish(job)
                arrived(conversation)
        except Exception:
            if not small:
                purging.attempt(job)
            raise
    return True


def _batches(found: Any) -> Iterator[list[Any]]:
    rest = iter(found)
    while batch := list(islice(rest, rows.ROWS)):
        yield batch
