"""Another product's conversation, in the one shape that every format is read into."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from archive.imports.account import Omitted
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
class File:
    """A file that a message names. Its bytes may be in the ZIP under its id, in the message, or nowhere."""

    name: str
    id: str = ""
    data: bytes = b""


@dataclass(frozen=True)
class Node:
    """One message of the source. It becomes several of ours if it used tools, and none if it is hidden."""

    key: str
    parent: str
    bits: list[Bit]
    time: datetime | None = None
    model: str = ""
    files: Sequence[File] = ()
    omitted: Sequence[Omitted] = ()


@dataclass(frozen=True)
class Foreign:
    product: str
    key: str
    title: str
    nodes: list[Node]
    time: datetime | None = None
    current: str = ""
    system_prompt: str = ""
    pinned: bool = field(default=False, compare=False)


def text(value: object) -> str:
    return UNSTORABLE.sub("", value) if isinstance(value, str) else ""


def texts(value: object) -> list[str]:
    return list(filter(None, map(text, value))) if isinstance(value, list) else []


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


def files_in(listed: object) -> list[File]:
    """Reads a list of files, under whichever keys the product uses."""
    return [
        File(
            text(file.get("file_name") or file.get("filename") or file.get("name")),
            text(file.get("file_uuid") or file.get("file_id") or file.get("id")),
        )
        for file in objects(listed)
    ]


def code_block(title: str, language: str, content: str) -> str:
    """Writes a document that the product showed beside the chat as a part of the answer."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    heading = f"**{' '.join(title.split())}**\n\n" if title.strip() else ""
    info, body = re.sub(r"[\s`]", "", language), content.removesuffix("\n")
    return f"{heading}{fence}{info}\n{body}\n{fence}"


def link(label: str, url: str) -> str:
    """Writes a Markdown link, or only its label if it does not lead to the web."""
    if not re.match("https?://", url := url.strip(), re.IGNORECASE):
        return label
    escaped = re.sub(r"[][\\]", r"\\\g<0>", " ".join(label.split()) or url)
    return f"[{escaped}](<{url}>)" if re.search(r"[\s()]", url) else f"[{escaped}]({url})"


def parsed(value: str) -> Any:
    """Reads JSON that a model wrote, or gives None."""
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return None


def all_lack(messages: list[dict[str, Any]], *names: str) -> bool:
    """Tells whether there are messages, and none has any of these members: they are another product's."""
    return bool(messages) and not any(name in message for message in messages for name in names)


def time_of(value: object) -> datetime | None:
    try:
        if isinstance(value, int | float) and value > 0:
            return datetime.fromtimestamp(value / 1000 if value > YEAR_5138 else value, UTC)
        time = datetime.fromisoformat(text(value).strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None
