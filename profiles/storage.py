"""Saves, reads and deletes files, in a folder or on S3: the storage named `archives` in `STORAGES`.

It holds archives, attached files and uploads that wait to be imported. Every failure is a `Refusal`.
With `XSESSION_ENCRYPT_FILES`, what is saved is encrypted. Whatever the setting, both kinds are read.
"""

import errno
import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages

from profiles import encrypted, keyring
from profiles.folder import FolderStorage
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

PIECE = 1 << 20
RANGE_ATTEMPTS = 3


class Missing(Refusal):
    """The storage works, and has no file of this name."""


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
    """Stores a new file. Unless it is to be encrypted, an upload that has a temporary path is moved there."""
    with reporting():
        if not (key := _key_for(content, keyring.newest_id() if settings.XSESSION_ENCRYPT_FILES else "")):
            save_as_stored(name, content)
            return
        with scratch() as file:
            _write(content, file, name, key)
            save_as_stored(name, file)


def save_as_stored(name: str, content: IO[bytes]) -> None:
    """Stores the very bytes that `opened_as_stored` gave."""
    with reporting():
        file = content if isinstance(content, File) else File(content)
        if (saved := _backend().save(name, file)) != name:
            delete(saved)
            raise FileExistsError(name)


@contextmanager
def opened(name: str) -> Iterator[IO[bytes]]:
    with reporting(), open_file(name) as file:
        yield file


@contextmanager
def opened_as_stored(name: str) -> Iterator[IO[bytes]]:
    """Opens a file without decrypting it."""
    with reporting(), _backend().open(name) as file:
        yield file


def is_a_folder() -> bool:
    """Whether the storage is a folder, and not a bucket."""
    return isinstance(storages["archives"], FolderStorage)


def open_file(name: str) -> IO[bytes]:
    """Opens a file to read and to seek in. The caller closes it. On S3 it is downloaded now."""
    with reporting():
        return encrypted.plain(_backend().open(name), name)


def key_of(name: str) -> str:
    """Returns the id of the key that a file needs, or "" if it needs none."""
    with reporting():
        id = encrypted.key_id(_backend().read_range(name, 0, encrypted.MARK_BYTES)[0])
    return "" if id == encrypted.NO_KEY else id


def rewrite(name: str, key: str) -> None:
    """Encrypts a file with this key, or with "" makes it plain. It raises `Missing` if that was deleted."""

    def write(old: IO[bytes], new: IO[bytes]) -> None:
        with encrypted.plain(old, name) as content:
            expected = checksum(content)
            _write(content, new, name, _key_for(content, key))
        new.flush()
        # The old file may be the only copy, so the new one is read back first.
        with open(new.fileno(), "rb", closefd=False) as again, encrypted.plain(again, name) as written:
            if checksum(written) != expected:
                raise OSError(f"{name} was not read back as it was written")

    with reporting():
        _backend().replace(name, write)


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
    return read_range(name, 0, size)


def read_range(name: str, offset: int, size: int) -> bytes:
    """Reads `size` bytes, or fewer at the file's end, at a cost that does not grow with the file.

    `offset` must be inside the file: an encrypted one that ends before it is taken to be cut short.
    """
    with reporting():
        backend = _backend()
        if offset == 0:
            start, _ = backend.read_range(name, 0, encrypted.stored_bytes_for(size))
            return encrypted.plain_start(start, name, size)
        for _attempt in range(RANGE_ATTEMPTS):
            start, version = backend.read_range(name, 0, encrypted.OPENING_BYTES)
            stored, same_version = backend.read_range(name, *encrypted.stored_range(start, offset, size))
            # A rotation of the keys may replace the file between the two reads.
            if version == same_version:
                return encrypted.plain_range(start, stored, name, offset, size)
        raise OSError(f"{name} changed each time that it was read")


def delete(name: str) -> None:
    with reporting():
        _backend().delete(name)


def remove_empty_folders(folder: str) -> None:
    """Removes a folder and those in it, as far as they hold no file. A bucket has none."""
    if is_a_folder():
        for path, _, _ in os.walk(_backend().path(folder), topdown=False):
            with suppress(OSError):
                Path(path).rmdir()


def exists(name: str) -> bool:
    with reporting():
        return _backend().exists(name)


def names(folder: str = "") -> Iterator[str]:
    folders: list[str] = []
    files: list[str] = []
    with reporting(), suppress(FileNotFoundError):
        folders, files = _backend().listdir(folder)
    yield from (folder + name for name in sorted(files))
    for name in sorted(folders):
        yield from names(f"{folder}{name}/")


def _backend() -> FolderStorage:
    """The folder, or a `BucketStorage`, which has the same methods."""
    return cast(FolderStorage, storages["archives"])


def _key_for(content: IO[bytes], wanted: str) -> str:
    """Content that looks encrypted is never stored bare: reading it would decrypt it."""
    return wanted or (encrypted.NO_KEY if encrypted.key_id_of(content) else "")


def _write(content: IO[bytes], target: IO[bytes], name: str, key: str) -> None:
    content.seek(0)
    if not key:
        shutil.copyfileobj(content, target, PIECE)
        return
    writer = encrypted.Writer(target, name, key)
    shutil.copyfileobj(content, writer, PIECE)
    writer.finish()
