import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.core.messages import Message, Request, Tool, ToolCall
from chat.provider import Endpoint, encode

ENDPOINT = Endpoint("https://models.example/v1", "test-model", profile="mine")
QUESTION = Message("user", "Hello")


def test_plain_request_has_no_tools_and_no_limit():
    assert encode(Request((QUESTION,)), ENDPOINT) == {
        "model": "test-model",
        "messages": [{"role": "user", "content": "Hello"}],
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_tool_without_parameters_gets_an_object_schema():
    [tool] = encode(Request((QUESTION,), (Tool("now", "The time", {}),)), ENDPOINT)["tools"]
    assert tool["function"]["parameters"] == {"type": "object", "properties": {}}


def test_reasoning_that_led_to_no_call_is_not_sent_back():
    said = Message("assistant", "Hi", "Hm", profile="mine", extra={"reasoning_field": "reasoning_content"})
    body = encode(Request((QUESTION, said, QUESTION)), ENDPOINT)
    assert body["messages"][1] == {"role": "assistant", "content": "Hi"}


calls = st.builds(
    ToolCall,
    st.sampled_from(["", "call_0", "abcdefghi", "x" * 41, "functions.f:0"]),
    st.sampled_from(["f", "", "a.b", "y" * 65, "天気"]),
    st.sampled_from(["", "{", "[]", '{"a": NaN}', '{"b": 1, "a": 2}']),
    st.just({}),
)


@pytest.mark.parametrize(("model", "valid"), [("gpt", r"[\w-]{1,40}"), ("Devstral-Small", "[a-zA-Z0-9]{9}")])
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(steps=st.lists(st.lists(calls, min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_stored_calls_keep_the_wire_rules(model, valid, steps):
    history = [QUESTION]
    for step in steps:
        history.append(Message("assistant", tool_calls=tuple(step)))
        history += [Message("tool", "done", tool_call_id=call.id) for call in step]
    endpoint = Endpoint(ENDPOINT.base_url, model)
    messages = encode(Request(tuple(history)), endpoint)["messages"]
    sent = [call for message in messages for call in message.get("tool_calls", ())]
    ids = [call["id"] for call in sent]

    assert len(set(ids)) == sum(map(len, steps))
    assert [message["tool_call_id"] for message in messages if message["role"] == "tool"] == ids
    for call in sent:
        assert re.fullmatch(valid, call["id"])
        assert re.fullmatch("[a-zA-Z0-9_-]{1,64}", call["function"]["name"])
        assert list(json.loads(call["function"]["arguments"])) in ([], ["b", "a"])
    # A longer history starts with the same messages, so a provider's prompt cache still matches.
    shorter = encode(Request(tuple(history[: -len(steps[-1]) - 1])), endpoint)["messages"]
    assert messages[: len(shorter)] == shorter
