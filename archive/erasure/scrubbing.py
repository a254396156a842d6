"""Clearing the bytes that deleted rows leave behind: in the storage, the index and the database's files."""

from collections.abc import Callable

from django.db import connection, transaction
from django.db.models import Exists, OuterRef

from archive.erasure import upgrade_copies
from archive.erasure.models import Erasure
from archive.erasure.run import Run, pause
from chat.files import blobs
from chat.index import file_rows
from chat.jobs.steps import Steps
from chat.models import Blob, IndexedFile, ProjectFile, Removal
from chat.search import upkeep
from profiles import storage
from profiles.tenants.scoping import all_tenants

MOST_COMPACTED_BYTES = 256 * 1024 * 1024
"""Every writer waits while SQLite's file is rewritten. A larger one could outlast a turn's lease."""


def scrub(run: Run) -> Steps:
    deleted = ~Exists(ProjectFile.objects.filter(pk=OuterRef("project_file")))
    while file := IndexedFile.objects.filter(deleted, project_file__isnull=False).first():
        with transaction.atomic():
            file_rows.remove_some(file)
        yield
    blobs.collect_all()
    yield
    # The collection passes over a file that the storage will not delete. Here that is an error.
    for name in Blob.objects.filter(state=Blob.State.REMOVING).values_list("file", flat=True):
        storage.delete(name)
    yield from scrub_database(if_too_large=lambda: run.note(needs_compaction=True))


def scrub_database(*, if_too_large: Callable[[], object]) -> Steps:
    """Rewrites the search index and, unless it is too large, SQLite's file."""
    upgrade_copies.remove_all()
    last = Removal.objects.create().pk
    while upkeep.scrub() and Removal.objects.filter(pk__lte=last).exists():
        yield from pause()
    yield
    if connection.vendor == "sqlite":
        if is_small_enough_to_compact():
            _vacuum()
        else:
            if_too_large()
        while not _empty_the_log():
            yield from pause()


def compact() -> bool:
    """Rewrites SQLite's file, whatever its size. Returns False if a reader kept its log in use."""
    upgrade_copies.remove_all()
    with all_tenants():
        waiting = list(Erasure.objects.filter(needs_compaction=True).values_list("pk", flat=True))
        _vacuum()
        if emptied := _empty_the_log():
            Erasure.objects.filter(pk__in=waiting).update(needs_compaction=False)
    return emptied


def _vacuum() -> None:
    """`secure_delete` clears a deleted row, but not the copies left in a page from when the row was moved."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")


def _empty_the_log() -> bool:
    return bool(connection.truncate_log())  # type: ignore[attr-defined]


def is_small_enough_to_compact() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return int(cursor.fetchone()[0]) <= MOST_COMPACTED_BYTES
