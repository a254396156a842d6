"""Claiming a job, renewing the claim, and refusing the writes of a worker that lost it.

Every time here is the database's, so the clocks of the workers' machines need not agree.
"""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Exists, Expression, OuterRef, QuerySet
from django.db.models.functions import Now

from chat import runtime
from chat.jobs.kinds import KINDS, Running, Save
from chat.models import Conversation, Job
from chat.models.locks import lock_conversation
from profiles.tenants import prepared
from profiles.tenants.models import Principal, Tenant
from profiles.tenants.scoping import all_tenants
from profiles.tenants.suspension import NOT_SUSPENDED

P = ParamSpec("P")
T = TypeVar("T")


class LeaseLost(Exception):
    """The job was swept, or removed with its conversation."""


class Renewed(NamedTuple):
    stop_requested: bool
    tenant_suspended: bool


def from_now(seconds: float) -> Expression:
    return Now() + timedelta(seconds=seconds)


def lease_end() -> Expression:
    return from_now(settings.XSESSION_LEASE_SECONDS)


def _unclaimed(job_id: UUID) -> QuerySet[Job]:
    return Job.objects.filter(pk=job_id, lease=None, parked=False)


@prepared.select
def _find(job_id: UUID) -> QuerySet[Job]:
    return _unclaimed(job_id).filter(NOT_SUSPENDED)


@prepared.update
def _take(job_id: UUID, lease: UUID, attempts: int) -> prepared.Change:
    return _unclaimed(job_id), {"lease": lease, "due_at": lease_end(), "attempts": attempts}


@prepared.update
def _extend(job_id: UUID, lease: UUID | None) -> prepared.Change:
    return Job.objects.filter(pk=job_id, lease=lease), {"due_at": lease_end()}


@prepared.select
def _running(kind: str, principal_id: UUID) -> QuerySet[Job, tuple[int | None]]:
    """A row for each running job, which brings the principal's own limit with it."""
    running = Job.objects.filter(kind=kind, principal_id=principal_id, lease__isnull=False)
    return running.values_list("principal__turns_at_once")


def lock_conversation_of(job: Job) -> Conversation | None:
    conversation = lock_conversation(job.conversation_id) if job.conversation_id else None
    if conversation:
        conversation.acting_as = job.principal_id
    return conversation


@transaction.atomic
def claim(job_id: UUID) -> tuple[Job, Any] | None:
    """Returns the job and what its `begin` made; None if it is taken, gone, or must wait."""
    job = next(iter(_find(job_id)), None)
    if job is None:
        return None
    kind = KINDS[job.kind]
    if kind.per_principal and not job.stop_requested and _is_at_limit(job, kind.per_principal()):
        return None
    conversation = lock_conversation_of(job)
    job.lease, job.attempts = uuid.uuid4(), job.attempts + 1
    if not _take(job_id, job.lease, job.attempts):
        return None
    return job, kind.begin(job, conversation)


@contextmanager
def held(job: Job) -> Iterator[Conversation | None]:
    """A transaction in which the job is certain to be still ours, with its conversation, if any, locked."""
    with transaction.atomic():
        conversation = lock_conversation_of(job)
        if not _extend(job.pk, job.lease):
            raise LeaseLost
        yield conversation


@contextmanager
def fenced(job: Job) -> Iterator[Conversation]:
    """The transaction of `held`, for a job that always has a conversation."""
    with held(job) as conversation:
        assert conversation
        yield conversation


async def write(
    running: Running, change: Callable[Concatenate[Conversation, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """Calls `change` inside `fenced`, on a database thread."""

    def in_transaction() -> T:
        with fenced(running.job) as conversation:
            return change(conversation, *args, **kwargs)

    return await runtime.in_database(in_transaction)


def release(jobs: Sequence[Job]) -> None:
    """Ends the leases now, so that the next sweep deals with the jobs."""
    with all_tenants(), transaction.atomic():
        Job.objects.filter(lease__in=[job.lease for job in jobs]).update(due_at=Now())


def renew(jobs: Sequence[Job], checkpoints: Mapping[UUID, Save]) -> dict[UUID, Renewed]:
    """Renews a worker's leases in one transaction. Returns the jobs that it still holds."""
    with all_tenants(), transaction.atomic():
        ours = Job.objects.filter(lease__in=[job.lease for job in jobs])
        # With a join, PostgreSQL would lock the tenant's row too.
        suspended = Exists(Tenant.objects.filter(pk=OuterRef("tenant"), suspended_at__isnull=False))
        found = ours.select_for_update().values_list("pk", "stop_requested", suspended)
        kept = {pk: Renewed(*flags) for pk, *flags in found}
        ours.update(due_at=lease_end())
        saves = [save for job_id, save in checkpoints.items() if job_id in kept]
        for write_all in {save.write for save in saves}:
            write_all([save.data for save in saves if save.write is write_all])
    return kept


def _is_at_limit(job: Job, usual: int) -> bool:
    if connection.features.has_select_for_update:
        Principal.objects.select_for_update(no_key=True).values("pk").get(pk=job.principal_id)
    running = _running(job.kind, job.principal_id)
    own = running[0][0] if running and KINDS[job.kind].own_limit else None
    return len(running) >= (own or usual)
