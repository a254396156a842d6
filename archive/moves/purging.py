"""Removing all that is left of a conversation whose deletion is decided, or whose recovery was cut."""

import logging
import time

from django.db import transaction

from archive.models import Archive
from archive.moves import rows, steps
from archive.moves.steps import Steps
from chat.index.engines import empty_the_log
from chat.jobs import leases, queue
from chat.models import Attachment, Conversation, Job, Source
from profiles import storage
from profiles.backup_lock import backup_is_running
from profiles.tenants.scoping import tenant_scope

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 2
MOST_PASSAGES_AT_ONCE = 500
"""About as much text as one step of a move takes."""


def start(conversation: Conversation) -> None:
    """Starts the purge, in the caller's transaction, with the conversation locked. A small one ends in it."""
    job = steps.lease_now(steps.DELETION, conversation)
    _hide(job)
    if _is_small(conversation):
        for _ in purge(job):
            pass
    else:
        transaction.on_commit(lambda: attempt(job))


def attempt(job: Job) -> None:
    """Does what it can in a moment, and leaves the rest to a worker."""
    deadline, remaining = time.monotonic() + PATIENCE_SECONDS, purge(job)
    try:
        with tenant_scope(job.tenant_id):
            while time.monotonic() < deadline and not backup_is_running():
                if next(remaining, True):
                    return
                # Python's locks are not fair: without a pause, waiting writers would not get their turn.
                time.sleep(0.002)
        leases.release([job])
    except Exception as error:
        logger.warning(
            "The deletion of %s goes on when its lease ends: %r", job.required_conversation_id, error
        )


def purge(job: Job) -> Steps:
    archives = Archive.objects.filter(conversation_id=job.required_conversation_id)
    _hide(job)
    yield
    for name in archives.exclude(file="").values_list("file", flat=True):
        storage.delete(name)
    for _ in rows.remove(job):
        yield
    with leases.fenced(job) as conversation:
        archives.delete()
        queue.finish(job)
        conversation.delete()
        transaction.on_commit(empty_the_log)


def _is_small(conversation: Conversation) -> bool:
    """Whether it has few messages, little text and no file. One message may be megabytes long."""
    return conversation.last_seq <= rows.ROWS and not (
        Source.objects.filter(conversation=conversation, passages__gt=MOST_PASSAGES_AT_ONCE).exists()
        or Archive.objects.filter(conversation=conversation).exclude(file="").exists()
        or Attachment.objects.filter(conversation=conversation).exists()
    )


def _hide(job: Job) -> None:
    with leases.fenced(job):
        Conversation.objects.filter(pk=job.required_conversation_id).update(
            status=Conversation.Status.DELETING, title="", system_prompt=""
        )
        Archive.objects.filter(conversation_id=job.required_conversation_id).update(folded_title="")


steps.register(steps.DELETION, purge)
