"""The shapes in which answers arrive."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.core.messages import Request, Tool, Usage
from chat.provider import Endpoint, encode
from chat.provider.chat_completions.replies import ChatReplyBuilder
from chat.provider.event_stream import EventReader
from tests.chat.provider.conftest import HELLO, KEY
from tests.chat.provider.test_cases import CASES, after
from tests.support.model import DONE, Raw, Say, event

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def stream(*deltas, finish="stop"):
    return Raw([*map(event, deltas), event(finish=finish), DONE])


def call(name=None, arguments=None, **top):
    return {"tool_calls": [{**top, "function": {"name": name, "arguments": arguments}}]}


def cut(whole, places):
    places = sorted(place % (len(whole) + 1) for place in places)
    return [whole[start:end] for start, end in zip([0, *places], [*places, len(whole)], strict=True)]


cuts = st.lists(st.integers(0, 2000), max_size=30)


def built(pieces, key=KEY):
    builder = ChatReplyBuilder(Endpoint("", "", key), None, 1 << 20)
    for piece in pieces:
        builder.add({"choices": [{"delta": {"content": piece}}]})
    return builder.reply({})


@seeded
@given(cuts, st.sampled_from(["\n", "\r\n", "\r"]))
def test_bytes_may_be_cut_anywhere(places, line_end):
    text = "".join(CASES["split-across-writes"]["responses"][0]["writes"]).replace("\r\n", "\n")
    reader = EventReader()
    pieces = filter(None, cut(text.replace("\n", line_end).encode("utf-8-sig"), places))
    *chunks, _ = (chunk for piece in pieces for chunk in reader.feed(piece))
    assert (
        "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks) == "Snö in 東京. Cold."
    )


@seeded
@given(cuts)
def test_text_is_the_same_however_it_is_cut(places):
    reply = built(
        cut(f"\n<think>\na < b {KEY}</think>\n\nssk-sk-{KEY}{KEY} \ud83c\0\udf27\udf27 <think> sk-te", places)
    )
    assert reply.reasoning == "a < b sk-[key removed]"
    assert reply.content == "ssk-sk-sk-[key removed]sk-[key removed] 🌧\ufffd <think> sk-te"


@pytest.mark.parametrize(
    "text", [" goes on", "<", "<thin", "<table>", "[1] Use <think> tags", "\n" * 99 + "x"]
)
def test_text_that_only_resembles_a_think_block_is_kept(text):
    assert built(text).content == text


def test_key_cut_short_by_the_end_of_the_answer_is_removed():
    assert built(KEY[:-1]).content == "sk-[key removed]"


@pytest.mark.parametrize("key", ["ollama", "lm-studio", "none", "x"])
def test_placeholder_key_does_not_damage_answers(key):
    assert built([f"Run {key} now"], key).content == f"Run {key} now"


async def test_key_is_removed_from_tool_calls(model, caller):
    model.queue(stream(call(KEY, f'{{"a":"{KEY}"}}', id=KEY, extra_content={"b": [KEY]})))
    assert KEY not in repr(await caller.ask())


@pytest.mark.parametrize(
    "deltas",
    [
        [
            {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]},
            {"content": "Yes."},
        ],
        [{"content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Yes."}]}],
        [{"reasoning_details": [{"type": "reasoning.summary", "summary": "Hm."}]}, {"content": "Yes."}],
        [
            {
                "reasoning": "Hm.",
                "reasoning_details": [{"type": "reasoning.text", "text": "Hm."}],
                "content": "Yes.",
            }
        ],
        [{"reasoning_content": "Hm.", "thinking_blocks": [{"thinking": "Hm."}]}, {"content": "Yes."}],
        [{"content": "<thought>Hm.</thought>Yes."}],
        [{"content": "[THINK]Hm.[/THINK]Yes."}],
        [{"reasoning": "Hm.", "refusal": None}, {"content": None, "refusal": "Yes."}],
    ],
)
async def test_reasoning_is_told_from_the_answer(deltas, model, caller):
    model.queue(stream(*deltas))
    reply = await caller.ask()
    assert (reply.reasoning, reply.content) == ("Hm.", "Yes.")


async def test_signed_reasoning_goes_back_as_whole_blocks(model, caller):
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "QQ=="}
    pieces = [text | {"text": "Look "}, text | {"text": "it up."}, text | {"signature": "c2ln"}, sealed]
    model.queue(stream(*({"reasoning_details": [piece]} for piece in pieces), call("look", "{}")))
    said = encode(after(await caller.ask()), caller.endpoint)["messages"][1]
    assert said["reasoning_details"] == [text | {"text": "Look it up.", "signature": "c2ln"}, sealed]


A, B = ("f", '{"a":1}'), ("f", '{"b":2}')


@pytest.mark.parametrize(
    ("deltas", "calls"),
    [
        pytest.param(
            [
                call("f", '{"a"', index=0),
                call("f", '{"b"', index=1),
                call(None, ":1}", index=0),
                call(None, ":2}", index=1),
            ],
            [A, B],
            id="interleaved",
        ),
        pytest.param([call(*A, index=0, id="x"), call(*B, index=0, id="x")], [A, B], id="one id for all"),
        pytest.param(
            [call("f", '{"a"', index=0, id="x"), call("f", ":1}", index=0, id="x")], [A], id="name repeated"
        ),
        pytest.param(
            [call("f", '{"a"', index=0, id="x"), call("", ":1}", index=0, id="y")], [A], id="id changes"
        ),
        pytest.param([call("f", '{"a"', index=0, id="x"), call("", ":1}", index=1)], [A], id="index changes"),
        pytest.param([call(*A, index=0, id="x"), call(*A, index=0, id="x")], [A], id="sent twice"),
        pytest.param([call("f", "{}", index=0, id="x"), call(None, A[1], index=0)], [A], id="placeholder"),
        pytest.param([call("f", {"a": 1})], [("f", '{"a": 1}')], id="object"),
        pytest.param(
            [call("get_", index=0), call("time", index=0)], [("get_time", "{}")], id="name in pieces"
        ),
    ],
)
async def test_tool_calls_are_put_together(deltas, calls, model, caller):
    model.queue(stream(*deltas))
    reply = await caller.ask()
    assert [(made.name, made.arguments) for made in reply.tool_calls] == calls
    assert len({made.id for made in reply.tool_calls}) == len(calls)


async def test_tool_is_called_by_its_own_name_whatever_the_wire_needs(model, caller):
    model.queue(lambda body: Say(calls=[(tool["function"]["name"], {}) for tool in body["tools"]]))
    names = ["files.read", "files/read", "x" * 80]
    reply = await caller.ask(Request(HELLO.messages, tuple(Tool(name, "", {}) for name in names)))
    assert [made.name for made in reply.tool_calls] == names


WHOLE = {"choices": [{"message": {"content": "Hi."}}]}


@pytest.mark.parametrize(
    "body",
    [
        json.dumps(WHOLE, indent=2),
        event({"content": "Hi."}).strip() + "\n" + event(finish="stop").strip(),
        "event: ping\ndata: ping\n\n" + event({"content": "Hi."}, "STOP") + event(**WHOLE) + DONE,
    ],
)
async def test_loosely_framed_body_is_read(body, model, caller):
    model.queue(Raw([body], headers={"content-type": "text/plain"}))
    assert (await caller.ask()).content == "Hi."


async def test_reasoning_counted_only_in_the_total_is_output(model, caller):
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 50}
    model.queue(
        Raw([event({"content": "Hi."}, "stop", usage=usage), event(usage={"prompt_tokens": 0}), DONE])
    )
    assert (await caller.ask()).usage == Usage(10, 40, reasoning_tokens=38)


async def test_length_is_not_hidden_by_a_later_stop(model, caller):
    model.queue(Raw([event({"content": "Hi"}, "model_length"), event(finish="stop"), DONE]))
    assert (await caller.ask()).finish_reason == "length"
