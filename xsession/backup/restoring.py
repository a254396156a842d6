"""Fills an empty installation from a backup."""

import hashlib
import json
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.conf import settings
from django.db import connection

from profiles import encrypted, keyring, storage
from xsession.backup import postgres
from xsession.backup.bundle import (
    ENCRYPTED_AS,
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


def restore_backup(source: Path, *, ask_for_ring: Callable[[str], keyring.Ring]) -> Contents:
    """The database is filled last, so an installation that has one has everything.

    `ask_for_ring` is called for an encrypted backup, with the id of its key.
    """
    folder = settings.XSESSION_DATA_DIR
    with explaining(f"Cannot restore {source}"), ExitStack() as held:
        file: IO[bytes] = held.enter_context(source.open("rb"))
        contents, ring = Contents(key=encrypted.key_id_of(file)), {}
        if contents.key:
            ring = ask_for_ring(contents.key)
            _require_keys(ring, [contents.key])
            file = held.enter_context(encrypted.plain(file, ENCRYPTED_AS, ring))
        bundle, staging = held.enter_context(zipfile.ZipFile(file)), held.enter_context(staging_in(folder))
        names = [name for name in bundle.namelist() if not name.endswith("/")]
        manifest = _checked_manifest(bundle, names)
        described = manifest.get("postgresql")
        _check_database(from_postgresql=described is not None)
        keys = keyring.key_file()
        if contents.key:
            _require_keys(ring, manifest.get("file_keys", []))
            _check_own_ring(ring)
        elif keys.exists() and (keys.name not in names or bundle.read(keys.name) != keys.read_bytes()):
            raise refused(f"{keys} exists. {EMPTY_FOLDER}")
        if damaged := bundle.testzip():
            raise zipfile.BadZipFile(f"{damaged} is damaged")
        if described:
            postgres.migrate_for(described)

        contents.has_keys = keys.name in names
        if contents.key and keyring.uses_file():
            keyring.write_file(ring.values(), replace=False)
        for name in set(names).intersection(secret_files()):
            put(Path(bundle.extract(name, staging)), folder / name)
        for name in names:
            if name.startswith(STORAGE):
                _restore_file(name.removeprefix(STORAGE), Path(bundle.extract(name, staging)))
                contents.count(name)
        if described:
            postgres.load(bundle, described)
        else:
            put(Path(bundle.extract(SQLITE_FILE, staging)), Path(connection.settings_dict["NAME"]))
    return contents


def _require_keys(ring: keyring.Ring, needed: list[str]) -> None:
    if lacking := [id for id in needed if id not in ring]:
        raise refused(
            f"This backup needs key {', '.join(lacking)}, and the key ring has only {', '.join(ring)}. "
            "Give the whole ring as the server had it when the backup was made, or later."
        )


def _check_own_ring(ring: keyring.Ring) -> None:
    """The installation must end up with the keys that opened the backup."""
    if keyring.uses_file():
        if keyring.key_file().exists() and not ring.keys() <= keyring.load().keys():
            raise refused(f"{keyring.key_file()} exists. {EMPTY_FOLDER}")
    elif not settings.XSESSION_ENCRYPTION_KEYS or not ring.keys() <= keyring.load().keys():
        raise refused(f"This installation reads its keys from {keyring.VARIABLE}. Put the whole ring there.")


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
            with storage.opened_as_stored(name) as there:
                same = _checksum(there) == _checksum(ours)
            if not same:
                # The same content under another key, or a damaged copy: a name never has two contents.
                storage.delete(name)
        if not storage.exists(name):
            save = storage.save_as_stored if encrypted.key_id_of(ours) else storage.save
            save(name, ours)
    path.unlink()


def _checksum(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()
