"""The conversations in an uploaded file, one at a time, and always in the same order."""

import io
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

import zstandard
from django.conf import settings

from archive.format import records
from archive.format.scanner import Scanner
from archive.imports.formats import Reader, reader_for
from profiles import storage
from profiles.tenants.errors import Refusal

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
OURS = re.compile(r'"format"\s*:\s*"xsession\.(archive|journal|export)"')
PASSED_OVER = re.compile(r"__MACOSX/|(^|/)projects/[-0-9a-f]{36}/[-0-9a-f]{36}\.(original|txt)$")
"""Finder's notes, and the files of our projects, which are read through the manifest."""
LOOK = 1 << 20
MOST_STRANGERS = 1000
"""A file with this many objects and no conversation is something else, such as ChatGPT's feedback."""
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@dataclass(frozen=True)
class Theirs:
    read: Reader
    item: dict[str, Any]


@dataclass(frozen=True)
class Ours:
    """A journal or an archive. It can be read until the next item is asked for."""

    name: str
    file: IO[bytes]


@dataclass(frozen=True)
class Manifest:
    """The table of contents of one of our own exports."""

    content: Any
    open_member: Callable[[str], IO[bytes]] | None = None
    """Opens a member of the same ZIP, by its name beside the manifest. Raises `KeyError` if there is none."""


@dataclass(frozen=True)
class Unreadable:
    name: str
    message: str


Item = Theirs | Ours | Manifest | Unreadable


def check_size(file: IO[bytes]) -> None:
    """Refuses a file that is too large, packed or unpacked. A ZIP's member gives no more than it declares."""
    if _start(file, 4) in ZIP:
        try:
            check_import_size(sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
        except ZIP_ERRORS:
            raise Refusal(
                "import_unreadable", "This ZIP is damaged or incomplete. Download it again."
            ) from None
    check_import_size(file.seek(0, io.SEEK_END))


class Unpacker:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._unpacked = file, 0
        self.progress: Callable[[], float] = lambda: 0

    def __iter__(self) -> Iterator[Item]:
        if _start(self._file, 4) in ZIP:
            return self._members(self._file, nested=False)
        size = self._file.seek(0, io.SEEK_END)
        self.progress = lambda: self._file.tell() / max(size, 1)
        return _items(self._file, "The file")

    def _members(self, file: IO[bytes], *, nested: bool) -> Iterator[Item]:
        with zipfile.ZipFile(file) as bundle:
            # Our manifest first, whatever order a repacking has left; then by name.
            members = sorted(
                (
                    member
                    for member in bundle.infolist()
                    if not member.is_dir() and not PASSED_OVER.search(member.filename)
                ),
                key=lambda member: (not member.filename.endswith("xsession.json"), member.filename),
            )
            total, done = sum(member.file_size for member in members), 0
            check_import_size(unpacked := self._unpacked + total)
            self._unpacked = unpacked
            for member in members:
                try:
                    with _opened(bundle, member) as packed:
                        if not nested:
                            self.progress = partial(_share, done, packed, total)
                        yield from self._member(bundle, member.filename, packed, nested=nested)
                except ZIP_ERRORS:
                    yield Unreadable(member.filename, "This part of the ZIP is damaged, or has a password.")
                done += member.file_size

    def _member(self, bundle: zipfile.ZipFile, name: str, file: IO[bytes], *, nested: bool) -> Iterator[Item]:
        if _start(file, 4) not in ZIP:
            folder = name[: name.rfind("/") + 1]
            for item in _items(file, name):
                if isinstance(item, Manifest):
                    item = replace(item, open_member=lambda other: bundle.open(folder + other))
                yield item
        elif not nested and name.lower().endswith(".zip"):
            # A ZIP is read by jumping about in it, which a packed member is too slow for.
            with storage.scratch() as copy:
                shutil.copyfileobj(file, copy)
                yield from self._members(copy, nested=True)


def _opened(bundle: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """Opens a member once it has been read to its end, since only then is its checksum checked."""
    with bundle.open(member) as packed:
        while packed.read(storage.PIECE):
            pass
    return bundle.open(member)


def _share(done: int, file: IO[bytes], total: int) -> float:
    return (done + (0 if file.closed else file.tell())) / max(total, 1)


def check_import_size(size: int) -> None:
    if size > (limit := settings.XSESSION_MAX_IMPORT_BYTES):
        message = (
            f"Packed or unpacked, the file is above the limit of {limit:,} bytes (XSESSION_MAX_IMPORT_BYTES)."
        )
        raise Refusal("import_too_large", message, status=413, extra={"size": size, "limit": limit})


def _start(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def _items(file: IO[bytes], name: str) -> Iterator[Item]:
    start = _start(file, LOOK)
    encoding = json.detect_encoding(start)
    opening = start.decode(encoding, errors="replace").lstrip()
    ours = OURS.search(opening) if opening.startswith("{") else None
    if start.startswith(zstandard.FRAME_HEADER) or (ours and ours[1] != "export"):
        yield Ours(name, file)
    elif opening.startswith(("{", "[")):
        text = io.TextIOWrapper(file, encoding=encoding, errors="replace")
        try:
            values = (
                _lines(text)
                if _is_one_a_line(opening)
                else Scanner(text.read, largest=records.largest_record()).items()
            )
            yield from (_manifest(values, name),) if ours else _conversations(values, name)
        finally:
            if not file.closed:
                text.detach()


def _manifest(values: Iterator[Any], name: str) -> Item:
    try:
        return Manifest(next(values))
    except ValueError as error:
        return Unreadable(name, f"The list of projects and prompts cannot be read: {error}.")


def _is_one_a_line(opening: str) -> bool:
    """The first line of an indented document does not close its object."""
    first, newline, _ = opening.partition("\n")
    return first.startswith("{") and (not newline or first.rstrip().endswith("}"))


def _lines(text: io.TextIOWrapper) -> Iterator[Any]:
    largest = records.largest_record()
    for line in iter(lambda: text.readline(largest), ""):
        if len(line) == largest:
            raise ValueError(f"no record ends within {largest:,} characters")
        try:
            if line.strip():
                yield json.loads(line)
        except (ValueError, RecursionError):
            yield None


def _conversations(values: Iterator[Any], name: str) -> Iterator[Item]:
    """An export has other files beside its conversations. Only a file with some can have bad ones."""
    strangers: list[Item] = []
    known, number = False, 0
    value: Any = {}
    try:
        for number, value in enumerate(values, 1):
            if read := reader_for(value):
                known = True
                strangers.append(Theirs(read, value))
            else:
                strangers.append(
                    Unreadable(
                        title_of(value) or f"{name}, item {number}", "It has no messages that can be read."
                    )
                )
            if known:
                yield from strangers
                strangers.clear()
            elif number > MOST_STRANGERS:
                return
        if value is None and not known:
            raise ValueError("it is not valid JSON, or was cut short")
    except ValueError as error:
        if known or name == "The file" or "conversations" in name:
            what = f"Nothing after item {number}" if known else "Nothing"
            yield Unreadable(name, f"{what} can be read: {error}.")


def title_of(item: object) -> str:
    found = (item.get(name) for name in ("title", "name", "id", "uuid")) if isinstance(item, dict) else ()
    return next((title for title in found if title and isinstance(title, str)), "")
