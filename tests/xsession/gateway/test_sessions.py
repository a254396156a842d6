import base64
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.support.files import png
from tests.support.model import ANSWER, Say
from tests.xsession.gateway.talking import WEATHER, ask, assistant, said, user

BOTH = pytest.mark.parametrize("stream", [False, True])


def only(api):
    [conversation] = api.all("conversations/", session_id="job-1")
    return conversation["id"]


def texts(api):
    return [message["content"] for message in api.messages(only(api))]


def rows(api):
    return api.request("GET", f"conversations/{only(api)}/journal/").text.count('"type":"message"')


@BOTH
def test_only_what_is_new_is_stored_and_an_edit_branches(api, stored, model, stream):
    model.queue("Paris.\n", "Berlin.", "Madrid.")
    ask(stored, {"role": "system", "content": "It is Monday."}, user("France?"), stream=stream)
    history = [{"role": "system", "content": "It is Tuesday."}, user("France?"), assistant("Paris.")]

    assert said(ask(stored, *history, user("Germany?"), stream=stream)) == "Berlin."
    assert (texts(api), rows(api)) == (["France?", "Paris.\n", "Germany?", "Berlin."], 4)
    assert model.of("turn")[-1].messages[0] == history[0]

    ask(stored, *history, user([{"type": "text", "text": "Spain?"}]), stream=stream)
    assert (texts(api), rows(api)) == (["France?", "Paris.\n", "Spain?", "Madrid."], 6)
    ask(stored, *history, user("Germany?"), assistant("Berlin."), user("Thanks"), stream=stream)
    assert (texts(api)[2:], rows(api)) == (["Germany?", "Berlin.", "Thanks", ANSWER], 8)


def test_a_history_matches_only_the_callers_own_in_that_session(api, stack, stored, model):
    api.patch(f"profiles/{api.all('profiles/')[0]['id']}/", shared=True)
    teammate = stack.client("member", tenant=api.tenant)
    ask(stored, user("Hi"))
    ask(stored.with_options(api_key=teammate.token), user("Hi"), assistant(ANSWER), user("More"))
    ask(stored.with_options(default_headers={"X-Session-Id": "job-2"}), user("Hi"))
    assert (rows(api), rows(teammate)) == (2, 4)
    ask(stored, user("Something else"))
    assert len(api.all("conversations/", session_id="job-1")) == 2


def test_a_retry_joins_its_turn_or_gets_its_answer_and_a_repeat_regenerates(api, stored, model):
    model.queue(held := Say("one two three four", pause_after=2), "Another.")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, stored, user("Count"), stream=True)
        held.wait_paused()
        options = {
            "model": "Scripted",
            "messages": (user("Count"),),
            "stream_options": {"include_usage": True},
        }
        with stored.chat.completions.stream(**options) as joined:
            held.release()
            assert said(joined.get_final_completion()) == said(first.result()) == "one two three four"
    retry = {"X-Stainless-Retry-Count": "1"}
    assert said(ask(stored, user("Count"), stream=True, extra_headers=retry)) == "one two three four"
    assert (len(model.of("turn")), rows(api)) == (1, 2)

    assert said(ask(stored, user("Count"))) == "Another."
    assert (texts(api), rows(api)) == (["Count", "Another."], 3)


def test_a_client_that_cuts_an_answer_short_can_go_on(api, stored, model):
    model.queue(Say("Counting: ", forever=True))
    with stored.chat.completions.create(model="Scripted", messages=[user("Count")], stream=True) as chunks:
        next(chunks)
    assert said(ask(stored, user("Count"), assistant("Counting:"), user("Enough"))) == ANSWER
    assert texts(api) == ["Count", "Counting:", "Enough", ANSWER]


@BOTH
def test_the_client_runs_its_tools_and_never_sees_ours(api, stored, model, stream):
    api.patch(f"profiles/{api.all('profiles/')[0]['id']}/", context_window=8192)
    past = [
        each for n in range(60) for each in (user(f"Note {n}: " + "word " * 100), assistant(f"Noted {n}."))
    ]
    model.queue(
        Say("Looking.", calls=[("search_conversation", {"query": "Note"})]),
        Say("Asking.", calls=[("read_conversation", {"message": 1}), ("weather", {"city": "Oslo"}, "c1")]),
        "It rains.",
    )
    answer = ask(stored, *past, user("Weather?"), tools=[WEATHER], tool_choice="auto", stream=stream)
    [call] = answer.choices[0].message.tool_calls
    assert (said(answer), call.function.name) == ("Looking.\n\nAsking.", "weather")
    assert model.of("turn")[0].body["tools"][0]["function"]["strict"] is True

    # As a proxy might: with the id and the spacing changed.
    renamed = {
        "id": "x9",
        "type": "function",
        "function": {"name": "weather", "arguments": '{"city":"Oslo"}'},
    }
    step, result = (
        assistant(said(answer)) | {"tool_calls": [renamed]},
        {"role": "tool", "tool_call_id": "x9", "content": "Rain"},
    )
    assert (
        said(ask(stored, *past, user("Weather?"), step, result, tools=[WEATHER], stream=stream))
        == "It rains."
    )
    assert model.of("turn")[-1].messages[-1] == {"role": "tool", "content": "Rain", "tool_call_id": "c1"}
    assert rows(api) == 120 + 7

    api.say(only(api), "And from the portal?")
    assert "weather" not in str(model.of("turn")[-1].body.get("tools"))


def test_a_picture_is_kept_and_another_one_is_another_history(api, stored, model):
    def showing(colour):
        url = f"data:image/png;base64,{base64.b64encode(png(colour)).decode()}"
        return user(
            [{"type": "text", "text": "What is it?"}, {"type": "image_url", "image_url": {"url": url}}]
        )

    ask(stored, showing("red"))
    ask(stored, showing("red"), assistant(ANSWER), user("Sure?"))
    assert rows(api) == 4
    assert model.of("turn")[-1].messages[0]["content"][1]["image_url"]["url"].startswith("data:image/png")
    ask(stored, showing("blue"))
    assert len(api.all("conversations/")) == 2


def test_a_message_that_cannot_fit_is_refused_and_nothing_is_stored(api, stored):
    with pytest.raises(openai.BadRequestError) as refused:
        ask(stored, user("7 " * 40_000))
    assert refused.value.code == "context_length_exceeded"
    assert api.all("conversations/") == []


@pytest.mark.one_process
@pytest.mark.slow
def test_two_hundred_turns_in_a_small_window_keep_the_rule_of_the_second(api, stored, model):
    api.patch(f"profiles/{api.all('profiles/')[0]['id']}/", context_window=8192)
    rule, history = "Never use Docker in this project.", []
    model.always("There is a good deal more to say, and most of it is of no lasting interest. " * 12)
    for turn in range(200):
        history.append(user(rule if turn == 1 else f"What else is there to know about part {turn}?"))
        history.append(assistant(said(ask(stored, *history))))

    last = model.of("turn")[-1]
    assert rule in last.text
    assert len(last.text) < 8192 * 4 < sum(len(message["content"]) for message in history) / 4
    assert rows(api) == 400
    assert api.get(f"conversations/{only(api)}/context/")["summary"]


@BOTH
@pytest.mark.one_process
def test_the_response_names_what_it_stored_and_no_model_is_asked_for_a_title(api, model, stream):
    body = {"model": "Scripted", "messages": [user("Where is my parcel?")], "stream": stream}
    url = f"{api.url}/v1/chat/completions"

    headers = api.request("POST", url, json=body, headers={"X-Session-Id": "job-1"}).headers

    assert (
        api.get(f"turns/{headers['X-Turn-Id']}/")["conversation"] == headers["X-Conversation-Id"] == only(api)
    )
    assert api.get(f"conversations/{only(api)}/")["title"] == "Where is my parcel?"
    assert model.of("title") == []
    assert "X-Conversation-Id" not in api.request("POST", url, json=body).headers
