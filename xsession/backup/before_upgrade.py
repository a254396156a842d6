"""What comes before an upgrade's first migration: no older server may run, and SQLite's file is copied.

The database itself says that an upgrade has begun, in its `user_version`. So a killed upgrade goes on
without a second, half-migrated copy, and a database that was put back from the copy gets a new one.
"""

import logging
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from archive.erasure import upgrade_copies
from profiles import encrypted, keyring, storage
from profiles.tenants.errors import Refusal
from xsession.backup.bundle import explaining, put, refused, staging_in
from xsession.server.startup import hold_data_folder

logger = logging.getLogger(__name__)

ROOM_FACTOR = 3
"""The free disk that is asked for, in sizes of the database: one for the copy, and two for migrating."""
WITHOUT_A_COPY = (
    "Nothing was migrated. To upgrade without the copy, run `xsession backup` to another disk, "
    "and set XSESSION_UPGRADE_COPY_DAYS=0."
)


def prepare_upgrade() -> None:
    if not (applied := len(MigrationRecorder(connection).applied_migrations())):
        return
    if not settings.XSESSION_SCALED_OUT:
        try:
            hold_data_folder().release()
        except CommandError:
            raise refused(
                "The database must be migrated, and an earlier `xsession serve` still uses it. Stop it."
            ) from None
    if connection.vendor == "sqlite" and settings.XSESSION_UPGRADE_COPY_DAYS and not _has_begun():
        target = upgrade_copies.path_for(applied)
        try:
            with explaining("Cannot copy the database before the upgrade"):
                _copy_to(target)
        except Refusal as refusal:
            raise refused(f"{refusal.message} {WITHOUT_A_COPY}") from None
        logger.warning(
            "Copied the database to %s, which is kept for %s days.",
            target,
            settings.XSESSION_UPGRADE_COPY_DAYS,
        )
    logger.warning("Upgrading the database. If this is interrupted, the next start goes on with it.")


def mark_as_begun() -> None:
    """Call it in the first migration's transaction. If that is rolled back, the next start copies again."""
    if connection.vendor == "sqlite":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"PRAGMA user_version = {_this_release()}")


def _has_begun() -> bool:
    return _ask("PRAGMA user_version") == _this_release()


def _this_release() -> int:
    """A number that changes with the list of migrations."""
    return zlib.crc32(repr(sorted(MigrationLoader(None).disk_migrations)).encode()) >> 1


def _copy_to(target: Path) -> None:
    with staging_in(target.parent) as staging:
        needed = ROOM_FACTOR * _ask("PRAGMA page_count") * _ask("PRAGMA page_size")
        if (free := shutil.disk_usage(staging).free) < needed:
            raise OSError(
                f"the copy and the upgrade need {(needed >> 20) + 1:,} MiB in {target.parent}, "
                f"which has {free >> 20:,} MiB free"
            )
        draft = staging / "database"
        with closing(sqlite3.connect(draft)) as copy:
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
        put(_encrypt(draft) if settings.XSESSION_ENCRYPT_FILES else draft, target)


def _encrypt(plain: Path) -> Path:
    result = plain.with_suffix(".enc")
    with plain.open("rb") as source, result.open("wb") as file:
        writer = encrypted.Writer(file, "before-upgrade", keyring.newest_id())
        shutil.copyfileobj(source, writer, storage.PIECE)
        writer.finish()
    return result


def _ask(pragma: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(pragma)
        return int(cursor.fetchone()[0])
