"""Words the answer to a question about a table: the result, and all that it rests on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from chat.files.readers import notation
from chat.files.tables import database, layout
from chat.files.tables.columns import CONVENTIONS, Column, column_of, examples, quoted
from chat.files.tables.database import QueryError, Result
from chat.files.tables.rows import Sheet, sheets_of

EVERY_COLUMN = re.compile(r"(?:select|distinct|all|[,.])\s*\*", re.IGNORECASE)
FIRST_ROWS, LONGEST_CELL = 3, 300


@dataclass(frozen=True)
class Question:
    characters: int
    """The room for the answer."""
    sql: str = ""
    sheet: str = ""
    header_row: int | None = None
    all_rows: bool = False


def answer(question: Question, text: str) -> str:
    sheets = [sheet for sheet in sheets_of(text) if sheet.source.strip()]
    names = ", ".join(sheet.name for sheet in sheets)
    if question.sheet and names:
        sheets = [sheet for sheet in sheets if _plain(sheet.name) == _plain(question.sheet)]
    if names and (not sheets or (question.sql and len(sheets) > 1)):
        return f'Error: give "sheet", as one of: {names}.'
    room = question.characters // max(len(sheets), 1)
    try:
        answers = [_about(sheet, question, room) for sheet in sheets]
    except QueryError as error:
        return f"Error: {error}"
    return "\n\n".join([f"Its sheets are: {names}."] * (len(sheets) > 1) + answers) or "It has no rows."


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _about(sheet: Sheet, question: Question, room: int) -> str:
    title = f"Sheet {sheet.name}: " if sheet.name else ""
    if not (rows := sheet.rows()):
        return f"{title}It has no rows."
    table = layout.table_in(rows, header_row=question.header_row, all_rows=question.all_rows)
    columns = _columns(table, question.sql)
    said = [f"{title}t has {len(table.rows):,} rows.", *sheet.notes, *table.notes]
    # Cells are parted by semicolons where numbers have a comma.
    usual = {"number": int(sheet.separator == ";"), "date": int(sheet.separator == ",")}
    doubts = [column for column in columns if _is_in_doubt(column, sheet)]
    if doubts:
        usual |= _shown_by_neighbours(table, sheet)
    if not question.sql:
        return _description(
            said, columns, doubts, _run(f"SELECT * FROM t LIMIT {FIRST_ROWS}", columns, usual), room
        )
    try:
        result = _run(question.sql, columns, usual)
    except QueryError as error:
        raise QueryError(f"{error} The columns are {', '.join(map(quoted, table.names))}.") from None
    used = [
        column for column in columns if result.used & {each.name for each in (column, *column.companions)}
    ]
    said += [note for column in used for note in column.notes]
    said += _hints(question.sql, used, result)
    others = []
    for kind, conventions in CONVENTIONS.items():
        if unclear := [column for column in used if column in doubts and column.kind == kind]:
            other = _run(question.sql, columns, usual | {kind: 1 - usual[kind]})
            if other != result:
                said.append(f"{_doubt(unclear)} Tell the user, or ask which is meant.")
                said.append(f"The first result reads it with {conventions[usual[kind]]}.")
                others.append((f"With {conventions[1 - usual[kind]]} instead:", other))
    results = [("Result:", result), *others]
    room = (room - sum(map(len, said))) // len(results)
    return "\n".join([*said, *(f"{label}\n{_written(each, room)}" for label, each in results)])


def _columns(table: layout.Table, sql: str) -> list[Column]:
    """Reads only the columns that the query may use, since reading takes longer than the query."""
    words, every = sql.casefold().replace('""', '"'), not sql or EVERY_COLUMN.search(sql)
    wanted = [at for at, name in enumerate(table.names) if every or name.casefold() in words] or [0]
    return [column_of(table.names[at], [row[at] for row in table.rows]) for at in wanted]


def _is_in_doubt(column: Column, sheet: Sheet) -> bool:
    is_plain = column.kind == "number" and not sheet.separator and not column.proven - {0}
    return bool(column.doubtful) and len(column.proven) != 1 and not is_plain


def _shown_by_neighbours(table: layout.Table, sheet: Sheet) -> dict[str, int]:
    """The conventions that the table's first rows agree on. They are likelier, and no proof."""
    first = [column_of("", cells) for cells in zip(*table.rows[: layout.SAMPLE], strict=True)]
    proven = {
        kind: {each for column in first if column.kind == kind for each in column.proven}
        for kind in (CONVENTIONS if sheet.separator else ["date"])
    }
    return {kind: min(found) for kind, found in proven.items() if len(found) == 1}


def _doubt(columns: Sequence[Column]) -> str:
    names, first = ", ".join(quoted(column.name) for column in columns), columns[0]
    one, other, _ = map(database.shown, first.readings[first.doubtful])
    return f"AMBIGUOUS: in {names}, '{first.doubtful}' can be {one} or {other}."


def _run(sql: str, columns: Sequence[Column], usual: Mapping[str, int]) -> Result:
    loaded = {}
    for column in columns:
        convention = min(column.proven) if len(column.proven) == 1 else usual.get(column.kind, 0)
        loaded[column.name.casefold()] = (column, column.values(convention))
    for companion in (each for column in columns for each in column.companions):
        if companion.name.casefold() in sql.casefold():
            loaded.setdefault(companion.name.casefold(), (companion, companion.values(0)))
    return database.run(sql, list(loaded.values()))


def _hints(sql: str, used: Sequence[Column], result: Result) -> Iterator[str]:
    """Names the usual causes of a result that is wrong without being an error."""
    found_nothing = not any(any(row) for row in result.rows)
    for column in used:
        name = quoted(column.name)
        if column.kind != "text" and (empty := column.cells.count("")):
            yield f"{empty:,} cells of {name} are empty (NULL)."
        if column.kind == "date":
            timed = any(" " in str(reading[0] or reading[1]) for reading in column.readings.values())
            if timed and re.search(r"'\d{4}-\d\d-\d\d'", sql):
                yield f"{name} has times of day, so compare date({name}) with a day."
            elif found_nothing:
                yield f"{name} is written as YYYY-MM-DD."
        elif column.kind == "text" and found_nothing:
            yield f"{name} has values such as {examples(list(dict.fromkeys(filter(None, column.cells))), 8)}."


def _description(
    said: list[str], columns: list[Column], doubts: list[Column], first: Result, room: int
) -> str:
    said.append("Columns: " + ", ".join(f"{quoted(column.name)} {column.kind}" for column in columns))
    said += [_doubt([column]) for column in doubts]
    said += [note for column in columns for note in column.notes]
    return "\n".join([*said, "The first rows:", _written(first, room - sum(map(len, said)))])


def _written(result: Result, room: int) -> str:
    lines = [notation.row(result.names)]
    for row in result.rows:
        cells = map(database.shown, row)
        line = notation.row(cell[:LONGEST_CELL] + "…" * (len(cell) > LONGEST_CELL) for cell in cells)
        if (room := room - len(line) - 1) < len(lines[0]) and len(lines) > 1:
            break
        lines.append(line)
    if len(lines) - 1 < result.count:
        lines.insert(
            0, f"[Only the first {len(lines) - 1:,} of its {result.count:,} rows. Let SQL add them up.]"
        )
    return "\n".join(lines if result.count else [*lines, "[No rows]"])
