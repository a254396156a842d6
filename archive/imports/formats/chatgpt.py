"""ChatGPT's export: a tree of messages, many of them hidden, beside the files that they point at."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from archive.imports.account import Kind, Omitted
from archive.imports.foreign import (
    BadConversation,
    Bit,
    File,
    Foreign,
    Node,
    all_lack,
    code_block,
    files_in,
    key,
    members,
    objects,
    parsed,
    text,
    texts,
    time_of,
)
from archive.imports.formats.chatgpt_markers import plain

SANDBOX_LINK = re.compile(r"\]\(sandbox:(/[^()\n]+)\)")
WHOLE_TEXT = (".*", "(?s).*", r"[\s\S]*")
"""The patterns with which a change to a canvas replaces all of it."""
NOT_SAID = ("user_editable_context", "model_editable_context", "reasoning_recap")
SAID_IN = ("parts", "text", "result", "summary")


def recognises(item: dict[str, Any]) -> bool:
    messages = objects([members(node).get("message") for node in members(item.get("mapping")).values()])
    return "mapping" in item and not all_lack(messages, "author")


def read(item: dict[str, Any]) -> Foreign:
    if not isinstance(item["mapping"], dict):
        raise BadConversation("Its messages are missing.")
    nodes: list[Node] = []
    instructions: list[tuple[float, str]] = []
    for name, node in item["mapping"].items():
        message, omitted = members(members(node).get("message")), list[Omitted]()
        model = members(message.get("metadata")).get("model_slug") or item.get("default_model_slug")
        time, files, bits = time_of(message.get("create_time")), list[File](), list[Bit]()
        if given := _instructions(message):
            instructions.append((time.timestamp() if time else 0, given))
        elif message:
            files = _files(message)
            bits = _bits(message, omitted, has_files=bool(files))
        content = members(message.get("content"))
        if (given or content.get("content_type") in ("thoughts", *NOT_SAID)) and texts(content.get("parts")):
            omitted.append(Omitted(Kind.HIDDEN, "Text beside ChatGPT's instructions or thoughts"))
        nodes.append(Node(name, key(members(node).get("parent")), bits, time, text(model), files, omitted))
    oldest_first = (given for _, given in sorted(instructions, key=lambda pair: pair[0]))
    return Foreign(
        "ChatGPT",
        key(item.get("conversation_id") or item.get("id")),
        text(item.get("title")),
        nodes,
        time_of(item.get("create_time")),
        key(item.get("current_node")),
        "\n\n".join(dict.fromkeys(oldest_first)),
        pinned=item.get("is_starred") is True,
    )


def _instructions(message: dict[str, Any]) -> str:
    """Reads custom instructions: as they were typed if the export has that, or as ChatGPT framed them."""
    content = members(message.get("content"))
    typed = members(members(message.get("metadata")).get("user_context_message_data"))
    about = text(typed.get("about_user_message")).strip() or text(content.get("user_profile")).strip()
    wishes = text(typed.get("about_model_message")).strip() or text(content.get("user_instructions")).strip()
    parts = [about and f"About the user:\n{about}", wishes and f"How the user wants you to answer:\n{wishes}"]
    return "\n\n".join(filter(None, parts))


def _files(message: dict[str, Any]) -> list[File]:
    """Lists what was attached or drawn. An uploaded picture is both a part and an attachment."""
    metadata = members(message.get("metadata"))
    found = {file.id or file.name: file for file in files_in(metadata.get("attachments"))}
    parts = objects(members(message.get("content")).get("parts"))
    pointers = [part.get("asset_pointer") for part in parts if "image" in text(part.get("content_type"))]
    charts = objects(members(metadata.get("aggregate_result")).get("messages"))
    for pointer in map(text, [*pointers, *filter(None, (chart.get("image_url") for chart in charts))]):
        # One with a "#" is a page of an attached document, as the model saw it.
        if "#" not in (id := pointer.rpartition("://")[2]):
            found.setdefault(id, File("", id))
    return list(found.values())


def _bits(message: dict[str, Any], omitted: list[Omitted], *, has_files: bool) -> list[Bit]:
    author, content = members(message.get("author")), members(message.get("content"))
    role, kind, metadata = author.get("role"), content.get("content_type"), members(message.get("metadata"))
    if kind == "thoughts":
        thoughts = objects(content.get("thoughts"))
        written = (text(each.get("content")) or text(each.get("summary")) for each in thoughts)
        return [Bit("reasoning", plain(thought, metadata, [])) for thought in written]
    if kind in NOT_SAID:
        if text(content.get("model_set_context")).strip():
            omitted.append(Omitted(Kind.HIDDEN, "ChatGPT's saved memories"))
        return []
    said = "\n".join(filter(None, _parts(content, omitted)))
    if role == "tool":
        return (
            [Bit("result", plain(said, metadata, []), text(author.get("name")))] if said or has_files else []
        )
    if metadata.get("is_visually_hidden_from_conversation") or role not in ("user", "assistant"):
        if said.strip():
            omitted.append(Omitted(Kind.HIDDEN, f"A hidden message in the role {key(role)}"))
        return [Bit("user", "")] if role == "user" and has_files else []
    if role == "user":
        quoted = text(members(metadata.get("targeted_reply")).get("text") or metadata.get("targeted_reply"))
        return [Bit("user", re.sub("(?m)^", "> ", quoted) + f"\n\n{said}" if quoted.strip() else said)]
    if (recipient := text(message.get("recipient")) or "all") != "all":
        return _canvas(recipient, said) or [_call(recipient, said)]
    if kind == "code":
        said = code_block("", text(content.get("language")).replace("unknown", ""), said)
    omitted += (
        Omitted(Kind.FILE_MISSING, unquote(path).rpartition("/")[2]) for path in SANDBOX_LINK.findall(said)
    )
    return [Bit("text", plain(said, metadata, omitted))]


def _parts(content: dict[str, Any], omitted: list[Omitted]) -> Iterator[str]:
    if not isinstance(content.get("parts"), list):
        yield text(content.get("text") or content.get("result") or content.get("summary"))
        if content and not content.keys() & SAID_IN:
            omitted.append(Omitted(Kind.PART, f"A part of the type {key(content.get('content_type'))}"))
        return
    for part in content["parts"]:
        kind = text(members(part).get("content_type"))
        if not isinstance(part, dict) or "text" in part:
            yield text(members(part).get("text", part))
        elif "audio" in kind:
            omitted.append(Omitted(Kind.PART, "A voice recording, apart from its transcript"))
        elif "image" not in kind:
            omitted.append(Omitted(Kind.PART, f"A part of the type {kind}"))


def _call(name: str, said: str) -> Bit:
    return Bit("call", json.dumps({"input": said}, ensure_ascii=False), name)


def _canvas(recipient: str, said: str) -> list[Bit]:
    """Shows what was written on a canvas. A change is a regular expression, so it is shown and never run."""
    given = members(parsed(said)) if recipient.startswith("canmore.") else {}
    if content := text(given.get("content")):
        language = text(given.get("type")).removeprefix("code/").replace("document", "markdown")
        return [Bit("text", code_block(text(given.get("name")), language, content)), _call(recipient, "")]
    updates = objects(given.get("updates"))
    if len(updates) == 1 and updates[0].get("pattern") in WHOLE_TEXT:
        rewritten = code_block("The canvas, rewritten", "", text(updates[0].get("replacement")))
        return [Bit("text", rewritten), _call(recipient, "")]
    changes = [code_block("A change to the canvas", "", text(each.get("replacement"))) for each in updates]
    return [*(Bit("text", change) for change in changes), _call(recipient, said)] if changes else []
