"""Makes a backup while the server runs: one moment of the database, and the files that it names."""

import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import connection
from django.db.models import Value
from django.utils import timezone

from archive.models import Import
from archive.moves.verification import relied_on
from chat.files.blobs import stored_blobs
from profiles import encrypted, keyring, storage
from profiles.backup_lock import holding_off_moves
from profiles.tenants.scoping import all_tenants
from xsession import datafolder
from xsession.backup import postgres
from xsession.backup.bundle import (
    ENCRYPTED_AS,
    HEADER,
    MANIFEST,
    SQLITE_FILE,
    STAGING,
    STORAGE,
    Contents,
    explaining,
    put,
    refused,
    secret_files,
    staging_in,
)
from xsession.sqlite.base import refuse_if_moved

Checksums = dict[str, str]
"""By a stored file's name. An upload that waits to be imported has none."""
NO_WAL, NO_WAL_OFFSET = b"\x01\x01", 18
"""The bytes of SQLite's header that say that a database needs no write-ahead log beside it."""


def make_backup(target: Path, *, plain: bool = False) -> Contents:
    """Writes a backup. `target` appears whole or not at all, and only its owner may read it.

    It is encrypted if files are, unless `plain` is given.
    """
    if connection.vendor == "sqlite":
        refuse_if_moved(database := connection.settings_dict["NAME"])
        if not Path(database).is_file():
            raise refused(f"There is no database at {database}. Give this command the server's settings.")
    if target.exists():
        raise refused(f"{target} exists. Name a new file, or a folder.")
    contents = Contents(key=keyring.newest_id() if settings.XSESSION_ENCRYPT_FILES and not plain else "")
    with explaining(f"Cannot write the backup {target}"), staging_in(target.parent) as staging:
        draft = staging / "backup.zip"
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            if contents.key:
                _write_encrypted(file, contents)
            else:
                with zipfile.ZipFile(file, "w", compresslevel=1) as bundle:
                    _fill(bundle, staging, contents, may_hold_encrypted=plain)
        with encrypted.plain(draft.open("rb"), ENCRYPTED_AS) as written, zipfile.ZipFile(written) as bundle:
            if name := bundle.testzip():
                raise zipfile.BadZipFile(f"{name} was not read back as it was written")
        put(draft, target)
    return contents


def _write_encrypted(file: IO[bytes], contents: Contents) -> None:
    """Nothing plain reaches the backup's disk: SQLite's snapshot waits in the data folder."""
    writer = encrypted.Writer(file, ENCRYPTED_AS, contents.key)
    with zipfile.ZipFile(writer, "w", compresslevel=1) as bundle:
        _fill(bundle, settings.XSESSION_DATA_DIR, contents, may_hold_encrypted=True)
    writer.finish()


def _fill(bundle: zipfile.ZipFile, scratch: Path, contents: Contents, *, may_hold_encrypted: bool) -> None:
    contents.has_keys = not contents.key and keyring.uses_file() and keyring.key_file().exists()
    manifest: dict[str, Any] = HEADER | {"created_at": timezone.now().isoformat()}
    with holding_off_moves():
        if connection.vendor == "sqlite":
            needed = _add_sqlite(bundle, scratch)
        else:
            with postgres.snapshot(), connection.cursor() as cursor:
                manifest["postgresql"] = postgres.dump(bundle)
                needed = _needed_files(cursor.execute, manifest["postgresql"]["tables"])
        for name, sha256 in needed.items():
            _add_file(bundle, name, sha256, contents)
            if contents.has_encrypted_files and not may_hold_encrypted:
                raise refused(
                    "Stored files are encrypted, and this backup would not be. "
                    "Set XSESSION_ENCRYPT_FILES=true as the server has it, or pass --plain."
                )
    manifest["file_keys"] = sorted(contents.file_keys)
    # After the database: the key file only gains keys, so it has all that the snapshot needs.
    for name in [datafolder.SECRET] if contents.key else secret_files():
        if (path := settings.XSESSION_DATA_DIR / name).exists():
            bundle.write(path, name)
    bundle.writestr(MANIFEST, json.dumps(manifest))


def _add_sqlite(bundle: zipfile.ZipFile, scratch: Path) -> Checksums:
    """Copies the database through a file that has no name, so that a killed backup leaves no plain copy."""
    connection.ensure_connection()
    with tempfile.NamedTemporaryFile(prefix=STAGING, dir=scratch, delete=False) as file:
        with closing(sqlite3.connect(file.name)) as copy:
            # SQLite writes to a deleted file only if it keeps no journal for it.
            copy.execute("PRAGMA journal_mode=OFF")
            Path(file.name).unlink()
            needed = _copy_sqlite(connection.connection, copy)
        os.pwrite(file.fileno(), NO_WAL, NO_WAL_OFFSET)
        bundle.compression = zipfile.ZIP_DEFLATED
        with bundle.open(SQLITE_FILE, "w", force_zip64=True) as member:
            shutil.copyfileobj(file, member, storage.PIECE)
        bundle.compression = zipfile.ZIP_STORED
    return needed


def _copy_sqlite(source: sqlite3.Connection, copy: sqlite3.Connection) -> Checksums:
    """Copies the database and lists its files in one read transaction, which writers do not wait for."""
    source.execute("BEGIN DEFERRED")
    try:
        tables = {name for (name,) in source.execute("SELECT name FROM sqlite_master")}
        source.backup(copy)
        return _needed_files(lambda query, values: source.execute(query.replace("%s", "?"), values), tables)
    finally:
        source.rollback()


def _needed_files(execute: Callable[[str, Any], Any], tables: Collection[str]) -> Checksums:
    """Asks the snapshot, which may be of a database that has not been migrated to this release."""
    needed: Checksums = {}
    with all_tenants():
        for rows in (
            Import.objects.filter(status=Import.Status.RUNNING)
            .exclude(file="")
            .values_list("file", Value("")),
            relied_on().values_list("file", "sha256"),
            stored_blobs().values_list("file", "sha256"),
        ):
            if rows.model._meta.db_table in tables:
                needed |= dict(execute(*rows.query.sql_with_params()).fetchall())
    return needed


def _add_file(bundle: zipfile.ZipFile, name: str, sha256: str, contents: Contents) -> None:
    """Copies the file as it is stored, so that one which cannot be read today is kept too."""
    try:
        with storage.opened_as_stored(name) as file:
            key = encrypted.key_id_of(file)
            with bundle.open(STORAGE + name, "w", force_zip64=True) as member:
                shutil.copyfileobj(file, member, storage.PIECE)
            contents.count(name)
            contents.has_encrypted_files |= key not in {"", encrypted.NO_KEY}
            with encrypted.plain(file, name) as content:
                found, _ = storage.checksum(content)
    except storage.Missing:
        # An import that has ended meanwhile has removed its upload.
        if sha256:
            contents.problems.append(f"The file {name} is missing, and so is not in the backup.")
    except (encrypted.Damaged, keyring.KeyProblem) as refusal:
        contents.problems.append(f"The file {name} was copied as it is. {refusal.message}")
    else:
        contents.file_keys |= {key} - {"", encrypted.NO_KEY}
        if sha256 and found != sha256:
            contents.problems.append(f"The file {name} is damaged, and was copied as it is.")
