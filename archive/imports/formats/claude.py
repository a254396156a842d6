"""Claude's export: lists of messages made of blocks, and projects in a file of their own."""

import re
from collections.abc import Iterator
from typing import Any

from archive.imports.account import Kind, Omitted
from archive.imports.foreign import (
    BadConversation,
    Bit,
    Foreign,
    Node,
    all_lack,
    as_text,
    code_block,
    files_in,
    key,
    link,
    members,
    objects,
    text,
    texts,
    time_of,
)
from archive.imports.formats.claude_artifacts import Artifacts

THINKING = re.compile(r"<antThinking>(.*?)(?:</antThinking>|\Z)", re.DOTALL | re.IGNORECASE)
ARTIFACT = re.compile(r"<antArtifact([^<>]*)>\n?(.*?)\n?(?:</antArtifact>|\Z)", re.DOTALL | re.IGNORECASE)
UNSUPPORTED = re.compile(r"```\nThis block is not supported on your current device yet\.\n```")
KNOWN_BLOCKS = ("text", "thinking", "tool_use", "tool_result", "token_budget")


def recognises(item: dict[str, Any]) -> bool:
    return "chat_messages" in item and not all_lack(objects(item["chat_messages"]), "sender")


def read(item: dict[str, Any]) -> Foreign:
    if not isinstance(item["chat_messages"], list):
        raise BadConversation("Its messages are missing.")
    nodes, artifacts = list[Node](), Artifacts()
    for at, message in enumerate(objects(item["chat_messages"])):
        name, blocks = key(message.get("uuid") or at), _blocks(message.get("content"))
        # Older exports have no parents, and are one line of messages.
        parent = key(message.get("parent_message_uuid") or (nodes[-1].key if nodes else None))
        artifacts.begin(name, parent)
        bits, time = _bits(message, blocks, artifacts), time_of(message.get("created_at"))
        files = files_in(message.get("files") or message.get("files_v2"))
        nodes.append(Node(name, parent, bits, time, files=files, omitted=list(_unread(blocks, artifacts))))
    return Foreign(
        "Claude",
        key(item.get("uuid")),
        text(item.get("name")),
        nodes,
        time_of(item.get("created_at")),
        key(item.get("current_leaf_message_uuid")),
        pinned=item.get("is_starred") is True,
    )


def as_project(item: object) -> dict[str, Any] | None:
    """Writes one of Claude's projects as our own export lists one. Gives None for anything else."""
    if not isinstance(item, dict) or not {"uuid", "name", "docs"} <= item.keys():
        return None
    return {
        "name": item["name"],
        "created_at": item.get("created_at"),
        "description": item.get("description"),
        "system_prompt": item.get("prompt_template"),
        "files": [{"name": doc.get("filename"), "text": doc.get("content")} for doc in objects(item["docs"])],
    }


def _blocks(content: object) -> list[dict[str, Any]]:
    """Reads a message's content, in which bare text stands for a block of it."""
    parts = content if isinstance(content, list) else [content]
    return objects([{"type": "text", "text": part} if isinstance(part, str) else part for part in parts])


def _bits(message: dict[str, Any], blocks: list[dict[str, Any]], artifacts: Artifacts) -> list[Bit]:
    if not any(text(block.get("text")) for block in blocks):
        blocks = [*blocks, {"type": "text", "text": UNSUPPORTED.sub("", text(message.get("text")))}]
    bits = [
        Bit("file", text(file.get("extracted_content")), text(file.get("file_name")) or "pasted.txt")
        for file in objects(message.get("attachments"))
    ]
    if message.get("sender") in ("human", "user"):
        return [*bits, Bit("user", "\n\n".join(filter(None, (text(block.get("text")) for block in blocks))))]
    shown: list[tuple[str, str]] = []
    for block, following in zip(blocks, [*blocks[1:], {}], strict=True):
        kind, name = block.get("type"), text(block.get("name"))
        if kind == "thinking":
            bits.append(Bit("reasoning", text(block.get("thinking"))))
        elif kind == "tool_use":
            if not following.get("is_error") and artifacts.show(name, members(block.get("input")), bits):
                shown.append((name, text(block.get("id"))))
            else:
                bits.append(Bit("call", as_text(block.get("input")), name, text(block.get("id"))))
        elif kind == "tool_result":
            id = text(block.get("tool_use_id"))
            # The result of a call that is shown as text only says that it was written.
            if call := next(
                (call for call in shown if (call[1] == id if id and call[1] else call[0] == name)), None
            ):
                shown.remove(call)
            else:
                bits.append(Bit("result", as_text(block.get("content")), name, id))
        if said := text(block.get("text")):
            bits += (Bit("reasoning", thought.strip()) for thought in THINKING.findall(said))
            bits.append(Bit("text", ARTIFACT.sub(_fenced, THINKING.sub("", said)).strip()))
    return bits + _sources(blocks)


def _sources(blocks: list[dict[str, Any]]) -> list[Bit]:
    citations = (
        members(each.get("details")) or each for block in blocks for each in objects(block.get("citations"))
    )
    links = dict.fromkeys(filter(None, (link("", text(citation.get("url"))) for citation in citations)))
    return [Bit("text", "Sources: " + ", ".join(links))] if links else []


def _unread(blocks: list[dict[str, Any]], artifacts: Artifacts) -> Iterator[Omitted]:
    """Names the blocks of unknown kinds, and the files that a program made, which no export holds."""
    for block in blocks:
        if block.get("type") not in KNOWN_BLOCKS and not text(block.get("text")):
            yield Omitted(Kind.PART, f"A part of the type {key(block.get('type'))}")
        paths = members(block.get("input")).get("filepaths") if block.get("name") == "present_files" else None
        for path in texts(paths):
            if not artifacts.has(path):
                yield Omitted(Kind.FILE_MISSING, path.rpartition("/")[2])


def _fenced(artifact: re.Match[str]) -> str:
    attributes = dict(re.findall(r'(\w{1,20})="([^"]*)"', artifact[1]))
    return f"\n{code_block(attributes.get('title', ''), attributes.get('language', ''), artifact[2])}\n"
