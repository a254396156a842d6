"""Makes lines and tables of the words on a page.

Running text keeps the order in which it was drawn, which is how columns are read. All else is arranged by
where it stands, so that a value stays in its row and under its heading.
"""

import re
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

from chat.files.readers import notation
from chat.files.readers.right_to_left import RIGHT_TO_LEFT, in_reading_order

LIST_MARK = re.compile(r"[•◦▪■●○·*\uf0b7\uf0a7]|\(?\w{1,3}\)|\d{1,2}\.")
CELL_GAP = 0.9
"""In font sizes: words further apart than this are in different cells."""
HEADING_ROWS = 4
PROSE_LINES, PROSE_LENGTH = 3, 30


@dataclass(slots=True)
class Word:
    """A word or, once joined with its neighbours, a cell."""

    text: str
    left: float
    right: float
    base: float
    size: float
    turn: int
    """Quarter turns of its line against the page."""
    glued: bool = False
    """No space comes before it."""


Row = list[Word]


def text_of(words: list[Word], fields: list[Word]) -> str:
    blocks: list[str] = []
    for turn, _ in Counter(word.turn for word in [*words, *fields]).most_common():
        lines = [_cells(line) for line in _lines([word for word in words if word.turn == turn])]
        blocks += _arranged(lines, [field for field in fields if field.turn == turn])
    return notation.lines(blocks)


def _is_level(one: Word, other: Word) -> bool:
    return abs(one.base - other.base) < max(one.size, other.size) * 0.55


def _lines(words: list[Word]) -> Iterator[Row]:
    line: Row = []
    for word in words:
        if line and not (_is_level(line[-1], word) and _is_level(line[0], word)):
            yield line
            line = []
        line.append(word)
    if line:
        yield line


def _cells(line: Row) -> Row:
    if backward := any(RIGHT_TO_LEFT.search(word.text) for word in line):
        line = sorted(line, key=lambda word: word.left)
    cells: Row = []
    for word in line:
        if not (cells and _extend(cells[-1], word, first=len(cells) == 1)):
            cells.append(replace(word))
    for cell in cells:
        if backward and RIGHT_TO_LEFT.search(cell.text):
            cell.text = in_reading_order(cell.text)
    return cells


def _extend(cell: Word, word: Word, *, first: bool) -> bool:
    """Adds a word to a cell, if it is near enough."""
    gap = (word.left - cell.right) / max(cell.size, word.size)
    if (
        not (-1.5 if word.glued or word.size < cell.size else -0.4)
        < gap
        < (3 if first and LIST_MARK.fullmatch(cell.text) else CELL_GAP)
    ):
        return False
    rise = (word.base - cell.base) / cell.size
    if gap < 0.3 and word.size < cell.size * 0.9 and abs(rise) > 0.1:
        cell.text += notation.shifted(word.text, 1 if rise > 0 else -1)
    else:
        cell.text += word.text if word.glued else f" {word.text}"
        cell.base, cell.size = word.base, word.size
    cell.right = max(cell.right, word.right)
    return True


def _arranged(lines: list[Row], fields: list[Word]) -> Iterator[str]:
    entries: list[str | Row] = []
    rows: dict[float, Row] = {}
    bases: list[float] = []

    def put(cells: Row) -> None:
        """Adds cells to the row at their height, wherever in the page's drawing that row began."""
        at = bisect_left(bases, cells[0].base)
        for base in sorted(bases[max(at - 1, 0) : at + 1], key=lambda base: abs(base - cells[0].base)):
            if _is_level(rows[base][0], cells[0]):
                rows[base] += cells
                return
        insort(bases, cells[0].base)
        entries.append(rows.setdefault(cells[0].base, list(cells)))

    for block in _blocks(lines):
        # On a form, a sentence may be the label of the field beside it.
        if (
            not fields
            and len(block) >= PROSE_LINES
            and median(len(line[0].text) for line in block) >= PROSE_LENGTH
        ):
            entries += (" ".join(cell.text for cell in line) for line in block)
        else:
            for line in block:
                put(line)
    for field in fields:
        put([field])
    for is_prose, group in groupby(entries, key=lambda entry: isinstance(entry, str)):
        if is_prose:
            yield from map(str, group)
        else:
            placed = [sorted(row, key=lambda cell: cell.left) for row in group if isinstance(row, list)]
            yield from _tables(sorted(placed, key=lambda row: -row[0].base))


def _blocks(lines: list[Row]) -> Iterator[list[Row]]:
    """Groups lines of one cell that were drawn one under the other."""
    block: list[Row] = []
    for line in lines:
        if block:
            above, cell = block[-1][0], line[0]
            under = 0 < above.base - cell.base < 3 * cell.size and abs(cell.left - above.left) < 6 * cell.size
            if not (under and len(line) == len(block[-1]) == 1):
                yield block
                block = []
        block.append(line)
    if block:
        yield block


def _tables(rows: list[Row]) -> Iterator[str]:
    """Finds the stretches of rows that have several cells, with the lone cells among and just after them."""
    start = 0
    while start < len(rows):
        end = last_full = start
        while len(rows[start]) > 1 and end + 1 < len(rows):
            following = rows[end + 1]
            if rows[end][0].base - following[0].base > 5 * following[0].size:
                break
            if len(following) > 1:
                last_full = end + 1
            elif (
                following[0].left < rows[last_full][0].right and following[0].right > rows[last_full][1].left
            ):
                break  # a sentence across the columns
            end += 1
        # Lone cells at the left margin after the last full row are text again.
        while end > last_full and rows[end][0].left < rows[last_full][0].right:
            end -= 1
        if end == start:
            yield "  ".join(cell.text for cell in rows[start])
        else:
            yield from _table(rows[start : end + 1])
        start = end + 1


def _table(rows: list[Row]) -> Iterator[str]:
    columns = _columns(rows)
    grid = [[""] * len(columns) for _ in rows]
    for texts, row in zip(grid, rows, strict=True):
        for cell in row:
            overlaps = [_overlap(column, cell) for column in columns]
            # A cell that runs across several columns belongs to the one in which it begins.
            begun = (
                at for at, column in enumerate(columns) if overlaps[at] > (column.right - column.left) / 2
            )
            at = next(begun, overlaps.index(max(overlaps)))
            texts[at] = f"{texts[at]} {cell.text}".strip()
    _join_unheaded(grid)
    return map(notation.row, grid)


def _join_unheaded(grid: list[list[str]]) -> None:
    """Joins values to a heading that is aligned otherwise than they are, and so got a column of its own."""
    wordy = (texts for texts in grid[:HEADING_ROWS] if not re.search(r"\d", "".join(texts)))
    headings = max(wordy, key=lambda texts: sum(map(bool, texts)), default=[])
    if sum(map(bool, headings)) < max(sum(map(bool, texts)) for texts in grid) * 0.75:
        return
    at = 0
    while at < len(headings) - 1:
        if bool(headings[at]) != bool(headings[at + 1]) and not any(
            texts[at] and texts[at + 1] for texts in grid
        ):
            for texts in grid:
                texts[at : at + 2] = [texts[at] + texts[at + 1]]
        else:
            at += 1


def _columns(rows: list[Row]) -> list[Word]:
    """Takes the columns from the fullest rows first, so that a heading across two does not join them."""
    columns: list[Word] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            match [column for column in columns if _overlap(column, cell) > 0]:
                case []:
                    columns.append(replace(cell))
                case [column]:
                    # A second cell of one row under the same heading shows that the heading spans two.
                    if len(under := [other for other in row if _overlap(column, other) > 0]) > 1:
                        column.left, column.right = under[0].left, under[0].right
                        if cell is not under[0]:
                            columns.append(replace(cell))
                    else:
                        column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
    return sorted(columns, key=lambda column: column.left)


def _overlap(one: Word, other: Word) -> float:
    return min(one.right, other.right) - max(one.left, other.left)
