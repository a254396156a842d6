"""What holds in every protocol, and what Responses and Anthropic Messages each require."""

import json
from dataclasses import replace

import pytest

from chat.core.messages import JsonFormat, Message, Request, Sampling, Tool, ToolChoice, Usage
from chat.provider import Citation, Endpoint, encode
from chat.provider.protocols import PROTOCOLS
from tests.chat.provider.conftest import HELLO, KEY
from tests.chat.provider.test_cases import after
from tests.support.model import Fail, Raw, Say, as_json
from tests.support.model_streams import named_event

NATIVE = ["responses", "anthropic"]
PICTURE = "data:image/png;base64,AAAA"
CALLING = Say("Looking. ", "Two cities.", [("a.b", {"city": "Oslo"}), ("now", "")], (100, 20, 60, 30, 5))
WITH_TOOLS = replace(HELLO, tools=(Tool("a.b", "", {}), Tool("now", "", {})))


def endpoint(protocol, **fields):
    return Endpoint("https://models.example/v1", "m", profile="mine", protocol=protocol, **fields)


def anthropic_stream(*blocks, stop="end_turn", usage=None):
    """Each block is its start, and then its deltas."""
    events = [named_event("message_start", message={"usage": {"input_tokens": 10}})]
    for index, (start, *deltas) in enumerate(blocks):
        events.append(named_event("content_block_start", index=index, content_block=start))
        events += [named_event("content_block_delta", index=index, delta=delta) for delta in deltas]
    last = named_event("message_delta", delta={"stop_reason": stop}, usage=usage or {"output_tokens": 2})
    return Raw([*events, last, named_event("message_stop")])


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_text_reasoning_parallel_calls_and_usage_are_read(protocol, model, caller):
    caller.speak(protocol)
    model.queue(lambda body: replace(CALLING, calls=[("a_b_2e7336dc8", {"city": "Oslo"}), ("now", "")]))
    reply = await caller.ask(WITH_TOOLS)
    assert (reply.content, reply.reasoning, reply.finish_reason) == ("Looking. ", "Two cities.", "tool_calls")
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [
        ("a.b", '{"city": "Oslo"}'),
        ("now", "{}"),
    ]
    assert reply.usage == Usage(100, 20, cached_tokens=60, cache_write_tokens=30, reasoning_tokens=5)


@pytest.mark.parametrize("protocol", NATIVE)
@pytest.mark.parametrize(
    ("say", "code"),
    [
        (Say("So far", cut=True), "stream_interrupted"),
        (Say("So far", finish="content_filter"), "content_filter"),
    ],
)
async def test_an_answer_that_breaks_off_keeps_its_text(protocol, say, code, model, caller):
    caller.speak(protocol)
    model.queue(say)
    error = await caller.failure()
    assert (error.code, error.partial.content, len(model.requests)) == (code, "So far", 1)


@pytest.mark.parametrize(
    ("protocol", "ending", "code"),
    [
        ("anthropic", named_event("error", error={"type": "overloaded_error"}), "provider_unavailable"),
        (
            "responses",
            named_event("error", code="rate_limit_exceeded", message="Slow"),
            "provider_rate_limited",
        ),
        (
            "responses",
            named_event("response.failed", response={"error": {"code": "context_length_exceeded"}}),
            "context_overflow",
        ),
    ],
)
async def test_an_error_inside_a_stream_has_its_code(protocol, ending, code, model, caller):
    caller.speak(protocol)
    model.always(Raw([ending]))
    assert (await caller.failure()).code == code


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_an_output_limit_spent_on_reasoning_names_the_setting(protocol, model, caller):
    caller.speak(protocol)
    model.queue(Say(reasoning="Hm.", finish="length"), Say(finish="length", usage=(9, 64, 0, 0, 64)))
    assert "max_output_tokens" in (await caller.ask()).notices[0].message
    assert "max_output_tokens" in (await caller.failure()).message


@pytest.mark.parametrize("first", PROTOCOLS)
@pytest.mark.parametrize("second", NATIVE)
async def test_sealed_reasoning_goes_back_only_in_its_own_protocol_profile_and_turn(
    first, second, model, caller
):
    caller.speak(first)
    model.queue(CALLING)
    request = after(await caller.ask(WITH_TOOLS))
    later = Request((*request.messages, Message("assistant", "Done."), Message("user", "And now?")))

    assert ("sealed:Two cities." in json.dumps(encode(request, endpoint(second)))) == (first == second)
    assert "Two cities" not in json.dumps(encode(request, replace(endpoint(second), profile="other")))
    assert "Two cities" not in json.dumps(encode(later, endpoint(second)))
    assert json.dumps(encode(request, endpoint(second))).count("call_1") == 2


async def test_responses_gets_its_items_back_in_order_and_stores_nothing(model, caller):
    caller.speak("responses")
    model.queue(CALLING)
    body = encode(after(await caller.ask(WITH_TOOLS)), endpoint("responses", fields={"store": True}))
    kinds = ["message", "reasoning", "message", *["function_call"] * 2, *["function_call_output"] * 2]
    assert [item["type"] for item in body["input"]] == kinds
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert [tool["strict"] for tool in model.requests[0].body["tools"]] == [False, False]


async def test_anthropic_gets_signed_and_redacted_blocks_back_unchanged_and_in_order(model, caller):
    caller.speak("anthropic")
    redacted, call = (
        {"type": "redacted_thinking", "data": "xyz"},
        {"type": "tool_use", "name": "f", "input": {}},
    )
    model.queue(
        anthropic_stream(
            [{"type": "thinking", "thinking": ""}, {"type": "signature_delta", "signature": "s"}],
            [call | {"id": "one"}],
            [redacted],
            [call | {"id": "two"}],
            stop="tool_use",
        )
    )
    _, said, results = encode(after(await caller.ask()), endpoint("anthropic"))["messages"]
    signed = {"type": "thinking", "thinking": "", "signature": "s"}
    assert said["content"] == [signed, call | {"id": "one"}, redacted, call | {"id": "two"}]
    assert [block["tool_use_id"] for block in results["content"]] == ["one", "two"]


async def test_anthropics_last_count_replaces_its_first_even_where_it_is_zero(model, caller):
    caller.speak("anthropic")
    first = named_event(
        "message_start", message={"usage": {"input_tokens": 100, "cache_read_input_tokens": 5000}}
    )
    usage = {"input_tokens": 181, "cache_read_input_tokens": 0, "output_tokens": 8}
    model.queue(Raw([first, *anthropic_stream([{"type": "text", "text": "Hi"}], usage=usage).writes[1:]]))
    assert (await caller.ask()).usage == Usage(181, 8)


async def test_anthropic_search_that_pauses_is_resumed_and_its_citations_are_kept(model, caller):
    caller.speak("anthropic")
    search = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}}
    text = {"type": "text", "text": ""}
    cites = [
        {"url": "https://a.example/", "title": "A", "cited_text": "Rain"},
        {"url": "javascript:alert(1)"},
    ]
    model.queue(
        anthropic_stream(
            [text, {"type": "text_delta", "text": "Searching."}],
            [search, {"type": "input_json_delta", "partial_json": '{"query": "Oslo"}'}],
            stop="pause_turn",
        ),
        anthropic_stream(
            [text, {"type": "text_delta", "text": "It will "}],
            [
                text,
                *({"type": "citations_delta", "citation": c} for c in cites),
                {"type": "text_delta", "text": "rain."},
            ],
            usage={"input_tokens": 5000, "output_tokens": 7},
        ),
    )
    reply = await caller.ask(web_search=True)
    assert (reply.content, reply.usage, reply.searched) == (
        "Searching.\n\nIt will rain.",
        Usage(5010, 9),
        True,
    )
    assert reply.citations == (Citation("https://a.example/", "A", "Rain"),)
    assert model.requests[1].messages[-1]["content"][1] == search | {"input": {"query": "Oslo"}}


@pytest.mark.parametrize("protocol", NATIVE)
async def test_the_web_is_searched_for_turns_and_not_for_summaries(protocol, model, caller):
    caller.speak(protocol)
    model.queue(Say("Rain.", cites=[("https://a.example/", "A")]))
    assert (await caller.ask(web_search=True)).citations == (Citation("https://a.example/", "A"),)
    await caller.ask(purpose="summary", web_search=True)
    assert ["web_search" in json.dumps(request.body) for request in model.requests] == [True, False]


@pytest.mark.parametrize(
    ("protocol", "whole"),
    [
        (
            "anthropic",
            {"type": "message", "content": [{"type": "text", "text": "No."}], "stop_reason": "end_turn"},
        ),
        (
            "responses",
            {
                "object": "response",
                "output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}],
            },
        ),
    ],
)
async def test_an_answer_that_is_not_streamed_is_read(protocol, whole, model, caller):
    caller.speak(protocol)
    model.queue(as_json(whole))
    assert (await caller.ask()).content == "No."


async def test_hidden_reasoning_may_be_silent_for_longer_than_text(model, caller):
    caller.speak("responses")
    caller.configure(silence_seconds=0.2)
    begun = named_event("response.output_item.added", item={"type": "reasoning"})
    model.queue(Raw([begun, *[""] * 30_000]))
    assert "nothing for 1 seconds" in (await caller.failure()).message


async def test_a_response_that_is_called_completed_at_its_output_limit_runs_no_half_written_call(
    model, caller
):
    caller.speak("responses")
    model.queue(Say(calls=[("f", '{"city": "Os')], usage=(9, HELLO.max_output_tokens)))
    reply = await caller.ask()
    assert (reply.finish_reason, reply.tool_calls, reply.notices[0].code) == ("length", (), "output_limit")


async def test_anthropic_is_sent_its_own_headers(model, caller):
    caller.speak("anthropic")
    await caller.ask()
    headers = model.requests[0].headers
    assert (headers["x-api-key"], headers["anthropic-version"]) == (KEY, "2023-06-01")


@pytest.mark.parametrize(
    ("protocol", "wanted"),
    [
        (
            "chat",
            {
                "tool_choice": {"type": "function", "function": {"name": "now"}},
                "parallel_tool_calls": False,
                "stop": ["END"],
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": {"type": "object"}, "strict": True},
                },
            },
        ),
        (
            "responses",
            {
                "tool_choice": {"type": "function", "name": "now"},
                "parallel_tool_calls": False,
                "text": {
                    "format": {
                        "type": "json_schema",
                        "name": "answer",
                        "schema": {"type": "object"},
                        "strict": True,
                    }
                },
            },
        ),
        (
            "anthropic",
            {
                "tool_choice": {"type": "tool", "name": "now", "disable_parallel_tool_use": True},
                "stop_sequences": ["END"],
                "output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}},
            },
        ),
    ],
)
def test_a_requests_settings_are_written_in_each_protocols_words_and_beat_the_profiles(protocol, wanted):
    request = replace(
        WITH_TOOLS,
        sampling=Sampling(temperature=0, stop=("END",)),
        tool_choice=ToolChoice("required", "now", parallel=False),
        response_format=JsonFormat({"type": "object"}),
    )
    body = encode(request, endpoint(protocol, sampling=Sampling(1, 0.9), fields={"temperature": 2}))
    assert body.items() >= (wanted | {"temperature": 0, "top_p": 0.9}).items()


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_picture_in_a_tools_result_reaches_the_model(protocol, model, caller):
    model.queue(CALLING)
    user, said, first, second = after(await caller.ask(WITH_TOOLS)).messages
    body = encode(Request((user, said, replace(first, images=(PICTURE,)), second)), endpoint(protocol))
    if protocol == "chat":
        assert [message["role"] for message in body["messages"][2:]] == ["tool", "tool", "user"]
        assert body["messages"][-1]["content"][1]["image_url"] == {"url": PICTURE}
    elif protocol == "responses":
        assert body["input"][-2]["output"][1]["image_url"] == PICTURE
    else:
        source = body["messages"][-1]["content"][0]["content"][0]["source"]
        assert source == {"type": "base64", "media_type": "image/png", "data": "AAAA"}


def history(turns):
    said = [Message(role, f"{role} {turn}") for turn in range(turns) for role in ("user", "assistant")]
    return Request(
        (Message("system", "Be brief."), *said, Message("user", "Recall")), stable_messages=len(said) + 1
    )


def test_anthropics_marks_end_the_system_message_and_the_last_two_stable_prefixes():
    body = encode(history(5), endpoint("anthropic"))
    blocks = [*body["system"], *(block for message in body["messages"] for block in message["content"])]
    assert [block["text"] for block in blocks if "cache_control" in block] == [
        "Be brief.",
        "assistant 3",
        "assistant 4",
    ]
    assert "cache_control" not in json.dumps(
        encode(replace(history(5), stable_messages=0), endpoint("anthropic"))
    )


@pytest.mark.parametrize(("protocol", "name"), [("chat", "messages"), ("responses", "input")])
def test_openai_gets_marks_that_leave_the_stable_prefix_as_it_was(protocol, name):
    openai = replace(endpoint(protocol), base_url="https://api.openai.com/v1")
    earlier, later = (encode(history(turns), openai)[name] for turns in (2, 3))
    assert later[: len(earlier) - 1] == earlier[:-1]
    assert ["prompt_cache_breakpoint" in json.dumps(item) for item in later[-3:]] == [True, False, False]


@pytest.mark.parametrize(
    ("protocol", "said", "accepts", "told"),
    [
        (
            "anthropic",
            "adaptive thinking is not supported on this model",
            lambda body: body["thinking"] == {"type": "enabled", "budget_tokens": 4096},
            [],
        ),
        (
            "anthropic",
            "This model does not support effort level 'xhigh'. Supported levels: high, low, max, medium.",
            lambda body: "output_config" not in body,
            ["setting_ignored"],
        ),
        (
            "anthropic",
            "When `thinking` is enabled, a final `assistant` message must start with a thinking block",
            lambda body: "thinking" not in body,
            [],
        ),
        (
            "responses",
            "Your organization must be verified to generate reasoning summaries.",
            lambda body: body["reasoning"] == {"effort": "xhigh"},
            [],
        ),
        (
            "responses",
            "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
            lambda body: "reasoning" not in body,
            ["setting_ignored"],
        ),
        (
            "responses",
            "Unsupported parameter: 'temperature' is not supported with this model.",
            lambda body: "temperature" not in body,
            ["setting_ignored"],
        ),
        (
            "responses",
            "Encrypted content is not supported with this model.",
            lambda body: "include" not in body,
            [],
        ),
    ],
)
async def test_a_refused_setting_gives_way(protocol, said, accepts, told, model, caller):
    caller.speak(protocol)
    model.always(lambda body: "Hi." if accepts(body) else Fail(400, said))
    request = replace(HELLO, max_output_tokens=8192, sampling=Sampling(0.5, reasoning_effort="xhigh"))
    assert [notice.code for notice in (await caller.ask(request)).notices] == told
    assert len(model.requests) == 2
