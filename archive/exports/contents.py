"""What a whole export holds of each kind of content, and what it leaves out on purpose.

A conversation's own tables travel in its journal or archive, by `archive/format/content.py`. A test
fails for a model of the content inventory, or a column of one, that is accounted for in neither file.
"""

from typing import Any

from django.db.models import Model

from chat.models import LogicalSession, PersonalRule, Project, ProjectFile, Prompt, Rating, SessionReport

COLUMNS: dict[type[Model], str] = {
    Project: "id created_at owner name system_prompt rules profile tool_servers",
    ProjectFile: "id created_at name media_type warnings",
    Prompt: "created_at owner name text shared",
    PersonalRule: "owner text",
    Rating: "created_at principal conversation message_id model value comment",
    LogicalSession: "id created_at updated_at creator key label objective status progress",
    SessionReport: "created_at author client summary status",
}
"""The columns that are written under their own names."""

IMPLIED = {
    "chat.ProjectFile.project": "it is listed under its project",
    "chat.ProjectFile.original": "the ZIP's member that `original_file` names",
    "chat.ProjectFile.extracted": "the ZIP's member that `text_file` names",
    "chat.ProjectFile.status": "one that has no `text_file` is read again",
    "chat.ProjectFile.error": "comes from reading it again",
    "chat.ProjectFile.characters": "counted from its text",
    "chat.PersonalRule.created_at": "their order in the list",
    "chat.SessionReport.session": "it is in its session's `reports_file`",
}
"""Columns that travel in another way."""

LEFT_OUT = {
    "archive.Archive": "its file is in the ZIP, and is archived again by the import",
    "archive.Import": "the account of an earlier import; what that brought is exported",
    "cases.Hit": "quotes what is exported, for an admin's case",
    "archive.Omission": "part of that account",
    "retention.KeptCopy": "its owner changed or deleted it; only a case reads it",
    "retention.GatewayRecord": "the tenant's record, which only its admins and auditors read",
    "chat.Rating.send_text": "a consent that the admins of this tenant may read it",
    "chat.ProjectFile.uploader": "who may edit a project is decided again where it arrives",
    "chat.ProjectFile.replaces": "both files are exported",
    "chat.ProjectFile.awaited": "says that a turn waits for it",
}
"""Models and columns that an export does not hold, and why."""


def entry_of(row: Model) -> dict[str, Any]:
    """Writes a row's exported columns. A person is their email, and any other pointer an id."""
    entry = {}
    for name in COLUMNS[type(row)].split():
        is_person = name in ("owner", "creator", "author", "principal")
        entry[name] = str(getattr(row, name)) if is_person else row.serializable_value(name)
    return entry
