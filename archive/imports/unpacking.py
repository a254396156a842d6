"""What an uploaded file holds, one item at a time, and always in the same order."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import IO, Any
from zipfile import BadZipFile

import zstandard

from archive.format import records
from archive.format.scanner import Scanner
from archive.imports.formats import Reader, claude, reader_for
from archive.imports.zip_members import ATTACHED, Member, Members, is_zip

OURS = re.compile(r'"format"\s*:\s*"xsession\.(archive|journal|export)"')
THROUGH_MANIFEST = re.compile(
    r"(^|/)(projects/[-0-9a-f]{36}/[-0-9a-f]{36}\.(original|txt)|sessions/[-0-9a-f]{36}\.ndjson)$"
)
"""The files of our projects and sessions."""
UNPACKABLE = (
    "This part of the ZIP is damaged, or has a password, or is packed by another method than Deflate."
)
LOOK = 1 << 20
MOST_STRANGERS = 1000
"""A file with this many objects and no conversation is something else, such as ChatGPT's feedback."""


@dataclass(frozen=True)
class Theirs:
    read: Reader
    item: dict[str, Any]


@dataclass(frozen=True)
class TheirProject:
    entry: dict[str, Any]
    """As our own export lists a project."""


@dataclass(frozen=True)
class Ours:
    """A journal or an archive. It can be read until the next item is asked for."""

    name: str
    file: IO[bytes]


@dataclass(frozen=True)
class Manifest:
    """The table of contents of one of our own exports."""

    content: Any
    folder: str
    """Where it lies in the ZIP, which the paths in it start from."""


@dataclass(frozen=True)
class Unreadable:
    name: str
    message: str


Item = Theirs | TheirProject | Ours | Manifest | Unreadable


class Unpacker:
    def __init__(self, file: IO[bytes], held: ExitStack) -> None:
        self._file, self.members = file, Members(file, held)
        self.progress: Callable[[], float] = lambda: 0

    def __iter__(self) -> Iterator[Item]:
        if is_zip(self._file):
            return self._from_zip()
        size = self._file.seek(0, io.SEEK_END)
        self.progress = lambda: self._file.tell() / max(size, 1)
        return _items(self._file, "The file")

    def _from_zip(self) -> Iterator[Item]:
        # Our manifest first, whatever order a repacking has left; then by name.
        members = sorted(
            filter(_may_hold_items, self.members.all),
            key=lambda member: (member.name != "xsession.json", member.path),
        )
        total, done = sum(member.size for member in members), 0
        for member in members:
            try:
                with member.open() as packed:
                    self.progress = partial(_share, done, packed, total)
                    for item in _items(packed, member.path):
                        member.used = True
                        yield item
            except BadZipFile:
                member.used = True
                yield Unreadable(member.path, UNPACKABLE)
            done += member.size


def _may_hold_items(member: Member) -> bool:
    return not (member.used or ATTACHED.search(member.path) or THROUGH_MANIFEST.search(member.path))


def _share(done: int, file: IO[bytes], total: int) -> float:
    return (done + (0 if file.closed else file.tell())) / max(total, 1)


def _items(file: IO[bytes], name: str) -> Iterator[Item]:
    file.seek(0)
    start = file.read(LOOK)
    file.seek(0)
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
        return Manifest(next(values), name[: name.rfind("/") + 1])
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
            elif project := claude.as_project(value):
                known = True
                strangers.append(TheirProject(project))
            else:
                strangers.append(
                    Unreadable(_title_of(value) or f"{name}, item {number}", "Its format is not supported.")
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


def _title_of(item: object) -> str:
    found = (item.get(name) for name in ("title", "name", "id", "uuid")) if isinstance(item, dict) else ()
    return next((title for title in found if title and isinstance(title, str)), "")


def name_of(item: Item) -> str:
    """Gives what an item is called in the account."""
    if isinstance(item, Ours | Unreadable):
        return item.name
    return _title_of(
        item.item if isinstance(item, Theirs) else item.entry if isinstance(item, TheirProject) else None
    )
