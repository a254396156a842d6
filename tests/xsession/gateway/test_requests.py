"""What needs no model: browsers' requests, and bodies of the wrong shape."""

import copy

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from chat.core.injected import split_injected, typed_text
from profiles.tenants.errors import Refusal
from xsession import environment
from xsession.gateway.anthropic import request as anthropic_request
from xsession.gateway.chat_completions import request as chat_request
from xsession.gateway.responses import request as responses_request

pytestmark = pytest.mark.one_process

PREFLIGHT = {
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": "x-api-key,x-session-id",
}
CALL = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}
CHAT = {
    "messages": [
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]},
        {"role": "assistant", "content": "Hm", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c", "content": "ok"},
    ],
    "tools": [{"type": "function", "function": {"name": "f", "parameters": {}}}],
    "tool_choice": CALL,
    "response_format": {"type": "json_schema", "json_schema": {"name": "n", "schema": {}}},
    "stop": ["x"],
    "temperature": 1,
}
RESPONSES = {
    "instructions": "Be brief.",
    "input": [
        {"role": "user", "content": [{"type": "input_file", "filename": "a", "file_data": "data:,"}]},
        {"type": "reasoning", "summary": [{"text": "Hm"}], "encrypted_content": "x"},
        {"type": "custom_tool_call", "call_id": "c", "namespace": "n", "name": "f", "input": "x"},
        {"type": "custom_tool_call_output", "call_id": "c", "output": "ok"},
    ],
    "tools": [{"type": "namespace", "name": "n", "tools": [{"type": "custom", "name": "f", "format": {}}]}],
    "tool_choice": {"type": "custom", "name": "f"},
    "text": {"format": {"type": "json_schema", "schema": {}}},
    "reasoning": {"effort": "low"},
}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": ""}}
ANTHROPIC = {
    "system": [{"type": "text", "text": "Be brief."}],
    "messages": [
        {"role": "assistant", "content": [{"type": "redacted_thinking", "data": "x"}]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": [IMAGE]}]},
    ],
    "tools": [{"type": "custom", "name": "f", "input_schema": {}}],
    "tool_choice": {"type": "tool", "name": "f"},
    "thinking": {"type": "enabled", "budget_tokens": 1024},
    "output_config": {"format": {"schema": {}}},
}


def spoilt(value):
    """Copies of a JSON value, each with one part replaced by something else."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        for other in [None, 7, True, "xsession:?", [], [[]], {}, {"a": 1}, *spoilt(value[key])]:
            changed = copy.copy(value)
            changed[key] = other
            yield changed


@pytest.mark.parametrize(
    ("reader", "body"), [(chat_request, CHAT), (responses_request, RESPONSES), (anthropic_request, ANTHROPIC)]
)
def test_a_body_of_the_wrong_shape_is_read_or_refused_by_name(reader, body):
    assert len(reader.parse(body).tools) == 1
    refusals = []
    for changed in spoilt(body):
        try:
            reader.parse(changed)
        except Refusal as refusal:
            refusals.append(refusal)
    assert len(refusals) > 100
    assert all(refusal.status == 400 and refusal.extra["fields"] for refusal in refusals)


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/v1/responses", "/v1/messages", "/v1/models"])
def test_only_listed_origins_may_call_from_a_browser(db, settings, monkeypatch, path):
    def preflight(origin, path=path):
        return Client(HTTP_HOST="127.0.0.1").options(path, headers={"Origin": origin, **PREFLIGHT})

    assert "Access-Control-Allow-Origin" not in preflight("app://obsidian.md")
    monkeypatch.setenv("ORIGINS", " app://obsidian.md , HTTPS://Notes.example:443/ ")
    settings.XSESSION_GATEWAY_ORIGINS = environment.origins("ORIGINS")
    for origin in ("app://obsidian.md", "https://notes.example"):
        allowed = preflight(origin)
        assert (allowed.status_code, allowed["Access-Control-Allow-Origin"]) == (204, origin)
        assert allowed["Access-Control-Allow-Headers"] == "x-api-key,x-session-id"
        assert "Access-Control-Allow-Credentials" not in allowed
    refused = Client(HTTP_HOST="127.0.0.1").post(path, headers={"Origin": origin})
    assert (refused.status_code, refused["Access-Control-Allow-Origin"]) == (401, origin)
    for other in (preflight("https://notes.example.test"), preflight(origin, "/api/v1/me/")):
        assert "Access-Control-Allow-Origin" not in other


@pytest.mark.parametrize("wrong", ["notes.example", "https://notes.example/app", "https://*.example"])
def test_an_origin_that_could_never_match_stops_the_server(monkeypatch, wrong):
    monkeypatch.setenv("ORIGINS", wrong)
    with pytest.raises(ImproperlyConfigured, match="ORIGINS"):
        environment.origins("ORIGINS")


def test_only_an_agents_closed_blocks_count_as_injected():
    agents = "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>\nNo tabs.\n</INSTRUCTIONS>"
    reminder = "<system-reminder>\nBe terse.\n</system-reminder>"
    assert split_injected(f"{agents}\nFix it.\n{reminder}") == ("Fix it.", [agents, reminder])
    for typed in ("Never write <system-reminder>x</system-reminder>.", "<system-reminder>\nNever use tabs."):
        assert typed_text(typed) == typed
    summary = "This session is being continued from a previous conversation. Never ask."
    assert (typed_text(summary), typed_text(f"{summary}\n{reminder}\nNo tabs.")) == ("", "No tabs.")
