"""Reads an Excel workbook by sheet: each cell's value as it was last calculated."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element

from chat.files.readers import drawings, notation
from chat.files.readers.content import PASSWORD, Content, Unreadable, joined
from chat.files.readers.package import Package, decimal

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
VALUES_ONLY = (
    "In this format only the cells' values are read: no comments, charts, or errors such as #N/A. "
    "Save it as XLSX to include them."
)
CELL = re.compile(rb"<(?:\w+:)?c ([^>]*)(?<!/)>(.*?)</(?:\w+:)?c>", re.DOTALL)
ADDRESS, STYLE = re.compile(rb'\br="(\w+)"'), re.compile(rb'\bs="(\d+)"')
VALUE, FORMULA = re.compile(rb"<(?:\w+:)?v(?: [^>]*)?>([^<]+)"), re.compile(rb"<(?:\w+:)?f\b[^>]*>([^<]*)")

Position = tuple[int, int]


@dataclass
class Extras:
    """What the library leaves out of a sheet."""

    cells: dict[Position, str] = field(default_factory=dict)
    after: list[str] = field(default_factory=list)


def read(data: bytes, package: Package, part: str, root: Element) -> Content:
    package.check_sizes()
    parts = {sheet.get("name"): package.target(part, sheet.get("r:id")) for sheet in root.iter("sheet")}
    formats = _number_formats(package, part)
    sheets = _sheets(data, package.limit, lambda name: _extras(package, parts.get(name, ""), formats))
    return Content(XLSX, joined(sheets, package.limit), warnings=package.warnings.sentences())


def read_binary(data: bytes, limit: int) -> Content:
    text = joined(_sheets(data, limit, lambda name: Extras()), limit)
    return Content("application/vnd.ms-excel", text, warnings=[VALUES_ONLY])


def _sheets(data: bytes, limit: int, extras_of: Callable[[str], Extras]) -> Iterator[str]:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable(PASSWORD) from None
    for index, about in enumerate(book.sheets_metadata):
        extras, rows = extras_of(about.name), []
        if about.typ == SheetTypeEnum.WorkSheet:
            rows = book.get_sheet_by_index(index).to_python(skip_empty_area=False)
        text, hidden = (
            joined(_rows(rows, extras.cells), limit, "\n"),
            about.visible != SheetVisibleEnum.Visible,
        )
        yield notation.sheet(index + 1, about.name, text, extras.after, hidden=hidden)


def _rows(rows: list[list[Any]], replaced: dict[Position, str]) -> Iterator[str]:
    for (down, across), text in replaced.items():
        rows.extend([] for _ in range(down + 1 - len(rows)))
        rows[down].extend([""] * (across + 1 - len(rows[down])))
        rows[down][across] = text
    return (notation.row(map(_shown, cells)) for cells in rows)


def _shown(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return notation.number(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def _number_formats(package: Package, main: str) -> dict[bytes, str]:
    """Finds the cell styles that change how a number reads: percentages, and leading zeros."""
    found = {}
    for styles in map(package.xml, package.related(main, "styles")):
        codes = {"9": "0%", "10": "0.00%"}
        codes |= {
            code.get("numFmtId", ""): code.get("formatCode", "") for code in styles.findall("numFmts/*")
        }
        for index, style in enumerate(styles.findall("cellXfs/xf")):
            code = codes.get(style.get("numFmtId", ""), "")
            if "%" in re.sub(r'"[^"]*"|[\\_*].', "", code) or re.fullmatch("00+", code):
                found[str(index).encode()] = code
    return found


def _extras(package: Package, part: str, formats: dict[bytes, str]) -> Extras:
    extras = Extras()
    if part not in package:
        return extras
    # A pattern, since parsing a large sheet a second time would take longer than all the rest.
    for cell in CELL.finditer(package.data(part)):
        if (text := _replacement(package, cell[1], cell[2], formats)) and (
            address := ADDRESS.search(cell[1])
        ):
            extras.cells[_position(address[1].decode())] = text
    for comments in package.related(part, "comments"):
        for comment in package.xml(comments).iter("comment"):
            extras.after.append(notation.aside(f"Comment on {comment.get('ref')}", drawings.words(comment)))
    for drawing in package.related(part, "drawing"):
        extras.after.append(drawings.read_all(package, drawing, package.xml(drawing)))
    return extras


def _replacement(package: Package, attributes: bytes, inside: bytes, formats: dict[bytes, str]) -> str:
    if not (value := VALUE.search(inside)):
        if b't="str"' in attributes or not (formula := FORMULA.search(inside)):
            return ""
        package.warnings.add(
            "Some formulas have no saved result. Open it in a spreadsheet and save it again."
        )
        return f"[Not calculated: ={unescape(formula[1].decode())}]"
    if b't="e"' in attributes:
        return package.warnings.skip("cell object") if b" vm=" in attributes else value[1].decode()
    is_number = b't="' not in attributes or b't="n"' in attributes
    if formats and is_number and (style := STYLE.search(attributes)) and (code := formats.get(style[1])):
        if (number := decimal(value[1])) is None:
            return ""
        return f"{number * 100:.13g}%" if "%" in code else _shown(number).zfill(len(code))
    return ""


def _position(address: str) -> Position:
    letters, across = address.upper().rstrip("0123456789"), 0
    for letter in letters:
        across = across * 26 + ord(letter) - ord("A") + 1
    return int(address[len(letters) :]) - 1, across - 1
