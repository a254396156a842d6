"""Checks of everything that the server depends on. Each finding names its fix."""

import io
import shutil
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.core.cache import cache
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock, Timeout
from redis import RedisError

from archive.erasure import upgrade_copies
from chat import metrics
from chat.models import Job
from chat.notifications.mail import smtp_connection
from profiles import keyring, sealed, storage
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants
from profiles.tenants.suspension import NOT_SUSPENDED
from xsession import environment
from xsession.requirements import of_a_newer_release, unmet_requirement

LEAST_FREE = 1 << 30
LONG_WAIT = timedelta(minutes=5)


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "problem"]
    text: str


Findings = Iterator[Finding]


def examine() -> Iterator[tuple[str, Finding]]:
    checks: list[Callable[[], Findings]] = [database, broker, workers, archives, keys, network, mail]
    for check in checks:
        name = "storage" if check is archives else check.__name__
        try:
            yield from ((name, finding) for finding in check())
        except (DatabaseError, RedisError):
            yield name, Finding("warning", "Not checked, since the database or the broker is not ready.")


def database() -> Findings:
    try:
        if lacking := unmet_requirement(connection):
            yield Finding("problem", lacking)
            return
        executor = MigrationExecutor(connection)
    except DatabaseError as error:
        fix = (
            "Start PostgreSQL, and check DATABASE_URL."
            if connection.vendor == "postgresql"
            else "Check the data folder, or run `xsession restore-backup`."
        )
        yield Finding("problem", f"It cannot be opened: {str(error).strip().splitlines()[0]} {fix}")
        return
    if newer := of_a_newer_release(executor.loader):
        yield Finding("problem", newer)
    elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield Finding("warning", "It is new, or from an older version. `xsession serve` migrates it.")
    else:
        yield Finding("ok", f"{connection.display_name}, migrated.")
    for copy in upgrade_copies.copies():
        yield Finding("ok", f"{copy} is its copy from before an upgrade. Delete it if all is well.")
    if settings.XSESSION_SCALED_OUT and connection.vendor != "postgresql":
        yield Finding("problem", "REDIS_URL needs a PostgreSQL DATABASE_URL. Set it, or unset REDIS_URL.")


def broker() -> Findings:
    try:
        cache.get(metrics.WORKER_SEEN)
    except RedisError as error:
        yield Finding(
            "problem", f"Redis does not answer ({type(error).__name__}). Start it, and check REDIS_URL."
        )
    else:
        yield Finding(
            "ok", "Redis answers." if settings.XSESSION_SCALED_OUT else "In memory, inside `serve`."
        )


def workers() -> Findings:
    if not settings.XSESSION_SCALED_OUT:
        try:
            with FileLock(settings.XSESSION_DATA_DIR / "serve.lock", blocking=False):
                yield Finding("warning", "No server holds this data folder. Start `xsession serve`.")
        except Timeout:
            yield Finding("ok", "`serve` is running, and runs the turns.")
    elif cache.get(metrics.WORKER_SEEN):
        yield Finding("ok", "A worker is running.")
    else:
        yield Finding("problem", "None is running. Start `xsession worker` with the same settings.")
    with all_tenants():
        waiting = Job.objects.filter(NOT_SUSPENDED, lease=None, parked=False)
        old = waiting.filter(created_at__lt=timezone.now() - LONG_WAIT).count()
    if old:
        yield Finding(
            "warning",
            f"{old} jobs have waited over 5 minutes. Add a worker, or raise XSESSION_TURNS_PER_USER.",
        )


def archives() -> Findings:
    name = f"doctor-{uuid.uuid4()}"
    try:
        storage.save_as_stored(name, io.BytesIO(name.encode()))
        with storage.opened(name) as file:
            if file.read() != name.encode():
                raise storage.failure(OSError())
        storage.delete(name)
    except Refusal:
        fix = (
            "Check XSESSION_ARCHIVE_URL, that its bucket exists, and the AWS_ variables."
            if settings.XSESSION_ARCHIVE_URL
            else "Make the archive folder (XSESSION_ARCHIVE_DIR) writable, and free some space."
        )
        yield Finding("problem", f"A file could not be written and read back. {fix}")
    else:
        yield Finding("ok", "A file was written, read back and deleted.")
    if (free := shutil.disk_usage(settings.XSESSION_DATA_DIR).free) < LEAST_FREE:
        yield Finding("warning", f"The data folder's disk has {free >> 20} MiB left. Free some space.")


def keys() -> Findings:
    try:
        sealed.check_keys(make=False)
    except Refusal as refusal:
        yield Finding("problem", refusal.message)
    else:
        yield Finding("ok", "Every stored secret has its key.")
    if settings.XSESSION_ENCRYPT_FILES:
        yield Finding("ok", "New files and backups are encrypted. Keep a copy of the key ring elsewhere.")
    file = keyring.key_file()
    if keyring.uses_file() and file.exists() and file.stat().st_mode & 0o077:
        yield Finding("problem", f"Others can read the key file. Run `chmod 600 {file}`.")
    if settings.XSESSION_SCALED_OUT and not environment.text("XSESSION_SECRET_KEY"):
        yield Finding(
            "warning", "Sign-ins hold only among processes with this data folder. Set XSESSION_SECRET_KEY."
        )


def network() -> Findings:
    url = settings.XSESSION_PUBLIC_URL
    if url.startswith("http:") and settings.ALLOWED_HOSTS[0] not in environment.LOOPBACK_HOSTS:
        yield Finding(
            "warning", f"{url} sends passwords in clear. Put TLS in front, and set XSESSION_PUBLIC_URL to it."
        )
    else:
        yield Finding("ok", f"The public address is {url}.")
    if environment.FLAGS.get(environment.text("XSESSION_ALLOW_PRIVATE_ENDPOINTS").lower()):
        yield Finding(
            "warning",
            "XSESSION_ALLOW_PRIVATE_ENDPOINTS=true lets every member reach this server's network. "
            "List the host:port of each local model instead.",
        )


def mail() -> Findings:
    if not settings.XSESSION_MAIL_ENABLED:
        return
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        with smtp_connection():
            yield Finding("ok", f"The SMTP server at {server} lets us in.")
    except OSError as error:
        yield Finding(
            "problem", f"The SMTP server at {server} cannot be used: {error} Check XSESSION_SMTP_URL."
        )
