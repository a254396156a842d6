"""Runs an import in the calling process, for a command that must work with no server running."""

from collections.abc import Iterator

from archive.imports.importer import IMPORT
from archive.imports.waiting import run_or_await
from archive.models import Import
from chat.models import Job


def run_here(record: Import) -> Iterator[None]:
    """Yields between steps until the import has ended."""
    return run_or_await(Job.objects.filter(kind=IMPORT, subject_id=record.id))
