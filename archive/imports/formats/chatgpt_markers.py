"""Turns the markers in ChatGPT's answers into what its page showed for them: a name, a link, or a source."""

import re
from collections.abc import Iterator
from typing import Any

from archive.imports.account import Kind, Omitted
from archive.imports.foreign import link, members, objects, parsed, text

MARKER = re.compile(" ?(\ue200([^\ue200\ue201]*)\ue201|\u200b?【[^【】†]{1,30}†[^【】]{0,200}】\u200b?)")
SIGNS = re.compile("[\ue200-\ue206]")
POINTER = re.compile(r"(turn\d+[a-z_]+\d+,? ?)+|L\d+(-L\d+)?")
"""Names a search result or a file's lines, which mean nothing outside ChatGPT."""
WRITING = re.compile(r"^:::writing\{([^\n]*)\}[ \t]*\n(.*?)(?:^:::[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)


def plain(said: str, metadata: dict[str, Any], omitted: list[Omitted]) -> str:
    """Gives the text without markers, and adds those that stand for nothing readable to `omitted`."""
    references = {
        text(each.get("matched_text")): each for each in objects(metadata.get("content_references"))
    }

    def shown(marker: re.Match[str]) -> str:
        kind, *fields = ("cite" if marker[2] is None else marker[2]).split("\ue202")
        if words := _words(kind, fields, references.get(marker[1], {})):
            return marker[0].removesuffix(marker[1]) + words
        name = (
            "A citation without its source" if kind.endswith("cite") else f"A widget of the type {kind[:40]}"
        )
        omitted.append(Omitted(Kind.PART, name))
        return ""

    return WRITING.sub(_writing_block, SIGNS.sub("", MARKER.sub(shown, said)))


def _words(kind: str, fields: list[str], reference: dict[str, Any]) -> str:
    value = parsed(fields[0]) if fields else None
    if kind.endswith("entity") and isinstance(value, list) and len(value) > 1 and text(value[1]):
        return text(value[1])
    said = [field for field in fields if not POINTER.fullmatch(field)]
    if len(said) == 2 and (linked := link(*said)) != said[0]:
        return linked
    if alt := text(reference.get("alt")).strip():
        return alt
    if kind.endswith("cite"):
        source = link(text(reference.get("title") or reference.get("name")), text(reference.get("url")))
        return f"({source})" if source else ""
    if isinstance(value, dict | list):
        return ", ".join(dict.fromkeys(_names(value)))
    return " ".join(said)


def _names(value: Any) -> Iterator[str]:
    """Finds what a widget's JSON shows as text: products, titles, formulas, questions and their options."""
    for name, inner in value.items() if isinstance(value, dict) else (("", each) for each in value):
        if name == "selections" and isinstance(inner, list):
            yield from (text(pair[1]) for pair in inner if isinstance(pair, list) and len(pair) > 1)
        elif name in ("name", "title", "content", "text", "question") and text(inner):
            yield text(inner)
        elif name == "options" and isinstance(inner, list):
            yield from filter(None, (text(each) or text(members(each).get("label")) for each in inner))
        elif isinstance(inner, dict | list):
            yield from _names(inner)


def _writing_block(block: re.Match[str]) -> str:
    """Takes the frame off a draft, and keeps its title, recipient and subject."""
    headings = re.findall(r'\b(?:title|recipient|subject)=["“]([^"“”]+)["”]', block[1])
    return "".join(f"**{heading}**\n\n" for heading in headings) + block[2]
