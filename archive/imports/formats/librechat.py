import re
from collections.abc import Iterator
from typing import Any

from archive.imports.account import Kind, Omitted
from archive.imports.foreign import (
    Bit,
    Foreign,
    Node,
    all_lack,
    as_text,
    files_in,
    key,
    members,
    objects,
    text,
    time_of,
)

# Models write its citation marks both as characters and as their escapes.
CITATION = re.compile(r" ?(?:\ue202|\\ue202)turn\d+[a-z]+\d+|[\ue200-\ue206]|\\ue20[0-6]")
THINKING = re.compile(r":::thinking\s(.*?)(?::::|\Z)", re.DOTALL)


def recognises(item: dict[str, Any]) -> bool:
    listed = "messagesTree" in item or {"conversationId", "messages"} <= item.keys()
    return listed and not all_lack(
        objects(item.get("messagesTree") or item.get("messages")), "isCreatedByUser"
    )


def read(item: dict[str, Any]) -> Foreign:
    nodes: list[Node] = []
    waiting = [
        (message, "") for message in reversed(objects(item.get("messagesTree") or item.get("messages")))
    ]
    while waiting:
        message, above = waiting.pop()
        name = key(message.get("messageId") or len(nodes))
        parent = above or key(message.get("parentMessageId", nodes[-1].key if nodes else None))
        time = time_of(message.get("createdAt"))
        files = files_in(message.get("files")) + files_in(message.get("attachments"))
        files += files_in([part.get("image_file") for part in objects(message.get("content"))])
        unread = [
            Omitted(Kind.PART, f"A part of the type {key(part.get('type'))}")
            for part in objects(message.get("content"))
            if part.get("type") not in ("text", "think", "tool_call", "image_file") and not _text_of(part)
        ]
        nodes.append(
            Node(name, parent, list(_bits(message)), time, text(message.get("model")), files, unread)
        )
        waiting += [(child, name) for child in reversed(objects(message.get("children")))]
    prompt = text(members(item.get("options")).get("promptPrefix"))
    return Foreign(
        "LibreChat", key(item.get("conversationId")), text(item.get("title")), nodes, system_prompt=prompt
    )


def _bits(message: dict[str, Any]) -> Iterator[Bit]:
    parts = objects(message.get("content"))
    if not any(_text_of(part) for part in parts):
        parts = [*parts, {"type": "text", "text": text(message.get("text")) or text(message.get("content"))}]
    if message.get("isCreatedByUser"):
        yield Bit("user", "\n\n".join(filter(None, map(_text_of, parts))))
        return
    for part in parts:
        if part.get("type") == "think":
            yield Bit("reasoning", re.sub("</?think>", "", _text_of(part, "think")).strip())
        elif call := members(part.get("tool_call")):
            call = call | members(call.get("function"))
            name, call_id = text(call.get("name")), text(call.get("id"))
            yield Bit("call", as_text(call.get("args") or call.get("arguments")), name, call_id)
            yield Bit("result", as_text(call.get("output")), name, call_id)
        elif said := _text_of(part):
            yield from (Bit("reasoning", thought.strip()) for thought in THINKING.findall(said))
            yield Bit("text", CITATION.sub("", THINKING.sub("", said)).strip())


def _text_of(part: dict[str, Any], name: str = "text") -> str:
    return text(part.get(name)) or text(members(part.get(name)).get("value"))
