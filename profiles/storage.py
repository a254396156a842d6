"""Saves, reads and deletes files, in a folder or on S3: the storage named `archives` in `STORAGES`.

It holds archives, attached files and uploads that wait to be imported. Every failure is a `Refusal`.
"""

import errno
import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages

from profiles.files import sync_folder
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

PIECE = 1 << 20


class Missing(Refusal):
    """The storage works, and has no file of this name."""


class FolderStorage(FileSystemStorage):
    """A saved file survives a power cut, as an object does once S3 has accepted it."""

    def _save(self, name: str, content: Any) -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        path = Path(self.path(saved))
        with path.open("rb") as file:
            os.fsync(file.fileno())
        # Each folder above it may be new, the storage's own included.
        for folder in path.parents[: saved.count("/") + 2]:
            with suppress(PermissionError):
                sync_folder(folder)
        return saved

    def read_start(self, name: str, size: int) -> bytes:
        with self.open(name) as file:
            return bytes(file.read(size))


@contextmanager
def reporting() -> Iterator[None]:
    """Turns a storage's own errors, whose text may name a bucket or a path, into a `Refusal`."""
    try:
        yield
    except Refusal:
        raise
    except FileNotFoundError:
        message = "The archive's file is missing. An operator can bring it back from a backup."
        raise Missing("archive_missing", message, status=409) from None
    except Exception as error:
        logger.warning("The storage failed: %r", error)
        raise failure(error) from None


def failure(error: Exception) -> Refusal:
    if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}:
        return Refusal("disk_full", "The server's disk is full.", status=507)
    return Refusal("storage_error", "The server's storage failed. Its log says why.", status=503)


def scratch() -> IO[bytes]:
    """Opens a temporary file in the data folder. It has no name, so a crash leaves nothing."""
    return tempfile.TemporaryFile(dir=settings.XSESSION_DATA_DIR)


def save(name: str, content: IO[bytes]) -> None:
    """Stores a new file. An upload that has a temporary path is moved there, not copied."""
    with reporting():
        file = content if isinstance(content, File) else File(content)
        if (saved := storages["archives"].save(name, file)) != name:
            delete(saved)
            raise FileExistsError(name)


@contextmanager
def opened(name: str) -> Iterator[IO[bytes]]:
    with reporting(), storages["archives"].open(name) as file:
        yield file


def is_a_folder() -> bool:
    """Whether the storage is a folder, and not a bucket."""
    return isinstance(storages["archives"], FolderStorage)


def open_file(name: str) -> IO[bytes]:
    """Opens a file to read and to seek in. The caller closes it."""
    with reporting():
        file = storages["archives"].open(name)
        file.seek(0)  # On S3 this downloads it, so that any error comes now.
        return cast(IO[bytes], file)


def checksum(file: IO[bytes]) -> tuple[str, int]:
    """Returns the SHA-256 and the size of the whole file, and leaves it at its start."""
    digest, size = hashlib.sha256(), 0
    file.seek(0)
    while piece := file.read(PIECE):
        digest.update(piece)
        size += len(piece)
    file.seek(0)
    return digest.hexdigest(), size


def read_start(name: str, size: int) -> bytes:
    """Reads a file's first `size` bytes, at a cost that does not grow with the file."""
    with reporting():
        return cast(FolderStorage, storages["archives"]).read_start(name, size)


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
