"""Keeps a large request's body on disk once, in the data folder, from the socket to the storage."""

import errno
import io
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, StopFutureHandlers

from xsession import leftovers

PREFIX = ".upload-"
KEPT_FREE = 256 << 20
"""Uploads leave this much of the disk, or a twentieth of a small one, to the database."""


class Spool(io.BufferedRandom):
    """A body's file. It has a name, so that the storage can take it by renaming; closing removes it."""

    def __init__(self) -> None:
        descriptor, name = tempfile.mkstemp(prefix=PREFIX, dir=settings.XSESSION_DATA_DIR)
        self.path = Path(name)
        super().__init__(io.FileIO(descriptor, "r+"))
        leftovers.mark_in_use(descriptor)

    def write(self, data: Any) -> int:
        disk = shutil.disk_usage(self.path.parent)
        if disk.free - len(data) < min(KEPT_FREE, disk.total // 20):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return super().write(data)

    def close(self) -> None:
        if hasattr(self, "path"):
            self.path.unlink(missing_ok=True)
            # What could not be written to a full disk is not wanted now.
            with suppress(OSError):
                super().close()


def remove_abandoned_spools() -> None:
    leftovers.remove_abandoned(settings.XSESSION_DATA_DIR.glob(f"{PREFIX}*"))


class SpooledUpload(UploadedFile):
    file: IO[bytes]

    def temporary_file_path(self) -> str:
        return self.file.name


class InPlaceUploadHandler(FileUploadHandler):
    """Writes a multipart body's first file over the start of the spool, behind where Django's parser reads.

    Django's own handler would copy it into a second file.
    """

    _upload: SpooledUpload | None = None
    _receiving = False

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        spool = getattr(self.request, "body_file", None)
        if self._upload is None and isinstance(spool, Spool):
            self._receiving = True
            self._upload = SpooledUpload(
                spool.path.open("r+b"), self.file_name, self.content_type, 0, self.charset
            )
            raise StopFutureHandlers

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes | None:
        if not (self._upload and self._receiving):
            return raw_data
        self._upload.file.write(raw_data)
        return None

    def file_complete(self, file_size: int) -> UploadedFile | None:
        if not (self._upload and self._receiving):
            return None
        self._receiving = False
        self._upload.size = file_size
        return self._upload

    def upload_complete(self) -> None:
        # Not sooner: the parts after the file are still to be read from the spool.
        if self._upload:
            self._upload.file.truncate(self._upload.size)
            self._upload.file.seek(0)
