"""Writes a request as an Anthropic Messages body."""

import json
from typing import Any

from chat.core.messages import Message, Request, Tool, ToolChoice
from chat.provider import cache_marks, quirks
from chat.provider.adapter import Endpoint
from chat.provider.fitting import searches, turn_start, with_fields
from chat.provider.text import objects_in, string
from chat.provider.tool_calls import CallIds, wire_arguments, wire_name

Block = dict[str, Any]

BLOCKS = "anthropic_blocks"
"""In a message's provider fields: its blocks as they came, if any is thinking or a provider's tool."""
VERSION = "2023-06-01"
DEFAULT_OUTPUT = 8192
SMALLEST_BUDGET = 1024
WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}
_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8192, "high": 16_384}
_LARGEST_BUDGET = 32_768
_UNMARKABLE = ("thinking", "redacted_thinking")


def credentials(endpoint: Endpoint) -> dict[str, str]:
    headers = {"anthropic-version": VERSION}
    if endpoint.api_key:
        headers["x-api-key"] = endpoint.api_key
        # Of the servers that imitate the protocol, some read only this.
        if endpoint.host != "api.anthropic.com":
            headers["Authorization"] = f"Bearer {endpoint.api_key}"
    return headers


def write_body(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    system, messages = _messages(request, endpoint)
    limit = request.max_output_tokens or quirks.limit(endpoint.quirks, quirks.OUTPUT_CAP) or DEFAULT_OUTPUT
    tools = list(map(_tool, request.tools))
    if searches(endpoint) and all(tool["name"] != WEB_SEARCH["name"] for tool in tools):
        tools.append(WEB_SEARCH)
    sampling = request.sampling
    body = {
        "model": endpoint.model,
        "max_tokens": limit,
        "system": system or None,
        "messages": messages,
        "stream": True,
        "tools": tools,
        "tool_choice": _tool_choice(request.tool_choice),
        "stop_sequences": list(sampling.stop) or None,
        **_thinking(request, endpoint.quirks, limit),
    }
    # A model that thinks takes neither.
    if "thinking" not in body or sampling.reasoning_effort == "none":
        body |= {
            "temperature": sampling.temperature and min(sampling.temperature, 1),
            "top_p": sampling.top_p,
        }
    body = {name: value for name, value in body.items() if value is not None}
    if request.response_format and request.response_format.schema:
        wanted = {"type": "json_schema", "schema": request.response_format.schema}
        body = with_fields(body, {"output_config": {"format": wanted}})
    body = with_fields(body, request.fields)
    if quirks.NO_THINKING in endpoint.quirks:
        body.pop("thinking", None)
    return body


def _thinking(request: Request, known: frozenset[str], limit: int) -> dict[str, Any]:
    """Newer models take an effort and older ones a budget of tokens. With no effort, the model decides."""
    effort = request.sampling.reasoning_effort
    if not effort:
        return {}
    if effort == "none":
        return {"thinking": {"type": "disabled"}}
    if quirks.THINKING_BUDGET not in known:
        return {
            "thinking": {"type": "adaptive", "display": "summarized"},
            "output_config": {"effort": "low" if effort == "minimal" else effort},
        }
    # At most half of the limit, and a power of two: a budget that kept changing would empty the cache.
    budget = min(_BUDGETS.get(effort, _LARGEST_BUDGET), 1 << limit.bit_length() >> 2)
    if budget < SMALLEST_BUDGET or request.tool_choice.mode == "required":
        return {}
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


def _tool(tool: Tool) -> dict[str, Any]:
    schema = tool.parameters or {"type": "object"}
    written = {"name": wire_name(tool.name), "description": tool.description, "input_schema": schema}
    return written | ({"strict": True} if tool.strict else {})


def _tool_choice(choice: ToolChoice) -> dict[str, Any] | None:
    if choice == ToolChoice():
        return None
    if choice.mode == "none":
        return {"type": "none"}
    written: dict[str, Any] = {"type": "any" if choice.mode == "required" else "auto"}
    if choice.name:
        written = {"type": "tool", "name": wire_name(choice.name)}
    return written | ({} if choice.parallel else {"disable_parallel_tool_use": True})


def _messages(request: Request, endpoint: Endpoint) -> tuple[list[Block], list[dict[str, Any]]]:
    """The system blocks and the messages. Results of parallel calls share one user message."""
    ids, start, marks = CallIds(endpoint), turn_start(request), cache_marks.anthropic_marks(request)
    replays = not endpoint.quirks & {quirks.NO_PROVIDER_FIELDS, quirks.NO_THINKING}
    system: list[Block] = []
    messages: list[dict[str, Any]] = []
    for at, message in enumerate(request.messages):
        if message.role == "assistant":
            own = replays and at > start and message.profile == endpoint.profile
            blocks = _assistant(message, ids, objects_in(message.extra.get(BLOCKS)) if own else [])
        elif message.role == "tool":
            blocks = [{"type": "tool_result", "tool_use_id": ids.for_result(message.tool_call_id)}]
            blocks[0]["content"] = _content(message) if message.images else message.content
        else:
            blocks = _content(message)
        if not blocks:
            continue
        if at in marks and blocks[-1].get("type") not in _UNMARKABLE:
            blocks[-1] = blocks[-1] | cache_marks.ANTHROPIC_MARK
        role = "assistant" if message.role == "assistant" else "user"
        if message.role == "system":
            system += blocks
        elif messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        else:
            messages.append({"role": role, "content": blocks})
    return system, messages


def _content(message: Message) -> list[Block]:
    """Pictures, then the text. A block of only white space would be refused."""
    text = [{"type": "text", "text": message.content}] if message.content.strip() else []
    return [*map(_image, message.images), *text]


def _image(url: str) -> Block:
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    head, _, data = url.partition(",")
    media_type = head.removeprefix("data:").partition(";")[0]
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _assistant(message: Message, ids: CallIds, stored: list[Block]) -> list[Block]:
    """The message's text and calls. Stored blocks go back unchanged and in order, as signatures require."""
    calls = [
        {
            "type": "tool_use",
            "id": ids.for_call(call.id),
            "name": wire_name(call.name),
            "input": json.loads(wire_arguments(call)),
        }
        for call in message.tool_calls
    ]
    stored_text = "".join(string(block.get("text")) for block in stored)
    # The text differs where it was cut to fit, or joined to an earlier message.
    unchanged = "".join(stored_text.split()) == "".join(message.content.split())
    blocks = []
    for block in stored:
        if block.get("type") == "tool_use":
            blocks += [calls.pop(0)] if calls and unchanged else []
        elif unchanged or block.get("type") != "text":
            blocks.append(block)
    return blocks + ([] if unchanged else _content(message)) + calls
