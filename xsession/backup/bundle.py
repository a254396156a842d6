"""What a backup's ZIP file holds, and what making and restoring one share."""

import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psycopg
from django.db import Error as DjangoDatabaseError

from profiles import keyring
from profiles.files import sync_folder
from profiles.tenants.errors import Refusal
from xsession import datafolder, leftovers

MANIFEST = "backup.json"
SQLITE_FILE = "xsession.sqlite3"
TABLES = "tables/"
"""PostgreSQL's rows, a member for each table. The manifest's `postgresql` lists their columns."""
STORAGE = "archives/"
"""The storage's files, under their own names and as they are stored."""
ENCRYPTED_AS = "backup"
"""The name in an encrypted backup's header, so that the file itself can be renamed."""
HEADER = {"format": "xsession.backup", "version": 1}
STAGING = ".backup-"


@dataclass
class Contents:
    archives: int = 0
    files: int = 0
    has_keys: bool = False
    key: str = ""
    """The id of the key that the backup is encrypted with."""
    has_encrypted_files: bool = False
    file_keys: set[str] = field(default_factory=set)
    """The ids of the keys that the stored files in it need, but for any that was lost already."""
    problems: list[str] = field(default_factory=list)

    def count(self, name: str) -> None:
        if name.endswith(".json.zst"):
            self.archives += 1
        else:
            self.files += 1

    def __str__(self) -> str:
        return f"Archives: {self.archives:,}. Files: {self.files:,}."


def secret_files() -> list[str]:
    return [datafolder.SECRET, keyring.key_file().name]


def put(draft: Path, path: Path) -> None:
    """Gives a finished file its name, for its owner only, so that it survives a power cut."""
    draft.chmod(0o600)
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    shutil.move(draft, path)
    sync_folder(path.parent)


def remove_abandoned_staging(folder: Path) -> None:
    leftovers.remove_abandoned(folder.glob(f"{STAGING}*"))


@contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    remove_abandoned_staging(folder)
    with tempfile.TemporaryDirectory(prefix=STAGING, dir=folder) as name:
        descriptor = os.open(name, os.O_RDONLY)
        try:
            leftovers.mark_in_use(descriptor)
            yield Path(name)
        finally:
            os.close(descriptor)


@contextmanager
def explaining(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise refused(f"{what}: {error.strerror or error}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
        sqlite3.Error,
        psycopg.Error,
        DjangoDatabaseError,
    ) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise refused(f"{what}: {reason}.") from None


def refused(message: str) -> Refusal:
    return Refusal("backup_failed", message)
