"""Celery wakes an import when it is uploaded, and the schedule finds those that a crash left."""

import logging
from uuid import UUID

from celery import shared_task
from django.db import close_old_connections
from django.utils import timezone

from archive.imports import importer
from archive.models import Import
from chat import runtime
from chat.jobs.worker import worker
from profiles.tenants.scoping import all_tenants, tenant_scope

logger = logging.getLogger(__name__)

TASK = "xsession.run_imports"
AT_ONCE = 2

_in_thread = runtime.Threads("imports", AT_ONCE)
_taken: dict[UUID, UUID] = {}
"""The import that this process has for each tenant: one, so that no tenant takes all of the threads."""


@shared_task(name=TASK)
def run_imports() -> None:
    close_old_connections()
    with all_tenants():
        due = Import.objects.filter(due_at__lte=timezone.now()).order_by("created_at")
        for tenant_id, import_id in list(due.values_list("tenant_id", "pk")):
            if len(_taken) < AT_ONCE and tenant_id not in _taken and not worker.draining:
                _taken[tenant_id] = import_id
                runtime.submit(_in_thread(_run, tenant_id, import_id))


def _run(tenant_id: UUID, import_id: UUID) -> None:
    try:
        with tenant_scope(tenant_id):
            if job := importer.claim(import_id):
                importer.run(job, go_on=lambda: not worker.draining)
            for ended in Import.objects.filter(pk=import_id, ended_at__isnull=False).exclude(file=""):
                importer.discard_upload(ended)
    except Exception:
        logger.exception("Import %s stopped, and goes on when its lease ends", import_id)
    finally:
        del _taken[tenant_id]
