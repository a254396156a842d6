"""Writes a request as a Responses body."""

from typing import Any

from chat.core.messages import Message, Request, Tool
from chat.provider import cache_marks, quirks
from chat.provider.adapter import Endpoint
from chat.provider.fitting import searches, turn_start, with_fields
from chat.provider.text import objects_in
from chat.provider.tool_calls import CallIds, wire_arguments, wire_name

ITEMS = "responses_items"
"""In a message's provider fields: its reasoning items, and the places of its text and calls among them."""
PHASE = "responses_phase"
SMALLEST_OUTPUT = 16


def write_body(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    choice, sampling, limit = request.tool_choice, request.sampling, request.max_output_tokens
    named = {"type": "function", "name": wire_name(choice.name)}
    opening = request.messages[0] if request.messages and request.messages[0].role == "system" else None
    body: dict[str, Any] = {
        "model": endpoint.model,
        "instructions": opening and opening.content,
        "input": _input(request, endpoint),
        "stream": True,
        "tools": [*map(_tool, request.tools), *([{"type": "web_search"}] if searches(endpoint) else [])],
        "tool_choice": named if choice.name else None if choice.mode == "auto" else choice.mode,
        "parallel_tool_calls": None if choice.parallel else False,
        "max_output_tokens": limit and max(limit, SMALLEST_OUTPUT),
        "temperature": sampling.temperature,
        "top_p": sampling.top_p,
        "reasoning": _reasoning(sampling.reasoning_effort, endpoint.quirks) or None,
    }
    if quirks.NO_ENCRYPTED_REASONING not in endpoint.quirks:
        body["include"] = ["reasoning.encrypted_content"]
    if wanted := request.response_format:
        schema = {
            "type": "json_schema",
            "name": wanted.name,
            "schema": wanted.schema,
            "strict": wanted.strict,
        }
        body["text"] = {"format": schema if wanted.schema else {"type": "json_object"}}
    body = {name: value for name, value in body.items() if value is not None}
    # Whatever the fields say, the provider keeps no copy.
    return with_fields(body, request.fields) | {"store": False}


def _reasoning(effort: str, known: frozenset[str]) -> dict[str, str]:
    reasoning = {"effort": effort} if effort else {}
    # A model that does not reason refuses to be asked for a summary.
    if effort != "none" and (effort or quirks.REASONS in known) and quirks.NO_REASONING_SUMMARY not in known:
        reasoning["summary"] = "auto"
    return reasoning


def _tool(tool: Tool) -> dict[str, Any]:
    # Unlike in Chat Completions, a tool that does not say is strict.
    return {
        "type": "function",
        "name": wire_name(tool.name),
        "description": tool.description,
        "parameters": tool.parameters or None,
        "strict": tool.strict,
    }


def _input(request: Request, endpoint: Endpoint) -> list[dict[str, Any]]:
    ids, start, marks = CallIds(endpoint), turn_start(request), cache_marks.openai_marks(request, endpoint)
    items: list[dict[str, Any]] = []
    for at, message in enumerate(request.messages):
        if message.role == "assistant":
            own = message.profile == endpoint.profile and quirks.NO_PROVIDER_FIELDS not in endpoint.quirks
            items += _assistant(message, ids, own=own, this_turn=at > start)
        elif message.role == "tool":
            output = _parts(message) if message.images else message.content
            call_id = ids.for_result(message.tool_call_id)
            items.append({"type": "function_call_output", "call_id": call_id, "output": output})
        elif at or message.role == "user":
            parts = _parts(message)
            parts[-1] |= cache_marks.OPENAI_MARK if at in marks else {}
            items.append({"type": "message", "role": message.role, "content": parts})
    return items


def _parts(message: Message) -> list[dict[str, Any]]:
    images = ({"type": "input_image", "image_url": url, "detail": "auto"} for url in message.images)
    return [{"type": "input_text", "text": message.content}, *images]


def _assistant(message: Message, ids: CallIds, *, own: bool, this_turn: bool) -> list[dict[str, Any]]:
    """The message's text and calls, with this turn's reasoning in the places where it was written."""
    text: list[dict[str, Any]] = []
    if message.content.strip():
        part = {"type": "output_text", "text": message.content, "annotations": []}
        phase = {"phase": message.extra[PHASE]} if own and PHASE in message.extra else {}
        text = [{"type": "message", "role": "assistant", "content": [part], **phase}]
    calls = [
        {
            "type": "function_call",
            "call_id": ids.for_call(call.id),
            "name": wire_name(call.name),
            "arguments": wire_arguments(call),
        }
        for call in message.tool_calls
    ]
    items = []
    for stored in objects_in(message.extra.get(ITEMS)) if own and this_turn else ():
        if stored.get("type") == "reasoning":
            items.append(stored)
        elif waiting := text if stored.get("type") == "message" else calls:
            items.append(waiting.pop(0))
    items += text + calls
    # Reasoning with nothing after it is refused.
    while items and items[-1]["type"] == "reasoning":
        items.pop()
    return items
