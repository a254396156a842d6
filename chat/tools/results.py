"""A call's result in MCP's shape, and what of it the model reads."""

import json
from typing import Any

Result = dict[str, Any]

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
"""Those that a browser shows without running anything."""
NOT_SHOWN = "kept for the user, not shown to you"


def text(words: str) -> Result:
    return {"content": [{"type": "text", "text": words}], "isError": False}


def error(words: str) -> Result:
    return text(words) | {"isError": True}


def text_of(result: Result) -> str:
    blocks = result.get("content", [])
    parts = [_text_of_block(block) for block in blocks]
    # A server should repeat its structured content as text, and not all do.
    if result.get("structuredContent") is not None and not any(block.get("text") for block in blocks):
        parts.append(json.dumps(result["structuredContent"], ensure_ascii=False))
    return "\n".join(filter(None, parts))


def for_model(result: Result) -> str:
    words = text_of(result)
    if result.get("isError") and not words.lower().startswith("error"):
        return f"Error: {words or 'the tool gave no reason.'}"
    return words if words.strip() else "The tool returned nothing."


def images_of(result: Result) -> list[dict[str, str]]:
    """The result's pictures, each with `mimeType` and base64 `data`."""
    found = []
    for block in result.get("content", []):
        holder = _holder(block)
        kind, data = str(holder.get("mimeType")).lower(), holder.get("data") or holder.get("blob")
        if kind in IMAGE_TYPES and isinstance(data, str):
            found.append({"mimeType": kind, "data": data})
    return found


def _holder(block: dict[str, Any]) -> dict[str, Any]:
    return block["resource"] if isinstance(block.get("resource"), dict) else block


def _text_of_block(block: dict[str, Any]) -> str:
    holder = _holder(block)
    if "text" in holder:
        return str(holder["text"])
    if block["type"] == "resource_link":
        return f"[link: {block.get('name')} {block.get('uri')}]"
    return f"[{block['type']} ({holder.get('mimeType', 'binary')}): {NOT_SHOWN}]"
