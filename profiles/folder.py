"""The storage in a folder."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage

from profiles.files import sync_folder

SAVING, REPLACING = ".saving", ".replacing"
DRAFTS = (SAVING, REPLACING)
"""What a file's name ends in until it is whole. A draft that a crash left is deleted with its file."""


def final_name(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(DRAFTS) else name


class FolderStorage(FileSystemStorage):
    """As on S3, a file appears whole or not at all, and survives a power cut once it is saved."""

    def _save(self, name: str, content: Any) -> str:
        super().delete(name + SAVING)
        try:
            draft = Path(self.path(super()._save(name + SAVING, content)))  # type: ignore[misc]
        except BaseException:
            with suppress(OSError):
                super().delete(name + SAVING)
            raise
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        path = draft.replace(self.path(name))
        # Each folder above it may be new, the storage's own included.
        for folder in path.parents[: name.count("/") + 2]:
            with suppress(PermissionError):
                sync_folder(folder)
        return name

    def read_range(self, name: str, offset: int, size: int) -> tuple[bytes, object]:
        """Returns the bytes, and a version that changes when the file is replaced."""
        with self.open(name) as file:
            status = os.fstat(file.fileno())
            file.seek(offset)
            return bytes(file.read(size)), (status.st_ino, status.st_mtime_ns)

    def replace(self, name: str, write: Callable[[IO[bytes], IO[bytes]], None]) -> None:
        """Puts what `write(old, new)` makes in a file's place, unless the file is deleted meanwhile."""
        path, draft = Path(self.path(name)), Path(self.path(name + REPLACING))
        # The draft is made before the file is opened, which `delete` relies on.
        with _sole_use_of(draft) as new:
            try:
                with path.open("rb") as old:
                    status = os.fstat(old.fileno())
                    write(old, new)
                with suppress(PermissionError):
                    os.fchown(new.fileno(), status.st_uid, status.st_gid)
                    os.fchmod(new.fileno(), status.st_mode)
                new.flush()
                os.fsync(new.fileno())
                if not _is_at(new, draft):
                    raise FileNotFoundError(name)
                draft.replace(path)
            finally:
                if _is_at(new, draft):
                    draft.unlink(missing_ok=True)
        sync_folder(path.parent)

    def delete(self, name: str) -> None:
        """In this order, a `replace` under way either loses its draft, or has its result deleted."""
        for suffix in ("", *DRAFTS, ""):
            super().delete(name + suffix)


@contextmanager
def _sole_use_of(draft: Path) -> Iterator[IO[bytes]]:
    """Opens the draft, empty, once no other process is writing it."""
    while True:
        with os.fdopen(os.open(draft, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if _is_at(file, draft):
                file.truncate()
                yield file
                return


def _is_at(file: IO[bytes], path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False
