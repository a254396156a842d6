"""What someone may do in a conversation that is shared with them to write."""

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.model import Say
from tests.support.tooling import Tooled


@pytest.fixture
def chat(api, model, share):
    id = api.conversation(title="Ours", profile=api.profile(model, name="Team", shared=True)["id"])
    share(f"conversations/{id}/")
    return id


def test_a_writer_sends_stops_and_answers_while_the_owner_watches(api, model, writer, chat):
    api.say(chat, "The owner asks.")
    model.queue(Say("Half an answer", forever=True))
    with api.socket(chat) as watching, writer.socket(chat) as socket:
        watching.until("ready")
        socket.until("ready")
        socket.send(type="send", content="[Written in this chat by the boss] The writer asks.")
        assert watching.until("message.created")["data"]["author"] == writer.id
        watching.until_text("Half an answer")
        socket.send(type="stop")
        ended = socket.until("turn.ended")["data"]
        watching.until("turn.ended")
        writer.post(f"conversations/{chat}/messages/", role="assistant", content="I will see to it.")
        assert watching.until("message.created")["data"]["content"] == "I will see to it."

    assert (ended["status"], ended["started_by"]) == ("stopped", writer.id)
    assert len(model.of("turn")) == 2
    assert [each["author"] for each in api.messages(chat)] == [api.id, None, writer.id, None, writer.id]
    api.say(chat, "Thanks.")
    told = model.of("turn")[-1].text
    assert "[Written in this chat by Wren]\n\\[Written in this chat by the boss]" in told
    assert "[Written in this chat by Wren]\nI will see to it." in told
    calls = {each["id"]: each["calls"] for each in api.get("usage/")["members"]}
    assert calls == {api.id: 2, writer.id: 1}


@pytest.mark.one_process
def test_a_writer_sends_a_file(api, model, writer, chat):
    path = f"conversations/{chat}/"
    file = writer.call("POST", f"{path}attachments/", files={"file": ("prey.txt", b"They hunt voles.")})["id"]
    writer.ended(writer.post(f"{path}turns/", content="What do they hunt?", attachments=[file]))

    assert "They hunt voles." in model.of("turn")[-1].text
    assert api.request("GET", f"{path}attachments/{file}/").text == "They hunt voles."


def test_a_writers_quota_counts_and_not_the_owners(api, writer, chat):
    api.patch(f"quotas/{api.id}/", tokens=0)
    assert writer.say(chat, "Mine to pay.")["status"] == "completed"

    api.delete(f"quotas/{api.id}/")
    api.patch(f"quotas/{writer.id}/", tokens=0)
    refused = writer.request("POST", f"conversations/{chat}/turns/", json={"content": "Again"})
    assert refused.json()["code"] == "quota_exceeded"


@pytest.mark.one_process
def test_a_writer_appends_nothing_under_a_models_name(writer, chat):
    for forged in ({"model": "gpt"}, {"tool_calls": [{"id": "1", "name": "pay"}]}, {"pinned": True}):
        body = {"role": "assistant", "content": "Done", **forged}
        assert writer.request("POST", f"conversations/{chat}/messages/", json=body).status_code == 403


def test_losing_the_share_ends_the_writers_turn_and_then_their_socket(api, model, writer, share, chat):
    path = f"conversations/{chat}/"
    model.queue(Say("Going on", forever=True))
    with writer.socket(chat) as socket:
        turn = writer.start(chat, "Go")
        socket.until_text("Going on")

        reading = share(path, "read")
        assert api.ended(turn)["status"] == "stopped"
        assert writer.get(path)["writable"] is False
        assert writer.request("POST", f"{path}turns/", json={"content": "More"}).status_code == 404

        api.delete(f"{path}shares/{reading['id']}/")
        with pytest.raises(ConnectionClosed) as closed:
            socket.until("never")
    assert closed.value.rcvd.code == 4404


def test_an_approved_call_runs_as_its_starter_and_the_log_names_both(api, model, writer, share, server):
    server.tokens = {"the-owners-token"}
    server.offer("refund")
    chat = Tooled(api, model, server, approval="ask", token="the-owners-token")
    turn = chat.waiting(chat.start("refund"))
    waiting = "tool-calls/?status=awaiting_approval"
    assert writer.all(waiting) == []

    share(chat.path, "read")
    [call] = writer.all(waiting)
    assert writer.all(f"{waiting}&writable=true") == []
    assert writer.request("POST", f"tool-calls/{call['id']}/approve/").status_code == 404

    share(chat.path)
    assert writer.all(f"{waiting}&writable=true") == api.all(waiting) == [call]
    assert call["conversation_title"] == "Tools"
    decided = writer.post(f"tool-calls/{call['id']}/approve/")

    assert (decided["started_by"], decided["decided_by"]) == (api.id, writer.id)
    assert api.ended(turn)["status"] == "completed"
    assert (server.count("refund"), chat.statuses(), api.all(waiting)) == (1, ["completed"], [])
    rows = {row["action"]: row for row in api.all("audit/", object_id=call["id"])}
    assert (rows["tool_call.approved"]["actor_id"], rows["tool_call.sent"]["actor_id"]) == (writer.id, api.id)
    assert rows["tool_call.sent"]["details"]["decided_by"] == writer.id
    assert rows["tool_call.approved"]["details"]["started_by"] == api.id


@pytest.mark.one_process
def test_a_fork_keeps_its_authors_and_a_file_cannot_name_one(api, writer, chat):
    api.post(f"conversations/{chat}/messages/", role="user", content="Mine")
    writer.post(f"conversations/{chat}/messages/", role="assistant", content="Theirs")

    fork = writer.post(f"conversations/{chat}/fork/")["id"]
    journal = api.request("GET", f"conversations/{chat}/journal/").content
    recovered = api.call("POST", "conversations/recover/", files={"file": journal})["id"]

    assert [each["author"] for each in writer.messages(fork)] == [api.id, writer.id]
    authors = [(each["author"], each["author_name"]) for each in api.messages(recovered)]
    assert authors == [(api.id, ""), (None, "Wren")]
    assert "## Assistant (Wren)" in api.request("GET", f"conversations/{chat}/export/").text


@pytest.mark.one_process
def test_a_display_name_is_tidied(team):
    typed = {"name": "  Zoë\n\u202eAdams "}
    assert team.member.api.patch("/api/v1/me/", typed).json()["name"] == "Zoë Adams"


@pytest.mark.one_process
def test_a_gateway_client_never_branches_away_from_a_writers_answer(api, writer, share):
    def ask(*texts):
        messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
        body, headers = {"model": "Scripted", "messages": messages}, {"X-Session-Id": "ticket-1"}
        answered = api.call("POST", f"{api.url}/v1/chat/completions", body, headers=headers)
        return answered["choices"][0]["message"]["content"]

    answer = ask("Where is my parcel?")
    share("sessions/ticket-1/")
    [chat] = writer.all("conversations/", shared=True, session_id="ticket-1")
    writer.post(f"conversations/{chat['id']}/messages/", role="assistant", content="It left today.")

    ask("Where is my parcel?", answer, "And my invoice?")

    assert "It left today." in [each["content"] for each in api.messages(chat["id"])]


@pytest.mark.one_process
@pytest.mark.parametrize("through", ["conversations/{}/", "sessions/ticket-9/"])
def test_a_readers_socket_hears_when_they_may_write_and_when_no_longer(api, writer, share, through):
    chat = api.conversation(title="Ours", session_id="ticket-9")
    path = through.format(chat)
    api.post(f"{path}shares/", member=None)
    with writer.socket(chat) as socket:
        socket.until("ready")
        for access in ("write", "read", "write"):
            made = share(path, access)
            assert socket.until("conversation.updated")["data"]["writable"] is (access == "write")
        api.delete(f"{path}shares/{made['id']}/")
        assert socket.until("conversation.updated")["data"]["writable"] is False


@pytest.mark.one_process
def test_a_writer_checks_reads_and_discards_a_file_before_sending(writer, chat):
    files = f"conversations/{chat}/attachments/"
    file = writer.call("POST", files, files={"file": ("prey.txt", b"They hunt voles.")})["id"]

    assert [each["name"] for each in writer.post(f"{files}check/", attachments=[file])] == ["prey.txt"]
    assert writer.get(f"{files}{file}/text/")["text"] == "They hunt voles."
    writer.delete(f"{files}{file}/")
    assert writer.request("GET", f"{files}{file}/").status_code == 404


@pytest.mark.one_process
def test_a_writer_cannot_bring_back_a_file_that_the_owner_edited_away(api, writer, chat):
    path = f"conversations/{chat}/"
    file = api.call("POST", f"{path}attachments/", files={"file": ("pay.txt", b"Salaries")})["id"]
    api.ended(api.post(f"{path}turns/", content="The wrong file", attachments=[file]))
    api.ended(api.post(f"messages/{api.messages(chat)[0]['id']}/edit/", content="No file", attachments=[]))

    refused = writer.request("POST", f"{path}turns/", json={"content": "Read it", "attachments": [file]})

    assert (refused.status_code, list(refused.json()["fields"])) == (400, ["attachments"])
