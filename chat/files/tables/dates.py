"""Reads a date as people write it: 2024-03-01, 1/3/24, 01.03.2024, 1 March 2024, Mar 1, 2024 2:30 PM."""

import re
from datetime import date, time
from typing import NamedTuple

MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # juin or juillet
}
LAST_SHORT_YEAR = 49
"""As in Excel, 49 is 2049 and 50 is 1950."""

TIME = re.compile(
    r"(?:,? +|T)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?"
    r"\s?(?:([ap])\.?m\.?)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$",
    re.I,
)
YEAR_FIRST = re.compile(r"(\d{4})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)[.日일]?")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_NAME, _DAY, _YEAR = (
    r"(?P<month>[^\W\d]{3,10})\.?",
    r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?",
    r"(?P<year>\d{4}|\d\d)",
)
_WEEKDAY, _GAP = r"(?:[^\W\d]{2,10}\.?,? )?", r"(?: de |,? |[-/])"
NAMED = (
    re.compile(f"{_WEEKDAY}{_DAY}{_GAP}?{_NAME}{_GAP}?{_YEAR}"),
    re.compile(f"{_WEEKDAY}{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}"),
)


class Date(NamedTuple):
    """In ISO form, if the day comes first and if the month does. None where it cannot be that."""

    day_first: str | None
    month_first: str | None
    zone: str = ""


def read(cell: str) -> Date | None:
    clock = zone = ""
    if ":" in cell and (timed := TIME.search(cell)):
        hour = int(timed[1]) % 12 + 12 * (timed[4].lower() == "p") if timed[4] else int(timed[1])
        try:
            clock = f" {time(hour, int(timed[2]), int(timed[3] or 0))}"
        except ValueError:
            return None
        cell, zone = cell[: timed.start()], timed[5] or ""
    if found := YEAR_FIRST.fullmatch(cell):
        first = second = _iso(found[1], found[2], found[3], clock)
    elif found := YEAR_LAST.fullmatch(cell):
        first = _iso(found[4], found[3], found[1], clock)
        # Nobody who writes dots puts the month first, unless the day leaves no choice.
        second = None if first and found[2] == "." else _iso(found[4], found[1], found[3], clock)
    elif found := NAMED[0].fullmatch(cell) or NAMED[1].fullmatch(cell):
        first = second = _iso(found["year"], MONTHS.get(found["month"].lower(), 0), found["day"], clock)
    else:
        return None
    return Date(first, second, zone) if first or second else None


def _iso(year: str, month: str | int, day: str, clock: str) -> str | None:
    century = 0 if len(year) > 2 else 2000 if int(year) <= LAST_SHORT_YEAR else 1900
    try:
        return f"{date(century + int(year), int(month), int(day))}{clock}"
    except ValueError:
        return None
