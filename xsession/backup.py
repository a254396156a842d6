"""The one-process mode's data as one ZIP file, and back. docs/backup.md has the procedure."""

import hashlib
import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from django.conf import settings
from django.db import connection
from django.utils import timezone

from archive.moves.verification import relied_on
from profiles import keyring, storage
from profiles.backup_lock import holding_off_moves
from profiles.files import sync_folder
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants
from xsession import datafolder

MANIFEST, DATABASE, ARCHIVES = "backup.json", "xsession.sqlite3", "archives/"
HEADER = {"format": "xsession.backup", "version": 1}
STAGING = ".backup-"


@dataclass
class Contents:
    archives: int = 0
    has_keys: bool = False
    problems: list[str] = field(default_factory=list)


def make_backup(target: Path) -> Contents:
    """`target` appears whole or not at all, and only its owner may read it."""
    database = _database()
    if not database.is_file():
        raise _refused(f"There is no database at {database}. Set XSESSION_DATA_DIR to the server's folder.")
    if target.exists():
        raise _refused(f"{target} exists. Name a new file, or a folder.")
    with _explaining(f"Cannot write the backup {target}"), _staging(target.parent) as staging:
        draft = staging / "backup.zip"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w") as bundle:
            contents = _fill(bundle, staging / DATABASE)
        with zipfile.ZipFile(draft) as bundle:
            if name := bundle.testzip():
                raise zipfile.BadZipFile(f"{name} was not read back as it was written")
        _put(draft, target)
    return contents


def restore_backup(source: Path) -> Contents:
    """The database is put in place last, so a folder that has one has everything."""
    folder, database = settings.XSESSION_DATA_DIR, _database()
    for taken in (database, Path(f"{database}-wal")):
        if taken.exists():
            raise _refused(f"{taken} exists. Set XSESSION_DATA_DIR to an empty folder.")
    with (
        _explaining(f"Cannot restore {source}"),
        zipfile.ZipFile(source) as bundle,
        _staging(folder) as staging,
    ):
        names = _checked_names(bundle)
        for name in names:
            bundle.extract(name, staging)
        keys = staging / keyring.key_file().name
        if keyring.key_file().exists() and (
            not keys.exists() or keys.read_bytes() != keyring.key_file().read_bytes()
        ):
            raise _refused(f"{keyring.key_file()} exists. Set XSESSION_DATA_DIR to an empty folder.")
        contents = Contents(has_keys=keys.exists())
        for name in names:
            if name.startswith(ARCHIVES):
                _restore_archive(name.removeprefix(ARCHIVES), staging / name)
                contents.archives += 1
        for name in _small_files():
            if name in names:
                _put(staging / name, folder / name)
        _put(staging / DATABASE, database)
    return contents


def _fill(bundle: zipfile.ZipFile, snapshot: Path) -> Contents:
    contents = Contents()
    bundle.writestr(MANIFEST, json.dumps(HEADER | {"created_at": timezone.now().isoformat()}))
    with holding_off_moves():
        connection.ensure_connection()
        with closing(sqlite3.connect(snapshot)) as copy:
            # In one step it is one read transaction, which writers do not wait for.
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
            with all_tenants():
                query, parameters = relied_on().values_list("file", "sha256").query.sql_with_params()
            needed = dict(copy.execute(query.replace("%s", "?"), parameters).fetchall())
        for name, sha256 in needed.items():
            if not storage.exists(name):
                contents.problems.append(f"The archive {name} is missing, and so is not in the backup.")
                continue
            with storage.opened(name) as file:
                if _add(bundle, ARCHIVES + name, file) != sha256:
                    contents.problems.append(f"The archive {name} is damaged, and was copied as it is.")
            contents.archives += 1
    bundle.write(snapshot, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
    # After the database: the key file only gains keys, so it has all that the snapshot needs.
    for name in _small_files():
        if (path := settings.XSESSION_DATA_DIR / name).exists():
            bundle.write(path, name)
    contents.has_keys = keyring.uses_file() and keyring.key_file().exists()
    return contents


def _add(bundle: zipfile.ZipFile, name: str, file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    with bundle.open(name, "w", force_zip64=True) as member:
        while piece := file.read(storage.PIECE):
            digest.update(piece)
            member.write(piece)
    return digest.hexdigest()


def _checked_names(bundle: zipfile.ZipFile) -> list[str]:
    names = [name for name in bundle.namelist() if not name.endswith("/")]
    header = json.loads(bundle.read(MANIFEST)) if {MANIFEST, DATABASE} <= set(names) else None
    if not isinstance(header, dict) or header.get("format") != HEADER["format"]:
        raise _refused("This is not a file that `xsession backup` wrote.")
    if header.get("version") != HEADER["version"]:
        raise _refused("This backup is of another version. A newer xsession may read it.")
    if any(name.startswith("/") or "//" in name or ".." in PurePosixPath(name).parts for name in names):
        raise _refused("This backup names a file outside its folder.")
    return names


def _restore_archive(name: str, path: Path) -> None:
    if storage.exists(name):
        with storage.opened(name) as there, path.open("rb") as ours:
            if hashlib.file_digest(there, "sha256").digest() == hashlib.file_digest(ours, "sha256").digest():  # type: ignore[arg-type]
                return
        # Left by a restore that was cut: no name is ever used for two contents.
        storage.delete(name)
    with path.open("rb") as file:
        storage.save(name, file)
    path.unlink()


def _small_files() -> list[str]:
    return [datafolder.SECRET, keyring.key_file().name]


def _database() -> Path:
    if connection.vendor != "sqlite":
        raise _refused("This command is for SQLite. docs/backup.md gives the procedure for PostgreSQL.")
    return Path(connection.settings_dict["NAME"])


def _put(draft: Path, path: Path) -> None:
    draft.chmod(0o600)
    shutil.move(draft, path)
    with path.open("rb") as file:
        os.fsync(file.fileno())
    sync_folder(path.parent)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=STAGING, dir=folder) as name:
        yield Path(name)


@contextmanager
def _explaining(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refused(f"{what}: {error.strerror or error}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
        sqlite3.Error,
    ) as error:
        raise _refused(f"{what}: {error}.") from None


def _refused(message: str) -> Refusal:
    return Refusal("backup_failed", message)
