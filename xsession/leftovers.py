"""Removes the temporary files and folders of a process that was killed."""

import fcntl
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def mark_in_use(descriptor: int) -> None:
    """Call it before writing anything. The mark ends with the descriptor, however the process ends."""
    fcntl.flock(descriptor, fcntl.LOCK_EX)


def remove_abandoned(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            # An empty one may be just about to get its mark.
            if any(path.iterdir()) if path.is_dir() else path.stat().st_size:
                _remove_unless_marked(path)


def _remove_unless_marked(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    finally:
        os.close(descriptor)
