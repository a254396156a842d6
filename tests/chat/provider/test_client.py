"""Sockets, time and size."""

import asyncio
import json
import socket
from dataclasses import replace

import pytest

from chat.provider import ModelInfo, ProviderError, transport
from profiles.guard import Policy, guarded_session
from tests.chat.provider.conftest import HELLO, KEY, Caller
from tests.support.model import Fail, Raw, Say, event

KEEP_ALIVES = [": waiting\n\n"] * 30_000


async def test_request_carries_the_key_the_purpose_and_the_query(model, caller):
    await caller.ask(purpose="title", base_url=f"{model.url}?api-version=1", api_key=f" {KEY}\n")
    await caller.ask(api_key="")
    keyed, bare = model.requests
    assert (keyed.path, keyed.purpose) == ("/v1/chat/completions?api-version=1", "title")
    assert keyed.headers["authorization"] == f"Bearer {KEY}"
    assert "authorization" not in bare.headers
    assert KEY not in repr(caller.endpoint)


async def test_key_that_is_no_header_value_is_not_sent(model, caller):
    assert (await caller.failure(api_key="a\r\nX-Other: b")).code == "authentication_failed"
    assert not model.requests


@pytest.mark.parametrize("reply", [Say("Go ", forever=True), Say("Go on", pause_after=1)])
async def test_cancelling_closes_the_socket(reply, model, caller):
    model.queue(reply)
    began = asyncio.Event()
    call = caller.adapter.complete(caller.endpoint, HELLO, purpose="turn", on_text=lambda *_: began.set())
    task = asyncio.create_task(call)
    await began.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await asyncio.to_thread(model.requests[0].wait_disconnected)


async def test_silence_fails_the_call_and_keeps_the_text(model, caller):
    caller.configure(silence_seconds=1.5)
    model.queue(Say("Go on", pause_after=1))
    error = await caller.failure()
    assert (error.code, error.partial.content) == ("provider_timeout", "Go ")
    await asyncio.to_thread(model.requests[0].wait_disconnected)


async def test_answer_may_last_longer_than_the_silence_limit(model, caller):
    caller.configure(silence_seconds=1.5)
    model.queue(Say("word " * 40, pace=0.05))
    assert (await caller.ask()).content == "word " * 40


async def test_keep_alives_cannot_hold_a_call_for_ever(model, caller):
    caller.configure(silence_seconds=0.1)
    model.queue(Raw(KEEP_ALIVES))
    assert (await caller.failure()).code == "provider_timeout"


async def test_finished_answer_does_not_wait_for_a_stream_left_open(model, caller, monkeypatch):
    monkeypatch.setattr(transport, "TRAILER_SECONDS", 0.05)
    model.queue(Raw([event({"content": "Hi."}, "stop"), *KEEP_ALIVES]))
    assert (await caller.ask()).content == "Hi."
    await asyncio.to_thread(model.requests[0].wait_disconnected)


@pytest.mark.parametrize(
    "reply",
    [
        Say("é" * 300 + " " + "é" * 300),
        Say(reasoning="word " * 300),
        Say(calls=[("f", {"a": "x" * 2000})]),
        Raw(["data: ", *["x" * 65536] * 40]),
    ],
    ids=["text", "reasoning", "arguments", "endless line"],
)
async def test_oversized_answer_is_stopped(reply, model, caller):
    caller.configure(max_answer_bytes=1000)
    model.queue(reply)
    error = await caller.failure()
    assert error.code == "answer_too_large"
    assert "1,000 bytes" in error.message


async def test_framing_does_not_count_toward_the_answer_limit(model, caller):
    caller.configure(max_answer_bytes=1000)
    thought = {"reasoning_details": [{"type": "reasoning.text", "text": "a", "format": "unknown"}]}
    fragment = {"tool_calls": [{"index": 0, "id": None, "type": "function", "function": {"arguments": "b"}}]}
    model.queue(Raw([event(thought) * 200, event(fragment) * 200, event(finish="tool_calls")]))
    assert (await caller.ask()).tool_calls[0].arguments == "b" * 200


async def test_guard_refusal_names_the_setting(model):
    async with guarded_session(Policy()) as session:
        error = await Caller(model, session).failure()
    assert error.code == "endpoint_refused"
    assert f"XSESSION_ALLOW_PRIVATE_ENDPOINTS={model.address} " in error.message


async def test_server_that_is_down_or_never_answers(model):
    async with guarded_session(Policy(allow_any=True)) as session:
        caller = Caller(model, session)
        with socket.socket() as server:
            server.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
            assert (await caller.failure(base_url=url)).code == "endpoint_unreachable"
            server.listen()
            caller.configure(silence_seconds=0.1)
            assert (await caller.failure(base_url=url)).code == "provider_timeout"
            with pytest.raises(ProviderError, match="sent nothing"):
                await caller.adapter.list_models(replace(caller.endpoint, base_url=url))


async def test_https_to_a_plain_server_suggests_http(model, caller):
    error = await caller.failure(base_url=f"https://{model.address}/v1")
    assert error.code == "tls_failed"
    assert "http://" in error.message


async def test_models_are_listed_with_the_window_that_is_served(model, caller):
    model.models = [
        {"id": "b", "context_length": 200_000},
        {"id": "a", "max_model_len": 8192},
        {"id": "C", "meta": {"n_ctx_train": 131_072}},
        {"id": "d", "meta": {"n_ctx": 4096, "n_ctx_train": 131_072}},
        {"id": "a", "max_model_len": 8192},
        {"name": "no id"},
    ]
    assert await caller.adapter.list_models(caller.endpoint) == [
        ModelInfo("a", 8192),
        ModelInfo("b", 200_000),
        ModelInfo("C", None),
        ModelInfo("d", 4096),
    ]


@pytest.mark.parametrize(("listing", "models"), [([{"id": "a"}], [ModelInfo("a")]), ({"data": None}, [])])
async def test_other_shapes_of_listing(listing, models, model, caller):
    model.queue(Raw([json.dumps(listing)]), purpose="models")
    assert await caller.adapter.list_models(caller.endpoint) == models


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Fail(401, f"Bad key {KEY}"), "authentication_failed"),
        (Raw(["<html></html>"]), "bad_response"),
        (Raw(['{"error": "Unexpected endpoint or method."}']), "model_not_found"),
        (Raw(['{"data": [], "more": "', *["x" * (1 << 20)] * 20, '"}']), "bad_response"),
    ],
)
async def test_listing_failure(reply, code, model, caller):
    model.queue(reply, purpose="models")
    with pytest.raises(ProviderError) as raised:
        await caller.adapter.list_models(caller.endpoint)
    assert raised.value.code == code
    assert KEY not in raised.value.message
