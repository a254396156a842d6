"""Fills an empty installation from a backup."""

import hashlib
import json
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings
from django.db import connection

from profiles import keyring, storage
from xsession.backup import postgres
from xsession.backup.bundle import (
    HEADER,
    MANIFEST,
    SQLITE_FILE,
    STORAGE,
    Contents,
    explaining,
    put,
    refused,
    secret_files,
    staging_in,
)
from xsession.sqlite.base import refuse_if_moved

EMPTY_FOLDER = "Set XSESSION_DATA_DIR to an empty folder."


def restore_backup(source: Path) -> Contents:
    """The database is filled last, so an installation that has one has everything."""
    folder = settings.XSESSION_DATA_DIR
    with (
        explaining(f"Cannot restore {source}"),
        zipfile.ZipFile(source) as bundle,
        staging_in(folder) as staging,
    ):
        names = [name for name in bundle.namelist() if not name.endswith("/")]
        described = _checked_manifest(bundle, names).get("postgresql")
        _check_database(from_postgresql=described is not None)
        keys = keyring.key_file()
        if keys.exists() and (keys.name not in names or bundle.read(keys.name) != keys.read_bytes()):
            raise refused(f"{keys} exists. {EMPTY_FOLDER}")
        if damaged := bundle.testzip():
            raise zipfile.BadZipFile(f"{damaged} is damaged")
        if described:
            postgres.migrate_for(described)

        contents = Contents(has_keys=keys.name in names)
        for name in names:
            if name.startswith(STORAGE):
                _restore_file(name.removeprefix(STORAGE), Path(bundle.extract(name, staging)))
                contents.count(name)
            elif name in secret_files():
                put(Path(bundle.extract(name, staging)), folder / name)
        if described:
            postgres.load(bundle, described)
        else:
            put(Path(bundle.extract(SQLITE_FILE, staging)), Path(connection.settings_dict["NAME"]))
    return contents


def _checked_manifest(bundle: zipfile.ZipFile, names: list[str]) -> dict[str, Any]:
    manifest = json.loads(bundle.read(MANIFEST)) if MANIFEST in names else None
    if not isinstance(manifest, dict) or manifest.get("format") != HEADER["format"]:
        raise refused("This is not a file that `xsession backup` wrote.")
    if manifest.get("version") != HEADER["version"]:
        raise refused("This backup is of another version. A newer xsession may read it.")
    if "postgresql" not in manifest and SQLITE_FILE not in names:
        raise refused("This backup has no database.")
    if any(name.startswith("/") or "//" in name or ".." in PurePosixPath(name).parts for name in names):
        raise refused("This backup names a file outside its folder.")
    return manifest


def _check_database(*, from_postgresql: bool) -> None:
    if connection.vendor == "postgresql":
        if not from_postgresql:
            raise refused(
                "This backup is of SQLite. Restore it with DATABASE_URL and REDIS_URL unset, "
                "and then run `xsession move-database`."
            )
        postgres.require_empty(connection)
        return
    if from_postgresql:
        raise refused("This backup is of PostgreSQL. Set DATABASE_URL to a new, empty PostgreSQL database.")
    refuse_if_moved(database := connection.settings_dict["NAME"])
    for taken in (Path(database), Path(f"{database}-wal")):
        if taken.exists():
            raise refused(f"{taken} exists. {EMPTY_FOLDER}")


def _restore_file(name: str, path: Path) -> None:
    with path.open("rb") as ours:
        if storage.exists(name):
            with storage.opened(name) as there:
                same = _checksum(there) == _checksum(ours)
            if not same:
                # Left by a restore that was cut: no name is ever used for two contents.
                storage.delete(name)
        if not storage.exists(name):
            ours.seek(0)
            storage.save(name, ours)
    path.unlink()


def _checksum(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()
