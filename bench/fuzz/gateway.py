"""The bodies that clients send to the gateway, from their bytes to the body that a provider would get."""

import asyncio
import json
from dataclasses import asdict, replace
from functools import partial
from types import SimpleNamespace

from bench.fuzz.checks import assert_sendable, assert_storable
from bench.fuzz.mutations import change_bytes, change_json, encoded
from chat.core.messages import ToolCall, Usage
from chat.provider import Reply
from chat.turns.gateway.client_history import split_agent_context
from profiles.tenants.errors import Refusal
from xsession.gateway import carried_state, embeddings, errors
from xsession.gateway.answer import Ending
from xsession.gateway.anthropic import request as anthropic_request
from xsession.gateway.anthropic.writer import AnthropicWriter
from xsession.gateway.body import read_body
from xsession.gateway.chat_completions import request as chat_request
from xsession.gateway.chat_completions.writer import ChatWriter
from xsession.gateway.passthrough import PassThrough
from xsession.gateway.responses import request as responses_request
from xsession.gateway.responses.writer import ResponsesWriter

PICTURE, ARGUMENTS = "data:image/png;base64,AAAA", '{"city": "Oslo", "days": 1.5}'
SCHEMA = {
    "properties": {
        "city": {"$ref": "#/$defs/city"},
        "days": {"type": ["array", "null"], "items": {"const": 1}},
    },
    "anyOf": [{"required": ["city"]}, {"required": ["days"]}],
    "$defs": {"city": {"type": "string", "enum": ["Oslo"]}},
}
FUNCTION = {"name": "look", "description": "Looks", "parameters": SCHEMA, "strict": True}
CALL = ToolCall("c1", "look", ARGUMENTS, {"thought_signature": "sealed"})
STATE = {
    "anthropic_blocks": [{"type": "thinking", "thinking": "Hm", "signature": "sealed"}, {"type": "tool_use"}],
    "responses_items": [{"type": "reasoning", "encrypted_content": "sealed"}, {"type": "function_call"}],
    "reasoning_field": "reasoning",
}
COMMON = {"model": "Scripted", "stream": True, "temperature": 0.5, "top_p": 1, "metadata": {"user_id": "u"}}

CHAT = COMMON | {
    "messages": [
        {"role": "developer", "content": "Be brief."},
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "<system-reminder>Note</system-reminder>Rain?"},
                {"type": "image_url", "image_url": {"url": PICTURE}},
                {"type": "file", "file": {"filename": "a.txt", "file_data": "UmVudA=="}},
            ],
        },
        {
            "role": "assistant",
            "tool_calls": [{"id": "c1", "function": {"name": "look", "arguments": ARGUMENTS}}],
        },
        {"role": "tool", "tool_call_id": "c1", "content": "Wet"},
    ],
    "tools": [{"type": "function", "function": FUNCTION}],
    "tool_choice": {"type": "function", "function": {"name": "look"}},
    "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object"}}},
    "stream_options": {"include_usage": True},
    "max_tokens": 100,
    "stop": ["END"],
    "reasoning_effort": "low",
}


def _responses(carried):
    content = [{"type": "input_text", "text": "Rain?"}, {"type": "input_image", "image_url": PICTURE}]
    return COMMON | {
        "instructions": "Be brief.",
        "input": [
            {"role": "user", "content": [*content, {"type": "input_file", "file_data": "UmVudA=="}]},
            {"type": "reasoning", "summary": [{"text": "Hm"}], "encrypted_content": carried},
            {"type": "function_call", "call_id": "c1", "name": "look", "arguments": ARGUMENTS},
            {"type": "custom_tool_call", "call_id": "c2", "name": "run", "namespace": "box", "input": "ls"},
            {"type": "function_call_output", "call_id": "c1", "output": "Wet"},
            {"type": "custom_tool_call_output", "call_id": "c2", "output": "a.txt"},
        ],
        "tools": [
            {"type": "function", **FUNCTION},
            {"type": "web_search"},
            *[{"type": "namespace", "name": "box", "tools": [{"type": "custom", "name": "run"}]}]
            * (carried != "sealed"),
        ],
        "tool_choice": {"type": "function", "name": "look"},
        "text": {"format": {"type": "json_schema", "name": "a", "schema": {"type": "object"}}},
        "reasoning": {"effort": "low"},
        "max_output_tokens": 100,
    }


def _anthropic(carried):
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
    document = {"type": "document", "title": "a", "source": {"type": "text", "data": "Rent"}}
    answer = [
        {"type": "thinking", "thinking": "Hm", "signature": "sealed"},
        {"type": "redacted_thinking", "data": carried},
        {"type": "tool_use", "id": "c1", "name": "look", "input": json.loads(ARGUMENTS)},
    ]
    result = {"type": "tool_result", "tool_use_id": "c1", "content": [picture], "is_error": True}
    return COMMON | {
        "system": [{"type": "text", "text": "Be brief."}],
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "Rain?"}, document]},
            {"role": "assistant", "content": answer},
            {"role": "user", "content": [result]},
        ],
        "tools": [{"name": "look", "input_schema": SCHEMA}, {"type": "web_search_20250305", "name": "web"}],
        "tool_choice": {"type": "tool", "name": "look"},
        "thinking": {"type": "enabled", "budget_tokens": 2000},
        "output_config": {"effort": "low", "format": {"schema": {"type": "object"}}},
        "stop_sequences": ["END"],
        "max_tokens": 100,
    }


PROTOCOLS = {
    "chat": (lambda carried: CHAT, chat_request.parse, ChatWriter),
    "responses": (_responses, responses_request.parse, ResponsesWriter),
    "anthropic": (_anthropic, anthropic_request.parse, AnthropicWriter),
}


def changed_body(chance, sample):
    if chance.random() < 0.9:
        return encoded(change_json(chance, sample))
    return change_bytes(chance, encoded(sample))


def model_request(protocol, chance):
    sample, parse, writer = PROTOCOLS[protocol]
    state = change_json(chance, STATE) if chance.random() < 0.3 else STATE
    carried = chance.choice(("sealed", carried_state.pack(Reply(tool_calls=(CALL,), extra=state), "mine")))
    data = changed_body(chance, sample(carried))
    return data, partial(_check, lambda: _use(parse(read_body(data)), writer))


def embedding_request(chance):
    data = changed_body(
        chance, {"model": "m", "input": ["a", "b"], "dimensions": 2, "encoding_format": "base64"}
    )
    return data, partial(_check, lambda: assert_storable(list(embeddings.parse(read_body(data)).texts)))


def _check(read):
    try:
        read()
    except Refusal as refusal:
        if refusal.status != 400 or len(json.dumps(errors.openai_body(refusal))) > 2000:
            raise
        return "refused"
    return "read"


def _use(asked, writer):
    """Takes what each of the gateway's paths takes from a request: stored, passed as sent, or translated."""
    ending = Ending("tool_calls", Usage(9, 1), (CALL,))
    json.dumps([asked.stream, writer(asked).whole({"content": "Yes"}, ending)], allow_nan=False)
    assert_storable([asked.model, *asked.hosted_tools])
    for each in split_agent_context(asked.messages)[1]:
        assert_storable(
            json.loads(json.dumps([asdict(each.message), each.digest, [f.name for f in each.files]]))
        )
    profile = SimpleNamespace(protocol=asked.protocol, max_output_tokens=None)
    if asked.as_sent is not None:
        assert_sendable(PassThrough(None, profile, asked)._as_sent(), [asked.protocol])
    # A document would start a reader's process, and has targets of its own.
    pictures = [replace(each, files=tuple(f for f in each.files if f.is_picture)) for each in asked.messages]
    assert_sendable(asyncio.run(PassThrough(None, profile, replace(asked, messages=pictures))._translated()))


TARGETS = {f"gateway-{name}": partial(model_request, name) for name in PROTOCOLS}
TARGETS["gateway-embeddings"] = embedding_request
