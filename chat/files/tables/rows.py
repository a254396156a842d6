"""Splits a file's text into sheets, rows and cells. Empty rows are dropped."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from chat.files.readers import notation
from chat.files.tables import numbers

Row = list[str]

SEPARATORS = "\t;|,"
"""In the order in which they win a tie: a comma is the likeliest to be part of a cell."""
DECLARED = re.compile(r'"?sep=(.)"?[;,\t]*\n', re.IGNORECASE)
BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
COMMENT = re.compile(r"(?:<br>)?\[Comment(?: by [^:]*)?: [^\]]*\](?:<br>)?")
SAMPLE_CHARACTERS, SAMPLE_ROWS = 200_000, 200


@dataclass
class Sheet:
    name: str
    source: str
    separator: str = ""
    """Empty for a workbook's sheet, whose numbers are written with a decimal point."""
    notes: list[str] = field(default_factory=list)

    def rows(self) -> list[Row]:
        if not self.separator:
            return _filled(map(_cells, self.source.split("\n")))
        try:
            return _filled(_reader(self.source, self.separator, strict=True))
        except csv.Error:
            # A quote that is never closed would swallow all the rows after it.
            self.notes.append("Its quotation marks do not pair up, so each line was taken as one row.")
            lines = self.source.split("\n")
            return _filled(row for line in lines for row in _line(line, self.separator))


def sheets_of(text: str) -> list[Sheet]:
    if (first := notation.PLACE.match(text)) and first[1] == "Sheet":
        parts = notation.PLACE.split(text)
        found = zip(parts[2::4], parts[3::4], parts[4::4], strict=True)
        return [Sheet(name or number, _cells_only(body)) for number, name, body in found]
    csv.field_size_limit(2**31 - 1)
    if declared := DECLARED.match(text):
        return [Sheet("", text[declared.end() :], declared[1])]
    return [Sheet("", text, max(SEPARATORS, key=lambda each: _regularity(text[:SAMPLE_CHARACTERS], each)))]


def _cells_only(body: str) -> str:
    return (
        body.partition(f"\n{notation.BESIDE_CELLS}\n")[0]
        .removeprefix(f"\n{notation.HIDDEN_SHEET}")
        .strip("\n")
    )


def _cells(line: str) -> Row:
    if "[Comment" in line:
        line = COMMENT.sub("", line)
    if "\\|" in line or "<br>" in line:
        return [cell.replace("\\|", "|").replace("<br>", "\n") for cell in BETWEEN_CELLS.split(line)]
    return line.split("|")


def _reader(text: str, separator: str, *, strict: bool = False) -> Iterator[Row]:
    source = io.StringIO(text, newline="")
    return csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)


def _line(line: str, separator: str) -> list[Row]:
    return [line.split(separator)] if line.count('"') % 2 else list(_reader(line, separator))


def _filled(rows: Iterable[Row]) -> list[Row]:
    return list(filter(any, (list(map(str.strip, row)) for row in rows)))


def _regularity(sample: str, separator: str) -> float:
    """The share of the first rows that this separator splits into the same number of cells."""
    rows = _filled(islice(_reader(sample, separator), SAMPLE_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.01 if separator == "\t" else 0  # one column, which nothing must split
    if separator == "," and len(rows[0]) == 1 and all(numbers.read(",".join(row)) for row in rows[1:]):
        return 0
    share = max(widths.values()) / len(rows)
    return share if share > 0.25 else 0
