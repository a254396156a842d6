"""Finds the table among a sheet's rows: its header, and the titles, totals and footnotes that are no data."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from chat.files.tables import numbers
from chat.files.tables.columns import MISSING, examples, is_value
from chat.files.tables.rows import Row

HEADER_WITHIN, SAMPLE = 40, 200
MOST_CHECKED = 300_000
"""Rows that are added up in search of subtotals. A supplier named Total could otherwise take for ever."""
TOTAL = re.compile(
    r"\b(?:(?:sub-?|sous-)?tota(?:l[es]?|ux|al|lt)|sum(?:me|ma|a)?|soma|(?:gesamt|zwischen|end)summe"
    r"|(?:ins)?gesamt(?:ergebnis)?|ergebnis|razem|celkem|итого|всего|toplam)\b|[合小総总][計计]|합계",
    re.IGNORECASE,
)
YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass
class Table:
    names: list[str]
    rows: list[Row]
    """Each as wide as `names`."""
    notes: list[str] = field(default_factory=list)


def table_in(rows: list[Row], *, header_row: int | None, all_rows: bool) -> Table:
    """`header_row` counts from 1, and 0 is none. With `all_rows`, every row below the header is data."""
    if header_row is None:
        first, has_header = _start(rows)
    else:
        first, has_header = max(min(header_row, len(rows)) - 1, 0), header_row > 0
    header, body = list(rows[first]) if has_header else [], rows[first + has_header :]
    notes = []
    if first:
        notes.append(f"Left out above it: {_shown(rows[:first])}. If that is wrong, give header_row.")
    if not has_header and header_row is None:
        notes.append("It seems to have no header, so its columns have letters. If it has, give header_row.")
    if header and (longer := [row for row in body if len(row) > len(header) and any(row[len(header) :])]):
        notes.append(
            f"{len(longer):,} rows have MORE CELLS than the header, so theirs may be in the wrong columns: "
            f"{_shown(longer)}."
        )
    width = max(map(len, (header, *body)))
    for row in (header, *body):
        row.extend([""] * (width - len(row)))
    table = Table(_names(header, rows[first - 1] if first else []), body, notes)
    if not all_rows:
        _leave_out_what_is_no_data(table, header)
    return table


def _start(rows: list[Row]) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    sample = rows[:SAMPLE]
    later = sample[len(sample) // 2 :]
    given = Counter(
        at for row in later for at, cell in enumerate(row) if cell and not MISSING.fullmatch(cell)
    )
    values = Counter(at for row in later for at, cell in enumerate(row) if is_value(cell))
    typed = [at for at in values if 2 * values[at] > given[at]]
    usual = sorted(map(_filled, later))[len(later) // 2]

    def is_header(row: Row) -> bool:
        above = [row[at] for at in typed if at < len(row) and row[at] and not MISSING.fullmatch(row[at])]
        return 2 * len(above) >= len(typed) and not any(map(is_value, above))

    wide = [at for at, row in enumerate(sample[:HEADER_WITHIN]) if 2 * _filled(row) > usual] or [0]
    first = wide[0]
    if not typed:
        # Among text alone, only its width tells a header from a title.
        return next((at for at in wide if _filled(rows[at]) >= usual - (usual > 3)), first), True
    headers = [at for at in wide if is_header(rows[at]) or _is_series(rows[at], later)]
    if not headers:
        return first, False
    best = headers[0]
    for at in headers[1:]:
        # A later row wins only by being wider: it may be data with "pending" in it, or the header again.
        fuller = _filled(rows[at]) > _filled(rows[best])
        if fuller and (at == best + 1 or _filled(rows[best]) < usual):
            best = at
    data_above = [
        at for at in wide if at < best and at not in headers and _filled(rows[at]) >= _filled(rows[best])
    ]
    if len(data_above) > 2:
        return first, False
    return best, True


def _is_series(row: Row, below: list[Row]) -> bool:
    """Whether the row has years, months or days that head columns of other numbers."""
    places = [at for at, cell in enumerate(row) if is_value(cell)]
    cells = [row[at] for at in places]
    under = [
        other[at] for other in below if other is not row for at in places if at < len(other) and other[at]
    ]
    if cells and all(map(YEAR.fullmatch, cells)):
        is_first_of_data = len(cells) == 1 and places[0] == 0
        return not is_first_of_data and 2 * sum(map(bool, map(YEAR.fullmatch, under))) < len(under)
    if len(cells) > 1 and not any(map(numbers.read, cells)):
        return 2 * sum(map(bool, map(numbers.read, under))) > len(under)
    counted = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 3]
    return len(counted) == len(cells) > 5 and all(b == a + 1 for a, b in pairwise(counted))


def _names(header: Row, above: Row) -> list[str]:
    header = [" ".join(cell.replace("`", "'").split())[:100] for cell in header]
    if _filled(above) > 1 and len(set(filter(None, header))) < _filled(header):
        # A header of two rows, whose upper cells span the columns to their right.
        group = ""
        for at, name in enumerate(header):
            group = " ".join(above[at].split()) if at < len(above) and above[at] else group
            header[at] = f"{group} {name}".strip()
    names: dict[str, str] = {}
    for at, name in enumerate(header):
        name = unique = name or _letters(at)
        number = 1
        while unique.casefold() in names:
            unique = f"{name} {(number := number + 1)}"
        names[unique.casefold()] = unique
    return list(names.values())


def _letters(at: int) -> str:
    return (_letters(at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)


def _leave_out_what_is_no_data(table: Table, header: Row) -> None:
    rows = [row for row in table.rows if row != header]
    if repeated := len(table.rows) - len(rows):
        table.notes.append(
            f"Its header stands {repeated:,} more times among the rows, and was left out there."
        )
    usual = sorted(map(_filled, rows[:SAMPLE]))[len(rows[:SAMPLE]) // 2] if rows else 0
    footnotes = list(takewhile(lambda row: usual > 1 and _is_footnote(row), reversed(rows)))[::-1]
    del rows[len(rows) - len(footnotes) :]
    totals, suspects = _totals(rows)
    if left_out := [*(rows[at] for at in totals), *footnotes]:
        table.notes.append(
            f"Left out, as totals or footnotes, {len(left_out):,} of its rows: {_shown(left_out)}. "
            "all_rows keeps them."
        )
    if suspects:
        table.notes.append(
            f"Counted as data, though it MAY BE A TOTAL: {_shown(suspects)}. If so, exclude it."
        )
    table.rows = [row for at, row in enumerate(rows) if at not in totals]


def _is_footnote(row: Row) -> bool:
    text = max(row, key=len)
    return _filled(row) == 1 and (": " in text or text[0] in "*#©" or text.count(" ") > 3)


def _totals(rows: list[Row]) -> tuple[dict[int, None], list[Row]]:
    """The places of the rows that are totals, and the rows that are named like one but do not add up."""
    totals: dict[int, None] = {}
    suspects = []
    labelled = [at for at, row in enumerate(rows) if TOTAL.search("\t".join(row)) and _has_label(row)]
    if 2 * len(labelled) > len(rows) + 1:  # "Total" is a value here
        labelled = []
    words = sorted(map(_words, rows[:SAMPLE]))[len(rows[:SAMPLE]) // 2] if rows else 0
    bare_end = len(rows) > 2 and not _words(rows[-1]) and (words or _filled(rows[-1]) < _filled(rows[-2]))
    since = checked = 0
    for at in dict.fromkeys([*labelled, *([len(rows) - 1] if bare_end else [])]):
        spans = [range(since, at)] if checked < MOST_CHECKED else []
        spans += [range(at)] if at >= len(rows) - 3 and (since or not spans) else []
        checked += at - since
        is_sum = any(
            _adds_up(rows[at], [rows[each] for each in span if each not in totals]) for span in spans
        )
        is_bare = _words(rows[at]) == 1 < words and _is_only_a_label(rows[at])
        if is_sum or is_bare:
            totals[at], since = None, at + 1
        elif _is_only_a_label(rows[at]) or labelled[-1:] == [at] == [len(rows) - 1]:
            suspects.append(rows[at])
    return totals, suspects


def _has_label(row: Row) -> bool:
    return any(TOTAL.search(cell) and cell.count(" ") < 4 for cell in row)


def _is_only_a_label(row: Row) -> bool:
    return any(TOTAL.fullmatch(re.sub(r"(?i)^grand |\W+$| g[eé]n[eé]ral$", "", cell)) for cell in row)


def _adds_up(total: Row, rows: list[Row]) -> bool:
    """Whether a number of `total` is the sum of those above it, give or take their rounding."""
    for at, cell in enumerate(total):
        if rows and (claimed := numbers.read(cell)):
            above = [number for row in rows if row[at] and (number := numbers.read(row[at]))]
            # One row proves little: two rows of data may well have the same quantity.
            if len(above) < 2 and _words(total) >= _words(rows[0]):
                continue
            for wanted, found in _by_convention(claimed, above):
                slack = 0 if wanted.is_integer() else 0.0051 * math.sqrt(len(above))
                if wanted and math.isclose(found, wanted, abs_tol=slack):
                    return True
    return False


def _by_convention(claimed: numbers.Number, above: list[numbers.Number]) -> Iterator[tuple[float, float]]:
    if claimed.with_point is not None:
        yield claimed.with_point, math.fsum(number.with_point or 0 for number in above)
    if claimed.with_comma is not None:
        yield claimed.with_comma, math.fsum(number.with_comma or 0 for number in above)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _words(row: Row) -> int:
    """How many of its cells are not numbers."""
    return sum(1 for cell in row if cell and not numbers.read(cell))


def _shown(rows: list[Row]) -> str:
    return examples([" | ".join(filter(None, row)) for row in rows[:4]], most=3, longest=70)
