"""Each client protocol with each model protocol, through the official SDKs."""

import base64
import json

import anthropic
import openai
import pytest

from tests.support.files import png
from tests.support.model import Fail, Say
from tests.xsession.gateway.clients import CLIENTS, PROTOCOLS, Anthropic, Responses

pytestmark = pytest.mark.one_process

PICTURE = base64.b64encode(png("red")).decode()
RULE = "Never use Docker in this project."


def configure(api, **fields):
    api.patch(f"profiles/{api.all('profiles/')[0]['id']}/", **fields)


@pytest.mark.parametrize("model_speaks", PROTOCOLS)
@pytest.mark.parametrize("client_speaks", PROTOCOLS)
def test_a_tool_loop_works_between_any_two_protocols(api, model, client_speaks, model_speaks):
    configure(api, protocol=model_speaks)
    for session, stream in [("", False), ("", True), ("whole", False), ("streamed", True)]:
        client = CLIENTS[client_speaks](api, session, stream)
        again = [("weather", {"city": "Oslo"}, "call_0")]
        model.queue(Say("Let me look.", reasoning="Hmm.", calls=again, usage=(120, 5, 100)))
        model.queue(Say(calls=again), "It rains.")

        first = client.say("Oslo?", tools=True, extra_body={"temperature": 0.25, "house_style": 1})
        assert (first.text, first.reasoning, first.tokens) == ("Let me look.", "Hmm.", (120, 5, 100))
        assert first.calls[0][1:] == ("weather", {"city": "Oslo"})
        sent = model.of("turn")[-1]
        assert (sent.text.count("Be brief."), "weather" in str(sent.body["tools"])) == (1, True)
        assert ("house_style" in sent.body) == (client_speaks == model_speaks)
        assert sent.body.get("temperature") == 0.25 or "thinking" in sent.body

        client.result(first.calls[0][0], "See the map.", PICTURE)
        second = client.ask(tools=True)
        assert second.calls[0][0] != first.calls[0][0]
        assert "base64" in json.dumps(model.of("turn")[-1].body)
        client.result(second.calls[0][0], "Rain")
        assert client.ask(tools=True).text == "It rains."
        assert all(said in model.of("turn")[-1].text for said in ("Let me look.", "See the map.", "Rain"))
        assert "xsession:" not in json.dumps(model.of("turn")[-1].body)
    stored = [[message["content"] for message in api.messages(c["id"])] for c in api.all("conversations/")]
    assert stored == [["Oslo?", "Let me look.", "See the map.", "", "Rain", "It rains."]] * 2


@pytest.mark.parametrize("model_speaks", ["responses", "anthropic"])
@pytest.mark.parametrize("client_speaks", ["responses", "anthropic"])
def test_signed_reasoning_goes_back_to_the_model_with_no_session(api, model, client_speaks, model_speaks):
    configure(api, protocol=model_speaks)
    client = CLIENTS[client_speaks](api, stream=True)
    model.queue(Say(reasoning="Hmm.", calls=[("weather", {})]))
    client.result(client.say("Oslo?", tools=True).calls[0][0], "Rain")
    client.ask(tools=True)
    body = model.of("turn")[-1].body
    if model_speaks == "anthropic":
        thinking, call = body["messages"][1]["content"]
        assert (thinking["thinking"], bool(thinking["signature"]), call["type"]) == ("Hmm.", True, "tool_use")
    else:
        assert (bool(body["input"][1]["encrypted_content"]), body["input"][2]["type"]) == (
            True,
            "function_call",
        )


@pytest.mark.parametrize(("speaks", "keep"), [("chat", 7), ("responses", 0), ("anthropic", 0)])
def test_thirty_turns_in_a_small_window_keep_the_first_rule(api, model, speaks, keep):
    configure(api, context_window=8192, protocol=speaks)
    client = CLIENTS[speaks](api, "job-1", stream=True)
    for turn in range(30):
        model.queue(f"Part {turn}. " + "There is a good deal more to say, and little of it will last. " * 30)
        client.say(f"What about part {turn}?" if turn else RULE, keep=keep)
    [conversation] = api.all("conversations/")
    last = model.of("turn")[-1].text
    assert (RULE in last, len(last) < 8192 * 4, len(api.messages(conversation["id"]))) == (True, True, 60)
    assert api.get(f"conversations/{conversation['id']}/context/")["summary"]


def test_a_request_of_the_models_own_protocol_passes_as_it_came(api, model):
    configure(api, protocol="anthropic")
    system = [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    search = {"type": "web_search_20250305", "name": "web_search"}
    stored_file = {"type": "document", "source": {"type": "file", "file_id": "file_1"}}
    sent = {"system": system, "tools": [search], "messages": [{"role": "user", "content": [stored_file]}]}
    sent |= {"max_tokens": 2000, "thinking": {"type": "enabled", "budget_tokens": 1024}}
    create = Anthropic(api).sdk.messages.create
    create(model="Scripted", **sent, extra_headers={"anthropic-beta": "files-api-2025-04-14"})
    assert model.requests[-1].body == sent | {"model": "scripted", "stream": True}
    assert model.requests[-1].headers["anthropic-beta"] == "files-api-2025-04-14"

    configure(api, protocol="chat")
    with pytest.raises(anthropic.BadRequestError, match="'document' can be sent only"):
        create(model="Scripted", **sent)


@pytest.mark.parametrize("session", ["", "job-1"])
def test_a_document_and_the_settings_reach_a_model_of_another_protocol(api, model, session):
    document = {
        "type": "document",
        "source": {"type": "text", "media_type": "text/plain", "data": "Tea at 5."},
    }
    schema = {"type": "object", "properties": {}}
    raw = Anthropic(api, session).sdk.messages.with_raw_response.create(
        model="Scripted",
        max_tokens=50,
        messages=[{"role": "user", "content": [document, {"type": "text", "text": "When?"}]}],
        tools=[
            {"name": "note", "input_schema": schema},
            {"type": "web_search_20250305", "name": "web_search"},
        ],
        tool_choice={"type": "tool", "name": "note"},
        stop_sequences=["END"],
        output_config={"effort": "low", "format": {"type": "json_schema", "schema": schema}},
    )
    sent = model.of("turn")[-1]
    assert ("Tea at 5." in sent.text, raw.headers["X-Tools-Left-Out"]) == (True, "web_search_20250305")
    assert (sent.body["max_tokens"], sent.body["stop"], sent.body["reasoning_effort"]) == (50, ["END"], "low")
    assert sent.body["tool_choice"]["function"]["name"] == "note"
    assert sent.body["response_format"]["json_schema"]["schema"] == schema


@pytest.mark.parametrize("session", ["", "job-1"])
def test_custom_tools_and_namespaces_are_functions_to_the_model(api, model, session):
    find = {"type": "function", "name": "find", "parameters": {"type": "object"}}
    tools = [
        {"type": "custom", "name": "patch"},
        {"type": "namespace", "name": "crm", "description": "", "tools": [find]},
    ]
    model.queue(Say(calls=[("patch", {"input": "*** Begin\n"}), ("crm__find", {"id": 1})]))
    sdk, history = Responses(api, session).sdk, [{"role": "user", "content": "Go"}]
    with sdk.responses.stream(model="Scripted", input=history, tools=tools) as events:
        patch, found = events.get_final_response().output
    assert (patch.type, patch.input, found.namespace, found.name) == (
        "custom_tool_call",
        "*** Begin\n",
        "crm",
        "find",
    )

    history += [patch.to_dict(), found.to_dict()]
    history += [
        {"type": f"{call.type}_output", "call_id": call.call_id, "output": "ok"} for call in (patch, found)
    ]
    sdk.responses.create(model="Scripted", input=history, tools=tools)
    [calls] = [message["tool_calls"] for message in model.of("turn")[-1].messages if "tool_calls" in message]
    assert [call["function"]["name"] for call in calls] == ["patch", "crm__find"]
    assert len(api.all("conversations/")) == bool(session)


def test_an_answer_that_reaches_its_limit_says_so(api, model):
    model.always(Say("One two", reasoning="Hmm.", finish="length"))
    response = Responses(api).sdk.responses.create(model="Scripted", input="Count")
    assert (response.status, response.incomplete_details.reason) == ("incomplete", "max_output_tokens")
    question = [{"role": "user", "content": "Count"}]
    message = Anthropic(api).sdk.messages.create(model="Scripted", max_tokens=2, messages=question)
    assert (message.stop_reason, message.content[0].text) == ("max_tokens", "One two")


@pytest.mark.parametrize("stream", [False, True])
def test_failures_have_anthropics_shapes(api, model, stream):
    def failure(text="Hi", token=api.token, **options):
        client = Anthropic(api, "job-1", stream)
        client.sdk = client.sdk.with_options(api_key=token)
        with pytest.raises(anthropic.APIStatusError) as caught:
            client.say(text, **options)
        assert caught.value.body["type"] == "error"
        return (
            caught.value.status_code,
            caught.value.body["error"]["type"],
            caught.value.body["error"]["message"],
        )

    assert failure(token="wrong")[:2] == (401, "authentication_error")
    assert failure(model="none")[:2] == (404, "not_found_error")
    assert failure(max_tokens=0) == (400, "invalid_request_error", "max_tokens must be at least 1.")
    assert failure("7 " * 40_000)[2].startswith("prompt is too long")
    model.queue(Fail(401), Say("one two", cut=True, pace=0.05))
    assert failure()[:2] == (502, "api_error")
    assert failure()[:2] == (200 if stream else 502, "api_error")


def test_failures_of_responses(api, model):
    create = Responses(api).sdk.responses.create
    for wrong in (
        {"previous_response_id": "resp_1", "input": "Hi"},
        {"input": [{"type": "item_reference", "id": "m"}]},
    ):
        with pytest.raises(openai.BadRequestError, match="send the whole input"):
            create(model="Scripted", **wrong)
    model.queue(Say("one two", cut=True, pace=0.05))
    with (
        pytest.raises(openai.APIError) as caught,
        create(model="Scripted", input="Hi", stream=True) as events,
    ):
        list(events)
    assert caught.value.code == "stream_interrupted"


def test_tokens_are_counted_and_models_listed_with_no_call(api, model):
    sdk = Anthropic(api).sdk
    short, long = (
        sdk.messages.count_tokens(
            model="Scripted", messages=[{"role": "user", "content": "word " * n}]
        ).input_tokens
        for n in (1, 1000)
    )
    assert 0 < short < 30 < 800 < long < 2000
    assert ([each.display_name for each in sdk.models.list()], model.requests) == (["Scripted"], [])


def test_embeddings_are_passed_on_and_metered(api, model):
    api.profile(model, name="Vectors", kind="embedding")
    create = Responses(api).sdk.embeddings.create
    for options in ({}, {"encoding_format": "float", "dimensions": 26}):
        made = create(model="Vectors", input=["a b b", "c"], **options)
        assert ([each.embedding[:3] for each in made.data], made.usage.total_tokens) == (
            [[1, 2, 0], [0, 0, 1]],
            4,
        )
    assert model.of("embedding")[-1].body["dimensions"] == 26
    with pytest.raises(openai.NotFoundError, match="No embedding profile"):
        create(model="Scripted", input="a")
    with pytest.raises(openai.BadRequestError, match="not tokens"):
        create(model="Vectors", input=[[1, 2]])
    api.patch("quotas/tenant/", tokens=8)
    with pytest.raises(openai.RateLimitError):
        create(model="Vectors", input="a")


def test_a_header_turns_the_rule_finder_off(api):
    def rules(session, value):
        Anthropic(api, session).say(RULE, extra_headers={"X-Find-Rules": value})
        [conversation] = api.all("conversations/", session_id=session)
        return [rule["text"] for rule in api.all(f"conversations/{conversation['id']}/constraints/")]

    assert (rules("off", "False"), rules("on", "true")) == ([], [RULE])
    with pytest.raises(anthropic.BadRequestError, match="X-Find-Rules"):
        rules("wrong", "flase")
