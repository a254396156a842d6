"""Values that parse, but cannot be written again."""

import json
import sys

import pytest

from chat.core.messages import Message, Request, ToolCall
from chat.provider import Endpoint, ProviderError
from chat.provider.embeddings import read_embeddings
from chat.provider.event_stream import EventReader
from chat.provider.protocols import PROTOCOLS, encode


@pytest.mark.parametrize("value", ["1e999", "NaN", "[" * 200 + "]" * 200], ids=["infinite", "nan", "deep"])
def test_such_arguments_do_not_spoil_each_later_request(value):
    step = Message("assistant", tool_calls=(ToolCall("c1", "look", f'{{"a": {value}}}'),))

    body = encode(
        Request((Message("user", "Hi"), step)), Endpoint("https://models.test", "m", protocol="anthropic")
    )

    assert json.loads(json.dumps(body, allow_nan=False))["messages"][1]["content"][0]["input"] == {}


@pytest.mark.parametrize(
    ("protocol", "event"),
    [
        ("chat", b'{"choices": [{"delta": {"extra_content": %s}}]}'),
        ("responses", b'{"type": "response.output_item.done", "item": {"type": "reasoning", "id": %s}}'),
        ("anthropic", b'{"type": "content_block_start", "content_block": {"type": "tool_use", "input": %s}}'),
    ],
)
def test_an_event_that_nearly_exhausts_the_stack_is_a_bad_response(protocol, event):
    for depth in range(sys.getrecursionlimit() - 120, sys.getrecursionlimit()):
        builder = PROTOCOLS[protocol].builder(Endpoint("", ""), None, 1 << 20)
        stream = b"data: " + event % (b"[" * depth + b"]" * depth) + b"\n\n"
        with pytest.raises(ProviderError, match="not valid JSON"):
            list(map(builder.add, EventReader().feed(stream)))


@pytest.mark.parametrize("vector", [[1e300], [1e39, -1e39], [float("nan")]])
def test_a_vector_must_fit_32_bit_floats(vector):
    with pytest.raises(ProviderError, match="one vector for each text"):
        read_embeddings({"data": [{"embedding": vector}]}, 1)
