"""DeepSeek's export: a tree like ChatGPT's, whose messages are lists of fragments."""

import re
from collections.abc import Iterator
from typing import Any

from archive.imports.account import Kind, Omitted
from archive.imports.foreign import (
    Bit,
    Foreign,
    Node,
    as_text,
    files_in,
    key,
    link,
    members,
    objects,
    text,
    time_of,
)

CITATION = re.compile(r"\[citation:(\d{1,4})\]")


def recognises(item: dict[str, Any]) -> bool:
    nodes = members(item.get("mapping")).values()
    return any("fragments" in members(members(node).get("message")) for node in nodes)


def read(item: dict[str, Any]) -> Foreign:
    nodes = []
    for name, node in item["mapping"].items():
        message = members(members(node).get("message"))
        fragments = objects(message.get("fragments"))
        files = [file for part in (message, *fragments) for file in files_in(part.get("files"))]
        unread = [
            Omitted(Kind.PART, f"A part of the type {key(part.get('type'))}")
            for part in fragments
            if not {"content", "results", "files"} & part.keys()
        ]
        parent, time = key(members(node).get("parent")), time_of(message.get("inserted_at"))
        nodes.append(
            Node(name, parent, list(_bits(fragments)), time, text(message.get("model")), files, unread)
        )
    return Foreign(
        "DeepSeek",
        key(item.get("id")),
        text(item.get("title")),
        nodes,
        time_of(item.get("inserted_at") or item.get("create_time")),
        key(item.get("current_node")),
    )


def _bits(fragments: list[dict[str, Any]]) -> Iterator[Bit]:
    pages = {key(page.get("cite_index")): page for part in fragments for page in objects(part.get("results"))}

    def cited(mark: re.Match[str]) -> str:
        return link(f"[{mark[1]}]", text(pages.get(mark[1], {}).get("url")))

    for part in fragments:
        kind, said = part.get("type"), as_text(part.get("content"))
        if kind in ("REQUEST", "FILE"):
            yield Bit("user", said)
        elif kind == "THINK":
            yield Bit("reasoning", said)
        elif "results" in part:
            yield Bit("result", as_text(part["results"]), "search")
        else:
            yield Bit("text", CITATION.sub(cited, said))
