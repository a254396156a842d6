"""Reads a DOCX as Word shows it with every change accepted.

An element that is not known here is looked into, so that a new kind of wrapper loses no text.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from xml.etree.ElementTree import Element

from chat.files.readers import drawings, equations, notation
from chat.files.readers.content import Content, joined
from chat.files.readers.embedded import read_embedded
from chat.files.readers.notation import NORMAL, Look, Run
from chat.files.readers.package import DAMAGE, Package, chosen, is_on, outermost, value, whole
from chat.files.readers.word_styles import Styles, from_symbol_font

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
UNREAD_SYMBOLS = "Some symbols could not be read, and stand as \ufffd."
REMOVED = ("del", "moveFrom")
NOTES = {"footnote": "Footnote", "endnote": "Endnote", "comment": "Comment"}


@dataclass
class Field:
    instruction: str = ""
    in_result: bool = False
    result: str = ""


def read(package: Package, part: str, root: Element) -> Content:
    text = joined(Document(package, part).everything(root), package.limit)
    return Content(DOCX, text, warnings=package.warnings.sentences())


class Document:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._part, self._styles = package, main, Styles(package, main)
        self._fields: list[Field] = []
        self._unended: set[Element] = set()
        self._numbers: dict[str, dict[str, int]] = {kind: {} for kind in NOTES}

    def everything(self, root: Element) -> Iterator[str]:
        main = self._part
        self._unended = _unended_fields(root)
        body = joined(self._blocks(root), self._package.limit)
        yield from self._margins(main, "header")
        yield body
        for kind, label in NOTES.items():
            for part in self._package.related(main, f"{kind}s"):
                for note in self._open(part).findall(kind):
                    id = note.get("id", "")
                    # A footnote that nothing points at is a separator, or was deleted with its sentence.
                    if id in self._numbers[kind] or kind == "comment":
                        author = f" by {note.get('author')}" if note.get("author") else ""
                        yield notation.aside(f"{label} {self._number(kind, id)}{author}", self._text(note))
        yield from self._margins(main, "footer")

    def _open(self, part: str) -> Element:
        root = self._package.xml(part)
        self._part, self._fields, self._unended = part, [], _unended_fields(root)
        return root

    def _margins(self, main: str, kind: str) -> Iterator[str]:
        # A logo on every page is marked in the text, but is not worth a warning.
        skipped = self._package.warnings.skipped.copy()
        texts = dict.fromkeys(self._text(self._open(part)) for part in self._package.related(main, kind))
        self._package.warnings.skipped = skipped
        return (notation.aside(kind.capitalize(), text) for text in texts)

    def _number(self, kind: str, id: str) -> int:
        return self._numbers[kind].setdefault(id, len(self._numbers[kind]) + 1)

    def _text(self, container: Element) -> str:
        return notation.lines(self._blocks(container))

    def _blocks(self, container: Element) -> Iterator[str]:
        carried = ""
        for block in outermost(container, "p", "tbl", "altChunk", "oMathPara", "oMath", "r", *REMOVED):
            if block.tag == "p":
                carried += notation.written(self._inline(block, block))
                # A paragraph whose end was deleted runs on into the next.
                if not any(block.findall(f"pPr/rPr/{tag}") for tag in REMOVED):
                    number = self._styles.next_number(block)
                    yield number + carried if carried.strip() else ""
                    carried = ""
                continue
            yield carried
            carried = ""
            if block.tag == "tbl":
                yield notation.table(list(self._rows(block)))
            elif block.tag == "altChunk":
                yield self._inserted(self._package.target(self._part, block.get("r:id")))
            else:
                yield notation.written(self._inline([block], container))
        yield carried

    def _inserted(self, part: str) -> str:
        try:
            data = self._package.data(part)
        except DAMAGE:
            self._package.note_damage(part)
            return "[Not read]"
        return read_embedded("An inserted file", data, self._package.limit, self._package.warnings)

    def _rows(self, table: Element) -> Iterator[list[str]]:
        for row in outermost(table, "tr"):
            if row.findall("trPr/del"):
                self._package.warnings.add(notation.TRACKED_CHANGES)
                continue
            cells = [""] * min(whole(value(row, "trPr/gridBefore")), 63)
            for cell in outermost(row, "tc"):
                merged = cell.findall("tcPr/vMerge") and value(cell, "tcPr/vMerge") != "restart"
                cells.append(self._text(cell) or (notation.AS_ABOVE if merged else ""))
                cells += [""] * min(whole(value(cell, "tcPr/gridSpan")) - 1, 63)
            yield cells

    def _inline(self, elements: Iterable[Element], paragraph: Element) -> Iterator[Run]:
        for element in elements:
            match element.tag:
                case "pPr" | "sdtPr" | "sdtEndPr":
                    pass
                case "del" | "moveFrom":
                    self._package.warnings.add(notation.TRACKED_CHANGES)
                case "ins" | "moveTo":
                    self._package.warnings.add(notation.TRACKED_CHANGES)
                    yield from self._inline(element, paragraph)
                case "r":
                    yield from self._run(element, element, paragraph)
                case "oMath" | "oMathPara":
                    yield equations.from_office(element), NORMAL
                case "AlternateContent":
                    yield from self._inline(chosen(element), paragraph)
                case "hyperlink":
                    yield from (runs := list(self._inline(element, paragraph)))
                    address = self._package.target(self._part, element.get("r:id"))
                    yield notation.link(notation.written(runs), address), NORMAL
                case "sdt" if element.findall("sdtPr/checkbox"):
                    yield notation.tick(is_on(element.find("sdtPr/checkbox/checked"))), NORMAL
                case "sdt" if is_on(element.find("sdtPr/showingPlcHdr")):
                    prompt = notation.written(self._inline(element, paragraph))
                    yield notation.aside("Not filled in", prompt), NORMAL
                case "p" | "tbl":
                    yield f"\n{self._text(_holding(element))}\n", NORMAL
                case _:
                    yield from self._inline(element, paragraph)

    def _run(self, elements: Iterable[Element], run: Element, paragraph: Element) -> Iterator[Run]:
        look = self._styles.look(run, paragraph)
        for element in elements:
            if element.tag == "fldChar":
                yield self._field_mark(element), NORMAL
            elif element.tag == "instrText":
                for field in self._fields[-1:]:
                    field.instruction += element.text or ""
            elif element.tag == "AlternateContent":
                yield from self._run(chosen(element), run, paragraph)
            elif element.tag != "rPr" and not self._in_nested_result():
                text, own_look = self._piece(element, run, paragraph, look)
                for field in self._fields[-1:]:
                    field.result = field.result[-2000:] + text
                yield text, own_look

    def _in_nested_result(self) -> bool:
        """Tells whether this is the result of a field inside another's instruction, which is not shown."""
        fields = self._fields
        return bool(fields) and fields[-1].in_result and not all(field.in_result for field in fields)

    def _piece(self, element: Element, run: Element, paragraph: Element, look: Look) -> Run:
        match element.tag:
            case "t":
                font = next((fonts.get("ascii", "") for fonts in run.iter("rFonts")), "")
                return self._signs(element.text or "", font), look
            case "sym":
                if not re.fullmatch("0*[0-9A-Fa-f]{1,5}", code := element.get("char", "").strip()):
                    self._package.warnings.add(UNREAD_SYMBOLS)
                    return "\ufffd", look
                return self._signs(chr(int(code, 16)), element.get("font", "")), look
            case "footnoteReference" | "endnoteReference" | "commentReference":
                kind = element.tag.removesuffix("Reference")
                return f"[{NOTES[kind]} {self._number(kind, element.get('id', ''))}]", NORMAL
            case "ruby":
                base, reading = (self._inline(element.findall(tag), paragraph) for tag in ("rubyBase", "rt"))
                return notation.written(chain(base, [("(", NORMAL)], reading, [(")", NORMAL)])), look
            case "object":
                return self._package.warnings.skip("embedded object"), NORMAL
            case "drawing" | "pict":
                return " ".join(filter(None, self._drawn(element))), NORMAL
        return CHARACTERS.get(element.tag) or drawings.words(element), look

    def _signs(self, text: str, font: str) -> str:
        if (shown := from_symbol_font(text, font)) != text and "\ufffd" in shown:
            self._package.warnings.add(UNREAD_SYMBOLS)
        return shown

    def _drawn(self, drawing: Element) -> Iterator[str]:
        for element in outermost(drawing, "txbxContent", "textpath", "imagedata", *drawings.DRAWN):
            if element.tag == "txbxContent":
                yield notation.aside("Text box", self._text(element))
            elif element.tag == "textpath":  # a watermark
                yield element.get("string", "")
            elif element.tag in ("pic", "imagedata"):
                described = (found.get("descr", "") for found in drawing.iter("docPr"))
                yield self._package.warnings.picture(next(described, ""))
            else:
                yield drawings.read_one(self._package, self._part, element)

    def _field_mark(self, mark: Element) -> str:
        """Follows a field's beginning, result and end. Returns what Word shows that is not in the result."""
        kind = mark.get("fldCharType")
        if kind == "begin":
            if mark not in self._unended:
                self._fields.append(Field())
            for box in mark.findall("ffData/checkBox"):
                return notation.tick(is_on(next(iter(box.findall("checked")), box.find("default"))))
            for choices in mark.findall("ffData/ddList"):
                at = whole(value(choices, "result") or value(choices, "default"))
                return "".join(entry.get("val", "") for entry in choices.findall("listEntry")[at : at + 1])
        elif self._fields and kind == "separate":
            self._fields[-1].in_result = True
        elif self._fields:
            field = self._fields.pop()
            if address := re.match(r'\s*HYPERLINK\s+"([^"]+)"', field.instruction):
                return notation.link(field.result, address[1])
            if shown := re.match(r"\s*(?:MACROBUTTON\s+\S+|EQ)\s+(.*)", field.instruction):
                return "" if field.result else shown[1]
        return ""


def _unended_fields(root: Element) -> set[Element]:
    """Finds the marks that begin a field with no end. All that follows would count as its instruction."""
    begun = []
    for mark in outermost(root, "fldChar", *REMOVED):
        if (kind := mark.get("fldCharType")) == "begin":
            begun.append(mark)
        elif kind == "end" and begun:
            begun.pop()
    return set(begun)


def _holding(element: Element) -> Element:
    holder = Element("body")
    holder.append(element)
    return holder
