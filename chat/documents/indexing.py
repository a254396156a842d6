"""Indexes the text of files in short transactions, in the background or for a turn that waits for it."""

import asyncio
import logging
import random
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from chat import runtime
from chat.documents.cutting import FileCut, steps
from chat.files import blobs
from chat.index import backlog, file_rows, rows
from chat.index.passages import version
from chat.models import Attachment, Conversation, FileText, IndexedFile, Passage, ProjectFile, Source
from chat.models.locks import lock_conversation
from chat.search.file_texts import entries_of_attachment
from profiles.tenants import prepared
from profiles.tenants.scoping import all_tenants, tenant_scope

logger = logging.getLogger(__name__)

CHOSEN_AMONG = 8
"""So that several processes seldom take the same file, which is harmless but wasted work."""

_for_turns = runtime.Threads("file-indexing-for-turns", 2)


def add_project_file(file: ProjectFile) -> None:
    """Queues a file that has been read, in the caller's transaction."""
    rows.insert(source := file_rows.source_of_project(file.tenant_id, file.project_id), [])
    # The insert has locked the source, so no other process adds the file meanwhile.
    if not IndexedFile.objects.filter(project_file=file).exists():
        _queue(source, file)


@transaction.atomic
def add_project_files(project_id: UUID) -> None:
    """Queues some of a project's files that are not in the index, as after an upgrade."""
    for file in unindexed_project_files().filter(project=project_id)[: rows.BATCH]:
        add_project_file(file)


def forget_project_files(files: QuerySet[ProjectFile]) -> None:
    """Has files taken out of the index. Call it before they are deleted, in that transaction."""
    IndexedFile.objects.filter(project_file__in=files.values("pk")).update(version="", due_at=None)


def unindexed_attachments() -> QuerySet[Attachment]:
    """The documents of live conversations that are not yet queued."""
    return Attachment.objects.filter(
        ~Exists(entries_of_attachment()),
        kind=Attachment.Kind.DOCUMENT,
        conversation__status=Conversation.Status.ACTIVE,
    )


def unindexed_project_files() -> QuerySet[ProjectFile]:
    entry = IndexedFile.objects.filter(project_file=OuterRef("pk"))
    return ProjectFile.objects.filter(~Exists(entry), status=ProjectFile.Status.READY)


@transaction.atomic
def add_attachments(conversation_id: UUID) -> None:
    """Queues those of a conversation's documents that are not in the index."""
    conversation = lock_conversation(conversation_id)
    found = unindexed_attachments().filter(conversation=conversation_id).order_by("-created_at")
    if conversation and (texts := {(file.extracted_id, file.name): file for file in found[: rows.BATCH]}):
        rows.insert(source := file_rows.source_of_attachments(conversation), [])
        for file in texts.values():
            _queue(source, file)


def waiting() -> QuerySet[IndexedFile]:
    return IndexedFile.objects.filter(due_at__isnull=False)


async def hurry(source_id: UUID, *, seconds: float) -> None:
    """Indexes one source's files before any others, and returns after `seconds` at the latest."""
    deadline = time.monotonic() + seconds
    left = waiting().filter(source=source_id, failures=0).select_related("source").order_by("-pk")

    def work() -> None:
        while time.monotonic() < deadline and (file := left.first()):
            index(file, deadline)

    with suppress(TimeoutError):
        await asyncio.wait_for(_for_turns(work), seconds)


@prepared.select
def _first_due(now: datetime) -> QuerySet[IndexedFile]:
    return (
        IndexedFile.objects.filter(due_at__lte=now).select_related("source").order_by("due_at")[:CHOSEN_AMONG]
    )


def index_due(*, seconds: float) -> bool:
    """Works for about that long, in any tenant. Returns whether there was anything to do."""
    deadline, worked = time.monotonic() + seconds, False
    while time.monotonic() < deadline:
        with all_tenants():
            first = _first_due(timezone.now())
        if not first:
            break
        file = random.choice(first)
        with tenant_scope(file.tenant_id):
            index(file, deadline)
        worked = True
    return worked


def index(file: IndexedFile, deadline: float) -> None:
    """Indexes a file until the deadline, or until another thread gets ahead. A failure is tried again."""
    try:
        text = blobs.read_text(blobs.stored_blobs().get(pk=file.blob_id), file.name)
        for cuts, rest in steps(file.name, text, file.indexed_to):
            if not _store(file, cuts, rest):
                return None
            # Python's locks are not fair: without a pause, waiting writers would not get their turn.
            time.sleep(0.002)
            if rest and time.monotonic() > deadline:
                return _put_off(file, seconds=0, failures=0)
    except Exception as error:
        logger.warning("Indexing the text %s failed, and will be tried again: %r", file.blob_id, error)
        seconds = min(2 ** min(file.failures + 1, 20), backlog.LONGEST_REST_SECONDS)
        _put_off(file, seconds=seconds, failures=file.failures + 1)


def _queue(source: Source, file: Attachment | ProjectFile) -> None:
    IndexedFile.objects.create(
        tenant_id=source.tenant_id,
        source=source,
        project_file=file if isinstance(file, ProjectFile) else None,
        blob_id=file.extracted_id,
        name=file.name,
        uploaded_at=file.created_at,
        version=version(hashed=False),
    )


def _store(file: IndexedFile, cuts: Sequence[FileCut], rest: int | None) -> bool:
    """Stores one step. Returns False if the file has been removed, or another thread has stored it."""
    source = file.source
    passages = passages_of(file, cuts)
    texts = list(_texts(file, cuts))
    with transaction.atomic():
        backlog.lock(source)
        unmoved = waiting().filter(pk=file.pk, indexed_to=file.indexed_to)
        due_at = timezone.now() + backlog.HEAD_START if rest else None
        if not unmoved.update(indexed_to=rest or 0, due_at=due_at, failures=0):
            return False
        rows.insert(source, passages)
        FileText.objects.bulk_create(texts, rows.BATCH)
    file.indexed_to = rest or 0
    return True


def passages_of(file: IndexedFile, cuts: Iterable[FileCut]) -> list[Passage]:
    """Builds the unsaved passages for these cuts of a file."""
    return list(rows.build(file.source, ((_said(file, each.cut.start), [each.cut]) for each in cuts)))


def _said(file: IndexedFile, start: int) -> rows.Said:
    # Each passage is a moment older than the one before, so "newest first" lists a file's hits in order.
    return rows.Said(file.pk, "", file.uploaded_at - timedelta(microseconds=start // 10))


def _texts(file: IndexedFile, cuts: Iterable[FileCut]) -> Iterable[FileText]:
    for cut, text, place, columns in cuts:
        yield FileText(
            tenant_id=file.tenant_id, file=file, start=cut.start, place=place, columns=columns, text=text
        )


@transaction.atomic
def _put_off(file: IndexedFile, *, seconds: float, failures: int) -> None:
    due_at = timezone.now() + timedelta(seconds=seconds)
    waiting().filter(pk=file.pk).update(due_at=due_at, failures=failures)
