"""What someone sees of a conversation that is shared with them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.conversations.readers import Mask
from chat.models import Conversation
from tests.support.model import Say
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled

KEY, FORMER = "s_k3y-of-the-shell", "ticket-4711"


@pytest.fixture
def reader(stack, api):
    return stack.client("member", tenant=api.tenant)


def replay(client, conversation):
    with client.socket(conversation, after=0) as socket:
        socket.until("ready")
    return socket.frames


def test_a_replay_holds_only_what_rest_shows_the_reader(api, reader, model):
    chat = api.conversation(title="Plans")
    model.queue("Sorry to hear of the layoffs.")
    api.say(chat, "We plan layoffs.")
    api.ended(api.post(f"messages/{api.messages(chat)[0]['id']}/edit/", content="We plan a party."))
    api.post(f"conversations/{chat}/constraints/", text="Never mention layoffs.")
    api.post(f"conversations/{chat}/shares/", member=None)

    mine, theirs = replay(api, chat), replay(reader, chat)

    assert "layoffs" in json.dumps(mine)
    assert "layoffs" not in json.dumps(theirs)
    assert [frame["seq"] for frame in theirs] == [frame["seq"] for frame in mine]
    assert [frame["data"] for frame in theirs if frame["type"] == "message.created"] == reader.messages(chat)
    assert {json.dumps(frame["data"]) for frame in theirs if frame["type"] == "hidden"} == {"{}"}


def test_a_reader_is_never_shown_a_sessions_id(api, reader, model):
    with CountingServer() as server:
        server.offer("shell", f"Ran in {KEY}.", properties={"logical_session_id": {"type": "string"}})
        chat = Tooled(api, model, server, conversation={"session_id": FORMER})
        model.queue(f"This is {FORMER}.")
        api.say(chat.id, "Which session?")
        api.patch(chat.path, session_id=KEY)
        api.post(chat.path + "shares/", member=None)
        with reader.socket(chat.id) as live:
            live.until("ready")
            turn = chat.start("shell")
            model.queue(Say(f"Done in `{KEY}`, not {FORMER}.", reasoning=f"It is {KEY}"))
            live.until("turn.ended")
        api.ended(turn)

    seen = [
        live.frames,
        replay(reader, chat.id),
        reader.get(chat.path),
        reader.get("conversations/", shared=True),
        reader.messages(chat.id),
        reader.get(chat.path + "tool-calls/"),
    ]
    assert KEY in json.dumps(chat.calls())
    assert KEY not in json.dumps(seen)
    assert FORMER not in json.dumps(seen)
    assert live.text() == reader.messages(chat.id)[-1]["content"] == f"Done in `{'•' * 18}`, not {'•' * 11}."
    assert reader.get(chat.path)["session_id"] is None
    assert reader.get("conversations/", shared=True, session_id=KEY)["results"] == []


def test_an_id_that_is_a_plain_word_leaves_sentences_alone():
    mask = Mask(Conversation(session_id="notes"))

    assert mask.text('My notes are in "notes".') == 'My notes are in "•••••".'
    assert mask.tool_text('{"session_id": "other"}') == '{"session_id": "•••••"}'


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(["t-1", "t-", "t", " ", '"', "1", "ab", "-"]), max_size=12).map("".join))
def test_what_is_shown_of_an_arriving_answer_is_never_taken_back(text):
    mask = Mask(Conversation(session_id="t-1", known_session_ids=["ab"]))

    for end in range(len(text) + 1):
        assert mask.text(text).startswith(mask.text(text[:end], whole=False))


@pytest.mark.parametrize(("attached", "field"), [("заявка-4711", "command"), ("", "session_id")])
def test_an_id_is_hidden_in_arguments_that_escape_it(attached, field):
    masked = Mask(Conversation(session_id=attached)).tool_text(json.dumps({field: "заявка-4711"}))

    assert set(json.loads(masked)[field]) == {"•"}


def test_a_search_of_shared_chats_is_refused_and_not_answered_with_nothing(team):
    answer = team.member.api.get("/api/v1/conversations/?shared=true&q=lease")

    assert (answer.status_code, list(answer.json()["fields"])) == (400, ["q"])
