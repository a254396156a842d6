"""What a command checks and prepares before it works."""

import contextlib
import ctypes
import platform
from collections.abc import Iterator

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import NotSupportedError, OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

from profiles.advisory_locks import advisory_lock
from xsession.requirements import of_a_newer_release, unmet_requirement

MIGRATION_LOCK = 0x78736573
IDLE_TRANSACTION_SECONDS = 60
M_ARENA_MAX = -8


def prepare_database() -> None:
    if connection.vendor == "sqlite":
        if not connection.settings_dict["NAME"] or connection.is_in_memory_db():  # type: ignore[attr-defined]
            raise CommandError(
                "An in-memory database would lose everything. Unset DATABASE_URL, or name a file."
            )
        if settings.XSESSION_SCALED_OUT:
            raise CommandError("REDIS_URL needs a PostgreSQL DATABASE_URL. Unset it to run as one process.")
    try:
        if lacking := unmet_requirement(connection):
            raise CommandError(lacking)
        with _one_at_a_time():
            executor = MigrationExecutor(connection)
            if newer := of_a_newer_release(executor.loader):
                raise CommandError(newer)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except (OperationalError, NotSupportedError) as error:
        raise CommandError(f"Cannot use the database: {error}") from None


def limit_idle_transactions() -> None:
    """Has PostgreSQL end the transaction of a process that froze in it, and so free its locks."""
    if connection.vendor == "postgresql":
        # On the class, since each thread has a connection of its own.
        type(connections["default"]).frozen_seconds = IDLE_TRANSACTION_SECONDS  # type: ignore[attr-defined]


def share_freed_memory() -> None:
    """Has glibc keep one heap. With one for each thread, memory that is freed is seldom used again."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def hold_data_folder() -> FileLock:
    """Takes the lock, which this process may hold already. It ends however the process ends."""
    lock = FileLock(settings.XSESSION_DATA_DIR / "serve.lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another `xsession serve` holds the data folder {settings.XSESSION_DATA_DIR}. "
            "Stop it, or set XSESSION_DATA_DIR to another folder."
        ) from None
    return lock


@contextlib.contextmanager
def _one_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.XSESSION_DATA_DIR / "migrate.lock"):
            yield
        return
    with advisory_lock(MIGRATION_LOCK, wait=True):
        yield
