"""Reads a saved web page: its text, tables and links, without its markup, scripts and styles."""

import re
from functools import partial
from typing import Any

from chat.files.readers import equations, notation, plain
from chat.files.readers.content import Content, Warnings, joined
from chat.files.readers.package import whole

START = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:(?:<\?xml[^>]*>|<!--(?:[^-]|-(?!->))*-->)\s*)*"
    rb"<(?:!doctype\s+html|html[\s>])",
    re.IGNORECASE,
)
NO_SOURCE = (
    "It was read as a web page, without its markup and scripts. To give its source, end its name in .txt."
)
UNSEEN = {"script", "style", "template", "datalist", "xml"}
BLOCKS = re.compile(
    "address|article|aside|blockquote|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6r]"
    "|header|legend|li|main|nav|p|section|summary|t[dhr]|title"
)
TOO_DEEP = "/*" * 200
"""Finds an element that is nested deeper than `_text` can follow. Tags that are never closed lead there."""
ONLY_WORDS = "Its markup is nested too deeply, so only its words were read, without tables, lists or links."
KEPT_SPACE = "\0"
"""Stands for a space of preformatted text until the other spaces have been collapsed."""


def read(data: bytes, limit: int) -> Content | None:
    if not START.match(data[:20_000].replace(b"\0", b"")):  # in UTF-16, every other byte
        return None
    source, warnings = plain.read(data, limit), Warnings()
    text = joined([text_of(source.text, warnings)], limit)
    if not text:  # an application's empty shell is of use only as source
        return source
    return Content("text/html", text, warnings=[NO_SOURCE, *source.warnings, *warnings.sentences()])


def text_of(html: str, warnings: Warnings) -> str:
    from lxml import etree

    parser = partial(
        etree.HTMLParser, encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # The parser drops what follows these tags, and a browser shows it.
    source = re.sub(r"(?i)</(html|body)\s*>", "", html).encode(errors="replace")
    if (root := etree.fromstring(source, parser())) is None:
        return ""
    if root.xpath(TOO_DEEP):
        warnings.add(ONLY_WORDS)
        return _tidy(etree.fromstring(source, parser(target=_Words())))
    return _tidy(_text(root, warnings)).replace(KEPT_SPACE, " ")


class _Words:
    """Takes a page's text from the parser without building a tree, and so at any depth."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._unseen = 0

    def start(self, tag: str, attributes: object) -> None:
        self._unseen += tag in UNSEEN
        self._pieces.append("\n" if tag == "br" or BLOCKS.fullmatch(tag) else " " * (tag in ("sup", "sub")))

    def end(self, tag: str) -> None:
        self._unseen -= tag in UNSEEN
        self._pieces.append("\n" if BLOCKS.fullmatch(tag) else "")

    def data(self, text: str) -> None:
        if not self._unseen:
            self._pieces.append(re.sub(r"\s+", " ", text))

    def close(self) -> str:
        return "".join(self._pieces)


def _tidy(text: str) -> str:
    return notation.lines(re.sub(" +", " ", line).strip() for line in text.split("\n"))


def _inside(element: Any, warnings: Warnings) -> str:
    def spaced(text: str | None) -> str:
        return re.sub(r"\s+", " ", text or "")

    return spaced(element.text) + "".join(_text(child, warnings) + spaced(child.tail) for child in element)


def _text(element: Any, warnings: Warnings) -> str:
    if not isinstance(tag := element.tag, str) or tag in UNSEEN:
        return ""
    match tag:
        case "br":
            return "\n"
        case "pre" | "textarea":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            return "".join(element.itertext()).expandtabs(4).replace(" ", KEPT_SPACE).join("\n\n")
        case "table":
            return _table(element, warnings).join("\n\n")
        case "ol" | "ul":
            number = whole(element.get("start"), 1) - 1
            for item in element.findall("li"):
                number = whole(item.get("value"), number + 1)
                label = f"{notation.numeral(number, element.get('type', '1'))}." if tag == "ol" else "-"
                item.set("label", label)
            return _inside(element, warnings).join("\n\n")
        case "li":
            text = _inside(element, warnings).strip()
            return f"\n{element.get('label', '-')} {text}\n" if text else ""
        case "img":
            return "" if element.get("width") in ("0", "1") else warnings.picture(element.get("alt", ""))
        case "iframe" | "object" | "embed" | "canvas" | "video" | "audio":
            return warnings.skip("embedded object", element.get("title", "")) + _inside(element, warnings)
        case "math":
            return equations.from_mathml(element)
        case "input" if element.get("type") in ("checkbox", "radio"):
            return f"{notation.tick('checked' in element.attrib)} "
        case "input":
            return "" if element.get("type") in ("hidden", "password") else f" {element.get('value', '')} "
        case "select":
            picked = element.findall(".//option[@selected]") or element.findall(".//option")[:1]
            return ", ".join(_inside(option, warnings) for option in picked).join("  ")
    text = _inside(element, warnings)
    if tag == "a":
        return text + notation.link(text, element.get("href", ""))
    if re.search(r"display:\s*none", element.get("style", "")) or "hidden" in element.attrib:
        text = notation.aside("Hidden", text)
    struck = tag in ("s", "del", "strike") or "line-through" in element.get("style", "")
    text = notation.styled(text, notation.Look({"sup": 1, "sub": -1}.get(tag, 0), struck))
    return text.join("\n\n") if BLOCKS.fullmatch(tag) else text


def _table(table: Any, warnings: Warnings) -> str:
    found = table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")
    direct = [cell for row in found for cell in row if cell.tag in ("td", "th")]
    words = sum(
        len("".join("".join(part.itertext()).split())) for part in [*direct, *table.findall("caption")]
    )
    # A table that lays a page out, or has text outside its cells, is read as running text.
    if table.get("role") == "presentation" or words < len("".join("".join(table.itertext()).split())):
        return _inside(table, warnings)
    rows: list[list[str]] = []
    spanned: dict[int, int] = {}  # by column, the last row that a cell from above covers
    for down, row in enumerate(found):
        cells: list[str] = []
        for cell in row.xpath("td | th"):
            while spanned.get(len(cells), -1) >= down:
                cells.append(notation.AS_ABOVE)
            width = min(max(whole(cell.get("colspan"), 1), 1), 1000)
            last = down + whole(cell.get("rowspan"), 1) - 1
            spanned |= dict.fromkeys(range(len(cells), len(cells) + width), last)
            cells += [_tidy(_text(cell, warnings)), *[""] * (width - 1)]
        rows.append(cells)
    captions = [_tidy(_inside(caption, warnings)) for caption in table.findall("caption")]
    return notation.lines([*captions, notation.table(rows)]).replace(" ", KEPT_SPACE)
