"""A Chat Completions request, checked and taken apart."""

import hashlib
from dataclasses import dataclass
from typing import Any, TypeVar

from chat.core.messages import Message, Tool, ToolCall
from chat.core.text import UNSTORABLE
from chat.turns.gateway.client_files import ClientFile
from chat.turns.gateway.client_history import ClientMessage
from profiles.strict_input import parse_json
from profiles.tenants.errors import Refusal, invalid

T = TypeVar("T")

ROLES: dict[str, Any] = {
    "developer": "system",
    **{role: role for role in ("system", "user", "assistant", "tool")},
}
OURS = ("model", "messages", "tools", "stream", "stream_options", "max_tokens", "max_completion_tokens", "n")
NOT_OFFERED = ("logprobs", "top_logprobs", "functions", "audio")
KINDS = {dict: "an object", list: "an array", str: "a string", int: "a whole number", bool: "true or false"}


@dataclass(frozen=True)
class ModelRequest:
    body: dict[str, Any]
    digest: str
    model: str
    messages: list[ClientMessage]
    tools: tuple[Tool, ...]
    fields: dict[str, Any]
    """Sampling parameters and the like, which go to the provider as they came."""
    max_tokens: int | None
    stream: bool
    include_usage: bool


def parse(raw: bytes) -> ModelRequest:
    try:
        body = parse_json(raw, parse_constant=_not_json)
    except ValueError as error:
        raise Refusal("parse_error", f"The body is not valid JSON: {error}") from None
    body = {name: value for name, value in _a(dict, body, "body").items() if value is not None}
    for name in NOT_OFFERED:
        if body.get(name):
            raise invalid(name, f"This gateway does not offer {name}.")
    if body.get("n", 1) != 1:
        raise invalid("n", "This gateway gives one choice. Send a request for each.")
    messages = _a(list, body.get("messages"), "messages")
    if not messages:
        raise invalid("messages", "messages must hold at least one message.")
    limit_name = "max_completion_tokens" if "max_completion_tokens" in body else "max_tokens"
    if limit_name in body and _a(int, body[limit_name], limit_name) < 1:
        raise invalid(limit_name, f"{limit_name} must be at least 1.")
    return ModelRequest(
        body=body,
        digest=hashlib.sha256(raw).hexdigest(),
        model=_text(body.get("model"), "model").strip(),
        messages=[_message(message, f"messages[{at}]") for at, message in enumerate(messages)],
        tools=tuple(
            _tool(tool, f"tools[{at}]") for at, tool in enumerate(_a(list, body.get("tools", []), "tools"))
        ),
        fields={name: value for name, value in body.items() if name not in (*OURS, *NOT_OFFERED)},
        max_tokens=body.get(limit_name),
        stream=_a(bool, body.get("stream", False), "stream"),
        include_usage=bool(_a(dict, body.get("stream_options", {}), "stream_options").get("include_usage")),
    )


def _not_json(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


def _a(kind: type[T], value: object, name: str) -> T:
    if type(value) is not kind:
        raise invalid(name, f"{name} must be {KINDS[kind]}.")
    return value


def _text(value: object, name: str) -> str:
    """An agent's tool results may hold anything, and refusing one would end its conversation for good."""
    return UNSTORABLE.sub("\ufffd", _a(str, value, name))


def _message(given: object, name: str) -> ClientMessage:
    message = _a(dict, given, name)
    role = ROLES.get(_a(str, message.get("role"), f"{name}.role").strip().lower())
    if role is None:
        raise invalid(f"{name}.role", f"{name}.role must be one of {', '.join(ROLES)}.")
    content = message.get("content") or ""
    if isinstance(content, str):
        content = [{"type": "text", "text": content}]
    parts = [_a(dict, part, f"{name}.content") for part in _a(list, content, f"{name}.content")]
    spoken = [part for part in parts if part.get("type") in ("text", "refusal")]
    calls = _a(list, message.get("tool_calls") or [], f"{name}.tool_calls") if role == "assistant" else []
    return ClientMessage(
        Message(
            role,
            "\n".join(_text(part.get(part["type"]), f"{name}.content") for part in spoken),
            tool_calls=tuple(_call(call, f"{name}.tool_calls") for call in calls),
            tool_call_id=_text(message.get("tool_call_id"), f"{name}.tool_call_id") if role == "tool" else "",
        ),
        tuple(_file(part) for part in parts if part.get("type") not in ("text", "refusal")),
    )


def _file(part: dict[str, Any]) -> ClientFile:
    inner = part.get(str(part.get("type")))
    inner = inner if isinstance(inner, dict) else {"url": inner}
    source = inner.get("url") or inner.get("file_data")
    source = source if part.get("type") in ("image_url", "file") and isinstance(source, str) else ""
    return ClientFile(source, str(inner.get("filename") or "image"), part.get("type") == "image_url")


def _call(given: object, name: str) -> ToolCall:
    call = _a(dict, given, name)
    function = _a(dict, call.get("function"), f"{name}.function")
    return ToolCall(
        _text(call.get("id"), f"{name}.id"),
        _text(function.get("name"), f"{name}.function.name"),
        _text(function.get("arguments") or "{}", f"{name}.function.arguments"),
    )


def _tool(given: object, name: str) -> Tool:
    function = _a(dict, _a(dict, given, name).get("function"), f"{name}.function")
    return Tool(
        _text(function.get("name"), f"{name}.function.name"),
        _text(function.get("description") or "", f"{name}.function.description"),
        _a(dict, function.get("parameters") or {}, f"{name}.function.parameters"),
        strict=function.get("strict") is True,
    )
