"""Cuts a file's text into passages that each lie on one page, sheet or slide. It uses no database."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from chat.files.readers.notation import PLACE
from chat.index.forms import ranked_terms
from chat.index.passages import STEP, Cut, prepare

LONGEST_PLACE = 80
LONGEST_COLUMNS = 200
TABLES = (".csv", ".tsv")

_FIRST_ROW = re.compile(r"(?:\s|\[This sheet is hidden\])*(.*)")


class FileCut(NamedTuple):
    cut: Cut
    """Its offsets are into the file's whole text."""
    text: str
    place: str
    columns: str


def steps(name: str, text: str, start: int = 0) -> Iterator[tuple[list[FileCut], int | None]]:
    """Yields the passages from `start` on, one transaction's at a time, and where the next begin, if any."""
    path = PurePosixPath(name)
    # A question that names a file is about that file, whatever words its passages have.
    named = ranked_terms(path.stem)
    batch: list[FileCut] = []
    for place, begin, end in _sections(text):
        if end <= start:
            continue
        body = text[begin:end]
        is_table = place.startswith("Sheet") or path.suffix.lower() in TABLES
        first_row = _FIRST_ROW.match(body[:1000]) if is_table else None
        columns = first_row[1].strip()[:LONGEST_COLUMNS] if first_row else ""
        # A sheet's name is often all that says what its figures are.
        about = named + (ranked_terms(place.partition(":")[2]) if is_table else [])
        rest: int | None = max(start - begin, 0)
        while rest is not None:
            prepared = prepare(body, rest)
            for cut in prepared.cuts:
                moved = replace(cut, start=begin + cut.start, end=begin + cut.end, stems=cut.stems + about)
                if not batch and not start:
                    # A search for the file's name finds its beginning.
                    moved = replace(
                        moved, terms=cut.terms + "".join(each.terms for each in prepare(name).cuts)
                    )
                batch.append(FileCut(moved, body[cut.start : cut.end], place, columns if cut.start else ""))
            rest = prepared.rest
            reached = end if rest is None else begin + rest
            if reached - start >= STEP and reached < len(text):
                yield batch, reached
                batch, start = [], reached
    yield batch, None


def _sections(text: str) -> Iterator[tuple[str, int, int]]:
    """Each place with the span of its text. Only a file that begins with a mark has places.

    In any other, such a line is the file's own, or belongs to a document inside it.
    """
    place, begin = "", 0
    for mark in PLACE.finditer(text) if PLACE.match(text) else ():
        yield place, begin, mark.start()
        place, begin = mark[0][1:-1][:LONGEST_PLACE], min(mark.end() + 1, len(text))
    yield place, begin, len(text)
