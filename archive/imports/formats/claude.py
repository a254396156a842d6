import re
from collections.abc import Iterator
from typing import Any

from archive.imports.foreign import (
    BadConversation,
    Bit,
    Foreign,
    Node,
    as_text,
    key,
    names_of,
    objects,
    text,
    time_of,
)

THINKING = re.compile(r"<antThinking>(.*?)(?:</antThinking>|\Z)", re.DOTALL | re.IGNORECASE)
ARTIFACT = re.compile(r"<antArtifact([^<>]*)>\n?(.*?)\n?(?:</antArtifact>|\Z)", re.DOTALL | re.IGNORECASE)
UNSUPPORTED = re.compile(r"```\nThis block is not supported on your current device yet\.\n```")


def read(item: dict[str, Any]) -> Foreign:
    if not isinstance(item["chat_messages"], list):
        raise BadConversation("Its messages are missing.")
    nodes: list[Node] = []
    for at, message in enumerate(objects(item["chat_messages"])):
        # Older exports have no parents, and are one line of messages.
        parent = key(message.get("parent_message_uuid") or (nodes[-1].key if nodes else None))
        time = time_of(message.get("created_at"))
        absent = names_of(message.get("files") or message.get("files_v2"))
        nodes.append(Node(key(message.get("uuid") or at), parent, list(_bits(message)), time, absent=absent))
    return Foreign(
        key(item.get("uuid")),
        text(item.get("name")),
        nodes,
        time_of(item.get("created_at")),
        key(item.get("current_leaf_message_uuid")),
        pinned=item.get("is_starred") is True,
    )


def _bits(message: dict[str, Any]) -> Iterator[Bit]:
    blocks = objects(message.get("content"))
    if not any(text(block.get("text")) for block in blocks):
        blocks = [*blocks, {"type": "text", "text": UNSUPPORTED.sub("", text(message.get("text")))}]
    if message.get("sender") == "human":
        for file in objects(message.get("attachments")):
            yield Bit(
                "file", text(file.get("extracted_content")), text(file.get("file_name")) or "pasted.txt"
            )
        yield Bit("user", "\n\n".join(filter(None, (text(block.get("text")) for block in blocks))))
        return
    for block in blocks:
        kind, name = block.get("type"), text(block.get("name"))
        if kind == "thinking":
            yield Bit("reasoning", text(block.get("thinking")))
        elif kind == "tool_use":
            yield Bit("call", as_text(block.get("input")), name, text(block.get("id")))
        elif kind == "tool_result":
            yield Bit("result", as_text(block.get("content")), name, text(block.get("tool_use_id")))
        elif said := text(block.get("text")):
            yield from (Bit("reasoning", thought.strip()) for thought in THINKING.findall(said))
            yield Bit("text", ARTIFACT.sub(_fenced, THINKING.sub("", said)).strip())


def _fenced(artifact: re.Match[str]) -> str:
    attributes = dict(re.findall(r'(\w{1,20})="([^"]*)"', artifact[1]))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", artifact[2]))])
    title = f"**{attributes['title']}**\n\n" if attributes.get("title") else ""
    return f"\n{title}{fence}{attributes.get('language', '')}\n{artifact[2]}\n{fence}\n"
