"""Sees a job through in the calling process, so that an import also works with no server running."""

import time
from collections.abc import Iterator
from contextlib import suppress

from django.db.models import QuerySet
from django.db.models.functions import Now

from archive.moves.steps import keeping_lease
from chat.jobs import leases, retries
from chat.models import Job

WAIT_SECONDS = 0.2


def run_or_await(jobs: QuerySet[Job]) -> Iterator[None]:
    """Yields between steps until the jobs have ended. If a server gets to one first, this only waits."""
    while job := jobs.first():
        # A person's imports run one at a time, and no sweeper may be there to end a dead one's lease.
        dead = Job.objects.filter(kind=job.kind, principal_id=job.principal_id, due_at__lte=Now())
        for other in dead.exclude(lease=None):
            retries.after_lease_ended(other)
        if claimed := leases.claim(job.id):
            with suppress(leases.LeaseLost), keeping_lease(claimed[0]):
                yield from claimed[1]
        else:
            time.sleep(WAIT_SECONDS)
            yield
