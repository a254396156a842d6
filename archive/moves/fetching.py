"""Getting an archive's file from the storage."""

import hashlib
from contextlib import suppress
from typing import IO

from archive.format.document import damaged
from archive.models import Archive
from profiles import storage


def fetch(archive: Archive) -> IO[bytes]:
    """Copies the file to the data folder, and checks its checksum. The caller closes it."""
    digest, size = hashlib.sha256(), 0
    with storage.opened(archive.file) as file:
        copy = storage.scratch()
        try:
            while size <= archive.size and (piece := file.read(storage.PIECE)):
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
