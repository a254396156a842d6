"""Whatever JSON an endpoint streams gives a reply that can be stored, or a provider error."""

import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.provider import Endpoint, ProviderError
from chat.provider.chat_completions.replies import ChatReplyBuilder
from chat.provider.failures import ErrorResponse
from chat.provider.protocols import PROTOCOLS
from tests.chat.provider.conftest import KEY


def assert_storable_reply_or_error(builder, events):
    try:
        for event in events:
            builder.add(event)
        result = asdict(builder.reply({})) | {"quirks": None}
    except ErrorResponse as refusal:
        result = refusal.explain(KEY).message
    except ProviderError as error:
        result = error.message
    stored = json.dumps(result, ensure_ascii=False, allow_nan=False).encode()
    assert b"\\u0000" not in stored
    assert KEY.encode() not in stored


CHAT_NAMES = """content reasoning reasoning_content reasoning_details thinking_blocks refusal tool_calls
function name arguments id index type text thinking extra_content usage prompt_tokens message
finish_reason error x_groq"""
fields = st.sampled_from(CHAT_NAMES.split())
values = st.recursive(
    st.sampled_from([None, True, -1, 0, 2**70, float("inf"), "", "{}", "thinking", "a\0\ud800", KEY]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(fields, inner, max_size=4),
    max_leaves=8,
)
objects = st.dictionaries(fields, values, max_size=3)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(objects, objects, objects, objects)
def test_any_chat_json_gives_a_storable_reply_or_a_provider_error(top, choice, delta, fragment):
    builder = ChatReplyBuilder(Endpoint("", "", KEY), None, 1 << 20)
    chunk = top | {"choices": [{"delta": {"tool_calls": [fragment]} | delta} | choice]}
    assert_storable_reply_or_error(builder, [chunk, chunk])


NAMES = st.sampled_from(
    [
        "type",
        "index",
        "delta",
        "item",
        "response",
        "content_block",
        "content",
        "output",
        "usage",
        "input_tokens",
        "text",
        "thinking",
        "summary",
        "arguments",
        "input",
        "id",
        "name",
        "call_id",
        "citation",
        "citations",
        "annotations",
        "url",
        "status",
        "stop_reason",
        "partial_json",
    ]
)
KINDS = st.sampled_from(
    [
        "message_delta",
        "content_block_start",
        "content_block_delta",
        "message",
        "text",
        "thinking",
        "tool_use",
        "text_delta",
        "reasoning",
        "citations_delta",
        "input_json_delta",
        "function_call",
        "response.output_item.done",
        "response.completed",
    ]
)
VALUES = st.recursive(
    st.none() | st.integers(-1, 2) | st.floats() | st.sampled_from(["\0", "\ud800", KEY]) | KINDS,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.builds(
            lambda kind, rest: {"type": kind} | rest, KINDS, st.dictionaries(NAMES, inner, max_size=5)
        )
    ),
    max_leaves=15,
)


@pytest.mark.parametrize("protocol", ["responses", "anthropic"])
@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(events=st.lists(st.tuples(KINDS, VALUES), max_size=4))
def test_any_json_gives_a_storable_reply_or_a_provider_error(protocol, events):
    builder = PROTOCOLS[protocol].builder(Endpoint("", "", KEY), None, 1 << 20)
    names = ("delta", "item", "response", "content_block", "content", "usage")
    assert_storable_reply_or_error(
        builder, [{"type": kind, **dict.fromkeys(names, value)} for kind, value in events]
    )
