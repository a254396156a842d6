"""Reads a PDF by page, with its form's values and its comments, and names the pages that it cannot read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from chat.files.readers import notation, pdf_layout
from chat.files.readers.content import PASSWORD, Content, Unreadable, Warnings, joined

SCAN = "Not read, being a scan or a picture: {}. Attach such a page as an image."
PICTURES = "The pictures on {} were not read."
GARBLED = "The text of {} may be garbled: its font does not say which letters it shows."
IN_TEXT = {
    SCAN: "[This page is a scan or a picture, which was not read]",
    PICTURES: "[This page has a picture, which was not read]",
    GARBLED: "[The text of this page may be garbled]",
}
STAMP = 300
"""A page that is mostly a picture and has fewer characters than this is a scan with a stamp or a heading."""
LOGO = 0.03
"""The share of a page up to which pictures are not worth a warning."""
MOST_RANGES = 12
# No word of an Indian script begins with a vowel sign, unless its glyphs were taken in the order drawn.
MISPLACED_VOWEL = re.compile(r"(?<!\S)[\u093f\u09bf\u09c7\u0a3f\u0abf\u0b47\u0bc6-\u0bc8\u0d46-\u0d48]")


def read(data: bytes, limit: int) -> Content | None:
    # A few bytes may come before the header. A text that only speaks of the header has no trailer.
    if not data.lstrip().startswith(b"%PDF-") and not (b"%PDF-" in data[:1024] and b"\0" in data):
        return None
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable(PASSWORD) from None
        raise
    document.init_forms()
    warnings, faults = Warnings(), defaultdict[str, list[int]](list)
    has_text: list[bool] = []
    text = joined(_pages(document, faults, has_text), limit)
    if not any(has_text):
        raise Unreadable("It holds no text. Attach a scanned page as an image.")
    for fault, numbers in faults.items():
        warnings.add(fault.format(_named(numbers)))
    if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        warnings.add("It is a dynamic (XFA) form, whose fields were not read. Print it to a new PDF.")
    for _ in range(document.count_attachments()):
        warnings.skip("embedded file")
    return Content("application/pdf", text, warnings=warnings.sentences())


def _pages(document: Any, faults: dict[str, list[int]], has_text: list[bool]) -> Iterator[str]:
    from chat.files.readers import pdf_page

    for number, page in enumerate(document, 1):
        words, unmapped = pdf_page.words_of(page)
        fields, comments = pdf_page.annotations_of(page, document.formenv)
        text = notation.lines([pdf_layout.text_of(words, fields), *comments])
        covered, shapes = pdf_page.artwork_of(page)
        found = []
        if (
            (covered > 0.5 and len(text) < STAMP)
            or (covered and not text)
            or (shapes > 200 and len(text) < 50)
        ):
            found.append(SCAN)
        elif covered > LOGO:
            found.append(PICTURES)
        if unmapped > len(words) / 10 or MISPLACED_VOWEL.search(text):
            found.append(GARBLED)
        for fault in found:
            faults[fault].append(number)
        has_text.append(bool(text))
        label = document.get_page_label(number - 1)
        name = f"numbered {label}" if label and label != str(number) else ""
        yield notation.place(
            "Page", number, notation.lines([*(IN_TEXT[fault] for fault in found), text]), name
        )
        page.close()


def _named(numbers: list[int]) -> str:
    """Writes "page 2", or "pages 2-4, 7"."""
    ranges: list[list[int]] = []
    for number in numbers:
        if ranges and ranges[-1][-1] == number - 1:
            ranges[-1][1:] = [number]
        else:
            ranges.append([number])
    shown = ", ".join("-".join(map(str, ends)) for ends in ranges[:MOST_RANGES])
    return f"page{'s' * (len(numbers) > 1)} {shown}{' and more' * (len(ranges) > MOST_RANGES)}"
