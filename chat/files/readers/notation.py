"""How places, tables, raised text and the like are written in plain text, the same for every kind of file."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

PLACE = re.compile(r"^\[(Page|Sheet|Slide) (\d+)(?:: (.*))?\]$", re.MULTILINE)
"""The line that begins a page, sheet or slide: its kind, its number from 1 and, if it has one, its name."""

TRACKED_CHANGES = "It has tracked changes, and was read as if all were accepted. Deleted text is left out."
AS_ABOVE = "[as above]"
"""Stands in a cell that is merged with the one above it."""
HIDDEN_SHEET = "[This sheet is hidden]"
BESIDE_CELLS = "[Beside the cells]"
"""The line between a sheet's rows and its comments, charts and text boxes."""

_PLAIN = "0123456789+-−=()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Look(NamedTuple):
    """The formatting that changes what text means."""

    shift: int = 0
    """Above 0 for a superscript, and below for a subscript."""
    struck: bool = False
    hidden: bool = False


Run = tuple[str, Look]
NORMAL = Look()


def place(kind: Literal["Page", "Sheet", "Slide"], number: int, text: str, name: str = "") -> str:
    """Puts its mark before a place's text. A line of the text that looks like a mark is indented."""
    name = " ".join(name.split())
    return f"[{kind} {number}{': ' if name else ''}{name}]\n" + PLACE.sub(r" \g<0>", text)


def sheet(number: int, name: str, rows: str, beside: Iterable[str], *, hidden: bool = False) -> str:
    rest = lines(beside)
    return place("Sheet", number, lines([HIDDEN_SHEET * hidden, rows, rest and BESIDE_CELLS, rest]), name)


def number(value: float) -> str:
    # A spreadsheet itself keeps 15 digits, so 0.1 + 0.2 is 0.3 there.
    return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"


def row(cells: Iterable[str]) -> str:
    """Writes a table's row on one line. An empty cell keeps its place, and an empty row is empty."""
    shown = ["<br>".join(filter(str.strip, cell.strip().replace("|", "\\|").splitlines())) for cell in cells]
    return " | ".join(shown) if any(shown) else ""


def table(rows: Sequence[Sequence[str]]) -> str:
    if all(len(cells) == 1 for cells in rows):  # a frame around text
        return lines(cells[0] for cells in rows)
    return lines(map(row, rows))


def lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(str.strip, texts))


def aside(label: str, text: str) -> str:
    return f"[{label}: {text.strip()}]" if text.strip() else ""


def comment(author: str | None, text: str) -> str:
    return aside(f"Comment by {author}" if author else "Comment", text)


def tick(ticked: bool) -> str:
    return "☒" if ticked else "☐"


def link(text: str, address: str) -> str:
    """Returns what follows a link's text: its address, unless that is the text or lies inside the file."""
    shown = address.removeprefix("mailto:").rstrip("/")
    outside = address.startswith(("http:", "https:", "mailto:"))
    return f" ({address})" if outside and text.strip() and shown not in text else ""


def shifted(text: str, shift: int) -> str:
    """Writes a superscript or a subscript so that it cannot run into the number before it."""
    core = text.strip()
    if not shift or not any(map(str.isalnum, core)) or core in ("st", "nd", "rd", "th") or core[0] == "[":
        return text
    if all(character in _PLAIN for character in core):
        return text.translate(_RAISED if shift > 0 else _LOWERED)
    return text.replace(core, f"{'^' if shift > 0 else '_'}({core})")


def styled(text: str, look: Look) -> str:
    text = shifted(text, look.shift)
    if look.struck and (core := text.strip()):
        text = text.replace(core, f"~~{core}~~")
    return aside("Hidden", text) if look.hidden else text


def written(runs: Iterable[Run]) -> str:
    """Joins a paragraph's runs. Editors split a word into several at will, so equal neighbours are one."""
    alike = groupby((run for run in runs if run[0]), key=lambda run: run[1])
    return "".join(styled("".join(text for text, _ in same), look) for look, same in alike)


def numeral(number: int, style: str) -> str:
    """Writes a list's number in the style of "a", "A", "i" or "I", and otherwise in digits."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    text = ""
    if style in "aA":
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    else:
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.isupper() else text
