"""How a backup holds off moves and deletions: with a lock that ends with its process.

A look at the lock is enough. A file is deleted only after a commit has made it needless, so a backup
that starts after the look sees that commit too.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

LOCK = "backup.lock"


@contextmanager
def holding_off_moves() -> Iterator[None]:
    with (settings.XSESSION_DATA_DIR / LOCK).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def backup_is_running() -> bool:
    try:
        with (settings.XSESSION_DATA_DIR / LOCK).open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False
