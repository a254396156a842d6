"""Recall of a conversation's own past."""

import pytest

from tests.chat.recall.chats import append, ask, bury, chat
from tests.support.model import Say

FACT = "The cellar door opens with 4471."
QUESTION = "How do I open the cellar?"


@pytest.fixture
def small(api, model):
    return api.profile(model, name="Small", context_window=2048, tools=False)["id"]


def test_a_model_without_tools_is_given_the_original_with_its_speaker_and_day(api, model, small):
    conversation = chat(api, FACT, "Noted.", profile=small)
    bury(api, conversation)
    with api.socket(conversation) as socket:
        request, sources = ask(api, model, conversation, QUESTION)
        while (frame := socket.until("message.created"))["data"]["role"] != "assistant":
            pass
    said = api.messages(conversation)[0]
    *earlier, last = request.messages
    assert (last["role"], last["content"].endswith(QUESTION)) == ("user", True)
    assert f"[From {said['created_at'][:10]}]\n[1] User: {FACT}" in last["content"]
    assert "recalled_records" not in str(earlier)
    assert sources[0] == {
        "number": 1,
        "kind": "message",
        "name": "Chat",
        "text": FACT,
        "conversation": conversation,
        "message": said["id"],
        "seq": 1,
        "role": "user",
        "created_at": said["created_at"],
    }
    assert frame["data"]["sources"] == sources == api.get(f"messages/{frame['data']['id']}/")["sources"]


def test_an_answer_comes_with_its_question_though_it_shares_no_word(api, model, small):
    conversation = chat(api, "Which wine suits trout?", "A dry Riesling.", profile=small)
    bury(api, conversation)
    assert "A dry Riesling." in ask(api, model, conversation, "Remind me of the wine for trout")[0].text


def test_only_the_passage_that_matters_comes_from_a_long_message(api, model, small):
    essay = "\n\n".join(["Much is said of gardens and of hedges here. " * 15] * 20 + [FACT])
    conversation = chat(api, "Write it all down.", essay, profile=small)
    bury(api, conversation)
    request, [source, *_] = ask(api, model, conversation, QUESTION)
    assert source["text"].endswith(FACT)
    assert source["text"] in request.text
    assert len(source["text"]) <= 800


def test_the_preview_of_the_request_has_it_too_and_off_means_off(api, small):
    conversation = chat(api, FACT, "Noted.", profile=small)
    bury(api, conversation)
    append(api, conversation, QUESTION)
    route = f"conversations/{conversation}/"
    assert FACT in api.get(f"{route}request/")["messages"][-1]["content"]
    api.patch(route, memory="off")
    assert api.get(f"{route}request/")["messages"][-1]["content"].endswith(QUESTION)
    assert FACT not in api.get(f"{route}request/")["messages"][-1]["content"]


def test_nothing_is_added_while_the_request_shows_everything(api, model):
    request, sources = ask(api, model, chat(api, FACT, "Noted."), QUESTION)
    assert (request.messages[-1]["content"], sources) == (QUESTION, [])


def test_every_step_of_a_turn_is_given_the_same(api, model):
    chat(api, FACT)
    model.queue(Say(calls=[("session_list", {})]), "Done.")
    conversation = chat(api, memory="personal", session_tools=True)
    first, sources = ask(api, model, conversation, QUESTION)
    assert model.of("turn")[1].messages[: len(first.messages)] == first.messages
    assert [source["text"] for source in sources] == [FACT]


def test_a_fork_recalls_from_its_own_copy(api, model, small):
    conversation = chat(api, FACT, "Noted.", profile=small)
    bury(api, conversation)
    ask(api, model, conversation, QUESTION)
    fork = api.post(f"conversations/{conversation}/fork/")["id"]
    api.delete(f"conversations/{conversation}/")
    first, *_, answer = api.messages(fork)
    assert (answer["sources"][0]["conversation"], answer["sources"][0]["message"]) == (fork, first["id"])
    assert FACT in [source["text"] for source in ask(api, model, fork, "And the cellar door?")[1]]
