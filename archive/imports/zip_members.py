"""The files in an uploaded ZIP, and in the ZIPs that it holds. It remembers which of them were used."""

import bisect
import errno
import io
import json
import re
import shutil
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from django.conf import settings

from archive.imports.foreign import members, text
from profiles import storage
from profiles.tenants.errors import Refusal

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_DAMAGE = (zlib.error, struct.error, EOFError, RuntimeError, ValueError, OverflowError)
ATTACHED = re.compile(r"(^|/)file[-_][0-9A-Za-z]{20}[^/]*$")
"""A file of one of ChatGPT's messages. Whatever it holds, it is no part of the export's own data."""
ASSET_NAMES = "conversation_asset_file_names.json"
NO_CONTENT = re.compile(
    rf"__MACOSX/|(^|/)(\.DS_Store|Thumbs\.db|chat\.html|export_manifest\.json|{ASSET_NAMES})$"
)
"""A file manager's notes, tables of contents, and ChatGPT's page, which repeats the conversations."""


@contextmanager
def _unpacking() -> Iterator[None]:
    """Raises `BadZipFile` for each of the errors with which `zipfile` meets damage or a password."""
    try:
        yield
    except _DAMAGE as error:
        raise zipfile.BadZipFile from error
    except OSError as error:
        if error.errno != errno.EINVAL:  # a seek to a bad offset; any other error is the disk's
            raise
        raise zipfile.BadZipFile from error


def _open(bundle: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    """Opens a member. `zipfile` unpacks bzip2 and LZMA with no limit on memory, so those are refused."""
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    return bundle.open(info)


@dataclass(eq=False)
class Member:
    bundle: zipfile.ZipFile
    info: zipfile.ZipInfo
    path: str
    used: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def size(self) -> int:
        return self.info.file_size

    def open(self) -> IO[bytes]:
        """Opens it once it has been read to its end, since only then is its checksum checked."""
        with _unpacking(), _open(self.bundle, self.info) as packed:
            while packed.read(storage.PIECE):
                pass
        return self.bundle.open(self.info)

    def read(self, largest: int) -> bytes | None:
        """Gives its bytes, unless it is larger than that, or damaged."""
        with suppress(zipfile.BadZipFile), _unpacking(), _open(self.bundle, self.info) as packed:
            return packed.read(self.size + 1) if self.size <= largest else None
        return None


class Members:
    """Empty for an upload that is no ZIP."""

    def __init__(self, file: IO[bytes], held: ExitStack) -> None:
        self._held, self._unpacked = held, 0
        self.all = list(self._listed(file)) if is_zip(file) else []
        self._by_path = {member.path: member for member in self.all}
        self._by_name = sorted(self.all, key=lambda member: member.name)

    def _listed(self, file: IO[bytes], inside: str = "") -> Iterator[Member]:
        bundle = self._held.enter_context(zipfile.ZipFile(file))
        self._unpacked += sum(info.file_size for info in bundle.infolist())
        check_import_size(self._unpacked)
        for info in bundle.infolist():
            if (path := info.filename.replace("\\", "/")).endswith("/"):
                continue
            member = Member(bundle, info, inside + path, used=bool(NO_CONTENT.search(path)))
            if not inside and path.lower().endswith(".zip") and not (member.used or ATTACHED.search(path)):
                with suppress(zipfile.BadZipFile), _unpacking(), _open(bundle, info) as packed:
                    # A ZIP is read by jumping about in it, which a packed member is too slow for.
                    shutil.copyfileobj(packed, copy := self._held.enter_context(storage.scratch()))
                    yield from list(self._listed(copy, f"{path}/"))
                    member.used = True
            yield member

    def at(self, path: str) -> Member | None:
        """Finds a member by its path, and marks it as used."""
        if member := self._by_path.get(path):
            member.used = True
        return member

    def with_id(self, id: str) -> Member | None:
        """Finds the member whose name is a file's id, or begins with it, and marks it as used."""
        if not id:
            return None
        first = bisect.bisect_left(self._by_name, id, key=lambda member: member.name)
        # Both signs that may follow an id sort before every letter and digit.
        last = bisect.bisect_left(self._by_name, f"{id}/", key=lambda member: member.name)
        for member in self._by_name[first:last]:
            member.used = True
        return self._by_name[first] if first < last else None

    def name_of(self, member: Member, id: str) -> str:
        """Finds the name that a file had before it was stored under its id."""
        rest = member.name.removeprefix(id)
        return self._asset_names.get(member.name) or (rest[1:] if rest.startswith("-") else member.name)

    @cached_property
    def _asset_names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for member in self.all:
            if member.name == ASSET_NAMES:
                with suppress(ValueError, RecursionError):
                    listed = members(json.loads(member.read(settings.XSESSION_MAX_ATTACHMENT_BYTES) or b""))
                    names |= {stored: text(name) for stored, name in listed.items()}
        return names

    def unused(self) -> list[str]:
        """Names the members that nothing was taken from, but for those as short as an empty list."""
        return [
            f"{member.path} ({name})" if (name := self._asset_names.get(member.name)) else member.path
            for member in self.all
            if not member.used and member.size > len("[{}]")
        ]


def is_zip(file: IO[bytes]) -> bool:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    return start in ZIP


def check_size(file: IO[bytes]) -> None:
    """Refuses a file that is too large, packed or unpacked. A ZIP's member gives no more than it declares."""
    if is_zip(file):
        try:
            with _unpacking():
                check_import_size(sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
        except zipfile.BadZipFile:
            raise Refusal(
                "import_unreadable", "This ZIP is damaged or incomplete. Download it again."
            ) from None
    check_import_size(file.seek(0, io.SEEK_END))


def check_import_size(size: int) -> None:
    if size > (limit := settings.XSESSION_MAX_IMPORT_BYTES):
        message = (
            f"Packed or unpacked, the file is above the limit of {limit:,} bytes (XSESSION_MAX_IMPORT_BYTES)."
        )
        raise Refusal("import_too_large", message, status=413, extra={"size": size, "limit": limit})
