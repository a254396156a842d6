"""Runs an import in the calling process, for a command that must work with no server running."""

import time
from collections.abc import Iterator
from contextlib import suppress

from django.db.models.functions import Now

from archive.imports.importer import IMPORT
from archive.models import Import
from archive.moves.steps import keeping_lease
from chat.jobs import leases, retries
from chat.models import Job

WAIT_SECONDS = 0.2


def run_here(record: Import) -> Iterator[None]:
    """Yields between steps until the import has ended. If a server gets to it first, this only waits."""
    while job := Job.objects.filter(kind=IMPORT, subject_id=record.id).first():
        # A person's imports run one at a time, and no sweeper may be there to end a dead one's lease.
        dead = Job.objects.filter(kind=IMPORT, principal_id=job.principal_id, due_at__lte=Now())
        for other in dead.exclude(lease=None):
            retries.after_lease_ended(other)
        if claimed := leases.claim(job.id):
            with suppress(leases.LeaseLost), keeping_lease(claimed[0]):
                yield from claimed[1]
        else:
            time.sleep(WAIT_SECONDS)
            yield
