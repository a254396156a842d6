"""Endpoints that limit tools, schemas, pictures or bytes, page their models, or cut a prompt in silence."""

import base64
import io
import json
import random
from dataclasses import replace

import pytest
from PIL import Image

from chat.core.messages import Message, Request, Sampling, Tool, Usage
from chat.provider import ModelInfo, Reply
from chat.provider.truncation import window_if_cut
from tests.chat.provider.conftest import HELLO
from tests.support.model import DONE, Fail, Raw, Say, as_json, event

NO_EFFORT_WITH_TOOLS = (
    "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. "
    "To use function tools, use /v1/responses."
)
TEXT = {"type": "string"}


def codes(reply):
    return [notice.code for notice in reply.notices]


def offered(body):
    return {tool["function"]["name"]: tool["function"].get("parameters") for tool in body.get("tools", ())}


def with_tools(**schemas):
    return replace(HELLO, tools=tuple(Tool(name, "", schema) for name, schema in schemas.items()))


async def ask_twice(model, caller, request):
    """The reply, once it is shown that a second call starts with what the first one learned."""
    reply = await caller.ask(request)
    made = len(model.requests)
    assert (await caller.ask(request, quirks=reply.quirks)).notices == reply.notices
    assert len(model.requests) == made + 1
    return reply


@pytest.mark.parametrize(
    ("accepts", "kept"),
    [
        (lambda body: "reasoning_effort" not in body, (True, None)),
        (lambda body: body.get("reasoning_effort") == "none", (True, "none")),
        (lambda body: False, (False, "high")),
    ],
)
async def test_a_model_that_cannot_reason_beside_tools_gives_up_as_little_as_it_can(
    accepts, kept, model, caller
):
    model.always(
        lambda body: Fail(400, NO_EFFORT_WITH_TOOLS) if "tools" in body and not accepts(body) else "Hi"
    )
    await ask_twice(model, caller, replace(with_tools(now={}), sampling=Sampling(reasoning_effort="high")))
    body = model.requests[-1].body
    assert ("tools" in body, body.get("reasoning_effort")) == kept


async def test_alternatives_at_the_top_of_a_schema_become_one_object(model, caller):
    said = "Invalid schema for function 'find': schema must not have 'oneOf'/'anyOf' at the top level."
    model.always(lambda body: Fail(400, said) if "anyOf" in offered(body)["find"] else "Hi")
    by_id = {"properties": {"id": TEXT, "site": TEXT}, "required": ["id", "site"]}
    by_name = {"properties": {"name": TEXT, "site": TEXT}, "required": ["name", "site"]}
    schema = {"anyOf": [{"$ref": "#/$defs/id"}, by_name], "$defs": {"id": by_id}}

    assert codes(await ask_twice(model, caller, with_tools(find=schema))) == []
    sent = offered(model.requests[-1].body)["find"]
    assert (list(sent["properties"]), sent["required"]) == (["id", "site", "name"], ["site"])
    assert sent["description"] == "Give id and site, or name and site."


async def test_gemini_gets_no_empty_properties_references_or_unknown_keywords(model, caller):
    said = "* tools[0].function_declarations[0].parameters.properties: should be non-empty"
    model.always(lambda body: Fail(400, said) if '"properties": {}' in json.dumps(body) else "Hi")
    node = {"properties": {"label": {"type": ["string", "null"], "format": "uri"}, "next": {"$ref": "#"}}}

    await ask_twice(model, caller, with_tools(now={}, walk=node))
    sent = offered(model.requests[-1].body)
    assert (sent["now"], sent["walk"]["properties"]["label"]) == (None, TEXT)
    assert "$ref" not in json.dumps(sent)


@pytest.mark.parametrize(
    "said", ["Invalid schema for function 'odd': no.", "tools.1.custom.input_schema: no."]
)
async def test_a_tool_whose_schema_stays_refused_is_left_out_until_it_changes(said, model, caller):
    model.always(lambda body: Fail(400, said) if "bad" in json.dumps(body) else "Hi")
    reply = await ask_twice(model, caller, with_tools(now={}, odd={"properties": {"bad": TEXT}}))
    assert list(offered(model.requests[-1].body)) == ["now"]
    assert "not offered odd" in reply.notices[0].message

    await caller.ask(with_tools(now={}, odd={"properties": {"good": TEXT}}), quirks=reply.quirks)
    assert list(offered(model.requests[-1].body)) == ["now", "odd"]


async def test_too_many_tools_are_cut_with_a_notice_and_the_last_ones_stay(model, caller):
    said = "Invalid 'tools': array too long. Expected an array with maximum length 128, but got 130 instead."
    model.always(lambda body: Fail(400, said) if len(body["tools"]) > 128 else "Hi")
    reply = await ask_twice(model, caller, with_tools(**{f"t{number}": {} for number in range(130)}))
    assert "not offered t124, t125:" in reply.notices[0].message


def noise(seed, side=400):
    Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(side * side * 3)).save(
        output := io.BytesIO(), "PNG"
    )
    return f"data:image/png;base64,{base64.b64encode(output.getvalue()).decode()}"


def showing(*urls):
    return Request(tuple(Message("user", f"Picture {at}", images=(url,)) for at, url in enumerate(urls)))


def pictures_in(body):
    parts = (part for message in body["messages"] for part in message["content"] if isinstance(part, dict))
    return [part["image_url"]["url"] for part in parts if "image_url" in part]


@pytest.mark.parametrize(
    "said",
    [
        "At most 2 image(s) may be provided in one request.",
        "Too many images provided. This model supports up to 2 images",
    ],
)
async def test_older_pictures_give_way_and_the_model_is_told(said, model, caller):
    model.always(lambda body: Fail(400, said) if len(pictures_in(body)) > 2 else "Hi")
    assert codes(await ask_twice(model, caller, showing("data:a", "data:b", "data:c"))) == ["images_left_out"]
    assert pictures_in(model.requests[-1].body) == ["data:b", "data:c"]
    assert "left out" in model.requests[-1].messages[0]["content"]


@pytest.mark.parametrize(("limit", "left"), [(1_000_000, 3), (80_000, 1)])
async def test_a_limit_on_bytes_gets_smaller_and_then_fewer_pictures(limit, left, model, caller):
    model.always(
        lambda body: Raw(["Request Entity Too Large"], 413) if len(json.dumps(body)) > limit else "Hi"
    )
    assert "images_shrunk" in codes(await ask_twice(model, caller, showing(*map(noise, range(3)))))
    assert left <= len(pictures_in(model.requests[-1].body)) < left + 2


async def test_a_limit_on_bytes_that_text_exceeds_is_no_limit_on_tokens(model, caller):
    model.always(Raw(["Request Entity Too Large"], 413))
    error = await caller.failure()
    assert (error.code, error.in_bytes, error.limit) == ("context_overflow", True, None)


@pytest.mark.parametrize(
    ("more", "query"),
    [({"has_more": True, "last_id": "a"}, "after_id=a"), ({"nextPageToken": "t"}, "pageToken=t")],
)
async def test_every_page_of_models_is_read_and_one_that_repeats_ends_the_list(more, query, model, caller):
    model.queue(as_json({"data": [{"id": "a"}], **more}), purpose="models")
    model.always(as_json({"data": [{"id": "b"}], **more}), purpose="models")
    assert await caller.adapter.list_models(caller.endpoint) == [ModelInfo("a"), ModelInfo("b")]
    assert (query in model.requests[1].path, len(model.requests)) == (True, 3)


async def test_ollama_is_asked_for_the_window_that_it_serves(model, caller):
    model.always(
        as_json({"models": [{"name": "test-model:latest", "context_length": 4096}]}), purpose="running"
    )
    model.queue(Raw([event({"content": "Hi"}, "stop", system_fingerprint="fp_ollama"), DONE]))
    model.models = [{"id": "test-model:latest", "owned_by": "library"}]
    assert (await caller.ask()).served_window == 4096
    assert await caller.adapter.list_models(caller.endpoint) == [ModelInfo("test-model:latest", 4096)]


LONG = Request((Message("user", "a word " * 3000),))


@pytest.mark.parametrize(
    ("usage", "window"),
    [
        (Usage(4096, 1), 4096),
        (Usage(3100, 1), 4096),
        (Usage(2048, 1), 2048),
        (Usage(6100, 1), None),
        (Usage(12, 1), None),
        (Usage(3100, 1, cached_tokens=3000), None),
    ],
)
def test_a_count_below_the_number_of_words_shows_the_real_window(usage, window):
    assert window_if_cut(LONG, Reply(usage=usage)) == window


async def test_a_summary_of_a_prompt_that_was_cut_is_an_overflow(model, caller):
    model.queue(Say("All is well.", usage=(4096, 4)), purpose="summary")
    error = await caller.failure(LONG, purpose="summary")
    assert (error.code, error.limit, error.partial.usage) == ("context_overflow", 4096, Usage(4096, 4))
