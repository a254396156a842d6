"""Reads what Word, Excel and PowerPoint draw alike: shapes with text, tables, charts and diagrams."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from chat.files.readers import equations, notation
from chat.files.readers.notation import NORMAL, Look, Run
from chat.files.readers.package import Package, outermost, whole

DRAWN = ("txBody", "tbl", "chart", "relIds", "pic", "oleObj", "contentPart")
NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def read_all(package: Package, part: str, root: Element) -> str:
    return notation.lines(read_one(package, part, drawn) for drawn in outermost(root, *DRAWN))


def read_one(package: Package, part: str, element: Element) -> str:
    match element.tag:
        case "txBody":
            return notation.lines(_paragraphs(package, part, element))
        case "tbl":
            rows = [
                [_cell(package, part, cell) for cell in row.findall("tc")] for row in element.findall("tr")
            ]
            return notation.table(rows)
        case "chart":
            source = package.target(part, element.get("r:id"))
            text = _chart(package.xml(source)) if source in package else ""
            return f"[Chart]\n{text}" if text else package.warnings.skip("chart")
        case "relIds":
            source = package.target(part, element.get("r:dm"))
            text = notation.lines(map(words, package.xml(source).iter("p"))) if source in package else ""
            return notation.aside("Diagram", text) or package.warnings.skip("diagram")
        case "pic":
            named = element.find(".//cNvPr")
            return package.warnings.picture("" if named is None else named.get("descr", ""))
    return package.warnings.skip("embedded object")


def words(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("t"))


def _cell(package: Package, part: str, cell: Element) -> str:
    return notation.AS_ABOVE if cell.get("vMerge") in ("1", "true") else read_all(package, part, cell)


def _paragraphs(package: Package, part: str, body: Element) -> Iterator[str]:
    counts: dict[int, int] = {}
    for paragraph in body.findall("p"):
        if not (text := notation.written(_runs(package, part, paragraph))).strip():
            continue
        level = min(whole(paragraph.findall("pPr")[0].get("lvl")), 8) if paragraph.findall("pPr") else 0
        counts = {above: count for above, count in counts.items() if above <= level}
        if (numbered := paragraph.find("pPr/buAutoNum")) is None:
            counts.pop(level, None)
        else:
            counts[level] = counts.get(level, whole(numbered.get("startAt"), 1) - 1) + 1
            text = (
                f"{notation.numeral(counts[level], NUMERALS.get(numbered.get('type', '')[:7], '1'))}. {text}"
            )
        yield "  " * level + text


def _runs(package: Package, part: str, paragraph: Element) -> Iterator[Run]:
    for run in outermost(paragraph, "r", "fld", "br", "oMath"):
        if run.tag in ("br", "oMath"):
            yield ("\n" if run.tag == "br" else equations.from_office(run)), NORMAL
            continue
        look = next((properties.attrib for properties in run.findall("rPr")), {})
        shift = whole(look.get("baseline", "").removesuffix("%"))
        yield words(run), Look((shift > 0) - (shift < 0), look.get("strike", "noStrike") != "noStrike")
        for link in run.findall("rPr/hlinkClick"):
            yield notation.link(words(run), package.target(part, link.get("r:id"))), NORMAL


def _chart(root: Element) -> str:
    """Writes the titles, and the values that the chart keeps of each series."""
    rows, heading = [], None
    for series in root.iter("ser"):
        name = " ".join(found.text or "" for found in series.findall("tx//v"))
        labels, values = _points(series, "cat") or _points(series, "xVal"), _points(series, "val")
        values = values or _points(series, "yVal")
        places = sorted(labels.keys() | values.keys())
        if labels and labels != heading:
            heading = labels
            rows.append(["", *(labels.get(at, "") for at in places)])
        rows.append([name, *(values.get(at, "") for at in places)])
        if sizes := _points(series, "bubbleSize"):
            rows.append([f"{name} (size)", *(sizes.get(at, "") for at in places)])
    if not (values_text := notation.lines(map(notation.row, rows))):
        return ""
    note = "[Its dates are a spreadsheet's day numbers]" if root.findall(".//dateAx") else ""
    return notation.lines([*map(words, root.iter("title")), note, values_text])


def _points(series: Element, tag: str) -> dict[int, str]:
    found: dict[int, str] = {}
    for point in series.findall(f"{tag}//pt"):
        at = whole(point.get("idx"))
        found[at] = f"{point.findtext('v', '')} {found.get(at, '')}".strip()
    return found
