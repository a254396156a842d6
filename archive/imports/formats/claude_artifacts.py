"""Rebuilds what Claude wrote through its tools, and showed beside the chat: artifacts, files and drafts."""

from collections import ChainMap
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from archive.imports.foreign import Bit, as_text, code_block, objects, text

LANGUAGES = {
    "text/markdown": "markdown",
    "text/html": "html",
    "image/svg+xml": "svg",
    "application/vnd.ant.mermaid": "mermaid",
    "application/vnd.ant.react": "jsx",
}
MOST_LAYERS = 100
MOST_REBUILT = 20_000_000
"""Characters in one conversation. A small change repeats a whole document, so past this only it is shown."""


@dataclass(frozen=True)
class Document:
    title: str
    language: str
    content: str

    def shown(self) -> Bit:
        return Bit("text", code_block(self.title, self.language, self.content))


class Artifacts:
    """Takes a conversation's messages in order. Each starts from the documents as its parent left them."""

    def __init__(self) -> None:
        self._after: dict[str, ChainMap[str, Document]] = {}
        self._rebuilt = 0

    def begin(self, message: str, parent: str) -> None:
        self._documents = self._after[message] = self._after.get(parent, ChainMap())
        self._message, self._places = message, dict[str, int]()

    def has(self, name: str) -> bool:
        return name in self._documents

    def show(self, tool: str, given: dict[str, Any], bits: list[Bit]) -> bool:
        """Adds to a message's bits what this call wrote. Returns False for a call of any other kind."""
        name = text(given.get("id") if tool == "artifacts" else given.get("path"))
        before = self._documents.get(name, Document(name, "", ""))
        if tool in ("artifacts", "str_replace") and given.get("old_str") and "new_str" in given:
            return self._change(name, before, text(given["old_str"]), text(given["new_str"]), bits)
        if tool == "artifacts" and (content := text(given.get("content"))):
            language = text(given.get("language")) or LANGUAGES.get(text(given.get("type")), before.language)
            self._write(name, Document(text(given.get("title")) or before.title, language, content), bits)
        elif tool == "create_file" and (content := text(given.get("file_text"))):
            path = PurePosixPath(name)
            self._write(name, Document(path.name, path.suffix[1:], content), bits)
        elif tool.endswith("show_widget") and (content := text(given.get("widget_code"))):
            bits.append(Document(text(given.get("title")), "html", content).shown())
        elif tool.startswith("message_compose") and (drafts := objects(given.get("variants"))):
            bits += (Bit("text", _draft(draft)) for draft in drafts)
        else:
            return False
        return True

    def _write(self, name: str, document: Document, bits: list[Bit]) -> None:
        self._keep(name, document)
        self._places[name] = len(bits)
        bits.append(document.shown())

    def _change(self, name: str, before: Document, old: str, new: str, bits: list[Bit]) -> bool:
        """Shows the document as a message leaves it, once, however many changes that made."""
        self._rebuilt += len(before.content)
        if self._rebuilt > MOST_REBUILT or old not in before.content:
            lines = [*(f"-{line}" for line in old.split("\n")), *(f"+{line}" for line in new.split("\n"))]
            bits.append(Document(f"A change to {before.title}", "diff", "\n".join(lines)).shown())
            return True
        after = replace(before, content=before.content.replace(old, new, 1))
        if name in self._places:
            self._keep(name, after)
            bits[self._places[name]] = after.shown()
        else:
            self._write(name, after, bits)
        return True

    def _keep(self, name: str, document: Document) -> None:
        if not self._places:
            shallow = len(self._documents.maps) < MOST_LAYERS
            earlier = self._documents if shallow else ChainMap(dict(self._documents))
            self._documents = self._after[self._message] = earlier.new_child()
        self._documents[name] = document


def _draft(draft: dict[str, Any]) -> str:
    headings = (f"**{heading}**" for name in ("label", "subject") if (heading := text(draft.get(name))))
    return "\n\n".join([*headings, as_text(draft.get("body"))])
