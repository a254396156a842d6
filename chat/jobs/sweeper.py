"""Finds the jobs that a crash or a lost message left behind. Every server process runs it."""

import asyncio
import logging
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from chat import metrics, runtime
from chat.conversations.access import lock_conversation
from chat.jobs import queue
from chat.jobs.kinds import KINDS
from chat.models import Job
from chat.search import upkeep
from chat.stream import events
from profiles.tenants.scoping import all_tenants, tenant_scope

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 1
PRUNE_SECONDS = 30


async def start() -> None:
    in_thread = runtime.Threads("sweeper", 1)
    runtime.spawn(runtime.repeat(lambda: in_thread(sweep), seconds=SWEEP_SECONDS))
    runtime.spawn(runtime.repeat(lambda: in_thread(events.prune), seconds=PRUNE_SECONDS))
    runtime.spawn(runtime.repeat(lambda: asyncio.to_thread(metrics.flush), seconds=1))
    runtime.spawn(runtime.repeat(upkeep.scrub_and_rest, seconds=upkeep.SCRUB_SECONDS))


def make_all_due() -> None:
    """For the start of the one-process mode, whose lock on the data folder proves that no worker lives."""
    with all_tenants():
        Job.objects.update(due_at=timezone.now())


def sweep() -> None:
    now = timezone.now()
    with all_tenants():
        due = Job.objects.filter(due_at__lte=now, kind__in=KINDS, parked=False)
        expired = list(due.exclude(lease=None))
    for job in expired:
        try:
            with tenant_scope(job.tenant_id):
                _take_back(job, now)
        except Exception:
            logger.exception("Could not sweep job %s", job.id)
    with all_tenants():
        if waiting := list(due.filter(lease=None).order_by("created_at")[:1000]):
            with transaction.atomic():
                unlocked = due.filter(pk__in=[job.pk for job in waiting], lease=None)
                ids = list(unlocked.select_for_update(skip_locked=True).values_list("pk", flat=True))
                Job.objects.filter(pk__in=ids).update(due_at=now + queue.DISPATCH_AGAIN)
                for job in waiting:
                    queue.dispatch(job)


@transaction.atomic
def _take_back(job: Job, now: datetime) -> None:
    conversation = lock_conversation(job.conversation_id)
    still_expired = Job.objects.filter(pk=job.pk, lease=job.lease, due_at__lte=now)
    if conversation is None or not still_expired.update(lease=None):
        return
    kind = KINDS[job.kind]
    if job.attempts >= kind.attempts:
        kind.abandon(job, conversation)
        queue.finish(job)
