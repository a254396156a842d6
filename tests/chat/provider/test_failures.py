"""What the user is told, what is retried, and what is learned."""

import json
import time
from email.utils import formatdate

import pytest

from chat.core.messages import Message, Request, Tool, ToolCall
from tests.chat.provider.conftest import KEY
from tests.support.model import ANSWER, DONE, Fail, Raw, Say, event


@pytest.mark.parametrize(
    ("said", "limit", "prompt"),
    [
        (
            "maximum context length is 8192 tokens. However, your messages resulted in 9400 tokens.",
            8192,
            9400,
        ),
        (
            "maximum context length is 8192 tokens. You requested 9900 tokens (9400 in the messages)",
            8192,
            9400,
        ),
        (
            "maximum context length is 8192 tokens. You requested about 9900 (9400 of text input)",
            8192,
            9400,
        ),
        (
            "max_tokens is too large: 1024. The maximum context length is 8192; you have 8000 input tokens",
            8192,
            8000,
        ),
        ("input length and `max_tokens` exceed context limit: 8000 + 1024 > 8192", 8192, 8000),
        ("Prompt contains 9400 tokens, too large for model with 8192 maximum context length", 8192, 9400),
        ("request (9400 tokens) exceeds the available context size (8192 tokens)", 8192, 9400),
        (
            "This model's maximum prompt length is 131,072 but the request contains 140,000 tokens.",
            131072,
            140000,
        ),
        ("The input (9400 tokens) is longer than the model's context length (8192 tokens).", 8192, 9400),
        ("Your input exceeds the context window of this model.", None, None),
        ("Please reduce the length of the messages or completion.", None, None),
        ("Input is too long for requested model.", None, None),
    ],
)
async def test_overflow_is_recognised(said, limit, prompt, model, caller):
    model.queue(Fail(400, said))
    error = await caller.failure()
    assert (error.code, error.limit, error.prompt_tokens) == ("context_overflow", limit, prompt)
    assert len(model.requests) == 1


def page(status):
    return Raw(["<html><body><h1>Gateway page</h1></body></html>"], status, {"content-type": "text/html"})


ECHOED_INPUT = {"detail": [{"msg": "Field required", "input": "my prompt is too long"}]}


@pytest.mark.parametrize(
    ("reply", "code", "requests"),
    [
        (Fail(400, "API key not valid. Please pass a valid API key."), "authentication_failed", 1),
        (Fail(400, "Your credit balance is too low."), "quota_exceeded", 1),
        (Fail(402), "quota_exceeded", 1),
        (Fail(400, "The prompt was filtered.", "content_filter"), "content_filter", 1),
        (Fail(403), "permission_denied", 1),
        (Fail(404), "model_not_found", 1),
        (Fail(400, "Bad <script>alert(1)</script> value"), "request_rejected", 1),
        (Raw([json.dumps(ECHOED_INPUT)], 422), "request_rejected", 1),
        (Fail(429, "You exceeded your current quota.", "RESOURCE_EXHAUSTED"), "provider_rate_limited", 3),
        (Fail(429, "Tokens per minute: Limit 6000, Used 5000, Requested 2000."), "provider_rate_limited", 3),
        (Fail(529, "Overloaded"), "provider_unavailable", 3),
        (Raw([event(error={"code": 502, "message": "Upstream"})]), "provider_unavailable", 3),
        (Raw(["event: error\ndata: The model crashed\n\n"]), "provider_error", 1),
        (Raw([event({"role": "assistant"})], abort=True), "stream_interrupted", 3),
        (page(503), "provider_unavailable", 3),
        (page(413), "context_overflow", 1),
        (page(200), "bad_response", 1),
        (Raw(status=308, headers={"location": "/v1/models"}), "endpoint_refused", 1),
        (Say(finish="length"), "empty_answer", 1),
        (Say(" \n", reasoning="Hm."), "empty_answer", 1),
    ],
)
async def test_failure_has_its_code_and_is_retried_only_if_it_may_pass(reply, code, requests, model, caller):
    model.always(reply)
    error = await caller.failure()
    assert (error.code, len(model.requests)) == (code, requests)
    assert "<" not in error.message
    assert "Gateway page" not in error.message


@pytest.mark.parametrize(
    ("ending", "code"),
    [
        (event(finish="error", error={"code": 502, "message": "Upstream"}), "provider_unavailable"),
        (event(choices=[{"error": {"message": "Upstream"}}]), "provider_error"),
        (event(x_groq={"error": "over capacity"}), "provider_error"),
        ('data: {"type":"error","error":{"type":"overloaded_error"}}\n\n', "provider_unavailable"),
        (event(finish="error"), "provider_error"),
        (event(finish="insufficient_system_resource"), "provider_error"),
        (event(finish="content_filter: RECITATION"), "content_filter"),
        ('data: {"choices": [{"del\n\n', "bad_response"),
    ],
)
async def test_failure_after_output_keeps_the_text_and_is_not_retried(ending, code, model, caller):
    model.queue(Raw([event({"content": "So far"}), ending, DONE]))
    error = await caller.failure()
    assert (error.code, error.partial.content, len(model.requests)) == (code, "So far", 1)


@pytest.mark.parametrize(
    "echo",
    [KEY, f"Bearer%20{KEY}", KEY[:14], "sk-test-***************0000", "sk-...0000", "****0000", "0000"],
)
async def test_echo_of_the_key_is_removed(echo, model, caller):
    model.queue(Fail(401, f"Incorrect key: '{echo}'. Wait... see the docs."))
    message = (await caller.failure()).message
    assert "0000" not in message
    assert "sk-" not in message
    assert message.endswith("[key removed]'. Wait... see the docs.")


@pytest.mark.parametrize(
    "reply",
    [
        lambda body: Fail(429, headers={"retry-after": "3590"}),
        lambda body: Fail(503, headers={"retry-after": formatdate(time.time() + 3590, usegmt=True)}),
        lambda body: Fail(429, "Please try again in 59m50.5s."),
        lambda body: Raw([json.dumps([{"error": {"details": [{"retryDelay": "3590s"}]}}])], 429),
    ],
)
async def test_long_wait_is_reported_instead_of_waited_for(reply, model, caller):
    model.always(reply)
    assert "in 60 minutes" in (await caller.failure()).message
    assert len(model.requests) == 1


async def test_failing_summary_costs_one_call(model, caller):
    model.always(Fail(500), purpose="summary")
    assert (await caller.failure(purpose="summary")).transient
    assert len(model.requests) == 1


WITH_TOOLS = Request(
    (
        Message("system", "Be brief."),
        Message("user", "Time?"),
        Message(
            "assistant",
            tool_calls=(ToolCall("call_1", "now", "{}"),),
            profile="mine",
            extra={"thinking_blocks": [1]},
        ),
        Message("tool", "Noon", tool_call_id="call_1"),
    ),
    (Tool("now", "", {}),),
    32000,
)


@pytest.mark.parametrize(
    ("said", "accepts"),
    [
        (
            "max_tokens is too large: 32000. This model supports at most 16384 completion tokens",
            lambda body: body["max_tokens"] == 16384,
        ),
        ("max_tokens: 32000 > 8192, which is the maximum allowed", lambda body: body["max_tokens"] == 8192),
        (
            "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
            lambda body: body["max_tokens"] == 8192,
        ),
        ("gemma2 does not support tools", lambda body: "tools" not in body),
        (
            "System role not supported",
            lambda body: body["messages"][0] == {"role": "user", "content": "Be brief.\n\nTime?"},
        ),
        (
            "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.",
            lambda body: len(body["messages"][3]["tool_call_id"]) == 9,
        ),
        (
            "Function call is missing a thought_signature",
            lambda body: "extra_content" in body["messages"][2]["tool_calls"][0],
        ),
        (
            "The `reasoning_content` in the thinking mode must be passed back",
            lambda body: "reasoning_content" in body["messages"][2],
        ),
    ],
)
async def test_endpoint_refuses_once_and_its_quirk_is_learned(said, accepts, model, caller):
    model.always(lambda body: ANSWER if accepts(body) else Fail(400, said))
    reply = await caller.ask(WITH_TOOLS)
    await caller.ask(WITH_TOOLS, quirks=reply.quirks)
    assert len(model.requests) == 3


async def test_stale_signature_is_dropped_for_this_call_only(model, caller):
    model.queue(Fail(400, "Invalid `signature` in `thinking` block"))
    assert (await caller.ask(WITH_TOOLS)).quirks == frozenset()
    assert ["thinking_blocks" in request.messages[2] for request in model.requests] == [True, False]


async def test_endpoint_that_refuses_both_names_for_the_limit_is_not_asked_for_ever(model, caller):
    model.always(Fail(400, "Unsupported: max_tokens, max_completion_tokens"))
    assert (await caller.failure()).code == "request_rejected"
    assert len(model.requests) == 2
