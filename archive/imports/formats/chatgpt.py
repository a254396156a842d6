import json
import re
from typing import Any

from archive.imports.foreign import (
    BadConversation,
    Bit,
    Foreign,
    Node,
    key,
    members,
    names_of,
    objects,
    text,
    time_of,
)

MARKUP = re.compile(
    " ?\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|\u200b?【[^【】†]{1,30}†[^【】]{0,200}】\u200b?"
)
HIDDEN = ("user_editable_context", "model_editable_context", "reasoning_recap")


def read(item: dict[str, Any]) -> Foreign:
    if not isinstance(item["mapping"], dict):
        raise BadConversation("Its messages are missing.")
    nodes = []
    for name, node in item["mapping"].items():
        message = members(members(node).get("message"))
        model = members(message.get("metadata")).get("model_slug") or item.get("default_model_slug")
        time = time_of(message.get("create_time"))
        # An image has its note already, from its part of the message.
        files = objects(members(message.get("metadata")).get("attachments"))
        absent = names_of([file for file in files if "width" not in file])
        nodes.append(Node(name, key(members(node).get("parent")), _bits(message), time, text(model), absent))
    return Foreign(
        key(item.get("conversation_id") or item.get("id")),
        text(item.get("title")),
        nodes,
        time_of(item.get("create_time")),
        key(item.get("current_node")),
        pinned=item.get("is_starred") is True,
    )


def _bits(message: dict[str, Any]) -> list[Bit]:
    author, content = members(message.get("author")), members(message.get("content"))
    role, kind = author.get("role"), content.get("content_type")
    if kind == "thoughts":
        thoughts = (
            text(each.get("content")) or text(each.get("summary"))
            for each in objects(content.get("thoughts"))
        )
        return [Bit("reasoning", MARKUP.sub("", thought)) for thought in thoughts]
    parts = (
        content["parts"]
        if isinstance(content.get("parts"), list)
        else [content.get("text") or content.get("result")]
    )
    said = "\n".join(filter(None, map(_part, parts)))
    if role == "tool":
        return [Bit("result", MARKUP.sub("", said), text(author.get("name")))] if said else []
    if kind in HIDDEN or members(message.get("metadata")).get("is_visually_hidden_from_conversation"):
        return []
    if role == "user":
        return [Bit("user", said)]
    if role != "assistant":
        return []
    if (recipient := text(message.get("recipient")) or "all") != "all":
        return [Bit("call", json.dumps({"input": said}, ensure_ascii=False), recipient)]
    if kind == "code":
        said = f"```{text(content.get('language')).replace('unknown', '')}\n{said}\n```"
    return [Bit("text", MARKUP.sub("", said))]


def _part(part: object) -> str:
    if not isinstance(part, dict):
        return text(part)
    return (
        "[An image, which was not imported]"
        if "image" in text(part.get("content_type"))
        else text(part.get("text"))
    )
