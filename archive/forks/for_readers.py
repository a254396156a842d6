"""What a fork may hold if its maker only reads the conversation: no more than REST shows that reader.

Only what is listed is copied, so a table or a field that is added later stays with the owner.
"""

import json
from typing import Any

from archive.format.records import Values
from chat.models import Attachment, Conversation, Message, ToolRun
from chat.tools import results
from chat.tools.arguments import parse_arguments

LONGEST_RESULT = 16_000
"""As in the preview that a reader gets of a tool's result."""
SHOWN: dict[Any, str] = {
    Conversation: "id title system_prompt head_id has_files several_authors",
    Message: "id created_at seq parent_id role content reasoning profile_id model tool_calls tool_call_id "
    "attachments partial pinned tokens author_id author_name",
    ToolRun: "id created_at message_id position result_message_id server_name name arguments status result "
    "started_at ended_at",
    Attachment: "id created_at key message_id name kind media_type size characters warnings "
    "original_id extracted_id",
}


def shown(model: Any, values: Values) -> Values:
    """Reduces a row to what a reader sees of it."""
    kept = {name: values[name] for name in SHOWN[model].split()}
    if model is Message:
        kept["tool_calls"] = [
            {"id": call["id"], "name": call["name"], "arguments": _arguments(call["arguments"]), "extra": {}}
            for call in kept["tool_calls"]
        ]
    if model is ToolRun:
        kept["arguments"], kept["result"] = _arguments(kept["arguments"]), _preview(kept["result"])
    return kept


def _arguments(raw: str) -> str:
    return json.dumps(parse_arguments(raw) or {}, ensure_ascii=False)


def _preview(result: results.Result) -> results.Result:
    if not result:
        return {}
    text = {"type": "text", "text": results.text_of(result)[:LONGEST_RESULT]}
    images = [{"type": "image", **image} for image in results.images_of(result)]
    return {"content": [text, *images], "isError": bool(result.get("isError"))}
