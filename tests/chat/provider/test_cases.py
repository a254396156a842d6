"""Each file in cases/ is a provider's responses, write by write, and the right result.

They were written from public bug reports and providers' documentation, not captured from live services.
"""

import json
import re
import traceback
from dataclasses import replace
from pathlib import Path

import pytest

from chat.core.messages import Message, Request, Usage
from chat.provider import ContextOverflow, ProviderError, Reply, encode
from tests.chat.provider.conftest import HELLO, KEY
from tests.support.model import Raw

CASES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("cases").glob("*.json"))
}
OUTCOMES = {"stop": "completed", "length": "truncated", "tool_calls": "tool_calls"}


def play(model, name):
    model.queue(*(Raw(**response) for response in CASES[name]["responses"]))


def after(reply):
    """The request that follows a reply whose calls were all answered."""
    said = Message(
        "assistant", reply.content, reply.reasoning, reply.tool_calls, profile="mine", extra=reply.extra
    )
    results = (Message("tool", "done", tool_call_id=call.id) for call in reply.tool_calls)
    return Request((*HELLO.messages, said, *results))


@pytest.mark.parametrize("name", CASES)
async def test_case_gives_its_stated_result(name, model, caller):
    expect = CASES[name]["expect"]
    play(model, name)
    quirks = frozenset({"max_completion_tokens"} if name == "max-completion-tokens-rejected" else ())
    message = logged = ""
    try:
        reply = await caller.ask(quirks=quirks)
        if name == "tools-invalid-json-args":
            reply = await caller.ask(after(reply))
        outcome = OUTCOMES[reply.finish_reason]
    except ProviderError as error:
        reply = error.partial or Reply()
        outcome = "context_overflow" if isinstance(error, ContextOverflow) else "failed"
        message, logged = error.message, "".join(traceback.format_exception(error))

    assert expect.get("error_mentions", "") in message
    assert KEY not in logged
    assert outcome == expect["outcome"]
    assert reply.content == expect.get("text", "")
    assert reply.reasoning == expect.get("reasoning", "")
    assert reply.usage == (Usage(**expect["usage"]) if expect.get("usage") else None)
    calls = [{"name": call.name, "arguments": json.loads(call.arguments)} for call in reply.tool_calls]
    assert calls == expect.get("tool_calls", [])
    assert len(model.requests) == len(CASES[name]["responses"])


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("overflow")])
async def test_overflow_gives_the_real_limit(name, model, caller):
    play(model, name)
    error = await caller.failure()
    assert (error.limit, error.prompt_tokens) == ((6000, None) if "tpm" in name else (8192, 9400))


@pytest.mark.parametrize(
    ("name", "known", "sent", "dropped"),
    [
        ("max-tokens-rejected", (), {"max_completion_tokens": 1024}, "max_tokens"),
        (
            "max-completion-tokens-rejected",
            ["max_completion_tokens"],
            {"max_tokens": 1024},
            "max_completion_tokens",
        ),
        ("stream-options-rejected", (), {}, "stream_options"),
    ],
)
async def test_rejected_parameter_is_changed_and_remembered(name, known, sent, dropped, model, caller):
    play(model, name)
    reply = await caller.ask(quirks=frozenset(known))
    await caller.ask(quirks=reply.quirks)
    first, second, third = (request.body for request in model.requests)
    del first[dropped]
    assert second == third == first | sent


async def test_retry_waits_as_told_and_sends_the_same_request(model, caller):
    play(model, "rate-limit-retry-after")
    await caller.ask()
    first, second = model.requests
    assert second.body == first.body
    assert second.at - first.at >= 1


async def test_reasoning_goes_back_only_to_its_own_profile(model, caller):
    play(model, "deepseek-reasoning-echo")
    request = after(await caller.ask())
    assert encode(request, caller.endpoint)["messages"][1]["reasoning_content"] == "I need the forecast."
    assert "forecast" not in json.dumps(encode(request, replace(caller.endpoint, profile="other")))


async def test_thought_signature_goes_back_only_to_its_own_profile(model, caller):
    play(model, "gemini-thought-signature")
    request = after(await caller.ask())
    first, second = encode(request, caller.endpoint)["messages"][1]["tool_calls"]
    assert first["extra_content"] == {"google": {"thought_signature": "bWFkZS11cC1zaWduYXR1cmU="}}
    assert "extra_content" not in second
    assert "signature" not in json.dumps(encode(request, replace(caller.endpoint, profile="other")))


@pytest.mark.parametrize("name", ["tools-invalid-json-args", "tools-empty-args-index-one"])
async def test_unusable_arguments_are_replayed_as_an_empty_object(name, model, caller):
    play(model, name)
    reply = await caller.ask()
    assert reply.tool_calls[0].arguments == ('{"city": "Os' if "invalid" in name else "{}")
    [call] = encode(after(reply), caller.endpoint)["messages"][1]["tool_calls"]
    assert call["function"]["arguments"] == "{}"


async def test_calls_without_ids_get_their_own(model, caller):
    play(model, "tools-no-index-no-id-stop")
    _, said, *results = encode(after(await caller.ask()), caller.endpoint)["messages"]
    ids = [call["id"] for call in said["tool_calls"]]
    assert len(set(ids)) == 2
    assert all(re.fullmatch("[a-zA-Z0-9]{9}", call_id) for call_id in ids)
    assert [result["tool_call_id"] for result in results] == ids
