"""Claiming a job, renewing the claim, and refusing the writes of a worker that lost it."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from chat.conversations import ledger
from chat.conversations.access import lock_conversation
from chat.jobs.kinds import KINDS
from chat.models import Conversation, Job, Message
from chat.stream.drafts import Draft
from profiles.tenants import prepared
from profiles.tenants.models import Principal
from profiles.tenants.scoping import all_tenants


class LeaseLost(Exception):
    """The job was swept, or removed with its conversation."""


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.XSESSION_LEASE_SECONDS)


def _unclaimed(job_id: UUID) -> QuerySet[Job]:
    return Job.objects.filter(pk=job_id, lease=None, parked=False)


_find = prepared.select(_unclaimed)


@prepared.update
def _take(job_id: UUID, lease: UUID, due_at: datetime, attempts: int) -> prepared.Change:
    return _unclaimed(job_id), {"lease": lease, "due_at": due_at, "attempts": attempts}


@prepared.update
def _extend(job_id: UUID, lease: UUID | None, due_at: datetime) -> prepared.Change:
    return Job.objects.filter(pk=job_id, lease=lease), {"due_at": due_at}


@prepared.select
def _running(kind: str, principal_id: UUID) -> QuerySet[Job, tuple[UUID]]:
    return Job.objects.filter(kind=kind, principal_id=principal_id, lease__isnull=False).values_list("pk")


@transaction.atomic
def claim(job_id: UUID) -> tuple[Job, Any] | None:
    """Returns the job and what its `begin` made; None if it is taken, gone, or must wait."""
    job = next(iter(_find(job_id)), None)
    if job is None:
        return None
    kind = KINDS[job.kind]
    if kind.per_principal and _running_for_principal(job) >= kind.per_principal():
        return None
    conversation = lock_conversation(job.conversation_id)
    job.lease, job.due_at, job.attempts = uuid.uuid4(), lease_end(), job.attempts + 1
    if conversation is None or not _take(job_id, job.lease, job.due_at, job.attempts):
        return None
    return job, kind.begin(job, conversation)


@contextmanager
def fenced(job: Job) -> Iterator[Conversation]:
    """A transaction with the conversation locked, in which the job is certain to be still ours."""
    with transaction.atomic():
        conversation = lock_conversation(job.conversation_id)
        if conversation is None or not _extend(job.pk, job.lease, lease_end()):
            raise LeaseLost
        yield conversation


def release(jobs: Sequence[Job]) -> None:
    """Ends the leases now, so that the next sweep deals with the jobs."""
    with all_tenants(), transaction.atomic():
        Job.objects.filter(lease__in=[job.lease for job in jobs]).update(due_at=timezone.now())


def renew(jobs: Sequence[Job], checkpoints: dict[UUID, tuple[Draft, Message]]) -> dict[UUID, bool]:
    """One transaction for all of a worker's jobs. Returns those still held, and whether each should stop."""
    with all_tenants(), transaction.atomic():
        ours = Job.objects.filter(lease__in=[job.lease for job in jobs])
        held = dict(ours.select_for_update().values_list("pk", "stop_requested"))
        ours.update(due_at=lease_end())
        # `final` is set under the job's lock, which is held here, so no checkpoint replaces a final text.
        ledger.write(
            row for job_id, (draft, row) in checkpoints.items() if job_id in held and not draft.final
        )
    return held


def _running_for_principal(job: Job) -> int:
    if connection.features.has_select_for_update:
        Principal.objects.select_for_update(no_key=True).values("pk").get(pk=job.principal_id)
    return len(_running(job.kind, job.principal_id))
