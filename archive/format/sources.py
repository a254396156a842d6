"""A journal or an archive from outside, recognised by its content and checked record by record."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import IO

import zstandard

from archive.format import document, records
from archive.format.content import BY_TYPE, CONVERSATION, MESSAGES, Section
from archive.format.records import CUT, BadRecord, Values
from chat.conversations import ledger
from chat.core import journal
from chat.core.budget import Correction
from chat.core.tokens import estimate_message
from chat.models import Message
from profiles.tenants.errors import Refusal

ARCHIVE_MARK = re.compile(rb'"format"\s*:\s*"%s"' % re.escape(document.FORMAT).encode())
LOOK = 1 << 20


class Source:
    """Can be read more than once. `notices` is complete after a whole reading."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.notices: list[str] = []
        self._packed = False
        self._packed = self._open().read(4) == zstandard.FRAME_HEADER
        start = self._open().read(LOOK)
        if self._packed and not start:
            raise document.damaged("it ends within its first block.")
        self.kind = "archive" if ARCHIVE_MARK.search(start) else "journal"
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Refusal(
                "not_utf8", "This file was saved as UTF-16. Save it as UTF-8, or download it again."
            )

    def __iter__(self) -> Iterator[tuple[Section, Values]]:
        self.notices, self._last_seq = [], 0
        try:
            yield from self._archive() if self.kind == "archive" else self._journal()
        except journal.JournalError as error:
            raise Refusal("journal_damaged", str(error), extra={"line": error.line}) from None

    def _open(self) -> IO[bytes]:
        self._file.seek(0)
        return io.BufferedReader(document.Unpacked(self._file)) if self._packed else self._file

    def _archive(self) -> Iterator[tuple[Section, Values]]:
        for place, section, values in document.read_plain(self._open()):
            try:
                self._check(section, values)
            except BadRecord as error:
                raise document.unreadable(place, error) from None
            yield section, values

    def _journal(self) -> Iterator[tuple[Section, Values]]:
        reader, count, number = journal.Reader(self._lines()), -1, 1
        for count, (number, record) in enumerate(reader):
            kind = str(record.pop("type", ""))
            if kind == CUT:
                self.notices.append(
                    "The conversation was moved while its journal was written: it ends early."
                )
            elif count:
                try:
                    if kind not in BY_TYPE:
                        raise BadRecord(f"its type {kind[:40]!a} is unknown. A newer xsession may read it.")
                    section = BY_TYPE[kind]
                    if (section is CONVERSATION) != (count == 1):
                        raise BadRecord("the conversation must come once, after the header.")
                    values = records.to_values(section, record)
                    self._check(section, values)
                except BadRecord as error:
                    raise journal.JournalError(number, str(error)) from None
                yield section, values
        if count < 1:
            raise journal.JournalError(number + 1, "it ends before the conversation begins.")
        self.notices += reader.notices

    def _lines(self) -> Iterator[bytes]:
        file, largest = self._open(), records.largest_record()
        for number, line in enumerate(iter(lambda: file.readline(largest + 1), b""), 1):
            if len(line) > largest:
                raise journal.JournalError(number, f"it is longer than {largest:,} bytes.")
            yield line

    def _check(self, section: Section, values: Values) -> None:
        records.check(section, values)
        if section is CONVERSATION and (correction := values.get("correction")):
            # What one server noted of its last requests. The next request notes it again.
            correction.pop("prefix", None)
            known = correction.keys() == {"model", *asdict(Correction())}
            if not (known and 0.01 < correction["ratio"] < 100 and 0 <= correction["overhead"] < 2**31):
                raise BadRecord("its correction is not valid.")
        if section is MESSAGES:
            if values["seq"] <= self._last_seq:
                raise BadRecord("its seq is not above that of the message before it.")
            self._last_seq = values["seq"]
            if values.get("tool_calls"):
                try:
                    estimate_message(ledger.to_core(Message(**values)))
                except (TypeError, AttributeError):
                    raise BadRecord("its tool_calls is not valid.") from None
