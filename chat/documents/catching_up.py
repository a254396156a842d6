"""Keeps the index in step with the files, in the background. Every server process runs it.

The sweep looks at how things stand, so an upgrade, a fork, an import or a crash leaves nothing undone.
"""

import time
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from chat import runtime
from chat.conversations.project_access import usable_projects
from chat.documents import indexing
from chat.index import backlog, file_rows
from chat.index.passages import version
from chat.jobs import periodic
from chat.models import Attachment, Conversation, IndexedFile, Project, ProjectFile, Source
from chat.search import status
from profiles.tenants import prepared
from profiles.tenants.scoping import all_tenants, tenant_scope

SECONDS = 1
WORK_SECONDS = 2
AT_A_TIME = 200

_thread = runtime.Threads("file-indexing", 1)


async def keep_working() -> None:
    while await _thread(work):
        pass


def work() -> bool:
    """Removes and indexes for a few seconds, in any tenant. Returns whether there was anything to do."""
    deadline = time.monotonic() + WORK_SECONDS
    with all_tenants():
        leaving = _outdated(version(hashed=False))
    for file in leaving:
        with tenant_scope(file.tenant_id):
            while time.monotonic() < deadline and _remove_some(file):
                time.sleep(0.002)
    return indexing.index_due(seconds=WORK_SECONDS) or bool(leaving)


def sweep() -> bool:
    """Queues some files that the index lacks, and marks some that are gone. Returns whether it did."""
    with all_tenants():
        due = (
            (indexing.add_attachments, indexing.unindexed_attachments, "conversation"),
            (indexing.add_project_files, indexing.unindexed_project_files, "project"),
            (_forget, _orphans, "pk"),
            (_drop_source, _sources_of_no_project, "pk"),
        )
        found = [
            (change, *ids) for change, rows, key in due for ids in dict.fromkeys(_some(rows=rows, key=key))
        ]
    for change, tenant_id, key in found:
        with tenant_scope(tenant_id):
            change(key)
    return bool(found)


def count_waiting(principal_id: UUID) -> int:
    """How many files wait to be read or indexed: the person's own, and those of the projects they may use."""
    projects = usable_projects(principal_id).values("pk")
    queued = Q(source__scope=file_rows.attachments_id(principal_id)) | Q(source__in=projects)
    # In the order in which a file passes from one to the next, so that none slips between two counts.
    stages = (
        ProjectFile.objects.filter(project__in=projects, status=ProjectFile.Status.READING),
        IndexedFile.objects.filter(queued, version=""),
        indexing.unindexed_project_files().filter(project__in=projects),
        indexing.unindexed_attachments().filter(conversation__owner=principal_id),
        indexing.waiting().filter(queued),
    )
    return sum(stage.count() for stage in stages)


@prepared.select
def _some(*, rows: Callable[[], QuerySet[Any]], key: str) -> QuerySet[Any, tuple[UUID, Any]]:
    return rows().values_list("tenant_id", key)[:AT_A_TIME]


@prepared.select
def _outdated(current: str) -> QuerySet[IndexedFile]:
    # Two ranges of an index, which "not equal" would scan.
    outdated = IndexedFile.objects.filter(Q(version__lt=current) | Q(version__gt=current))
    return outdated.select_related("source")[:AT_A_TIME]


@transaction.atomic
def _remove_some(file: IndexedFile) -> int:
    backlog.lock(file.source)
    return file_rows.remove_some(file)


def _orphans() -> QuerySet[IndexedFile]:
    """The entries whose files are gone. Those of a conversation that is being moved leave with it."""
    attached = Attachment.objects.filter(
        conversation=OuterRef("source__conversation"), extracted=OuterRef("blob_id"), name=OuterRef("name")
    )
    discarded = Q(~Exists(attached), source__conversation__status=Conversation.Status.ACTIVE)
    deleted = Q(~Exists(ProjectFile.objects.filter(pk=OuterRef("project_file"))), project_file__isnull=False)
    return IndexedFile.objects.filter(discarded | deleted).exclude(version="")


@transaction.atomic
def _forget(id: int) -> None:
    _orphans().filter(pk=id).update(version="", due_at=None)


def _sources_of_no_project() -> QuerySet[Source]:
    return Source.objects.filter(
        ~Exists(Project.objects.filter(pk=OuterRef("pk"))),
        ~Exists(IndexedFile.objects.filter(source=OuterRef("pk"))),
        kind=Source.Kind.PROJECT,
    )


@transaction.atomic
def _drop_source(id: UUID) -> None:
    _sources_of_no_project().filter(pk=id).delete()


status.WAITING.append(count_waiting)
periodic.register(keep_working, seconds=SECONDS)
periodic.register_scan(sweep, _thread, seconds=SECONDS)
