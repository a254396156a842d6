"""Writes a request as a Chat Completions body."""

from typing import Any

from chat.core.messages import Message, Request, Tool, ToolCall
from chat.provider import cache_marks, quirks
from chat.provider.adapter import Endpoint
from chat.provider.fitting import with_fields
from chat.provider.tool_calls import CallIds, wire_arguments, wire_name

TOOL_PICTURES = "(These pictures belong to the tool results above. The user did not send them.)"
BEFORE_TOOL_PICTURES = "(I will look at the pictures that the tools returned.)"
_REPLAYED = ("reasoning_details", "thinking_blocks", "extra_content")
# What Gemini accepts in place of a signature, on a call that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def write_body(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    body: dict[str, Any] = {"model": endpoint.model, "messages": _messages(request, endpoint), "stream": True}
    if quirks.NO_STREAM_OPTIONS not in endpoint.quirks:
        body["stream_options"] = {"include_usage": True}
    choice, sampling = request.tool_choice, request.sampling
    limit = "max_completion_tokens" if quirks.MAX_COMPLETION_TOKENS in endpoint.quirks else "max_tokens"
    named = {"type": "function", "function": {"name": wire_name(choice.name)}}
    optional = {
        "tools": [_tool(tool) for tool in request.tools],
        "tool_choice": named if choice.name else None if choice.mode == "auto" else choice.mode,
        "parallel_tool_calls": None if choice.parallel else False,
        limit: request.max_output_tokens,
        "temperature": sampling.temperature,
        "top_p": sampling.top_p,
        "stop": list(sampling.stop) or None,
        "reasoning_effort": sampling.reasoning_effort or None,
    }
    body |= {name: value for name, value in optional.items() if value is not None}
    if wanted := request.response_format:
        schema = {"name": wanted.name, "schema": wanted.schema, "strict": wanted.strict}
        body["response_format"] = (
            {"type": "json_schema", "json_schema": schema} if wanted.schema else {"type": "json_object"}
        )
    body = with_fields(body, request.fields)
    if request.tools and quirks.TOOLS_WITH_EFFORT_NONE in endpoint.quirks:
        body["reasoning_effort"] = "none"
    elif request.tools and quirks.TOOLS_WITHOUT_EFFORT in endpoint.quirks:
        body.pop("reasoning_effort", None)
    return body


def _tool(tool: Tool) -> dict[str, Any]:
    function: dict[str, Any] = {"name": wire_name(tool.name), "description": tool.description}
    if tool.parameters:
        function["parameters"] = tool.parameters
    return {"type": "function", "function": function | ({"strict": True} if tool.strict else {})}


def _messages(request: Request, endpoint: Endpoint) -> list[dict[str, Any]]:
    ids, marks, messages = CallIds(endpoint), _marks(request, endpoint), request.messages
    folded = quirks.NO_SYSTEM_ROLE in endpoint.quirks and len(messages) > 1 and messages[0].role == "system"
    encoded: list[dict[str, Any]] = []
    tool_pictures: list[str] = []
    for at, message in list(enumerate(messages))[folded:]:
        text = f"{messages[0].content}\n\n{message.content}" if folded and at == 1 else message.content
        images = message.images if message.role != "tool" else ()
        item: dict[str, Any] = {"role": message.role, "content": _content(text, images, marks.get(at))}
        if message.role == "tool":
            item["tool_call_id"] = ids.for_result(message.tool_call_id)
            tool_pictures += message.images
        elif message.role == "assistant":
            item |= _assistant_fields(message, endpoint, ids)
        encoded.append(item)
        # Here a tool's result holds only text, so its pictures follow the last result.
        if tool_pictures and not (at + 1 < len(messages) and messages[at + 1].role == "tool"):
            if ids.short:  # Mistral takes no user message straight after a result
                encoded.append({"role": "assistant", "content": BEFORE_TOOL_PICTURES})
            encoded.append({"role": "user", "content": _content(TOOL_PICTURES, tuple(tool_pictures), None)})
            tool_pictures = []
    return encoded


def _marks(request: Request, endpoint: Endpoint) -> dict[int, dict[str, Any]]:
    if endpoint.host == "openrouter.ai" and endpoint.model.startswith("anthropic/"):
        return dict.fromkeys(cache_marks.anthropic_marks(request), cache_marks.ANTHROPIC_MARK)
    return dict.fromkeys(cache_marks.openai_marks(request, endpoint), cache_marks.OPENAI_MARK)


def _content(text: str, images: tuple[str, ...], mark: dict[str, Any] | None) -> str | list[dict[str, Any]]:
    if not images and not (mark and text):
        return text
    parts: list[dict[str, Any]] = [{"type": "text", "text": text}]
    parts += ({"type": "image_url", "image_url": {"url": url}} for url in images)
    parts[-1] |= mark or {}
    return parts


def _assistant_fields(message: Message, endpoint: Endpoint, ids: CallIds) -> dict[str, Any]:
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


def _call(call: ToolCall, ids: CallIds, *, own: bool) -> dict[str, Any]:
    item = {
        "id": ids.for_call(call.id),
        "type": "function",
        "function": {"name": wire_name(call.name), "arguments": wire_arguments(call)},
    }
    return {**call.extra, **item} if own else item
