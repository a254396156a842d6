"""What becomes of a job that raised an error, or lost its worker."""

import uuid

from django.db import transaction
from django.db.models.functions import Now
from django.dispatch import Signal

from chat.jobs import leases, queue
from chat.jobs.kinds import KINDS
from chat.models import Job
from profiles.audit import log

MOST_FAILURES = 4
"""Then the job is abandoned or, if its kind never gives up, reported in the audit log."""
LONGEST_PAUSE_SECONDS = 600
SERVER = log.Who(None, "the server")

job_failed = Signal()
"""Sent with a `job` that is given up or, with `retrying`, reported; and with its `conversation`, if any."""


@transaction.atomic
def after_error(job_id: uuid.UUID, lease: uuid.UUID | None) -> None:
    """Counts the failure, and puts the job off for twice as long as last time. `lease` is None in a claim."""
    ours = Job.objects.filter(pk=job_id, lease=lease)
    if (job := ours.first()) is None:
        return
    conversation, kind = leases.lock_conversation_of(job), KINDS[job.kind]
    job.failures += 1
    if _is_spent(job):
        # No one can claim a job with a lease, and the next sweep abandons it.
        ours.update(lease=uuid.uuid4(), failures=job.failures, due_at=Now())
        return
    pause = min(2 ** min(job.failures - 1, 16), LONGEST_PAUSE_SECONDS)
    if not ours.update(lease=None, failures=job.failures, due_at=leases.from_now(pause)):
        return
    if kind.delayed:
        kind.delayed(job, conversation)
    if job.failures == MOST_FAILURES:
        job_failed.send(Job, job=job, conversation=conversation, retrying=True)
        target = conversation or job
        log.record(tenant_id=job.tenant_id, who=SERVER, action="job.failing", target=target, kind=job.kind)


@transaction.atomic
def after_lease_ended(job: Job) -> None:
    """Takes the job back from a worker that is gone, to be dispatched again or abandoned."""
    conversation, abandon = leases.lock_conversation_of(job), KINDS[job.kind].abandon
    taken = Job.objects.filter(pk=job.pk, lease=job.lease, due_at__lte=Now()).update(lease=None)
    if taken and abandon and _is_spent(job):
        job_failed.send(Job, job=job, conversation=conversation, retrying=False)
        abandon(job, conversation)
        queue.finish(job)


def _is_spent(job: Job) -> bool:
    kind = KINDS[job.kind]
    return bool(kind.abandon) and (job.attempts >= kind.attempts or job.failures >= MOST_FAILURES)
