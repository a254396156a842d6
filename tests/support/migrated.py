"""A data folder with an empty, migrated SQLite database. Migrating takes seconds, so test runs share one."""

import hashlib
import os
import tempfile
from contextlib import closing
from importlib import metadata
from pathlib import Path

from filelock import FileLock

from tests.support.stack import ROOT, Stack

APPS = ("archive", "chat", "profiles", "xsession")


def migrated_folder():
    """It is made again whenever a migration, the code that runs it, or a library that has some, changes."""
    sources = sorted(file for app in APPS for file in (ROOT / app).glob("**/migrations/0*.py"))
    sources += sorted(ROOT.glob("xsession/migration_*.py"))
    versions = [metadata.version(name) for name in ("django", "django-allauth")]
    digest = hashlib.sha256(repr([versions, [file.read_bytes() for file in sources]]).encode()).hexdigest()
    folder = Path(tempfile.gettempdir()) / f"xsession-migrated-{os.getuid()}-{digest[:16]}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory() as scratch, closing(Stack(Path(scratch))) as stack:
                migrated = stack.run("migrate")
                assert migrated.returncode == 0, migrated.stderr
                stack.data.rename(folder)
    return folder
