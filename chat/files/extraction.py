"""Gets what a model can take from a file, in a child process that is capped in time and memory."""

import io
import json
import logging
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import IO

from django.conf import settings

from chat.files import child_process
from chat.files.readers import image
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

READER = [sys.executable, "-P", "-m", "chat.files.readers"]
CPU_SECONDS = 30
WALL_SECONDS = 120
"""For a reader that hangs. It has a low priority, so on a busy machine it takes longer than its CPU time."""
MEMORY_BYTES = 1536 * 1024 * 1024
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


def check_size(name: str, file: IO[bytes]) -> int:
    """Returns the file's size, unless it is above the limit."""
    if (size := file.seek(0, io.SEEK_END)) > settings.XSESSION_MAX_ATTACHMENT_BYTES:
        raise _too_large(name, size)
    return size


def may_be_picture(file: IO[bytes]) -> bool:
    file.seek(0)
    return bool(image.SIGNATURE.match(file.read(16)))


def extract(name: str, file: IO[bytes]) -> Extracted:
    """Reads a file, whose kind is told by its content."""
    if found := extract_within(name, file, seconds=WALL_SECONDS):
        return found
    raise _too_slow(tidy_name(name))


def extract_within(name: str, file: IO[bytes], *, seconds: float) -> Extracted | None:
    """Like `extract`, but gives up after so many seconds, and then returns None."""
    check_size(name := tidy_name(name), file)
    file.seek(0)
    keep_markup = int(bool(SOURCE_CODE.search(name)))
    arguments = (settings.XSESSION_MAX_ATTACHMENT_BYTES, CPU_SECONDS, MEMORY_BYTES, keep_markup)
    try:
        answer = child_process.run([*READER, *map(str, arguments)], file.read(), seconds=seconds)
    except child_process.TimedOut:
        return None
    except child_process.TooSlow:
        raise _too_slow(name) from None
    except child_process.Crashed as crash:
        logger.warning("The reader of an upload ended with status %s", crash)
        why = "The program that reads it crashed. Save it again, or in another format."
        raise _unreadable(name, why) from None
    header, _, text = answer.partition(b"\n")
    match json.loads(header):
        case {"unreadable": why}:
            raise _unreadable(name, why)
        case {"too_large": what, "size": size}:
            raise _too_large(f"{what} {name}", size)
        case found:
            return Extracted(name, found["kind"], found["media_type"], text.decode(), found["warnings"])


def _too_slow(name: str) -> Refusal:
    return _unreadable(name, f"Reading it takes over {CPU_SECONDS} s. Attach it in parts.")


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
