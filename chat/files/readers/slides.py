"""Reads a PPTX by slide, with its notes and comments."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from chat.files.readers import drawings, notation
from chat.files.readers.content import Content, joined
from chat.files.readers.package import Package

PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"


def read(package: Package, part: str, root: Element) -> Content:
    text = joined(_slides(package, part, root), package.limit)
    return Content(PPTX, text, warnings=package.warnings.sentences())


def _slides(package: Package, main: str, root: Element) -> Iterator[str]:
    seen: set[str] = set()
    for number, entry in enumerate(root.findall("sldIdLst/sldId"), 1):
        slide = package.xml(part := package.target(main, entry.get("r:id")))
        blocks = [drawings.read_all(package, part, slide)]
        if slide.findall("cSld/bg//blip"):
            blocks.append(package.warnings.picture("the background"))
        for layout in package.related(part, "slideLayout"):
            for template in (layout, *package.related(layout, "slideMaster")):
                if template not in seen:
                    seen.add(template)
                    blocks.append(notation.aside("On each slide of this layout", _shapes(package, template)))
        for notes in package.related(part, "notesSlide"):
            blocks.append(notation.aside("Notes", _shapes(package, notes, placeholder="body")))
        for comments in package.related(part, "comments"):
            for found in package.xml(comments).iter():
                if found.tag in ("text", "txBody"):
                    text = notation.lines(map(drawings.words, found.iter("p"))) or found.text or ""
                    blocks.append(notation.comment(None, text))
        hidden = slide.get("show") in ("0", "false")
        yield notation.place("Slide", number, notation.lines(blocks), "hidden" if hidden else "")


def _shapes(package: Package, part: str, placeholder: str = "") -> str:
    """Reads the shapes that are no placeholders, and the placeholders of one type."""
    return notation.lines(
        drawings.read_all(package, part, shape)
        for shape in package.xml(part).iter("sp")
        if all(found.get("type") == placeholder for found in shape.iter("ph"))
    )
