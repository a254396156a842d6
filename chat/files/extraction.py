"""Gets what a model can take from a file, in a child process that is capped in time and memory."""

import io
import json
import logging
import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import IO

from django.conf import settings

from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

READER = [sys.executable, "-P", "-m", "chat.files.readers"]
CPU_SECONDS = 30
WALL_SECONDS = 120
"""For a reader that hangs. It has a low priority, so on a busy machine it takes longer than its CPU time."""
MEMORY_BYTES = 1536 * 1024 * 1024
INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")
"""What the interpreter may need. The rest of the environment holds keys."""
SOURCE_CODE = re.compile(r"\.(txt|md|php|vue|svelte|astro|j2|jinja2?|erb|ejs|hbs|jsp|cshtml|tpl|twig)$", re.I)
"""Under such a name, a web page is wanted with its markup."""


@dataclass(frozen=True)
class Extracted:
    name: str
    kind: str
    media_type: str
    text: str
    """A document's text, or the `data:` URL of an image that was scaled down."""
    warnings: Sequence[str] = ()


def tidy_name(name: str) -> str:
    printable = "".join(filter(str.isprintable, PureWindowsPath(name).name))
    return printable.strip()[-200:] or "file"


def extract(name: str, file: IO[bytes]) -> Extracted:
    """Reads a file, whose kind is told by its content."""
    name, limit = tidy_name(name), settings.XSESSION_MAX_ATTACHMENT_BYTES
    if (size := file.seek(0, io.SEEK_END)) > limit:
        raise _too_large(name, size)
    file.seek(0)
    header, _, text = _run_reader(name, file.read(), limit).partition(b"\n")
    match json.loads(header):
        case {"unreadable": why}:
            raise _unreadable(name, why)
        case {"too_large": what, "size": size}:
            raise _too_large(f"{what} {name}", size)
        case found:
            return Extracted(name, found["kind"], found["media_type"], text.decode(), found["warnings"])


def _run_reader(name: str, data: bytes, limit: int) -> bytes:
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    too_slow = _unreadable(name, f"Reading it takes over {CPU_SECONDS} s. Attach it in parts.")
    try:
        ended = subprocess.run(
            [
                *READER,
                str(limit),
                str(CPU_SECONDS),
                str(MEMORY_BYTES),
                "1" if SOURCE_CODE.search(name) else "0",
            ],
            input=data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # parsers print what the file holds
            env=environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=WALL_SECONDS,
            start_new_session=True,  # Ctrl-C lets the server finish its requests
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise too_slow from None
    if ended.returncode == -signal.SIGXCPU:
        raise too_slow
    if ended.returncode:
        logger.warning("The reader of an upload ended with status %d", ended.returncode)
        raise _unreadable(name, "The program that reads it crashed. Save it again, or in another format.")
    return ended.stdout


def _unreadable(name: str, why: str) -> Refusal:
    return Refusal("attachment_unreadable", f"{name} cannot be read. {why}")


def _too_large(what: str, size: int) -> Refusal:
    limit = settings.XSESSION_MAX_ATTACHMENT_BYTES
    return Refusal(
        "attachment_too_large",
        f"{what} holds more than the limit of {limit:,} bytes (XSESSION_MAX_ATTACHMENT_BYTES).",
        status=413,
        extra={"size": size, "limit": limit},
    )
