"""The built-in tool with which a model adds up, counts and filters a whole CSV file or sheet."""

import json
import sys
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower, Right
from django.db.models.lookups import In

from chat import runtime
from chat.context.file_tool import find_file, label_of
from chat.context.history_tools import LARGEST_PAGE, whole_number
from chat.core.messages import Tool
from chat.core.tokens import estimate_text, head_within
from chat.files import blobs, child_process
from chat.files.extraction import MEMORY_BYTES
from chat.models import Attachment, Conversation, Project, ProjectFile
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal

PROGRAM = [sys.executable, "-P", "-m", "chat.files.tables"]
CPU_SECONDS, WALL_SECONDS = 20, 60
LONGEST_SQL = 10_000
CHARACTERS_A_TOKEN = 1.5
"""Few, since a result is mostly digits."""
THREADS = runtime.Threads("tables", 2)
"""A query can take seconds, and must not hold up the threads that build requests."""

MEDIA_TYPES = (
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "application/vnd.oasis.opendocument.spreadsheet",
    "application/vnd.ms-excel",
    "text/tab-separated-values",
)
ENDINGS = (".csv", ".tsv", ".tab", ".psv", ".xls", ".ods", "xlsx", "xlsm", "xlsb")
"""The last four characters of a name. Each turn tests all of a project's files, and LIKE is slower."""
IS_TABLE = Q(media_type__in=MEDIA_TYPES) | Q(In(Lower(Right("name", 4)), ENDINGS))

TOOL = Tool(
    "query_table",
    "Runs one SQLite SELECT over every row of a CSV file or a sheet, as the table t. Without sql it lists "
    "the sheets and columns. Numbers are parsed already, dates are YYYY-MM-DD, and text ignores case.",
    {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "The file's."},
            "sql": {"type": "string", "description": 'SELECT "Region", sum("Amount") FROM t GROUP BY 1'},
            "sheet": {"type": "string"},
            "header_row": {"type": "integer", "description": "From 1, without empty rows. 0 for none."},
            "all_rows": {"type": "boolean", "description": "Keep rows that look like totals."},
        },
    },
)
NOTE = (
    "# Tables\nYou may see only some rows of a CSV file or a spreadsheet. For any sum, count, average, "
    f"ranking or filter, call {TOOL.name}, which reads them all. Never work one out from an excerpt. "
    "Tell the user what it says was ambiguous or left out."
)
NOTE_WITHOUT_TOOL = (
    "# Tables\nYou may see only some rows of a CSV file or a spreadsheet. Give no sum, count or ranking "
    "from an excerpt: say that this takes a model that can use tools."
)


@prepared.select
def _attached_table(conversation_id: UUID) -> QuerySet[Attachment, tuple[UUID]]:
    sent = Attachment.objects.filter(IS_TABLE, conversation_id=conversation_id, message_id__isnull=False)
    return sent.values_list("pk")[:1]


@prepared.select
def _table_of_project(project_id: UUID) -> QuerySet[ProjectFile, tuple[UUID]]:
    ready = ProjectFile.objects.filter(IS_TABLE, project_id=project_id, status=ProjectFile.Status.READY)
    return ready.values_list("pk")[:1]


def has_tables(conversation: Conversation, project: Project | None) -> bool:
    attached = conversation.has_files and _attached_table(conversation.id)
    return bool(attached or (project and _table_of_project(project.id)))


def query(conversation: Conversation, arguments: Mapping[str, Any], tokens: int) -> str:
    """Answers a call of the tool. It reads the storage and waits for a process, so run it on `THREADS`."""
    file = find_file(conversation, arguments.get("name"), among=IS_TABLE)
    if isinstance(file, str):
        return f"Error: give the file's name. {file}" if not file.startswith("Error") else file
    if unknown := arguments.keys() - TOOL.parameters["properties"].keys():
        return f'Error: there is no argument {json.dumps(min(unknown)[:100])}. Give the query as "sql".'
    header_row, sql = arguments.get("header_row"), str(arguments.get("sql") or "").strip()
    if header_row is not None and (header_row := whole_number(header_row)) is None:
        return 'Error: "header_row" must be a whole number.'
    if len(sql) > LONGEST_SQL:
        return f'Error: "sql" may have {LONGEST_SQL:,} characters.'
    if not file.characters:
        return f"Error: {file.name} is no table."
    label = " ".join([label_of(conversation, file), *file.warnings]) + "\n"
    room = min(tokens, LARGEST_PAGE) - 40 - estimate_text(label)
    question = {
        "characters": int(room * CHARACTERS_A_TOKEN),
        "sql": sql,
        "sheet": str(arguments.get("sheet") or ""),
        "header_row": header_row,
        "all_rows": str(arguments.get("all_rows")).lower() == "true",
    }
    try:
        answer = ask(question, blobs.read_text(file.extracted, file.name))
    except Refusal as refusal:
        return f"Error: {refusal.message}"
    if len(fitting := head_within(answer, room)) < len(answer):
        # Never half a row, or half a number.
        answer = fitting.rpartition("\n")[0] + "\n[The rest does not fit. Ask for fewer rows or columns.]"
    return answer if answer.startswith("Error:") else label + answer


def ask(question: Mapping[str, Any], text: str) -> str:
    """Has a child process answer a `tables.answers.Question` about a file's text."""
    command = [*PROGRAM, str(CPU_SECONDS), str(MEMORY_BYTES)]
    try:
        return child_process.run(
            command, f"{json.dumps(question)}\n{text}".encode(), seconds=WALL_SECONDS
        ).decode()
    except child_process.TooSlow:
        return f"Error: this takes over {CPU_SECONDS} s. Ask a simpler query, of fewer columns."
    except child_process.Crashed:
        return "Error: this file could not be read as a table."
