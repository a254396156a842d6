"""The journal's framing: versioned NDJSON in which damage is found on the line where it is."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

FORMAT = "xsession.journal"
VERSION = 1
CHECKPOINT_EVERY = 100

Record = dict[str, Any]


class JournalError(ValueError):
    def __init__(self, line: int, problem: str) -> None:
        self.line = line
        super().__init__(f"The journal cannot be read at line {line}: {problem}")


class _Chain:
    """Checksums are of a record's canonical form, so other spacing, key order or line ends do no harm."""

    def __init__(self) -> None:
        self.crc, self.records, self.digest = 0, 0, hashlib.sha256()

    def add(self, record: Mapping[str, Any]) -> str:
        canonical = json.dumps(record, sort_keys=True, separators=(",", ":")).encode()
        self.crc, self.records = zlib.crc32(canonical, self.crc), self.records + 1
        self.digest.update(canonical)
        return f"{self.crc:08x}"

    def checkpoint(self, *, final: bool) -> Record:
        return {
            "type": "checkpoint",
            "lines": self.records,
            "sha256": self.digest.hexdigest(),
            "final": final,
        }


def write(header: Mapping[str, Any], records: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """One line for each record, which must have a `type`."""
    chain = _Chain()

    def line(record: Mapping[str, Any]) -> bytes:
        text = json.dumps({**record, "crc": chain.add(record)}, ensure_ascii=False, separators=(",", ":"))
        # Some readers split lines at these three, which JSON allows unescaped.
        for separator in "\x85\u2028\u2029":
            text = text.replace(separator, f"\\u{ord(separator):04x}")
        return text.encode("utf-8", "backslashreplace") + b"\n"

    yield line({"type": "header", "format": FORMAT, "version": VERSION, **header})
    for count, record in enumerate(records, 1):
        yield line(record)
        if count % CHECKPOINT_EVERY == 0:
            yield line(chain.checkpoint(final=False))
    yield line(chain.checkpoint(final=True))


class Reader:
    """Yields `(line number, record)`, the header first. `notices` is complete once it is exhausted."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._lines = lines
        self.notices: list[str] = []

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        chain, torn, finished = _Chain(), 0, False
        for number, line in enumerate(self._lines, 1):
            if not line.strip():
                continue
            if torn:
                raise JournalError(torn, "it is not valid JSON.")
            try:
                record = json.loads(line.decode("utf-8-sig"))
            except (ValueError, RecursionError):
                torn = number
                continue
            if not chain.records:
                _check_header(number, record)
            if finished:
                raise JournalError(number, "it comes after the journal's end.")
            if not isinstance(record, dict):
                raise JournalError(number, "it is not a record.")
            expected = chain.checkpoint(final=record.get("final") is True)
            try:
                unchanged = record.pop("crc", None) == chain.add(record)
            except RecursionError:
                raise JournalError(number, "it is nested too deep.") from None
            if not unchanged:
                raise JournalError(number, "it was changed, or a line before it is missing.")
            if record.get("type") != "checkpoint":
                yield number, record
            elif record != expected:
                raise JournalError(number, "the checkpoint does not match the lines before it.")
            else:
                finished = record["final"]
        if not chain.records:
            raise JournalError(torn or 1, "this is not an xsession journal.")
        if torn:
            self.notices.append(f"The last line ({torn}) was torn, and was dropped.")
        elif not finished:
            self.notices.append("The journal ends early. Everything up to its last line was recovered.")


def _check_header(number: int, record: object) -> None:
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise JournalError(number, "this is not an xsession journal.")
    if record.get("version") != VERSION:
        raise JournalError(number, f"its version is not {VERSION}. A newer xsession may read it.")
