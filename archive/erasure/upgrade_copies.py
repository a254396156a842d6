"""The copies of the SQLite database that upgrades leave in the data folder, and their removal.

A copy holds text that people delete afterwards. So it expires, and whatever promises that text is in no
file of the data folder removes it at once.
"""

import logging
import re
import time
from pathlib import Path

from django.conf import settings

from chat import runtime
from chat.jobs import periodic

logger = logging.getLogger(__name__)

NAME = re.compile(r"before-upgrade-\d+\.sqlite3(\.enc)?")
DAY = 24 * 3600


def path_for(migrations: int) -> Path:
    """Names a copy by its number of applied migrations, so that a later state never replaces an earlier."""
    suffix = ".enc" if settings.XSESSION_ENCRYPT_FILES else ""
    return settings.XSESSION_DATA_DIR / f"before-upgrade-{migrations}.sqlite3{suffix}"


def copies() -> list[Path]:
    return sorted(path for path in settings.XSESSION_DATA_DIR.iterdir() if NAME.fullmatch(path.name))


def remove_all() -> None:
    for path in copies():
        _remove(path, "it holds text that was erased or deleted since")


def remove_expired() -> None:
    for path in copies():
        if time.time() - path.stat().st_mtime > settings.XSESSION_UPGRADE_COPY_DAYS * DAY:
            _remove(path, "it is older than XSESSION_UPGRADE_COPY_DAYS")


def _remove(path: Path, reason: str) -> None:
    path.unlink(missing_ok=True)
    logger.warning("Removed %s, the database from before an upgrade: %s.", path, reason)


periodic.register(lambda: runtime.in_background(remove_expired), seconds=3600)
