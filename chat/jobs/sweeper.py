"""Finds the jobs that a crash or a lost message left behind. Every server process runs it."""

import asyncio
import logging

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from chat import metrics, runtime
from chat.jobs import leases, periodic, queue, retries
from chat.jobs.kinds import KINDS
from chat.models import Job
from profiles.tenants import prepared
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import NOT_SUSPENDED

logger = logging.getLogger(__name__)
SWEEP_SECONDS = 1


async def start() -> None:
    """Starts the sweeps, and all other periodic work."""
    in_thread = runtime.Threads("sweeper", 1)
    periodic.register(lambda: in_thread(sweep), seconds=SWEEP_SECONDS)
    periodic.register(lambda: asyncio.to_thread(metrics.flush), seconds=1)
    periodic.start()


def make_all_due() -> None:
    """Ends every lease. One process does so as it starts, since it knows that no other worker lives."""
    with all_tenants():
        Job.objects.update(due_at=Now())


@prepared.select
def _any_due() -> QuerySet[Job, tuple[str]]:
    due = Job.objects.filter(due_at__lte=Now(), parked=False)
    return due.filter(NOT_SUSPENDED | Q(lease__isnull=False)).values_list("kind")[:1]


def sweep() -> None:
    with all_tenants():
        if not _any_due():
            return
        due = Job.objects.filter(due_at__lte=Now(), kind__in=KINDS, parked=False)
        expired = list(due.exclude(lease=None))
    for job in expired:
        with tenant_scope(job.tenant_id):
            try:
                retries.after_lease_ended(job)
            except Exception:
                logger.exception("Could not take back job %s", job.id)
                with transaction.atomic():
                    Job.objects.filter(pk=job.pk, lease=job.lease).update(due_at=leases.lease_end())
    with all_tenants():
        if waiting := list(due.filter(NOT_SUSPENDED, lease=None).order_by("created_at")[:1000]):
            with transaction.atomic():
                unlocked = due.filter(pk__in=[job.pk for job in waiting], lease=None)
                ids = list(unlocked.select_for_update(skip_locked=True).values_list("pk", flat=True))
                Job.objects.filter(pk__in=ids).update(due_at=leases.from_now(queue.DISPATCH_AGAIN_SECONDS))
                for job in waiting:
                    queue.dispatch(job)
