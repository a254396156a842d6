"""Decides what a column holds from all of its cells, and says what that involved."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from chat.files.tables import dates, numbers

Value = float | str | None
Kind = Literal["number", "date", "text"]
Reading = numbers.Number | dates.Date

MISSING = re.compile(r"[$€£]? ?[-–—]+ ?€?|n/?a|n\.a\.|null|none|nan|\.+|\?|:|\\N|#[^\W\d][\w/]*[!?]?", re.I)
"""What stands for no value among numbers or dates. Among text it is text: NA is also Namibia."""
CODE = re.compile(r"0[0-9]{2,}|[0-9]{16,}|\+[0-9]{9,}")
"""A postcode, an account or a telephone, which a number would not keep."""
KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([-\d].*)')
SAMPLE = 200
CONVENTIONS = {
    "number": ("a decimal point", "a decimal comma"),
    "date": ("the day first", "the month first"),
}
"""By their place in a `Number` or a `Date`."""


@dataclass(eq=False)
class Column:
    name: str
    kind: Kind
    cells: Sequence[str]
    readings: Mapping[str, Reading] = field(default_factory=dict)
    """For each different cell that is of the column's kind."""
    proven: set[int] = field(default_factory=set)
    """The conventions that some cell cannot do without."""
    doubtful: str = ""
    """A cell that the two conventions read differently."""
    notes: list[str] = field(default_factory=list)
    companions: list["Column"] = field(default_factory=list)
    """Text columns for what its values leave out."""

    def values(self, convention: int) -> Iterable[Value]:
        if self.kind == "text":
            return (cell or None for cell in self.cells)
        chosen = {
            cell: reading[1 - convention] if reading[convention] is None else reading[convention]
            for cell, reading in self.readings.items()
        }
        return map(chosen.get, self.cells)


def is_value(cell: str) -> bool:
    return bool(numbers.read(cell) or dates.read(cell))


def column_of(name: str, cells: Sequence[str]) -> Column:
    counts = Counter(cells)
    if kept := {
        cell: found[1] or found[2] or "" for cell in counts if (found := KEPT_AS_TEXT.fullmatch(cell))
    }:
        counts = Counter(cells := [kept.get(cell, cell) for cell in cells])
    del counts[""]
    given = [cell for cell in counts if not MISSING.fullmatch(cell)]
    if code := next(filter(CODE.fullmatch, given), None):
        note = f"{quoted(name)} is text, since it has codes such as {code}. Put its values in quotes."
        return Column(name, "text", cells, notes=[note])
    readers: dict[Kind, Callable[[str], Any]] = {"number": numbers.read, "date": dates.read}
    sample, notes = given[:: len(given) // SAMPLE + 1], []
    for kind, read in readers.items():
        if not any(map(read, sample)):
            continue
        readings = {cell: reading for cell in given if (reading := read(cell))}
        others = [cell for cell in given if cell not in readings]
        good = sum(counts[cell] for cell in readings)
        # "pending" among amounts is a gap, but "A12" among numbers makes them all names.
        with_digits = sum(counts[cell] for cell in others if re.search(r"\d", cell))
        if len(readings) >= len(others) and with_digits <= max(good // 10, good > 2):
            return _typed(Column(name, kind, cells, readings), counts)
        notes = [f"{quoted(name)} compares as text, though {good:,} of its cells look like {kind}s."]
    if len({cell.casefold() for cell in counts}) < len(counts):
        notes.append(f"{quoted(name)} has values that differ only in case. They count as the same.")
    return Column(name, "text", cells, notes=notes)


def _typed(column: Column, counts: Counter[str]) -> Column:
    name = quoted(column.name)
    for cell, (first, second, _) in column.readings.items():
        if first is None or second is None:
            column.proven.add(int(first is None))
        elif first != second:
            column.doubtful = column.doubtful or cell
    if len(column.proven) == 2:
        mixed = " and ".join(CONVENTIONS[column.kind])
        column.notes.append(f"{name} mixes {mixed}. Each cell was read in the way that fits it.")
    if unread := [cell for cell in counts if cell not in column.readings]:
        column.companions.append(beside := Column(f"{column.name} text", "text", column.cells))
        gaps = sum(counts[cell] for cell in unread)
        column.notes.append(
            f"{gaps:,} cells of {name} are no {column.kind}, and count as NULL: "
            f"{examples(unread)}. {quoted(beside.name)} has its cells as written."
        )
    _note_units(column)
    return column


def _note_units(column: Column) -> None:
    name, found = quoted(column.name), {reading[2] for reading in column.readings.values()}
    units = sorted(found - {""})
    if column.kind == "date":
        if len(units) > 1:
            column.notes.append(
                f"{name} has several time zones ({examples(units)}), which were not converted."
            )
    elif len(units) > 1 or found == {"%", ""}:
        unit_of = {cell: reading[2] for cell, reading in column.readings.items()}
        cells = [unit_of.get(cell, "") for cell in column.cells]
        column.companions.append(beside := Column(f"{column.name} unit", "text", cells))
        column.notes.append(
            f"{name} MIXES UNITS ({examples(sorted(found))}), which were not converted. "
            f"Group by {quoted(beside.name)}."
        )
    elif units:
        column.notes.append(f"{name} is in {units[0]}{': 12% is 12' if units == ['%'] else ''}.")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def examples(texts: Sequence[str], most: int = 4, longest: int = 30) -> str:
    shown = (f"'{text[:longest]}{'…' * (len(text) > longest)}'" for text in texts[:most])
    return ", ".join(shown) + ", …" * (len(texts) > most)
