"""Adding and removing jobs, and the conversation's one writer's slot."""

import logging
from typing import Any
from uuid import UUID

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from chat import bus
from chat.jobs.kinds import KINDS
from chat.jobs.leases import from_now
from chat.models import Conversation, Job
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Principal

logger = logging.getLogger(__name__)

TASK = "xsession.run_job"
DISPATCH_AGAIN_SECONDS = 5


@prepared.select
def _writer(conversation_id: UUID) -> QuerySet[Job]:
    return Job.objects.filter(conversation_id=conversation_id, holds_slot=True)


def slot_is_free(conversation: Conversation) -> bool:
    return not _writer(conversation.id)


def require_free_slot(conversation: Conversation) -> None:
    """Refuses if a job is writing to the conversation. The caller holds the conversation's lock."""
    for job in _writer(conversation.id):
        raise Refusal(
            "conversation_busy",
            f"This conversation is busy with another {job.kind}. Wait for it to end.",
            status=409,
        )


def enqueue(*, kind: str, subject_id: UUID, conversation: Conversation, holds_slot: bool) -> Job:
    """Adds a job on a conversation. The caller holds its lock and, to take the slot, has found that free."""
    return _add(
        tenant_id=conversation.tenant_id,
        kind=kind,
        subject_id=subject_id,
        conversation=conversation,
        principal_id=conversation.acting_id,
        holds_slot=holds_slot,
    )


def enqueue_for(principal: Principal, *, kind: str, subject_id: UUID) -> Job:
    """Adds a job that has no conversation."""
    return _add(tenant_id=principal.tenant_id, kind=kind, subject_id=subject_id, principal_id=principal.id)


def _add(**fields: Any) -> Job:
    job = Job(**fields, due_at=timezone.now())
    prepared.insert(job)
    _dispatch_again_later(job.pk)
    dispatch(job)
    return job


@prepared.update
def _dispatch_again_later(job_id: UUID) -> prepared.Change:
    return Job.objects.filter(pk=job_id), {"parked": False, "due_at": from_now(DISPATCH_AGAIN_SECONDS)}


def dispatch(job: Job) -> None:
    wake(TASK, str(job.tenant_id), str(job.id))


def wake(task: str, *arguments: str) -> None:
    """Wakes a worker after the commit. A lost message costs time only: the sweeper sends another."""

    def send() -> None:
        try:
            current_app.send_task(task, arguments, retry=False, ignore_result=True)
        except (OperationalError, RedisError):
            logger.warning("The broker is unavailable; %s waits for the next sweep.", task)

    transaction.on_commit(send)


def finish(job: Job) -> None:
    """Removes the job, which frees the slot and lets the principal's next one start."""
    prepared.delete(job)
    _start_next(job)


def park(job: Job) -> None:
    """Gives up the worker and keeps the slot, until `unpark`. The wait counts as no attempt."""
    Job.objects.filter(pk=job.pk).update(parked=True, lease=None, attempts=0)
    _start_next(job)


def hand_over(job: Job) -> None:
    """Gives up the worker between two steps, which counts as no attempt."""
    Job.objects.filter(pk=job.pk).update(lease=None, attempts=0, due_at=Now())
    dispatch(job)


def unpark(job: Job) -> None:
    _dispatch_again_later(job.pk)
    dispatch(job)


@prepared.select
def _first_waiting(kind: str, principal_id: UUID) -> QuerySet[Job]:
    waiting = Job.objects.filter(kind=kind, principal_id=principal_id, lease=None, parked=False, failures=0)
    return waiting.order_by("created_at")[:1]


def _start_next(job: Job) -> None:
    if KINDS[job.kind].per_principal:
        for following in _first_waiting(job.kind, job.principal_id):
            dispatch(following)


def request_stop(job: Job) -> None:
    """Tells the job's worker to stop: at once by a broadcast, and for certain by a flag on its row."""
    Job.objects.filter(pk=job.pk).update(stop_requested=True)
    transaction.on_commit(lambda: bus.publish(bus.WORKERS, {"stop": str(job.id)}))
