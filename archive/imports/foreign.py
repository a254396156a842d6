"""Another product's conversation, in the one shape that every format is read into."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from chat.core.text import UNSTORABLE

YEAR_5138 = 1e11
"""In seconds. A later time is taken to be in milliseconds."""


class BadConversation(ValueError):
    """Its text tells the user why this one conversation is skipped."""


@dataclass(frozen=True)
class Bit:
    kind: Literal["user", "file", "text", "reasoning", "call", "result"]
    text: str
    """For a call, its arguments."""
    name: str = ""
    call_id: str = ""


@dataclass(frozen=True)
class Node:
    """One message of the source. It becomes several of ours if it used tools, and none if it is hidden."""

    key: str
    parent: str
    bits: list[Bit]
    time: datetime | None = None
    model: str = ""
    absent: tuple[str, ...] = ()
    """The names of its files whose content the export does not hold."""


@dataclass(frozen=True)
class Foreign:
    key: str
    title: str
    nodes: list[Node]
    time: datetime | None = None
    current: str = ""
    system_prompt: str = ""
    pinned: bool = field(default=False, compare=False)


def text(value: object) -> str:
    return UNSTORABLE.sub("", value) if isinstance(value, str) else ""


def key(value: object) -> str:
    return "" if value is None else str(value)


def as_text(value: object) -> str:
    """A tool's arguments or result: text, a list of parts, or any JSON."""
    if value is None or isinstance(value, str):
        return text(value)
    if isinstance(value, list) and all(isinstance(part, dict) and "text" in part for part in value):
        return "\n".join(text(part["text"]) for part in value)
    return text(json.dumps(value, ensure_ascii=False))


def members(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def names_of(files: object) -> tuple[str, ...]:
    """Lists the names in a list of files, under whichever key the product uses."""
    return tuple(
        text(file.get("file_name") or file.get("filename") or file.get("name")) or "A file"
        for file in objects(files)
    )


def time_of(value: object) -> datetime | None:
    try:
        if isinstance(value, int | float) and value > 0:
            return datetime.fromtimestamp(value / 1000 if value > YEAR_5138 else value, UTC)
        time = datetime.fromisoformat(text(value).strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None
