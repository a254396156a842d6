"""Makes a backup while the server runs: one moment of the database, and the files that it names."""

import hashlib
import json
import sqlite3
import zipfile
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Value
from django.utils import timezone

from archive.models import Import
from archive.moves.verification import relied_on
from chat.files.blobs import stored_blobs
from profiles import keyring, storage
from profiles.backup_lock import holding_off_moves
from profiles.tenants.scoping import all_tenants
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

Checksums = dict[str, str]
"""By a stored file's name. An upload that waits to be imported has none."""


def make_backup(target: Path) -> Contents:
    """Writes a backup. `target` appears whole or not at all, and only its owner may read it."""
    if connection.vendor == "sqlite":
        refuse_if_moved(database := connection.settings_dict["NAME"])
        if not Path(database).is_file():
            raise refused(f"There is no database at {database}. Give this command the server's settings.")
    if target.exists():
        raise refused(f"{target} exists. Name a new file, or a folder.")
    with explaining(f"Cannot write the backup {target}"), staging_in(target.parent) as staging:
        draft = staging / "backup.zip"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", compresslevel=1) as bundle:
            contents = _fill(bundle, staging)
        with zipfile.ZipFile(draft) as bundle:
            if name := bundle.testzip():
                raise zipfile.BadZipFile(f"{name} was not read back as it was written")
        put(draft, target)
    return contents


def _fill(bundle: zipfile.ZipFile, staging: Path) -> Contents:
    contents = Contents(has_keys=keyring.uses_file() and keyring.key_file().exists())
    manifest: dict[str, Any] = HEADER | {"created_at": timezone.now().isoformat()}
    with holding_off_moves():
        if connection.vendor == "sqlite":
            needed = _add_sqlite(bundle, staging / SQLITE_FILE)
        else:
            with postgres.snapshot(), connection.cursor() as cursor:
                manifest["postgresql"] = postgres.dump(bundle)
                needed = _needed_files(cursor.execute, manifest["postgresql"]["tables"])
        for name, sha256 in needed.items():
            _add_file(bundle, name, sha256, contents)
    # After the database: the key file only gains keys, so it has all that the snapshot needs.
    for name in secret_files():
        if (path := settings.XSESSION_DATA_DIR / name).exists():
            bundle.write(path, name)
    bundle.writestr(MANIFEST, json.dumps(manifest))
    return contents


def _add_sqlite(bundle: zipfile.ZipFile, snapshot: Path) -> Checksums:
    connection.ensure_connection()
    with closing(sqlite3.connect(snapshot)) as copy:
        # In one step it is one read transaction, which writers do not wait for.
        connection.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")
        tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
        needed = _needed_files(lambda query, values: copy.execute(query.replace("%s", "?"), values), tables)
    bundle.write(snapshot, SQLITE_FILE, zipfile.ZIP_DEFLATED)
    snapshot.unlink()
    return needed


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
    digest = hashlib.sha256()
    try:
        with storage.opened(name) as file, bundle.open(STORAGE + name, "w", force_zip64=True) as member:
            while piece := file.read(storage.PIECE):
                digest.update(piece)
                member.write(piece)
    except storage.Missing:
        # An import that has ended meanwhile has removed its upload.
        if sha256:
            contents.problems.append(f"The file {name} is missing, and so is not in the backup.")
        return
    contents.count(name)
    if sha256 and digest.hexdigest() != sha256:
        contents.problems.append(f"The file {name} is damaged, and was copied as it is.")
