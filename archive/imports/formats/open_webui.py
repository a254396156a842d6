import base64
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from archive.imports.account import Kind, Omitted
from archive.imports.foreign import (
    Bit,
    File,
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

DETAILS = re.compile(
    r'<details\s+type="(reasoning|tool_calls|code_interpreter)"((?:\s+\w+="[^"]*")*)\s*>(.*?)(?:</details>|\Z)',
    re.DOTALL,
)
KNOWN_ITEMS = ("function_call", "function_call_output", "reasoning", "message")
SUMMARY = re.compile(r"\A\s*<summary>.*?</summary>", re.DOTALL)


def recognises(item: dict[str, Any]) -> bool:
    chat = members(item.get("chat")) or item
    tree, flat = members(chat.get("history")).get("messages"), members(item.get("chat")).get("messages")
    if not isinstance(tree, dict) and not isinstance(flat, list):
        return False
    messages = objects(list(members(tree).values()) or flat)
    # Qwen's export has the same frame, and its answers in `content_list`.
    return not all_lack(messages, "role") and not any(message.get("content_list") for message in messages)


def read(item: dict[str, Any]) -> Foreign:
    chat = members(item.get("chat")) or item
    history = members(chat.get("history"))
    nodes: list[Node] = []
    # The flat list may be stale, so it serves only where there is no tree.
    flat = {key(message.get("id") or at): message for at, message in enumerate(objects(chat.get("messages")))}
    for name, given in (members(history.get("messages")) or flat).items():
        message = members(given)
        parent = key(message.get("parentId", nodes[-1].key if nodes else None))
        time = time_of(message.get("timestamp"))
        files = list(map(_file, objects(message.get("files"))))
        bits, unread = list(_bits(message)), list(_unread(message))
        nodes.append(Node(name, parent, bits, time, text(message.get("model")), files, unread))
    return Foreign(
        "Open WebUI",
        key(item.get("id") or chat.get("id")),
        text(item.get("title")) or text(chat.get("title")),
        nodes,
        time_of(item.get("created_at")) or time_of(chat.get("timestamp")),
        key(history.get("currentId")),
        text(members(chat.get("params")).get("system")) or text(chat.get("system")),
        pinned=item.get("pinned") is True,
    )


def _file(listed: dict[str, Any]) -> File:
    """Reads one of a message's files. A picture may be there whole, as a `data:` URL."""
    [file] = files_in([listed])
    if found := re.match(r"data:image/(\w+)[^,]*;base64,", url := text(listed.get("url"))):
        with suppress(ValueError):
            return File(file.name or f"image.{found[1]}", data=base64.b64decode(url[found.end() :]))
    return file


def _bits(message: dict[str, Any]) -> Iterator[Bit]:
    content = as_text(message.get("content"))
    if message.get("role") == "user":
        for file in objects(message.get("files")):
            stored = members(members(file.get("file")).get("data"))
            yield Bit("file", text(stored.get("content")), text(file.get("name")))
        yield Bit("user", content)
    elif message.get("role") == "assistant":
        output = list(_from_output(objects(message.get("output"))))
        yield from (
            output if not content or any(bit.kind == "text" for bit in output) else _from_markup(content)
        )


def _unread(message: dict[str, Any]) -> Iterator[Omitted]:
    """Names a message in another role, such as a system message, and the output of unknown kinds."""
    role = message.get("role")
    if role not in ("user", "assistant") and (message.get("content") or message.get("output")):
        yield Omitted(Kind.HIDDEN, f"A hidden message in the role {key(role)}")
        return
    for item in objects(message.get("output")):
        if role == "user" or item.get("type") not in KNOWN_ITEMS:
            yield Omitted(Kind.PART, f"A part of the type {key(item.get('type'))}")


def _from_output(items: list[dict[str, Any]]) -> Iterator[Bit]:
    for item in items:
        kind, call_id = item.get("type"), text(item.get("call_id"))
        if kind == "function_call":
            yield Bit("call", as_text(item.get("arguments")), text(item.get("name")), call_id)
        elif kind == "function_call_output":
            yield Bit("result", as_text(item.get("output")), call_id=call_id)
        elif kind == "reasoning":
            yield Bit("reasoning", as_text(item.get("content") or item.get("summary")))
        elif kind == "message":
            yield Bit("text", as_text(item.get("content")))


def _from_markup(content: str) -> Iterator[Bit]:
    at = 0
    for found in DETAILS.finditer(content):
        yield Bit("text", content[at : found.start()].strip())
        at, inner = found.end(), html.unescape(SUMMARY.sub("", found[3])).strip()
        given = {name: text(html.unescape(value)) for name, value in re.findall(r'(\w+)="([^"]*)"', found[2])}
        if found[1] == "reasoning":
            yield Bit("reasoning", text(re.sub(r"(?m)^> ?", "", inner)))
        else:
            name, code = given.get("name", found[1]), found[1] == "code_interpreter"
            yield Bit("call", as_text({"input": inner}) if code else given.get("arguments", ""), name)
            yield Bit("result", given.get("result") or given.get("output") or text(inner), name)
    yield Bit("text", content[at:].strip() if at else content)
