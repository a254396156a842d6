"""Reads an Anthropic Messages request."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from chat.core.injected import is_agent_compaction
from chat.core.messages import JsonFormat, Message, Sampling, ToolCall, ToolChoice
from chat.turns.gateway.client_files import ClientFile
from chat.turns.gateway.client_history import ClientMessage
from profiles.tenants.errors import invalid
from xsession.gateway import carried_state
from xsession.gateway.body import Object, member, number, objects, parts, positive, strings, text, without
from xsession.gateway.model_request import ModelRequest, function_tool, role_of

OURS = ("model", "system", "messages", "tools", "stream", "max_tokens")
TRANSLATED = (
    "temperature",
    "top_p",
    "stop_sequences",
    "tool_choice",
    "thinking",
    "output_config",
    "output_format",
)
ROLES = ("user", "assistant", "system")
ATTRIBUTION = "x-anthropic-billing-header:"
"""Opens a system block of Claude Code's that is not for the model, and changes from request to request."""


def parse(body: Object) -> ModelRequest:
    if not (given := objects(body.get("messages"), "messages")):
        raise invalid("messages", "messages must hold at least one message.")
    untranslatable: list[str] = []
    system = [
        b for b in parts(body.get("system"), "system") if not str(b.get("text")).startswith(ATTRIBUTION)
    ]
    messages = [_content("system", system, "system", untranslatable)] if system else []
    for at, message in enumerate(given):
        messages += _messages(message, f"messages[{at}]", untranslatable)
    tools = objects(body.get("tools"), "tools")
    hosted = {
        at: text(t["type"], f"tools[{at}].type")
        for at, t in enumerate(tools)
        if t.get("type") not in (None, "custom")
    }
    wanted = member(member(body, "output_config"), "format") or member(body, "output_format")
    sampling = Sampling(
        number(body, "temperature"), number(body, "top_p"), strings(body, "stop_sequences"), _effort(body)
    )
    return ModelRequest(
        protocol="anthropic",
        body=body,
        messages=messages,
        tools=tuple(
            function_tool(tool, f"tools[{at}]", "input_schema")
            for at, tool in enumerate(tools)
            if at not in hosted
        ),
        max_tokens=positive(body, "max_tokens"),
        sampling=sampling,
        tool_choice=_tool_choice(member(body, "tool_choice")),
        response_format=JsonFormat(member(wanted, "schema") or None, strict=False) if wanted else None,
        fields=without(body, *OURS),
        session_fields=without(body, *OURS, *TRANSLATED, "context_management", "cache_control"),
        as_sent=None if any(each.message.profile for each in messages) else _as_sent(body),
        hosted_tools=tuple(hosted.values()),
        untranslatable=untranslatable,
    )


def _effort(body: Object) -> str:
    thinking = member(body, "thinking")
    if thinking.get("type") == "disabled":
        return "none"
    if effort := member(body, "output_config").get("effort"):
        return text(effort, "output_config.effort")
    if budget := positive(thinking, "budget_tokens"):
        return "low" if budget <= 4096 else "medium" if budget <= 12_288 else "high"
    return "high" if thinking else ""


def _tool_choice(choice: Object) -> ToolChoice:
    kind, parallel = choice.get("type"), not choice.get("disable_parallel_tool_use")
    if kind == "tool":
        return ToolChoice("required", text(choice.get("name"), "tool_choice.name"), parallel)
    return ToolChoice(
        "required" if kind == "any" else "none" if kind == "none" else "auto", parallel=parallel
    )


def _as_sent(body: Object) -> Object:
    """Leaves out the thinking that was only for show, which has no signature."""
    messages = []
    for message in body["messages"]:
        if isinstance(content := message.get("content"), list):
            content = [block for block in content if block["type"] != "thinking" or block.get("signature")]
        if content or message["role"] != "assistant":
            messages.append(message | {"content": content})
    return {name: body[name] for name in ("system", "tools") if name in body} | {"messages": messages}


def _messages(given: Object, name: str, untranslatable: list[str]) -> Iterator[ClientMessage]:
    """One message of the user's may hold the results of several calls, and text after them."""
    role, blocks = role_of(given, name, ROLES), parts(given.get("content"), name := f"{name}.content")
    if role == "assistant":
        yield _answer(blocks, name, untranslatable)
        return
    for block in blocks:
        if block["type"] == "tool_result":
            yield _result(block, name, untranslatable)
    others = [block for block in blocks if block["type"] != "tool_result"]
    # Claude Code joins its own request for a summary, and later the summary, to what the user typed.
    for _, group in groupby(others, key=lambda block: is_agent_compaction(str(block.get("text")))):
        yield _content(role, list(group), name, untranslatable)


def _result(block: Object, name: str, untranslatable: list[str]) -> ClientMessage:
    result = _content("tool", parts(block.get("content"), name), name, untranslatable)
    content = result.message.content
    if block.get("is_error") and not content.startswith("Error"):
        content = f"Error: {content}"
    call_id = text(block.get("tool_use_id"), f"{name}.tool_use_id")
    return ClientMessage(Message("tool", content, tool_call_id=call_id), result.files)


def _content(role: Any, blocks: list[Object], name: str, untranslatable: list[str]) -> ClientMessage:
    texts, files = [], []
    for block in blocks:
        source = block["source"] if isinstance(block.get("source"), dict) else {}
        if block["type"] == "text":
            texts.append(text(block.get("text"), f"{name}.text"))
        elif role != "system" and (file := _file(block, source, name)):
            files.append(file)
        else:
            untranslatable.append(block["type"])
    return ClientMessage(Message(role, "\n".join(texts)), tuple(files))


def _file(block: Object, source: Object, name: str) -> ClientFile | None:
    kind, name = (block["type"], source.get("type")), f"{name}.source"
    title = str(block.get("title") or "document")
    if kind == ("image", "url"):
        return ClientFile(text(source.get("url"), f"{name}.url"))
    if kind == ("document", "text"):
        return ClientFile.of_text(text(source.get("data"), f"{name}.data"), title)
    if kind not in (("image", "base64"), ("document", "base64")):
        return None
    media_type, data = (text(source.get(each), f"{name}.{each}") for each in ("media_type", "data"))
    url = f"data:{media_type};base64,{data}"
    return ClientFile(url) if block["type"] == "image" else ClientFile(url, title, is_picture=False)


def _answer(blocks: list[Object], name: str, untranslatable: list[str]) -> ClientMessage:
    of_kind: dict[str, list[Object]] = {"text": [], "thinking": [], "redacted_thinking": [], "tool_use": []}
    for block in blocks:
        if block["type"] in of_kind:
            of_kind[block["type"]].append(block)
        elif not (block["type"] == "server_tool_use" or block["type"].endswith("_tool_result")):
            untranslatable.append(block["type"])
    message = Message(
        "assistant",
        "".join(text(block.get("text"), f"{name}.text") for block in of_kind["text"]),
        reasoning="".join(text(block.get("thinking"), f"{name}.thinking") for block in of_kind["thinking"]),
        tool_calls=tuple(_call(block, name) for block in of_kind["tool_use"]),
    )
    for block in of_kind["redacted_thinking"]:
        if carried_state.is_packed(block.get("data")):
            message = carried_state.unpack(message, block["data"])
    return ClientMessage(message)


def _call(block: Object, name: str) -> ToolCall:
    return ToolCall(
        text(block.get("id"), f"{name}.id"),
        text(block.get("name"), f"{name}.name"),
        text(json.dumps(member(block, "input"), ensure_ascii=False), f"{name}.input"),
    )
