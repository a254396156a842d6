"""Starts an import, and finds a person's own."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from archive.imports import importer, zip_members
from archive.models import Import, Omission
from archive.moves.steps import keeping_lease
from chat.files.extraction import tidy_name
from chat.jobs import leases, queue
from chat.models import Job
from chat.usage import storage_cap
from profiles import storage
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.scopes import Scope

MOST_WAITING = 10
FIRST_OMISSIONS = 10


def own_imports(actor: Actor) -> QuerySet[Import]:
    return Import.objects.filter(owner=actor.principal)


def first_omissions(records: Iterable[Import]) -> dict[UUID, list[Omission]]:
    """Finds the first few omissions of each kind, by import."""
    found = defaultdict[UUID, list[Omission]](list)
    for each in Omission.objects.filter(record__in=records, place__lte=FIRST_OMISSIONS).order_by("number"):
        found[each.record_id].append(each)
    return found


def access_import(*, actor: Actor, import_id: UUID) -> Import:
    for found in own_imports(actor).filter(pk=import_id):
        return found
    raise not_found("import")


def start_import(*, actor: Actor, name: str, file: IO[bytes]) -> Import:
    """Puts the file into the storage, by a rename where it can, and queues its job."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    if own_imports(actor).filter(status=Import.Status.RUNNING).count() >= MOST_WAITING:
        message = f"{MOST_WAITING} of your imports are running. Wait for one to end."
        raise Refusal("rate_limited", message, status=429, headers={"Retry-After": "5"})
    zip_members.check_size(file)
    storage_cap.require_room(actor.tenant_id, file.seek(0, io.SEEK_END))
    record = Import(
        tenant_id=actor.tenant_id,
        owner=actor.principal,
        name=tidy_name(name),
        for_tenant=Scope.TENANT_WRITE in actor.scopes,
    )
    record.file = importer.upload_name(actor.tenant_id, record.id)
    with _storing(record, file):
        record.save(force_insert=True)
        actor.audit("import.started", record)
        queue.enqueue_for(actor.principal, kind=importer.IMPORT, subject_id=record.id)
    return record


@contextmanager
def _storing(record: Import, file: IO[bytes]) -> Iterator[None]:
    """Saves the upload, and opens the transaction that adds its row.

    Until that commits, the caller holds a job that deletes the file, so a crash or an error leaves none.
    """
    with transaction.atomic():
        discard = Job.objects.create(
            tenant_id=record.tenant_id,
            kind=importer.DISCARD_UPLOAD,
            subject_id=record.id,
            principal=record.owner,
            lease=uuid4(),
            due_at=leases.lease_end(),
        )
    try:
        with keeping_lease(discard):
            storage.save(record.file, file)
            with leases.held(discard):
                queue.finish(discard)
                yield
    except leases.LeaseLost:
        # The worker that took the job may have looked for the file before it was there.
        storage.delete(record.file)
        raise Refusal(
            "interrupted", "The server stalled during the upload. Send it again.", status=503
        ) from None
