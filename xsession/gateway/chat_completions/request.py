"""Reads a Chat Completions request."""

from typing import Any

from chat.core.messages import Message, Sampling, ToolCall
from chat.turns.gateway.client_files import ClientFile
from chat.turns.gateway.client_history import ClientMessage
from profiles.tenants.errors import invalid
from xsession.gateway.body import (
    Object,
    expect,
    member,
    number,
    objects,
    parts,
    positive,
    strings,
    text,
    without,
)
from xsession.gateway.model_request import (
    ModelRequest,
    function_tool,
    openai_json_format,
    openai_tool_choice,
    role_of,
)

OURS = ("model", "messages", "tools", "stream", "stream_options", "max_tokens", "max_completion_tokens", "n")
NOT_OFFERED = ("logprobs", "top_logprobs", "functions", "audio")


def parse(body: Object) -> ModelRequest:
    for name in NOT_OFFERED:
        if body.get(name):
            raise invalid(name, f"This gateway does not offer {name}.")
    if body.get("n", 1) != 1:
        raise invalid("n", "This gateway gives one choice. Send a request for each.")
    if not (messages := objects(body.get("messages"), "messages")):
        raise invalid("messages", "messages must hold at least one message.")
    untranslatable: list[str] = []
    choice, wanted = body.get("tool_choice"), member(body, "response_format")
    chosen_name = isinstance(choice, dict) and member(choice, "function").get("name")
    fields = without(body, *OURS, *NOT_OFFERED)
    return ModelRequest(
        protocol="chat",
        body=body,
        messages=[_message(each, f"messages[{at}]", untranslatable) for at, each in enumerate(messages)],
        tools=tuple(
            function_tool(
                expect(dict, tool.get("function"), f"tools[{at}].function"), f"tools[{at}].function"
            )
            for at, tool in enumerate(objects(body.get("tools"), "tools"))
        ),
        max_tokens=positive(body, "max_completion_tokens") or positive(body, "max_tokens"),
        sampling=Sampling(
            number(body, "temperature"),
            number(body, "top_p"),
            strings(body, "stop"),
            text(body.get("reasoning_effort", ""), "reasoning_effort"),
        ),
        tool_choice=openai_tool_choice(body, chosen_name),
        response_format=openai_json_format(wanted.get("type"), member(wanted, "json_schema")),
        fields=fields,
        session_fields=fields,
        as_sent={name: body[name] for name in ("messages", "tools") if name in body},
        untranslatable=untranslatable,
    )


def _message(given: Object, name: str, untranslatable: list[str]) -> ClientMessage:
    role: Any = role_of(given, name)
    texts, files = [], []
    for part in parts(given.get("content"), f"{name}.content"):
        if part["type"] in ("text", "refusal"):
            texts.append(text(part.get(part["type"]), f"{name}.content"))
        elif role in ("user", "tool") and (file := _file(part)):
            files.append(file)
        else:
            untranslatable.append(part["type"])
    calls = objects(given.get("tool_calls"), f"{name}.tool_calls") if role == "assistant" else []
    message = Message(
        role,
        "\n".join(texts),
        tool_calls=tuple(_call(call, f"{name}.tool_calls") for call in calls),
        tool_call_id=text(given.get("tool_call_id"), f"{name}.tool_call_id") if role == "tool" else "",
    )
    return ClientMessage(message, tuple(files))


def _file(part: Object) -> ClientFile | None:
    inner = part.get(part["type"])
    inner = inner if isinstance(inner, dict) else {"url": inner}
    source = inner.get("url") or inner.get("file_data")
    if part["type"] not in ("image_url", "file") or not isinstance(source, str):
        return None
    return ClientFile(source, str(inner.get("filename") or "image"), is_picture=part["type"] == "image_url")


def _call(call: Object, name: str) -> ToolCall:
    function = expect(dict, call.get("function"), f"{name}.function")
    return ToolCall(
        text(call.get("id"), f"{name}.id"),
        text(function.get("name"), f"{name}.function.name"),
        text(function.get("arguments") or "{}", f"{name}.function.arguments"),
    )
