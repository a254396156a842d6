"""Finds, in the background, what the index lacks, and has it indexed. Every server process runs it.

It looks at how things stand and not at what happened, so a crash or an upgrade leaves nothing undone.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from chat import runtime
from chat.index import backlog, rows, writer
from chat.index.passages import version
from chat.jobs import periodic
from chat.models import Backlog, Conversation, Passage, Source
from chat.models.locks import lock_conversation
from chat.search.choices import chose_personal, not_left_out
from chat.search.ranking import Reach
from profiles.tenants import prepared
from profiles.tenants.scoping import all_tenants, tenant_scope

SECONDS = 1
WORK_SECONDS = 2
AT_A_TIME = 50

_thread = runtime.Threads("indexing", 1)


async def hurry(owner_id: UUID, *, seconds: float) -> None:
    """Indexes what waits for one person before anyone else's, and returns after `seconds` at the latest."""
    deadline = time.monotonic() + seconds

    def work() -> None:
        archives = unindexed_archives().filter(owner=owner_id).order_by("-updated_at")
        for conversation_id in archives.values_list("pk", flat=True)[:AT_A_TIME]:
            _add_archive(conversation_id)
        runs = Backlog.objects.filter(source__scope=owner_id, failures=0).select_related("source")
        for run in runs.order_by("pk")[:AT_A_TIME]:
            if time.monotonic() < deadline:
                backlog.work_off(run, deadline)

    with suppress(TimeoutError):
        await asyncio.wait_for(_thread(work), seconds)


def catch_up() -> bool:
    """Does a little of what is left, in any tenant. Returns whether there was anything."""
    with all_tenants():
        work = ((_forget, _unwanted_archives), (_renew, outdated), (_add_archive, unindexed_archives))
        current = version(hashed=True)
        found = [(change, *ids) for change, due in work for ids in _some(due=due, current=current)]
    for change, tenant_id, source_id in found:
        with tenant_scope(tenant_id):
            change(source_id)
    return backlog.work_off_due(seconds=WORK_SECONDS) or bool(found)


@prepared.select
def _some(*, due: Callable[[], QuerySet[Any]], current: str) -> QuerySet[Any, tuple[UUID, UUID]]:
    """`current` is the index's version, which `outdated` works into its SQL."""
    return due().values_list("tenant_id", "pk")[:AT_A_TIME]


def lags(reach: Reach) -> bool:
    """Whether a ranking would now miss something that is yet to be indexed."""
    if _waiting(reach.source or reach.scope, column="pk" if reach.source else "scope"):
        return True
    return reach.archives and bool(_archives_to_add(reach.scope))


@prepared.select
def _waiting(id: UUID, *, column: str) -> QuerySet[Source, tuple[str]]:
    queued, stale = Q(pk__in=Backlog.objects.values("source")), Q(pk__in=outdated().values("pk"))
    return Source.objects.filter(queued | stale, **{column: id}).values_list("kind")[:1]


@prepared.select
def _archives_to_add(owner_id: UUID) -> QuerySet[Conversation, tuple[str]]:
    archived = Conversation.objects.filter(
        not_left_out(), owner=owner_id, status=Conversation.Status.ARCHIVED
    )
    return archived.filter(~Exists(Source.objects.filter(pk=OuterRef("pk")))).values_list("status")[:1]


def unindexed_archives() -> QuerySet[Conversation]:
    """The archived conversations that personal memory should cover, and does not yet."""
    indexed = Source.objects.filter(pk=OuterRef("pk"))
    return remembered().filter(~Exists(indexed), status=Conversation.Status.ARCHIVED)


def remembered() -> QuerySet[Conversation]:
    """The conversations that their owner's personal memory covers."""
    return Conversation.objects.filter(chose_personal("owner"), not_left_out())


def _unwanted_archives() -> QuerySet[Source]:
    wanted = chose_personal("scope") & not_left_out("conversation__")
    return Source.objects.filter(~wanted, kind=Source.Kind.ARCHIVE)


def outdated() -> QuerySet[Source]:
    """The sources whose terms an earlier release made, or another secret."""
    other = Q()
    for kind in (Source.Kind.CONVERSATION, Source.Kind.ARCHIVE):
        current = version(hashed=kind == Source.Kind.ARCHIVE)
        # Two ranges of an index, which "not equal" would scan.
        other |= Q(kind=kind, version__lt=current) | Q(kind=kind, version__gt=current)
    return Source.objects.filter(other)


@transaction.atomic
def _renew(source_id: UUID) -> None:
    """Queues a source to be indexed again. Its passages stay until replaced, so search still finds them."""
    conversation = lock_conversation(source_id)
    source = outdated().filter(pk=source_id).first()
    if conversation is None or source is None or _unwanted_archives().filter(pk=source_id).exists():
        return
    Source.objects.filter(pk=source_id).update(version=version(hashed=source.kind == Source.Kind.ARCHIVE))
    if source.kind == Source.Kind.CONVERSATION and conversation.status == Conversation.Status.ACTIVE:
        rows.delete(source_id, Passage.objects.filter(source=source, seq=0))
        rows.insert(source, writer.title_passages(conversation))
    _queue(source, conversation)


@transaction.atomic
def _add_archive(conversation_id: UUID) -> None:
    conversation = lock_conversation(conversation_id)
    if conversation and unindexed_archives().filter(pk=conversation_id).exists():
        rows.insert(source := rows.source_of(conversation, Source.Kind.ARCHIVE), [])
        _queue(source, conversation)


@transaction.atomic
def _forget(source_id: UUID) -> None:
    """Removes some of an archive's hashes. Should it be wanted again meanwhile, it is indexed anew."""
    conversation = lock_conversation(source_id)
    if conversation and _unwanted_archives().filter(pk=source_id).exists():
        Source.objects.filter(pk=source_id).update(version="")
        writer.remove_batch(conversation)


def _queue(source: Source, conversation: Conversation) -> None:
    Backlog.objects.create(
        tenant_id=source.tenant_id, source=source, first_seq=1, last_seq=conversation.last_seq
    )


periodic.register_scan(catch_up, _thread, seconds=SECONDS)
