from typing import IO
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from archive.imports import tasks, unpacking
from archive.models import Import
from chat.files.extraction import tidy_name
from chat.jobs import queue
from profiles import storage
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.scopes import Scope

MOST_WAITING = 10


def own_imports(actor: Actor) -> QuerySet[Import]:
    return Import.objects.filter(owner=actor.principal)


def access_import(*, actor: Actor, import_id: UUID) -> Import:
    for found in own_imports(actor).filter(pk=import_id):
        return found
    raise not_found("import")


def start_import(*, actor: Actor, name: str, file: IO[bytes], wake: bool = True) -> Import:
    actor.require(Scope.CONVERSATIONS_WRITE)
    if own_imports(actor).filter(status=Import.Status.RUNNING).count() >= MOST_WAITING:
        message = f"{MOST_WAITING} of your imports are running. Wait for one to end."
        raise Refusal("rate_limited", message, status=429, headers={"Retry-After": "5"})
    unpacking.check_size(file)
    job = Import(
        tenant_id=actor.tenant_id,
        owner=actor.principal,
        name=tidy_name(name),
        for_tenant=Scope.TENANT_WRITE in actor.scopes,
    )
    job.file = f"{actor.tenant_id}/{job.id}.import"
    storage.save(job.file, file)
    with transaction.atomic():
        job.due_at = timezone.now()
        job.save(force_insert=True)
        actor.audit("import.started", job)
        if wake:
            queue.wake(tasks.TASK)
    return job
