"""Split text into sentences and clauses, so that no stop inside quotation marks ends one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from chat.core.rules.cues import QUOTED

_QUOTATION = re.compile(
    r'(?<![0-9])"[^"]+"|“[^“”]+”|„[^„“”]+[“”]|«[^«»]+»|»[^«»]+«|「[^「」]+」|『[^『』]+』'
    r"|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w))+['’](?!\w)"
)
_ABBREVIATIONS = (  # noqa: SIM905
    "mr mrs ms dr dra prof sr sra st vs approx max min máx mín incl inkl ca bzw ggf nr ej ex env aprox "
    "руб тыс макс стр ул"
).split()
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS)
_END = re.compile(
    r"[。！？।؟]+"
    r"|[!?…][)*]{0,3}(?=\s|$)"
    # A stop after an initial, an ordinal ("am 3. Mai") or an abbreviation ends nothing.
    rf"|\.(?<!\b[^\W\d]\.)(?<!\s\d\.)(?<!\s\d\d\.)(?<!^\d\.)(?<=(?i:{_NOT_ABBREVIATED})\.)[)*]{{0,3}}(?=\s|$)"
    r"|\.(?=\s+[A-ZА-Я¿¡])(?<=[\dA-Z]\.)(?<!\b[zZ]\. B\.)(?!\s+(?:Januar|Februar|März|April|Mai|Ju[nl]i|"
    r"August|September|Oktober|November|Dezember)\b)"
    # A line break ends a sentence unless the line was wrapped.
    r"|\n(?:(?<![^\n]{60}[\w,]\n)|(?![a-zа-я]))",
    re.MULTILINE,
)
_CLAUSE_END = re.compile(
    r"[,;:，；：、،](?!\d)|\s[-–—]+\s|—|\n|\s(?=(?i:btw|but|also|and (?:from now|always|never|remember))\s)"
)
_BULLET = re.compile(r"[\s\ufeff]*(?:(?:[-*•・]|\d{1,2}[.)])(?:\s+|$))?")
_LONGEST_PHRASE = 200
CLAUSE_MARKS = ",;，；、،"


@dataclass(frozen=True)
class Passage:
    text: str  # as the user typed it
    masked: str  # of the same length, with quotations blanked out
    start: int = 0  # in the text that it was cut from
    item: bool = False  # it had a bullet or a number

    def cut(self, start: int, end: int | None = None) -> "Passage":
        return Passage(self.text[start:end], self.masked[start:end], self.start + start)

    def between(self, first: "Passage", last: "Passage") -> "Passage":
        """From the start of one of its parts to the end of another."""
        return self.cut(first.start - self.start, last.start + len(last.text) - self.start)

    def quotations(self) -> list[str]:
        return [match[0] for match in _QUOTATION.finditer(self.text)]

    def trimmed(self) -> "Passage":
        bullet = _BULLET.match(self.masked)
        opening = bullet[0] if bullet else ""
        return replace(self.cut(len(opening), len(self.masked.rstrip())), item=bool(opening.strip()))


def mask_quotations(text: str) -> Passage:
    def blank(match: re.Match[str]) -> str:
        quotation = match[0]
        if len(quotation) > _LONGEST_PHRASE or "\n" in quotation:
            return QUOTED + "\n" + " " * (len(quotation) - 3) + "\n"
        return QUOTED * (len(quotation) - 1) + ("。" if quotation[-2] in ".!?。！？" else QUOTED)

    return Passage(text, _QUOTATION.sub(blank, text))


def sentences(passage: Passage) -> Iterator[Passage]:
    return _split(passage, _END)


def clauses(sentence: Passage) -> Iterator[Passage]:
    return _split(sentence, _CLAUSE_END)


def _split(passage: Passage, boundary: re.Pattern[str]) -> Iterator[Passage]:
    start = 0
    for end in [*(match.end() for match in boundary.finditer(passage.masked)), len(passage.masked)]:
        piece = passage.cut(start, end).trimmed()
        if piece.masked.strip(CLAUSE_MARKS):
            yield piece
        start = end
