"""Deleting a tenant. `begin_deletion` decides it; the command, or else any server process, carries it out.

It is not a `Job`, which is itself a tenant's row. Every step looks at what is left, so after a crash it
starts from the top. The tenant's own row goes last.
"""

import asyncio
import fcntl
import json
import logging
import os
import shutil
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from archive.erasure.run import pause
from archive.erasure.scrubbing import scrub_database
from archive.holds.safeguard import lock_safeguard
from archive.tenancy import people, preview, server_exports, services, tables
from chat import runtime
from chat.index.engines import empty_the_log
from chat.jobs import periodic
from chat.jobs.steps import Steps
from profiles import storage
from profiles.advisory_locks import advisory_lock
from profiles.audit import log
from profiles.audit.models import Chain, Entry
from profiles.backup_lock import backup_is_running
from profiles.tenants.accounts import TENANT_DELETED, deleted_tenants
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Tenant
from profiles.tenants.scoping import all_tenants, tenant_scope

logger = logging.getLogger(__name__)

CHECK_SECONDS = 2
REST_AFTER_ERROR_SECONDS = 30
REST_SECONDS = 0.01
"""Between two steps. The write lock is not fair: without a rest, other tenants' writes would wait."""
MOST_CONFLICTS = 5
LOCK = "tenant-deletion.lock"

_thread = runtime.Threads("tenant-deletion", 1)


def begin_deletion(*, tenant_id: UUID, who: log.Who, reason: str = "") -> None:
    """Suspends the tenant and marks it as being deleted, for good. A hold or a least age refuses it."""
    reason, counts = services.clean_reason(reason), preview.preview_deletion(tenant_id).counts
    with services.locked(tenant_id) as tenant:
        if tenant.deleting_since:
            return
        lock_safeguard(tenant_id)
        details: dict[str, Any]
        if stops := preview.stops():
            holds = [stop.hold.id for stop in stops if stop.hold]
            action, details = "tenant.deletion_blocked", {"code": stops[0].code, "holds": holds}
        else:
            now = timezone.now()
            Tenant.objects.update(deleting_since=now, suspended_at=tenant.suspended_at or now)
            action, details = tables.STARTED, {"removed": counts}
        log.record(tenant_id=tenant_id, who=who, action=action, target=tenant, reason=reason, **details)
    if stops:
        raise Refusal(stops[0].code, " ".join(dict.fromkeys(stop.message for stop in stops)), status=409)


def finish_deletion(tenant_id: UUID) -> Entry:
    """Returns the operator's record once the tenant is gone, by this process's work or by another's."""
    while _being_deleted().filter(pk=tenant_id).exists():
        with closing(_delete(tenant_id)) as steps:
            while _take_step(steps):
                pass
        time.sleep(REST_SECONDS * 10)
    return deleted_tenants().get(tenant_id=tenant_id)


async def finish_all() -> None:
    """The server's part: the deletions that the admin began, or that a crash left."""
    for tenant_id in await _thread(lambda: list(_being_deleted().values_list("pk", flat=True))):
        steps = _delete(tenant_id)
        try:
            while await _thread(_take_step, steps):
                pass
        except Exception:
            logger.exception("The deletion of tenant %s failed, and will be tried again", tenant_id)
            await asyncio.sleep(REST_AFTER_ERROR_SECONDS)


def remove_exports_of_deleted() -> None:
    """Removes the exports that a deletion could not reach, because it ran on another machine."""
    for tenant_id in list(deleted_tenants().values_list("tenant_id", flat=True)):
        _remove_exports(tenant_id)


def _remove_exports(tenant_id: UUID) -> None:
    if exports := server_exports.exports_of(tenant_id):
        with storage.reporting(), suppress(FileNotFoundError):
            shutil.rmtree(exports[0].path.parent)


def _being_deleted() -> QuerySet[Tenant]:
    with all_tenants():
        return Tenant.objects.exclude(deleting_since=None)


def _take_step(steps: Steps) -> bool:
    """Returns whether more are left."""
    time.sleep(REST_SECONDS)
    return not next(steps, True)


def _delete(tenant_id: UUID) -> Generator[None, None, None]:
    """Does nothing while another process is deleting a tenant."""
    with _alone() as alone:
        if not alone:
            return
        services.wait_for_work_to_end(tenant_id)
        conflicts = 0
        while _being_deleted().filter(pk=tenant_id).exists():
            try:
                yield from _remove_everything(tenant_id)
            except (IntegrityError, OperationalError):
                # Work that was under way at the start has stored a row since, or won a deadlock.
                if (conflicts := conflicts + 1) > MOST_CONFLICTS:
                    raise


def _remove_everything(tenant_id: UUID) -> Steps:
    yield from tables.remove_rows(tenant_id)
    yield from people.remove_browser_sessions(tenant_id)
    _being_deleted().filter(pk=tenant_id).update(name="", allowed_hosts=[])
    # A backup that began before the rows went still needs their files, and one that begins later does not.
    while backup_is_running():
        yield from pause()
    for name in storage.names(f"{tenant_id}/"):
        storage.delete(name)
        yield
    storage.remove_empty_folders(str(tenant_id))
    _remove_exports(tenant_id)
    too_large: list[bool] = []
    if not tables.any_left(tenant_id):
        yield from scrub_database(if_too_large=lambda: too_large.append(True))
        if not (tables.any_left(tenant_id) or any(storage.names(f"{tenant_id}/"))):
            _leave_record(tenant_id, needs_compaction=bool(too_large))


def _leave_record(tenant_id: UUID, *, needs_compaction: bool) -> None:
    """Deletes the tenant's row, and starts its chain anew with one row, which names the old chain's head."""
    with tenant_scope(tenant_id), transaction.atomic():
        if (tenant := Tenant.objects.select_for_update().first()) is None:
            return
        chain, started = Chain.objects.select_for_update().get(), Entry.objects.get(action=tables.STARTED)
        tables.delete_rows(Entry, list(Entry.objects.values_list("pk", flat=True)))
        tables.delete_rows(Chain, [tenant_id])
        tables.delete_rows(Tenant, [tenant_id])
        log.record(
            tenant_id=tenant_id,
            who=log.Who(started.actor_id, started.actor, started.address),
            action=TENANT_DELETED,
            target=tenant,
            reason=started.reason,
            slug=tenant.slug,
            started_at=started.created_at.isoformat(),
            removed=json.loads(started.details)["removed"],
            last_head=chain.hash,
            needs_compaction=needs_compaction,
        )
        empty_the_log()


@contextmanager
def _alone() -> Iterator[bool]:
    """Whether this process got the lock for deleting, which ends with it."""
    if connection.vendor == "postgresql":
        with advisory_lock(LOCK) as ours:
            yield ours
        return
    # Read-only, so that it still serves the server if root's command made it.
    file, ours = os.open(settings.XSESSION_DATA_DIR / LOCK, os.O_RDONLY | os.O_CREAT, 0o644), False
    try:
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            ours = True
        yield ours
    finally:
        os.close(file)


periodic.register(finish_all, seconds=CHECK_SECONDS)
periodic.register(lambda: _thread(remove_exports_of_deleted), seconds=60)
