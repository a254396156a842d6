"""The log as a file. A line holds every field that its hash covers, so it can be checked elsewhere."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC

from profiles.audit.models import Entry

COLUMNS = (
    "seq",
    "created_at",
    "action",
    "actor",
    "address",
    "object_type",
    "object_id",
    "reason",
    "details",
    "actor_id",
    "tenant_id",
    "id",
    "version",
    "hash",
)
# What a spreadsheet would run as a formula. Some also take the full-width forms.
FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def _fields(entry: Entry) -> dict[str, int | str]:
    values = {name: getattr(entry, name) for name in COLUMNS}
    values["created_at"] = entry.created_at.astimezone(UTC).isoformat(timespec="microseconds")
    return {name: value if isinstance(value, int) else str(value or "") for name, value in values.items()}


def _ndjson(batches: Iterable[list[Entry]]) -> Iterator[str]:
    for batch in batches:
        yield "".join(json.dumps(_fields(entry)) + "\n" for entry in batch)


def _csv(batches: Iterable[list[Entry]]) -> Iterator[str]:
    return csv_file(COLUMNS, ((_fields(entry).values() for entry in batch) for batch in batches))


def csv_file(columns: Iterable[str], batches: Iterable[Iterable[Iterable[object]]]) -> Iterator[str]:
    """Writes CSV for a spreadsheet, in which text stays text."""
    # Without the byte order mark, Excel reads the file in a local code page.
    yield "\ufeff" + _csv_lines([columns])
    yield from map(_csv_lines, batches)


def _csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


@dataclass(frozen=True)
class Format:
    content_type: str
    write: Callable[[Iterable[list[Entry]]], Iterator[str]]


FORMATS = {
    "ndjson": Format("application/x-ndjson", _ndjson),
    "csv": Format("text/csv; charset=utf-8", _csv),
}
