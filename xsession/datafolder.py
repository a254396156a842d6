"""The data folder: where it is, and the files in it that the settings read."""

import os
import secrets
from pathlib import Path

import platformdirs
from django.core.exceptions import ImproperlyConfigured

from profiles.files import write_private

SECRET = "django-secret"
ADDRESS = "address"


def path() -> Path:
    chosen = os.environ.get("XSESSION_DATA_DIR", "").strip()
    return Path(chosen or platformdirs.user_data_dir("xsession")).expanduser().resolve()


def read(name: str) -> str:
    file = path() / name
    return file.read_text(encoding="utf-8-sig").strip() if file.is_file() else ""


def create() -> None:
    try:
        path().mkdir(mode=0o700, parents=True, exist_ok=True)
        if not read(SECRET):
            write_private(path() / SECRET, secrets.token_urlsafe(48) + "\n", replace=False)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use the data folder {path()}: {error.strerror}. Set XSESSION_DATA_DIR to a writable one."
        ) from None
