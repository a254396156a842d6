"""One shape for everything that a case searches, shows and exports, made from the inventory's columns."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from archive.retention.models import GatewayRecord
from chat import models
from chat.conversations import inventory
from chat.tools import results

KINDS: dict[Any, str] = {
    models.Conversation: "conversation",
    models.Message: "message",
    models.Attachment: "attachment",
    models.Summary: "summary",
    models.Rule: "rule",
    models.ToolRun: "tool_call",
    models.Project: "project",
    models.ProjectFile: "project_file",
    models.LogicalSession: "session",
    models.SessionReport: "session_report",
    models.Prompt: "prompt",
    models.PersonalRule: "personal_rule",
    models.Rating: "rating",
    GatewayRecord: "gateway_call",
}
MODELS = {kind: model for model, kind in KINDS.items()}
FILES = ("attachment", "project_file")

READ_OTHERWISE = {
    "archive.Archive": "its file is read as its conversation",
    "retention.KeptCopy": "is read as the row that it is a copy of",
    "archive.Import": "the account of an import; what that brought is searched",
    "archive.Omission": "part of that account",
    "cases.Hit": "quotes a row of one of the kinds above",
}
"""The rest of the inventory. A test holds that nothing is in neither list."""

NOT_TEXT = ("original", "extracted", "attachments", "project_id")
LABELS = {"content": "Text", "warnings": "Not read from it"}
CONTEXT: dict[Any, tuple[str, ...]] = {
    models.ToolRun: ("server_name", "name", "status"),
    models.Summary: ("status",),
    models.SessionReport: ("status",),
    models.Rating: ("value",),
    GatewayRecord: ("route", "outcome"),
}
"""Columns that hold nobody's words, and that a reader needs. They are shown and not searched."""


@dataclass
class Entry:
    kind: str
    id: UUID
    created_at: datetime
    parts: list[tuple[str, str]]
    """Its texts, each with a label."""
    name: str = ""
    author_id: UUID | None = None
    notes: list[str] = field(default_factory=list)
    message_id: UUID | None = None
    seq: int | None = None
    parent_id: UUID | None = None
    role: str = ""
    on_path: bool = True
    attached: list[dict[str, Any]] = field(default_factory=list)
    """Of a message: its files, each with its key as `id`, and its `name`."""
    key: str = ""
    text: str = ""
    """Of a file: what was read from it."""
    pictures: list[tuple[str, str]] = field(default_factory=list)
    """Media types and base64: a picture as a model got it, or those of a tool's result."""
    kept: str = ""
    kept_at: datetime | None = None
    copy_of: UUID | None = None
    problem: str = ""
    """Why some of it could not be read."""

    @property
    def texts(self) -> list[tuple[str, str]]:
        return [*self.parts, ("Contents", self.text)] if self.text else self.parts


@dataclass(frozen=True)
class Piece:
    """The next bytes of an entry's original file."""

    entry_id: UUID
    data: bytes


def entry_of(model: Any, values: Mapping[str, Any]) -> Entry:
    """Takes a row's columns, an archive's record, or the values of a kept copy."""
    entry = Entry(KINDS[model], values["id"], values["created_at"], parts=[])
    for name in inventory.CONTENT[model].fields:
        if name not in NOT_TEXT and values.get(name):
            entry.parts += [part for part in _parts(name, values[name]) if part[1]]
    entry.name = values.get("name") or values.get("label") or ""
    entry.author_id = values.get("author_id") or values.get("uploader_id")
    entry.message_id = values.get("message_id")
    entry.notes = [str(values[name]) for name in ("model", *CONTEXT.get(model, ())) if values.get(name)]
    entry.notes += [said for name, said in _FLAGS.items() if values.get(name)]
    if model is models.Message:
        entry.message_id, entry.seq, entry.parent_id = entry.id, values.get("seq"), values.get("parent_id")
        entry.role, entry.on_path = values.get("role", ""), values.get("on_path", True)
        entry.attached = values.get("attachments") or []
    elif model is models.Attachment:
        entry.key = str(values.get("key", ""))
    elif model is models.ToolRun:
        images = results.images_of(values.get("result") or {})
        entry.pictures = [(image["mimeType"], image["data"]) for image in images]
    return entry


def add_text(entry: Entry, extracted: str) -> None:
    """Gives a file what was extracted from it, which for a picture is a `data:` URL."""
    if entry.kind == "attachment" and extracted.startswith("data:image/") and " " not in extracted:
        head, _, data = extracted.partition(";base64,")
        if data and "\n" not in data:
            entry.pictures = [(head.removeprefix("data:"), data)]
            return
    entry.text = extracted


def title_of(kind: str, *, seq: int | None = None, role: str = "", kept: str = "") -> str:
    """Says what an entry or a hit is, such as "Message 3, user" or "Prompt, before a change"."""
    what = f"Message {seq}, {role}" if kind == "message" and seq else kind.replace("_", " ").capitalize()
    return what + {"changed": ", before a change", "deleted": ", deleted"}.get(kept, "")


_FLAGS = {"partial": "cut short", "dropped": "dropped", "rolled_back": "rolled back"}


def _parts(name: str, value: Any) -> list[tuple[str, str]]:
    if name == "tool_calls":
        return [part for call in value for part in _json_parts(f"Calls {call['name']}", call["arguments"])]
    if name == "arguments":
        return _json_parts("Arguments", value)
    if name == "result":
        structured = _plain(value.get("structuredContent") or "")
        return [
            ("Result", results.text_of({"content": value.get("content", [])})),
            ("Structured result", structured),
        ]
    if name == "facts":
        value = [fact["text"] for fact in value]
    return [(LABELS.get(name) or name.replace("_", " ").capitalize(), _plain(value))]


def _json_parts(label: str, text: str) -> list[tuple[str, str]]:
    """The text as it was written and, where escapes hide its words, the same without them."""
    if "\\" in text:
        with suppress(ValueError, RecursionError):
            unescaped = _plain(json.loads(text, parse_float=str, parse_int=str))
            storable = unescaped.encode(errors="replace").decode().replace("\0", " ")
            return [(label, text), ("The same, without escapes", storable)]
    return [(label, text or "(no arguments)")]


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join([f"{key}: {_plain(inner)}" for key, inner in value.items()])
    if isinstance(value, list):
        return "\n".join([_plain(inner) for inner in value])
    return value if isinstance(value, str) else json.dumps(value)
