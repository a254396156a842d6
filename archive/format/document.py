"""The archive's file: one JSON document, a record to a line, in Zstandard frames. See docs/archives.md."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Iterator
from typing import IO, NamedTuple

import zstandard
from django.conf import settings

from archive.format import records
from archive.format.content import BY_NAME, CONVERSATION, MESSAGES, Section
from archive.format.records import BadRecord, Record, Values
from archive.format.scanner import Scanner
from profiles import storage
from profiles.tenants.errors import Refusal

FORMAT = "xsession.archive"
VERSION = 1
FRAME = 4 * 1024 * 1024
# The best level is worth its second or two for one frame, but not its minutes for many.
LEVEL_ALONE, LEVEL = 19, 9


class Span(NamedTuple):
    """The messages in one frame, so that a page of them is read without unpacking the other frames."""

    offset: int
    size: int
    start: int
    end: int
    first_seq: int


def damaged(problem: str) -> Refusal:
    return Refusal("archive_damaged", f"The archive is damaged: {problem}", status=409)


def unreadable(place: str, error: BadRecord) -> Refusal:
    return Refusal("archive_damaged", f"The archive cannot be read at {place}: {error}", status=409)


def check_size(size: int) -> None:
    if size > (limit := settings.XSESSION_MAX_ARCHIVE_BYTES):
        message = f"Unpacked, the archive is above the limit of {limit:,} bytes (XSESSION_MAX_ARCHIVE_BYTES)."
        raise Refusal("archive_too_large", message, status=413, extra={"limit": limit})


class Writer:
    def __init__(self, file: IO[bytes], conversation: Record) -> None:
        self.size = self.unpacked_size = 0
        self.digest = hashlib.sha256()
        self.spans: list[Span] = []
        self._file = file
        self._frame = bytearray(_encode({"format": FORMAT, "version": VERSION})[:-1])
        self._frame += b',\n"conversation":' + _encode(conversation)
        self._closing = self._separator = b""
        self._span: Span | None = None

    def begin(self, section: Section) -> None:
        self._frame += b'%s,\n"%s":[' % (self._closing, section.name.encode())
        self._closing, self._separator = b"\n]", b"\n"

    def add(self, section: Section, record: Record) -> None:
        self._frame += self._separator
        self._separator = b",\n"
        start = len(self._frame)
        self._frame += _encode(record)
        if section is MESSAGES:
            span = self._span or Span(self.size, 0, start, 0, record["seq"])
            self._span = span._replace(end=len(self._frame))
        if len(self._frame) >= FRAME:
            self._pack(LEVEL)

    def close(self) -> None:
        self._frame += self._closing + b"}\n"
        self._pack(LEVEL if self.size else LEVEL_ALONE)
        self._file.flush()

    def _pack(self, level: int) -> None:
        self.unpacked_size += len(self._frame)
        check_size(self.unpacked_size)
        packed = zstandard.ZstdCompressor(level, write_checksum=True).compress(self._frame)
        self._file.write(packed)
        self.digest.update(packed)
        self.size += len(packed)
        if self._span:
            self.spans.append(self._span._replace(size=len(packed)))
        self._frame, self._span = bytearray(), None


class Unpacked(io.RawIOBase):
    """What a Zstandard file holds, up to the limit on an archive's size."""

    def __init__(self, file: IO[bytes]) -> None:
        self._reader = zstandard.ZstdDecompressor().stream_reader(
            file, read_across_frames=True, closefd=False
        )
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            count = int(self._reader.readinto(buffer))
        except zstandard.ZstdError as error:
            raise damaged(f"{error}.") from None
        self._size += count
        check_size(self._size)
        return count


def read(file: IO[bytes]) -> Iterator[tuple[Section, Values]]:
    return ((section, values) for _, section, values in read_plain(io.BufferedReader(Unpacked(file))))


def read_plain(file: IO[bytes]) -> Iterator[tuple[str, Section, Values]]:
    """`(place, section, values)` from the unpacked document, however it is spaced or its keys are ordered."""
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    counts: Counter[str] = Counter()
    place = "its start"
    try:
        for key, value in Scanner(text.read, largest=records.largest_record()).members():
            counts[key] += 1
            place = f"record {counts[key]} of {key[:40]!a}"
            if key in BY_NAME:
                yield place, BY_NAME[key], records.to_values(BY_NAME[key], value)
            elif (key, value) not in [("format", FORMAT), ("version", VERSION)]:
                raise BadRecord("this version does not know it. A newer xsession may read it.")
    except BadRecord as error:
        raise unreadable(place, error) from None
    except ValueError as error:
        raise damaged(f"after {place}, {error}.") from None
    finally:
        if not file.closed:
            text.detach()  # or it would close the caller's file
    for key in ("format", "version", CONVERSATION.name):
        if counts[key] != 1:
            raise damaged(f"it must have one {key!r}.")


def read_span(name: str, span: Span, *, backwards: bool) -> Iterator[Record]:
    lines = unpack_span(name, span).split(b",\n")
    return map(json.loads, reversed(lines) if backwards else lines)


def unpack_span(name: str, span: Span) -> bytes:
    """Fetches one frame of a stored file, and gives its records, one to a line. Its checksum shows damage."""
    unpacked = Unpacked(io.BytesIO(storage.read_range(name, span.offset, span.size)))
    # In few reads, since each lets go of the interpreter's lock and must win it back.
    frame = b"".join(iter(lambda: unpacked.read(span.end + io.DEFAULT_BUFFER_SIZE), b""))
    if len(frame) < span.end:
        raise damaged("it ends early.")
    return frame[span.start : span.end]


def _encode(record: Record) -> bytes:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace")
