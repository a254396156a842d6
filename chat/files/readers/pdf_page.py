"""Asks PDFium what is on a page: words and where they stand, form fields, comments and pictures."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from pypdfium2 import raw

from chat.files.readers import notation
from chat.files.readers.pdf_layout import Word
from chat.files.readers.right_to_left import RIGHT_TO_LEFT

WORD = re.compile(r"[^\s\x02]+\x02?|\x02")
"""PDFium gives a hyphen at the end of a line as U+0002, with no break after it."""
NO_LETTER = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f\ufffd-\uffff]")
PRIVATE = re.compile(r"[\ue000-\uf8ff\ufffd]{2}")
SHAPED = re.compile(r"[\u0900-\u109f\u1780-\u17ff]")
"""The scripts of India and South-East Asia."""
ALEFS = "اأإآ"
MARKUP = {raw.FPDF_ANNOT_STRIKEOUT: "Struck out", raw.FPDF_ANNOT_REDACT: "Marked for redaction"}


class Characters:
    def __init__(self, page: Any) -> None:
        self._owner = page.get_textpage()
        self.handle = handle = self._owner.raw
        codes = (raw.FPDFText_GetUnicode(handle, at) for at in range(raw.FPDFText_CountChars(handle)))
        self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def at(self, index: int, turn: int | None = None) -> Word:
        """Measures a character, on the page turned so that the character is upright."""
        box, matrix = self._box, self._matrix
        raw.FPDFText_GetLooseCharBox(self.handle, index, box)
        raw.FPDFText_GetCharOrigin(self.handle, index, self._x, self._y)
        raw.FPDFText_GetMatrix(self.handle, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(self.handle, index)) * math.hypot(matrix.c, matrix.d)
        if turn is None:
            turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        left, right, base = _turned(box, self._x.value, self._y.value, turn)
        if size < 2:  # a font of bitmaps has a scale of its own
            size = max(box.top - box.bottom, 2)
        return Word(self.text[index], left, right, base, size, turn)


class Clusters:
    """Mends words of the scripts in which several glyphs make one cluster.

    PDFium measures only a cluster's first glyph, sees a gap where the others are, and adds a space.
    """

    def __init__(self, page: Any, text_page: Any) -> None:
        self._text_page = text_page
        self._drawn = list(page.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT]))
        self._order = {_address(drawn.raw): at for at, drawn in enumerate(self._drawn)}

    def mend(self, word: Word, last_letter: int, following: Word, first_letter: int) -> None:
        first, after = (
            self._order.get(_address(raw.FPDFText_GetTextObject(self._text_page, letter)))
            for letter in (last_letter, first_letter)
        )
        if first is None or after is None or not (mark := self._mark(first)):
            return
        glyphs = list(takewhile(lambda at: self._mark(at) == mark, range(first, after)))
        if len(glyphs) > 1:
            rights = [self._drawn[at].get_bounds()[2] for at in glyphs]
            word.right += max(rights) - rights[0]
        # A real space is drawn too, or leaves a gap.
        following.glued = first + len(glyphs) == after and following.left - word.right < word.size / 5

    def _mark(self, at: int) -> int | None:
        """Identifies the span that says which letters a glyph stands for."""
        drawn = self._drawn[at].raw
        marks = (raw.FPDFPageObj_GetMark(drawn, index) for index in range(raw.FPDFPageObj_CountMarks(drawn)))
        spans = (mark for mark in marks if raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"))
        return next(map(_address, spans), None)


def _address(pointer: Any) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value


def _turned(box: Any, x: float, y: float, turn: int) -> tuple[float, float, float]:
    if turn % 2:
        return (box.bottom, box.top, -x) if turn == 1 else (-box.top, -box.bottom, x)
    return (-box.right, -box.left, -y) if turn else (box.left, box.right, y)


def words_of(page: Any) -> tuple[list[Word], int]:
    """Returns the words in the order drawn, and how many have letters that their font does not name."""
    characters, words, unmapped = Characters(page), list[Word](), 0
    text, handle = characters.text, characters.handle
    clusters = Clusters(page, handle) if SHAPED.search(text) else None
    before = 0
    for match in WORD.finditer(text):
        start, end = match.span()
        pieces = _pieces(characters, start, end)
        for piece in pieces:
            piece.text = NO_LETTER.sub("\ufffd", piece.text).replace("\x02", "-")
            if not piece.text.isascii():
                piece.text = piece.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if clusters and words and not pieces[0].turn:
            clusters.mend(words[-1], before, pieces[0], start)
        before = end - 1
        unnamed = raw.FPDFText_HasUnicodeMapError(handle, start) == 1 or PRIVATE.search(pieces[0].text)
        unmapped += bool(unnamed and end - start > 1)
        words += pieces
    return words, unmapped


def _pieces(characters: Characters, start: int, end: int) -> list[Word]:
    """Measures a word by its ends or, if those do not lie on one line, letter by letter."""
    text, first = characters.text[start:end], characters.at(start)
    if len(text) == 1:
        return [first]
    if RIGHT_TO_LEFT.search(text):
        return _as_drawn([characters.at(at) for at in range(start, end)])
    last = characters.at(end - 1, first.turn)
    if abs(last.left - first.left) < first.size / 4 and first.base - last.base > first.size * 0.8:
        first, last = characters.at(start, 3), characters.at(end - 1, 3)  # written from top to bottom
    level = abs(last.base - first.base) < first.size / 10 and not _has_script(characters, start, end, first)
    if level and 0 <= last.right - first.left < 1.5 * len(text) * first.size:
        first.text, first.right = text, last.right
        return [first]
    pieces = [first]
    for letter in (characters.at(at, first.turn) for at in range(start + 1, end)):
        before = pieces[-1]
        near = before.left - before.size < letter.left < before.right + before.size
        if near and abs(letter.base - before.base) < before.size / 10:
            before.text, before.right = before.text + letter.text, max(before.right, letter.right)
        else:
            letter.glued = near
            pieces.append(letter)
    return pieces


def _has_script(characters: Characters, start: int, end: int, first: Word) -> bool:
    """Tells whether a word has a raised or lowered end before its punctuation, as in "10⁶,"."""
    inner = len(characters.text[start:end].rstrip(".,;:)"))
    if inner in (0, 1, end - start):
        return False
    return abs(characters.at(start + inner - 1, first.turn).base - first.base) > first.size / 10


def _as_drawn(letters: list[Word]) -> list[Word]:
    """Puts a right-to-left word's letters from left to right. PDFium's own order varies from word to word."""
    bases = [letter for letter in letters if not unicodedata.combining(letter.text)] or letters
    for mark in letters:
        if bases is not letters and unicodedata.combining(mark.text):
            nearest = min(bases, key=lambda base: abs(base.left + base.right - mark.left - mark.right))
            nearest.text = mark.text + nearest.text
    # The two letters of lam-alef share a glyph, and the alef is its left half.
    bases.reverse()  # other letters that share a glyph come in the order read
    ordered = sorted(bases, key=lambda base: (round(base.left + base.right, 1), base.text[-1] not in ALEFS))
    words = [ordered[0]]
    for letter in ordered[1:]:
        word = words[-1]
        if letter.left - word.right < word.size and abs(letter.base - word.base) < word.size / 2:
            word.text, word.right = word.text + letter.text, letter.right
        else:
            words.append(letter)
    return words


def annotations_of(page: Any, form: Any) -> tuple[list[Word], list[str]]:
    """Returns the form's fields, each as a word in its place, and the comments."""
    fields, comments, box = [], [], raw.FS_RECTF()
    turn = page.get_rotation() // 90
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFAnnot_GetRect(annotation, box)
        if kind == raw.FPDF_ANNOT_WIDGET:
            if text := _field(annotation, form):
                left, right, middle = _turned(
                    box, (box.left + box.right) / 2, (box.top + box.bottom) / 2, turn
                )
                fields.append(Word(text, left, right, middle - 3, 14, turn))
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            if kind in MARKUP:
                marked = page.get_textpage().get_text_bounded(box.left, box.bottom, box.right, box.top)
                comments.append(notation.aside(MARKUP[kind], marked.replace("\r\n", " ")))
            author, text = (
                _string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"Contents")
            )
            comments.append(notation.comment(author, text))
        raw.FPDFPage_CloseAnnot(annotation)
    return fields, comments


def _field(annotation: Any, form: Any) -> str:
    if not form:  # a program that merged files may have kept the fields and dropped their form
        name, text = (_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"V"))
        return notation.aside(name or "Field", text)
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, annotation).rpartition(".")[2] or "Field"
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        if kind == raw.FPDF_FORMFIELD_RADIOBUTTON:
            name += f", {_string(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)}"
        ticked = bool(raw.FPDFAnnot_IsChecked(form, annotation))
        return notation.aside(name, f"{notation.tick(ticked)} {'ticked' if ticked else 'not ticked'}")
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
    picked = [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, at)]
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in picked)
    return notation.aside(name, labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation))


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").split())


def artwork_of(page: Any) -> tuple[float, int]:
    """Returns the share of the page that pictures cover, and the number of drawn shapes."""
    area, shapes, matrix = 0.0, 0, raw.FS_MATRIX()
    waiting = [(raw.FPDFPage_GetObject(page, at), 1.0) for at in range(raw.FPDFPage_CountObjects(page))]
    while waiting:
        drawn, scale = waiting.pop()
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            shapes += raw.FPDFPath_CountSegments(drawn)
        elif kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            raw.FPDFPageObj_GetMatrix(drawn, matrix)
            scale *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                area += scale  # an image is a square of side 1 before its matrix
            else:
                inside = range(raw.FPDFFormObj_CountObjects(drawn))
                waiting += [(raw.FPDFFormObj_GetObject(drawn, at), scale) for at in inside]
    width, height = page.get_size()
    return area / max(width * height, 1), shapes
