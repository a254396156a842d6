"""Archive files, through the storage named `archives` in Django's `STORAGES`."""

import errno
import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages

from archive.format.document import damaged
from archive.models import Archive
from profiles.files import sync_folder
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

PIECE = 1 << 20


class SyncedStorage(FileSystemStorage):
    """A saved file survives a power cut, as an object does once S3 has accepted it."""

    def _save(self, name: str, content: Any) -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        path = Path(self.path(saved))
        with path.open("rb") as file:
            os.fsync(file.fileno())
        # The tenant's folder, and the storage's own, may both be new.
        for folder in path.parents[:3]:
            with suppress(PermissionError):
                sync_folder(folder)
        return saved


@contextmanager
def reporting() -> Iterator[None]:
    """Each kind of storage has errors of its own, whose text may name a bucket or a path."""
    try:
        yield
    except Refusal:
        raise
    except FileNotFoundError:
        message = "The archive's file is missing. An operator can bring it back from a backup."
        raise Refusal("archive_missing", message, status=409) from None
    except Exception as error:
        logger.warning("The archive storage failed: %r", error)
        raise failure(error) from None


def failure(error: Exception) -> Refusal:
    if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}:
        return Refusal("disk_full", "The server's disk is full.", status=507)
    return Refusal("storage_error", "The server's storage failed. Its log says why.", status=503)


def scratch() -> IO[bytes]:
    """It has no name, so a crash leaves nothing. The system's own temporary folder may be in memory."""
    return tempfile.TemporaryFile(dir=settings.XSESSION_DATA_DIR)


def save(name: str, content: IO[bytes]) -> None:
    with reporting():
        if (saved := storages["archives"].save(name, File(content))) != name:
            delete(saved)
            raise FileExistsError(name)


@contextmanager
def opened(name: str) -> Iterator[IO[bytes]]:
    with reporting(), storages["archives"].open(name) as file:
        yield file


def fetch(archive: Archive) -> IO[bytes]:
    """A local copy of the file, which has the recorded checksum. The caller closes it."""
    digest, size = hashlib.sha256(), 0
    with opened(archive.file) as file:
        copy = scratch()
        try:
            while size <= archive.size and (piece := file.read(PIECE)):
                digest.update(piece)
                size += copy.write(piece)
            if digest.hexdigest() != archive.sha256:
                raise damaged("its checksum is not the one recorded when it was written.")
            copy.seek(0)
        except BaseException:
            with suppress(OSError):
                copy.close()
            raise
    return copy


def delete(name: str) -> None:
    with reporting():
        storages["archives"].delete(name)


def exists(name: str) -> bool:
    with reporting():
        return storages["archives"].exists(name)


def names(folder: str = "") -> Iterator[str]:
    folders: list[str] = []
    files: list[str] = []
    with reporting(), suppress(FileNotFoundError):
        folders, files = storages["archives"].listdir(folder)
    yield from (folder + name for name in sorted(files))
    for name in sorted(folders):
        yield from names(f"{folder}{name}/")
