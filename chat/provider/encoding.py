"""A request as a Chat Completions body. The same input gives the same body, which prompt caches need."""

import hashlib
import re
from collections import defaultdict, deque
from typing import Any

from chat.core.messages import Message, Request, Tool, ToolCall
from chat.provider import quirks
from chat.provider.adapter import Endpoint
from chat.provider.calls import is_json_object

_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_CALL_ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")
_SHORT_CALL_ID = re.compile(r"[a-zA-Z0-9]{9}")
_MISTRAL = re.compile(r"(mis|mix|codes|devs|magis|minis|pix|vox)tral", re.IGNORECASE)
_REPLAYED = ("reasoning_details", "thinking_blocks", "extra_content")
# What Gemini accepts in place of a signature, on a call that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def encode(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": endpoint.model,
        "messages": _messages(request.messages, endpoint),
        "stream": True,
    }
    if quirks.NO_STREAM_OPTIONS not in endpoint.quirks:
        body["stream_options"] = {"include_usage": True}
    if request.tools and quirks.NO_TOOLS not in endpoint.quirks:
        body["tools"] = [_tool(tool) for tool in request.tools]
    if request.max_output_tokens is not None:
        name = "max_completion_tokens" if quirks.MAX_COMPLETION_TOKENS in endpoint.quirks else "max_tokens"
        body[name] = min([request.max_output_tokens, *quirks.output_caps(endpoint.quirks)])
    if (wanted := request.response_format) and quirks.NO_JSON_FORMAT not in endpoint.quirks:
        schema = {"name": wanted.name, "schema": wanted.schema, "strict": wanted.strict}
        body["response_format"] = (
            {"type": "json_schema", "json_schema": schema} if wanted.schema else {"type": "json_object"}
        )
    body |= {**endpoint.fields, **request.fields}
    if not body.get("tools"):
        for name in ("tools", "tool_choice", "parallel_tool_calls"):
            body.pop(name, None)
    return body


def wire_name(name: str) -> str:
    """A tool's name as providers accept it. The digest keeps `a.b` and `a/b` apart."""
    if _NAME.fullmatch(name):
        return name
    return f"{re.sub(r'[^a-zA-Z0-9_-]', '_', name)[:54]}_{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:9]


def _tool(tool: Tool) -> dict[str, Any]:
    # OpenAI refuses an object schema that has no properties.
    parameters = {"type": "object", "properties": {}, **tool.parameters}
    function = {"name": wire_name(tool.name), "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function | ({"strict": True} if tool.strict else {})}


class _CallIds:
    """Gives each call an id that is valid and unique in the request, and each result its call's."""

    def __init__(self, endpoint: Endpoint) -> None:
        mistral = _MISTRAL.search(f"{endpoint.base_url} {endpoint.model}")
        self._valid = _SHORT_CALL_ID if mistral or quirks.SHORT_CALL_IDS in endpoint.quirks else _CALL_ID
        self._used: set[str] = set()
        self._open: defaultdict[str, deque[str]] = defaultdict(deque)

    def for_call(self, stored: str) -> str:
        sent = stored
        while sent in self._used or not self._valid.fullmatch(sent):
            sent = _digest(f"{len(self._used)}:{sent}")
        self._used.add(sent)
        self._open[stored].append(sent)
        return sent

    def for_result(self, stored: str) -> str:
        return self._open[stored].popleft() if self._open[stored] else stored


def _messages(messages: tuple[Message, ...], endpoint: Endpoint) -> list[dict[str, Any]]:
    ids = _CallIds(endpoint)
    encoded = []
    for message in messages:
        item: dict[str, Any] = {"role": message.role, "content": message.content}
        if message.role == "tool":
            item["tool_call_id"] = ids.for_result(message.tool_call_id)
        elif message.role == "assistant":
            item |= _assistant_fields(message, endpoint, ids)
        encoded.append(item)
    if quirks.NO_SYSTEM_ROLE in endpoint.quirks and len(encoded) > 1 and encoded[0]["role"] == "system":
        system = encoded.pop(0)
        encoded[0]["content"] = f"{system['content']}\n\n{encoded[0]['content']}"
    for item, message in zip(reversed(encoded), reversed(messages), strict=False):
        if message.images and quirks.NO_IMAGES not in endpoint.quirks:
            images = ({"type": "image_url", "image_url": {"url": url}} for url in message.images)
            item["content"] = [{"type": "text", "text": item["content"]}, *images]
    return encoded


def _assistant_fields(message: Message, endpoint: Endpoint, ids: _CallIds) -> dict[str, Any]:
    own = message.profile == endpoint.profile and quirks.NO_PROVIDER_FIELDS not in endpoint.quirks
    fields: dict[str, Any] = {}
    if message.tool_calls:
        calls = [_call(call, ids, own=own) for call in message.tool_calls]
        if quirks.SIGNED_CALLS in endpoint.quirks:
            calls[0].setdefault("extra_content", _UNSIGNED)
        fields = {"content": message.content if message.content.strip() else None, "tool_calls": calls}
    # Reasoning is needed again only where it led to a call; elsewhere it would just fill the window.
    if own and message.tool_calls:
        fields |= {name: message.extra[name] for name in _REPLAYED if name in message.extra}
        name = message.extra.get("reasoning_field")
        if name in ("reasoning_content", "reasoning") and "reasoning_details" not in fields:
            fields[name] = message.reasoning
    if quirks.REASONING_ALWAYS in endpoint.quirks:
        # Some hosts take an empty string for a missing field.
        fields["reasoning_content"] = fields.get("reasoning_content") or " "
    return fields


def _call(call: ToolCall, ids: _CallIds, *, own: bool) -> dict[str, Any]:
    arguments = call.arguments if is_json_object(call.arguments) else "{}"
    item = {
        "id": ids.for_call(call.id),
        "type": "function",
        "function": {"name": wire_name(call.name), "arguments": arguments},
    }
    return {**call.extra, **item} if own else item
