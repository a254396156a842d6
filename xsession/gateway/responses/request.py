"""Reads a Responses request."""

from itertools import groupby
from typing import Any

from chat.core.messages import Message, Sampling
from chat.turns.gateway.client_files import ClientFile
from chat.turns.gateway.client_history import ClientMessage
from profiles.tenants.errors import invalid
from xsession.gateway import carried_state
from xsession.gateway.body import Object, member, number, objects, parts, positive, text, without
from xsession.gateway.model_request import ModelRequest, openai_json_format, openai_tool_choice, role_of
from xsession.gateway.responses.tools import function_name, read_call, read_tools

OURS = ("model", "input", "instructions", "tools", "stream", "stream_options", "max_output_tokens", "store")
NEED_STORED_RESPONSES = ("previous_response_id", "conversation", "prompt", "background")
ROLES = ("system", "developer", "user", "assistant")
CALLS = ("function_call", "custom_tool_call")
RESULTS = ("function_call_output", "custom_tool_call_output")
OF_AN_ANSWER = ("reasoning", "web_search_call", *CALLS)
SEND_IT_ALL = "This gateway keeps no responses to refer to. Set store to false, and send the whole input."

Item = tuple[str, Object]
"""An item of the input, with its name for errors."""


def parse(body: Object) -> ModelRequest:
    for name in NEED_STORED_RESPONSES:
        if body.get(name):
            raise invalid(name, f"{name} is not offered. {SEND_IT_ALL}")
    items, tools, untranslatable = _items(body), read_tools(body), list[str]()
    instructions = text(body.get("instructions", ""), "instructions")
    messages = [ClientMessage(Message("system", instructions))] if instructions else []
    for is_answer, group in groupby(items, key=_is_of_an_answer):
        if is_answer:
            messages.append(_answer(list(group), untranslatable))
        else:
            messages += [_message(item, name, untranslatable) for name, item in group]
    choice, wanted = body.get("tool_choice"), member(member(body, "text"), "format")
    chosen_name = isinstance(choice, dict) and "name" in choice and function_name(choice, "tool_choice")
    reshaped = tools.reshaped or any(carried_state.is_packed(i.get("encrypted_content")) for _, i in items)
    fields = without(body, *OURS, *NEED_STORED_RESPONSES, *(["tool_choice"] if reshaped else []))
    effort = text(member(body, "reasoning").get("effort") or "", "reasoning.effort")
    return ModelRequest(
        protocol="responses",
        body=body,
        messages=messages,
        tools=tuple(tools.functions),
        max_tokens=positive(body, "max_output_tokens"),
        sampling=Sampling(number(body, "temperature"), number(body, "top_p"), reasoning_effort=effort),
        tool_choice=openai_tool_choice(body, chosen_name),
        response_format=openai_json_format(wanted.get("type"), wanted),
        fields=fields,
        session_fields=without(fields, "tool_choice", "include", "truncation", "context_management"),
        as_sent=None if reshaped else _as_sent(body),
        hosted_tools=tuple(tools.hosted),
        untranslatable=untranslatable,
    )


def _items(body: Object) -> list[Item]:
    given = body.get("input")
    listed = [{"role": "user", "content": given}] if isinstance(given, str) else objects(given, "input")
    if not listed:
        raise invalid("input", "input must be a string, or hold at least one item.")
    items = []
    for at, item in enumerate(listed):
        kind = item.get("type") or ("item_reference" if item.keys() == {"id"} else "message")
        if kind == "item_reference":
            raise invalid(f"input[{at}]", SEND_IT_ALL)
        items.append((f"input[{at}]", item | {"type": text(kind, f"input[{at}].type")}))
    return items


def _as_sent(body: Object) -> Object:
    """Leaves out the reasoning that was only for show, which no provider would know again."""
    sent = {name: body[name] for name in ("instructions", "input", "tools") if name in body}
    if isinstance(sent["input"], list):
        sent["input"] = [
            i for i in sent["input"] if i.get("type") != "reasoning" or i.get("encrypted_content")
        ]
    return sent


def _is_of_an_answer(named: Item) -> bool:
    name, item = named
    return (
        role_of(item, name, ROLES) == "assistant"
        if item["type"] == "message"
        else item["type"] in OF_AN_ANSWER
    )


def _answer(items: list[Item], untranslatable: list[str]) -> ClientMessage:
    """Joins the items of one answer: its reasoning, its text and its calls."""
    texts = [_message(item, name, untranslatable) for name, item in items if item["type"] == "message"]
    reasoning = [
        text(part.get("text"), f"{name}.summary")
        for name, item in items
        for part in objects(item.get("summary"), f"{name}.summary")
    ]
    message = Message(
        "assistant",
        "\n\n".join(each.message.content for each in texts),
        reasoning="".join(reasoning),
        tool_calls=tuple(read_call(item, name) for name, item in items if item["type"] in CALLS),
    )
    for _, item in items:
        if carried_state.is_packed(item.get("encrypted_content")):
            message = carried_state.unpack(message, item["encrypted_content"])
    return ClientMessage(message)


def _message(item: Object, name: str, untranslatable: list[str]) -> ClientMessage:
    is_result = item["type"] in RESULTS
    if not is_result and item["type"] != "message":
        untranslatable.append(item["type"])
        return ClientMessage(Message("user"))
    role: Any = "tool" if is_result else role_of(item, name, ROLES)
    holder = "output" if is_result else "content"
    texts, files = [], []
    for part in parts(item.get(holder), f"{name}.{holder}"):
        if part["type"] in ("text", "input_text", "output_text", "refusal"):
            texts.append(text(part.get("text", part.get("refusal")), f"{name}.{holder}"))
        elif role in ("user", "tool") and (file := _file(part)):
            files.append(file)
        else:
            untranslatable.append(part["type"])
    call_id = text(item.get("call_id"), f"{name}.call_id") if is_result else ""
    return ClientMessage(Message(role, "\n".join(texts), tool_call_id=call_id), tuple(files))


def _file(part: Object) -> ClientFile | None:
    if part["type"] == "input_image" and isinstance(source := part.get("image_url"), str):
        return ClientFile(source)
    if part["type"] == "input_file" and isinstance(source := part.get("file_data"), str):
        return ClientFile(source, str(part.get("filename") or "document"), is_picture=False)
    return None
