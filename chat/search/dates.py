"""The months that a question names, as in "what did I decide in March?" or "on 2024-03-12"."""

import re
from datetime import datetime
from typing import NamedTuple

NAMES = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "|".join(NAMES)
_YEAR = r"(?:19|20)\d\d"
# "May" and "March" are other words too, so a month counts only after a preposition or beside a number.
_NAMED = re.compile(
    rf"(?:\b(?:in|on|of|last|during|early|late|mid|\d\d?(?:st|nd|rd|th)?)[ -]|\b(?=(?:{_MONTH}),? \d))"
    rf"({_MONTH})\b(?: \d\d?(?:st|nd|rd|th)?\b)?(?:,? ?({_YEAR})\b)?"
)
_NUMBERED = re.compile(rf"(?<!\d)({_YEAR})[-/年](0?[1-9]|1[0-2])(?!\d)")


class Month(NamedTuple):
    number: int
    year: int | None

    def holds(self, time: datetime) -> bool:
        return time.month == self.number and self.year in (None, time.year)


def months_in(text: str) -> set[Month]:
    """The months that a text names, in English or in figures with the year first."""
    named = _NAMED.findall(" ".join(text.lower().split()))
    return {
        *(Month(NAMES.index(name) + 1, int(year) if year else None) for name, year in named),
        *(Month(int(number), int(year)) for year, number in _NUMBERED.findall(text)),
    }
