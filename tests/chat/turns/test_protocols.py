"""Whole turns with the three protocols, and with endpoints that have limits of their own."""

import base64
import io
import json

import pytest
from PIL import Image

from tests.chat.provider.test_limits import NO_EFFORT_WITH_TOOLS
from tests.support.model import DONE, Fail, Raw, Say, as_json, event, texts_in
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled

pytestmark = pytest.mark.one_process

RULE = "From now on, always answer in French."


def codes(turn):
    assert turn["status"] == "completed", turn
    return [notice["code"] for notice in turn["notices"]]


def png():
    Image.new("RGB", (8, 8), "red").save(output := io.BytesIO(), "PNG")
    return base64.b64encode(output.getvalue()).decode()


def test_a_chat_changes_protocol_in_the_middle_of_a_tool_loop_and_keeps_the_tools_picture(api, model):
    first, *others = (api.profile(model, protocol=name)["id"] for name in ("anthropic", "responses", "chat"))
    pictures = [{"type": "image", "mimeType": "image/jpeg", "data": data} for data in (png(), "bm8=")]
    with CountingServer() as server:
        server.offer("look", {"content": pictures})
        chat = Tooled(api, model, server, conversation={"profile": first})
        model.queue(Say(reasoning="Hm.", calls=[("look", {})]), Fail(400))
        assert api.say(chat.id, "Look")["status"] == "failed"
        assert "sealed:Hm." in json.dumps(chat.request.body)
        assert {"type": "base64", "media_type": "image/png", "data": png()} in [
            block.get("source") for block in chat.request.messages[-1]["content"][0]["content"]
        ]

        for profile, route in zip(others, ("/v1/responses", "/v1/chat/completions"), strict=True):
            api.patch(chat.path, profile=profile)
            codes(api.say(chat.id, "Go on"))
            sent = json.dumps(chat.request.body)
            assert (chat.request.path, sent.count("base64,"), "sealed" in sent) == (route, 1, False)
            assert "damaged" in chat.request.text

        api.patch(chat.path, profile=api.profile(model, images=False)["id"])
        codes(api.say(chat.id, "Again"))
        assert "base64," not in json.dumps(chat.request.body)
        assert server.count("look") == 1


@pytest.mark.parametrize("protocol", ["responses", "anthropic"])
def test_effort_citations_and_cached_tokens_pass_through_a_turn(protocol, api, model):
    prices = {"input_price": "10", "cached_price": "1", "cache_write_price": "20", "output_price": "100"}
    profile = api.profile(model, protocol=protocol, web_search=True, reasoning_effort="low", **prices)
    chat = api.conversation(title="News", profile=profile["id"], reasoning_effort="high")
    model.queue(Say("Rain.", usage=(1000, 50, 700, 200, 30), cites=[("https://a.example/", "A")]))

    usage = api.say(chat, "Weather?")["usage"]

    body = model.of("turn")[0].body
    assert (body.get("reasoning") or body["output_config"])["effort"] == "high"
    assert (body.get("max_tokens") or body["max_output_tokens"]) > 16_000
    [source] = api.messages(chat)[-1]["sources"]
    assert (source["kind"], source["name"], source["url"]) == ("web", "A", "https://a.example/")
    counts = {"prompt_tokens": 1000, "cached_tokens": 700, "cache_write_tokens": 200, "reasoning_tokens": 30}
    assert usage.items() >= counts.items()
    assert api.get("usage/")["total"].items() >= (counts | {"cost": "0.0107"}).items()


def test_a_model_that_cannot_reason_beside_tools_answers_and_its_profile_suggests_responses(api, model):
    profile = api.profile(model, reasoning_effort="high")
    model.always(
        lambda body: Fail(400, NO_EFFORT_WITH_TOOLS) if body.get("reasoning_effort") != "none" else "Hi"
    )
    chat = api.conversation(title="Tools", profile=profile["id"], session_tools=True)

    assert codes(api.say(chat, "Hello")) == ["reasoning_off"]
    assert api.get(f"profiles/{profile['id']}/")["suggested_protocol"] == "responses"


class CutsInSilence:
    """Reads the system message and as many of the newest others as fit, as Ollama does."""

    def __init__(self, window):
        self.window, self.cut = window, []

    def __call__(self, body):
        sizes = [len("".join(texts_in(message))) // 4 + 4 for message in body["messages"]]
        whole, first = sum(sizes), body["messages"][0]["role"] == "system"
        while sum(sizes) > self.window and len(sizes) > first + 1:
            del sizes[first]
        self.cut.append(sum(sizes) < whole)
        return Say("Very well, that is noted.", usage=(sum(sizes), 6))


@pytest.mark.parametrize("words", [250, 900])
def test_a_prompt_that_is_cut_in_silence_is_noticed_and_the_rule_comes_back(words, api, model):
    model.always(server := CutsInSilence(4096))
    profile = api.profile(model)["id"]
    chat = api.conversation(title="Long", profile=profile)
    api.say(chat, RULE)
    message = "the weather remained rather pleasant " * (words // 5)

    for _ in range(20):
        if "prompt_cut" in codes(api.say(chat, message)):
            break

    assert 1 <= sum(server.cut) <= 2
    assert api.get(f"profiles/{profile}/")["observed_window"] == 4096
    assert "prompt_cut" not in codes(api.say(chat, message))
    assert not server.cut[-1]
    assert RULE in model.of("turn")[-1].text


def test_the_window_that_ollama_reports_is_followed_down_and_up(api, model):
    model.always(Raw([event({"content": "Hi"}, "stop", system_fingerprint="fp_ollama"), DONE]))
    profile = api.profile(model)["id"]
    chat = api.conversation(title="Local", profile=profile)

    for served, told, observed in ((2048, ["window_learned"], 2048), (2048, [], 2048), (65_536, [], None)):
        model.always(as_json({"models": [{"name": "scripted", "context_length": served}]}), purpose="running")
        assert codes(api.say(chat, "Hello")) == told
        assert api.get(f"profiles/{profile}/")["observed_window"] == observed


def test_a_limit_on_bytes_leaves_the_profiles_window_alone(api, model):
    profile = api.profile(model)["id"]
    chat = api.conversation(title="Large", profile=profile)
    model.always(lambda body: Raw(["Too large"], 413) if len(json.dumps(body)) > 50_000 else "Hi")

    for _ in range(4):
        codes(api.say(chat, "the weather remained rather pleasant " * 400))

    assert len(model.of("turn")) > 4
    assert api.get(f"profiles/{profile}/")["observed_window"] is None
