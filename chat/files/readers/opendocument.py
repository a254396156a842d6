"""Reads OpenDocument text, spreadsheets and presentations, as LibreOffice shows them."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from chat.files.readers import equations, notation
from chat.files.readers.content import PASSWORD, Content, TooLarge, Unreadable, joined
from chat.files.readers.notation import NORMAL, Look
from chat.files.readers.package import Package, decimal, outermost, whole

KINDS = {"spreadsheet": "spreadsheet", "presentation": "presentation", "drawing": "graphics"}
BLOCKS = ("p", "h", "list", "table", "frame", "annotation", "notes", "tracked-changes", "control")
WIDEST = 16_384


def read(package: Package) -> Content:
    if "META-INF/manifest.xml" in package and b"encryption-data" in package.data("META-INF/manifest.xml"):
        raise Unreadable(PASSWORD)
    roots = [package.xml("styles.xml")] if "styles.xml" in package else []
    roots.append(package.required_xml("content.xml"))
    body = roots[-1].findall("body/*")[0]
    text = joined(Document(package, roots).everything(body, roots[0]), package.limit)
    media_type = f"application/vnd.oasis.opendocument.{KINDS.get(body.tag, 'text')}"
    return Content(media_type, text, warnings=package.warnings.sentences())


class Document:
    def __init__(self, package: Package, roots: list[Element]) -> None:
        self._package, self._warnings = package, package.warnings
        # The content's own styles come last, and so win.
        everything = [found for root in roots for found in root.iter() if found.keys()]
        self._styles = {found.get("name"): found for found in everything if found.tag == "style"}
        self._lists = {found.get("name"): found for found in everything if found.tag == "list-style"}
        self._outline = next((found for root in roots for found in root.iter("outline-style")), None)
        self._controls = {found.get("id"): found for form in roots[-1].iter("form") for found in form}
        self._chapters: list[int] = []
        self._counts: dict[str | None, list[int]] = {}

    def everything(self, body: Element, styles: Element) -> Iterator[str]:
        if body.tag == "spreadsheet":
            for number, sheet in enumerate(body.findall("table"), 1):
                drawn = [self._text(shapes) for shapes in sheet.findall("shapes")]
                text = notation.lines(map(notation.row, self._rows(sheet, as_values=True)))
                yield notation.sheet(number, sheet.get("name", ""), text, drawn)
        elif body.tag in KINDS:
            for number, page in enumerate(body.findall("page"), 1):
                yield notation.place("Slide", number, self._text(page))
        else:
            yield from self._margins(styles, "header")
            yield from self._blocks(body)
            yield from self._margins(styles, "footer")

    def _margins(self, styles: Element, kind: str) -> Iterator[str]:
        margins = (found for found in styles.findall(".//master-page/*") if found.tag.startswith(kind))
        return (notation.aside(kind.capitalize(), text) for text in dict.fromkeys(map(self._text, margins)))

    def _text(self, container: Element) -> str:
        return notation.lines(self._blocks(container))

    def _blocks(self, container: Element) -> Iterator[str]:
        return map(self._element, outermost(container, *BLOCKS))

    def _inside(self, element: Element) -> str:
        def spaced(text: str | None) -> str:
            return re.sub(r"[ \t\r\n]+", " ", text or "")

        return spaced(element.text) + "".join(self._element(child) + spaced(child.tail) for child in element)

    def _element(self, element: Element) -> str:
        match element.tag:
            case "p" | "span":
                return notation.styled(self._inside(element), self._look(element.get("style-name")))
            case "h":
                depth = min(_count(element, "outline-level"), 10)
                counted = element.get("is-list-header") != "true"
                return (_label(self._outline, self._chapters, depth) if counted else "") + self._inside(
                    element
                )
            case "s":
                return " " * min(_count(element, "c"), 100)
            case "tab" | "line-break":
                return "\t" if element.tag == "tab" else "\n"
            case "a":
                return (text := self._inside(element)) + notation.link(text, element.get("href", ""))
            case "list":
                name = element.get("style-name")
                if element.get("continue-numbering") != "true" and not element.get("continue-list"):
                    self._counts[name] = []
                return notation.lines(self._items(element, name, 1))
            case "table":
                return notation.table(self._rows(element))
            case "note":
                return notation.aside(element.get("note-class", "footnote").capitalize(), self._text(element))
            case "annotation":
                return notation.comment(element.findtext("creator"), self._text(element))
            case "notes":
                return notation.aside("Notes", self._text(element))
            case "tracked-changes":
                if len(element):
                    self._warnings.add(notation.TRACKED_CHANGES)
                return ""
            case "frame":
                return self._frame(element)
            case "control":
                control = self._controls.get(element.get("control"), element)
                if control.tag in ("checkbox", "radio"):
                    ticked = (
                        control.get("current-state") == "checked" or control.get("current-selected") == "true"
                    )
                    return f"{notation.tick(ticked)} {control.get('label', '')}"
                picked = (
                    option.get("label", "") for option in control if option.get("current-selected") == "true"
                )
                return control.get("current-value") or control.get("label") or ", ".join(picked)
            case "number" | "binary-data":
                return ""
        return self._text(element).join("\n\n") if element.findall("p") else self._inside(element)

    def _frame(self, frame: Element) -> str:
        for embedded in frame.findall("object"):
            part = f"{embedded.get('href', '').removeprefix('./').rstrip('/')}/content.xml"
            if part in self._package:
                root = self._package.xml(part)
                if root.tag == "math":
                    return equations.from_mathml(root)
                return notation.aside("Embedded", self._text(root))
        if frame.findall("text-box") or frame.findall("table"):
            return self._text(frame).join("\n\n")
        if frame.findall("object") or frame.findall("object-ole") or frame.findall("plugin"):
            return self._warnings.skip("embedded object")
        return self._warnings.picture(frame.findtext("desc") or frame.findtext("title") or "") + self._text(
            frame
        )

    def _items(self, items: Element, name: str | None, depth: int) -> Iterator[str]:
        for item in items:
            label = ""
            if item.tag == "list-item" and len(item) and item[0].tag != "list":
                counts = self._counts.setdefault(name, [])
                label = _label(self._lists.get(name), counts, depth, item.get("start-value")) or "- "
            for block in item:
                if block.tag == "list":
                    yield from self._items(block, block.get("style-name", name), depth + 1)
                elif (text := self._inside(block) if block.tag == "h" else self._element(block)).strip():
                    yield label + text
                    label = ""

    def _rows(self, table: Element, *, as_values: bool = False) -> list[list[str]]:
        rows, size = [], 0
        for row in outermost(table, "table-row"):
            cells: list[str] = []
            for cell in row:
                text = (
                    (self._value(cell) if as_values else self._text(cell))
                    or cell.get("value")
                    or cell.get("date-value")
                    or cell.get("string-value")
                )
                if not text and cell.get("formula") and not cell.get("value-type") and not len(cell):
                    text = self._warnings.skip("uncalculated formula", cell.get("formula", ""))
                cells += [text or ""] * min(_count(cell, "number-columns-repeated"), WIDEST - len(cells))
            # A sheet is padded to its edges with repeated empty cells and rows.
            if any(cells):
                del cells[max(at for at, text in enumerate(cells) if text) + 1 :]
                times = _count(row, "number-rows-repeated")
                if (size := size + times * (sum(map(len, cells)) + len(cells))) > self._package.limit:
                    raise TooLarge("The text of", size)
                rows += [cells] * times
        width = max(map(len, rows), default=0)
        if width * len(rows) > self._package.limit:
            raise TooLarge("The text of", width * len(rows))
        return [cells + [""] * (width - len(cells)) for cells in rows]

    def _value(self, cell: Element) -> str:
        """A sheet's number or date as it is stored. As it is shown, it is rounded, and in any language."""
        text, stored = self._text(cell), decimal(cell.get("value"))
        is_code = text.startswith("0") and text.isdecimal() and float(text) == stored
        match cell.get("value-type"):
            case "float" | "currency" if (
                stored is not None and not is_code and not text.startswith(("#", "Err:"))
            ):
                value = f"{notation.number(stored)} {cell.get('currency', '')}".strip()
            case "percentage" if stored is not None:
                value = f"{stored * 100:.13g}%"
            case "date" if day := cell.get("date-value"):
                value = day.removesuffix("T00:00:00").replace("T", " ")
            case _:
                return text
        return notation.lines([value, *(self._element(each) for each in cell if each.tag != "p")])

    def _look(self, name: str | None) -> Look:
        settings: dict[str, str] = {}
        seen = set()
        while name and name in self._styles and name not in seen:
            seen.add(name)
            for properties in self._styles[name].findall("text-properties"):
                settings = properties.attrib | settings
            name = self._styles[name].get("parent-style-name")
        if not settings:
            return NORMAL
        position = settings.get("text-position", "0")
        shift = -1 if position.startswith(("sub", "-")) else int(not position.startswith("0"))
        return Look(
            shift,
            settings.get("text-line-through-style", "none") != "none",
            settings.get("display") == "none",
        )


def _count(element: Element, attribute: str) -> int:
    return max(whole(element.get(attribute)), 1)


def _label(style: Element | None, counts: list[int], depth: int, start: str | None = None) -> str:
    """Counts an item of a list or a heading, and returns its number. That is empty if it shows none."""
    levels = {whole(level.get("level")): level.attrib for level in ([] if style is None else style)}
    level = levels.get(depth, {})
    del counts[depth:]
    if len(counts) == depth:
        counts[-1] += 1
    counts += [whole(levels.get(at, {}).get("start-value"), 1) for at in range(len(counts) + 1, depth + 1)]
    counts[-1] = whole(start, counts[-1])
    if not level.get("num-format"):
        return ""
    shown = range(max(depth - whole(level.get("display-levels"), 1), 0), depth)
    number = ".".join(
        notation.numeral(counts[at], levels.get(at + 1, {}).get("num-format", "1")) for at in shown
    )
    return f"{level.get('num-prefix', '')}{number}{level.get('num-suffix', '')} "
