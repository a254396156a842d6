"""Writes one subject as a folder of an export: plain texts, and its files as they were uploaded."""

import base64
import binascii
import hashlib
import io
import mimetypes
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO
from uuid import UUID

from archive.cases.entries import FILES, Entry, Piece, title_of
from archive.cases.subjects import Subject
from profiles import storage

LONGEST_NAME = 120
"""Bytes. File systems take 255, and Windows 260 characters for a whole path."""
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')


@dataclass
class Span:
    path: str
    start: int
    size: int = 0


def path_of(subject: Subject) -> str:
    return f"{subject.kind.replace('_', '-')}s/{subject.id}"


def when(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


class Folder:
    """Collects a subject in temporary files, so that it enters the ZIP whole or not at all."""

    def __init__(self, subject: Subject, *, mark: str, name_of: Callable[[UUID], str]) -> None:
        self.subject, self.problems, self.entries, self.title = subject, list[str](), 0, ""
        self._mark, self._name_of = mark, name_of
        self._main, self._rest, self._files = storage.scratch(), storage.scratch(), storage.scratch()
        self._spans: list[Span] = []
        self._originals: dict[UUID, Span] = {}
        self._stand_ins: dict[UUID, Span] = {}
        self._paths: dict[str, str] = {}
        self._numbers: dict[UUID | None, int | None] = {}
        self._file_count = 0

    def close(self) -> None:
        for file in (self._main, self._rest, self._files):
            file.close()

    def add(self, item: Entry | Piece) -> None:
        if isinstance(item, Entry):
            self._add_entry(item)
        elif span := self._originals.get(item.entry_id):
            # A file's pieces follow one another.
            if not span.size:
                span.start = self._files.tell()
                self._spans.append(span)
            span.size += self._files.write(item.data)

    def members(self) -> Iterator[tuple[str, IO[bytes]]]:
        """The folder's files, by their paths in the ZIP. Read each before asking for the next."""
        folder = path_of(self.subject)
        for name, file in (
            (f"{self.subject.kind.replace('_', '-')}.txt", self._main),
            ("details.txt", self._rest),
        ):
            if size := file.tell():
                yield f"{folder}/{name}", io.BufferedReader(_Slice(file, Span(name, 0, size)))
        needless = {
            self._stand_ins[id].path
            for id, original in self._originals.items()
            if id in self._stand_ins and self._adds_nothing(self._stand_ins[id], original)
        }
        for span in self._spans:
            if span.path not in needless:
                yield f"{folder}/{span.path}", io.BufferedReader(_Slice(self._files, span))

    def _adds_nothing(self, stand_in: Span, original: Span) -> bool:
        """Whether a file's text, or its picture as a model got it, is the original over again."""
        return stand_in.size == original.size and self._digest(stand_in) == self._digest(original)

    def _digest(self, span: Span) -> bytes:
        return hashlib.file_digest(io.BufferedReader(_Slice(self._files, span)), "sha256").digest()

    def _add_entry(self, entry: Entry) -> None:
        self.entries += 1
        self.problems += [entry.problem] * bool(entry.problem)
        if entry.id == self.subject.id:
            self.title = dict(entry.parts).get("Title") or entry.name
        facts = [
            title_of(entry.kind, seq=entry.seq, role=entry.role, kept=entry.kept),
            when(entry.created_at),
        ]
        facts += [f"until {when(entry.kept_at)}"] if entry.kept_at else []
        facts += [f"by {self._name_of(entry.author_id)}"] if entry.author_id else []
        facts += entry.notes
        if entry.kind == "message" and entry.seq:
            self._numbers[entry.id] = entry.seq
            follows = self._numbers.get(entry.parent_id) or 0
            if follows != entry.seq - 1:
                facts.append(f"follows message {follows}" if follows else "begins the conversation again")
            facts += ["not in the current version"] * (not entry.on_path)
        files = [*self._store(entry), *(self._paths.get(each["id"], each["name"]) for each in entry.attached)]
        lines = [f"==== {self._mark} {' '.join(' | '.join(facts).split())}"]
        for label, text in [*entry.parts, ("Files", "\n".join(files)), ("Missing", entry.problem)]:
            if text:
                plain = label == "Text" and len(lines) == 1
                lines += [text] if plain else [f"---- {self._mark} {' '.join(label.split())}", text]
        beside = self.subject.kind == "conversation" and (
            entry.kept or entry.kind not in ("conversation", "message")
        )
        (self._rest if beside else self._main).write(encoded("\n".join(lines) + "\n\n"))

    def _store(self, entry: Entry) -> list[str]:
        """Stores what the entry has that is no part of a transcript. Returns the paths to show for it."""
        is_file = entry.kind in FILES or entry.kind == "gateway_call"
        if not (is_file or entry.pictures):
            return []
        self._file_count += 1
        name = f"{self._file_count:03}-{_safe(entry.name or 'file')}"
        shown = []
        if is_file:
            self._originals[entry.id] = Span(f"files/{name}", 0)
            self._paths[entry.key] = f"files/{name}"
            shown.append(f"files/{name}")
        if entry.text:
            self._stand_ins[entry.id] = self._write(f"files-as-read/{name}.txt", encoded(entry.text))
        for number, (media_type, data) in enumerate(entry.pictures, 1):
            with suppress(binascii.Error, ValueError):
                path = f"{name}.{number}{mimetypes.guess_extension(media_type) or '.image'}"
                span = self._write(
                    f"{'files-as-read' if is_file else 'files'}/{path}", base64.b64decode(data)
                )
                self._stand_ins[entry.id] = span
                shown += [span.path] * (not is_file)
        return shown

    def _write(self, path: str, data: bytes) -> Span:
        self._spans.append(Span(path, self._files.tell(), self._files.write(data)))
        return self._spans[-1]


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _safe(name: str) -> str:
    """A name that unpacks on any system. It keeps its end, which says what kind of file it is."""
    end = _UNSAFE.sub("_", name).encode(errors="replace")[-LONGEST_NAME:]
    return end.decode(errors="ignore").rstrip(". ") or "file"


class _Slice(io.RawIOBase):
    """Reads one span of a file, and leaves that open."""

    def __init__(self, file: IO[bytes], span: Span) -> None:
        self._file, self._span, self._at = file, span, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._span.size)[whence]
        return self._at

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._file.seek(self._span.start + self._at)
        data = self._file.read(min(len(buffer), self._span.size - self._at))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
