"""A session as one piece of work: its conversations, its cost, its socket and its end."""

import pytest
from jsonschema import Draft202012Validator
from websockets.exceptions import ConnectionClosed

from tests.support.model import Say
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until

TICKET = "Ticket-é1"
PATH = f"sessions/{TICKET}/"


def ids(rows):
    return {row["id"] for row in rows}


def test_a_closed_session_is_found_by_its_id(api, model, writer, share):
    done, busy = (api.conversation(title=title, session_id=TICKET) for title in ("Done", "Busy"))
    api.say(api.conversation(title="Other", session_id="ticket-2"), "Not this one.")
    model.queue(Say("Refunded.", usage=(30, 7)), Say("Still going", forever=True))
    api.say(done, "A refund, please.")
    share(PATH)
    private = writer.conversation(session_id=TICKET)
    assert ids(writer.all(f"{PATH}conversations/")) == {done, busy, private}
    assert writer.get(f"{PATH}usage/")["prompt_tokens"] == 30
    turn = api.start(busy, "Go")
    model.wait_for(3)

    closed = api.post(f"{PATH}close/")

    assert (closed["session"]["status"], closed["archived"]) == ("closed", [done])
    assert [(each["id"], each["code"]) for each in closed["failed"]] == [(busy, "conversation_busy")]
    [archive] = wait_until(lambda: api.all("archives/", session_id=TICKET, status="stored"), "the archive")
    assert (archive["conversation"], archive["session_id"]) == (done, TICKET)
    listed = {each["id"]: each["status"] for each in api.all(f"{PATH}conversations/")}
    assert listed == {done: "archived", busy: "active"}
    assert writer.all("archives/", session_id=TICKET) == [archive]
    assert writer.all(f"archives/{archive['id']}/messages/")[0]["content"] == "Refunded."
    for method, route in (("GET", "download/"), ("POST", "restore/"), ("DELETE", "")):
        assert writer.request(method, f"archives/{archive['id']}/{route}").status_code == 404
    theirs = writer.post(f"{PATH}close/")
    assert (theirs["archived"], [each["code"] for each in theirs["failed"]]) == ([private], ["forbidden"])
    assert ids(api.all("sessions/", status=" Closed ")) == ids(api.all("sessions/", q="É1")) == {TICKET}

    api.ended(api.post(f"turns/{turn['id']}/stop/"))
    api.delete(PATH)
    assert ids(api.all("archives/", session_id=TICKET)) == {archive["id"]}
    assert writer.request("GET", f"archives/{archive['id']}/").status_code == 404
    assert api.get("usage/", session_id=TICKET)["total"]["calls"] == 2
    assert api.get("usage/", session_id="unknown")["total"]["calls"] == 0
    actions = {row["action"] for row in api.all("audit/", object_id=TICKET)}
    assert {"session.created", "session.attached", "session.closed", "session.deleted"} <= actions


@pytest.mark.one_process
def test_a_share_can_leave_out_the_conversations(team):
    chat = team.member.create("conversations/", session_id=TICKET)["id"]
    team.member.create(f"{PATH}shares/", member=None, access="write", conversations=False)

    assert team.teammate.api.get(f"/api/v1/{PATH}conversations/").json()["results"] == []
    assert team.teammate.api.get(f"/api/v1/conversations/{chat}/").status_code == 404


@pytest.mark.one_process
def test_the_admin_shows_a_session_and_searches_by_it(team):
    team.member.create("conversations/", session_id=TICKET)
    team.member.create("conversations/", session_id="another")
    browser = team.admin.browser()

    page = browser.get("/admin/chat/conversation/", {"q": TICKET})
    log = browser.get("/admin/audit/entry/", {"q": TICKET})

    assert [row.session_key for row in page.context["cl"].result_list] == [TICKET]
    assert f">{TICKET}</td>" in page.text
    assert [row.action for row in log.context["cl"].result_list] == ["session.attached", "session.created"]


def test_one_socket_follows_a_session_and_its_frames_fit_the_schema(api, model, writer, share, server):
    server.offer("refund")
    first = api.conversation(title="First", session_id=TICKET)
    shared = share(PATH)
    private = writer.conversation(session_id=TICKET)
    with api.session_socket(TICKET) as own, writer.session_socket(TICKET) as socket:
        own.until("ready")
        socket.until("ready")
        assert (set(own.positions), set(socket.positions)) == ({first}, {first, private})

        chat = Tooled(api, model, server, approval="ask", conversation={"session_id": TICKET})
        chat.start("refund")
        assert socket.until("turn.awaiting_approval")["conversation"] == chat.id
        model.queue(Say("It is refunded."))
        commands = [{"type": "approve"}, {"type": "approve", "conversation": chat.id}]
        socket.send(**commands[0])
        assert "conversation" in socket.until("error")["fields"]
        socket.send(**commands[1])
        own.until("turn.ended")
        socket.until("turn.ended")
        assert own.text() == socket.text() == "It is refunded."

        writer.post(f"{PATH}reports/", summary="Refunded.", status="done")
        assert own.until("session.updated")["data"]["status"] == "done"
        assert own.until("session.reported")["data"]["summary"] == "Refunded."
        api.post(f"{chat.path}archive/")
        assert socket.until("conversation.left")["conversation"] == chat.id
        api.delete(f"conversations/{first}/")
        assert socket.until("conversation.left")["conversation"] == first

        api.delete(f"{PATH}shares/{shared['id']}/")
        with pytest.raises(ConnectionClosed) as closed:
            socket.until("never")
    assert closed.value.rcvd.code == 4404

    schema = api.get("schema/frames/")
    Draft202012Validator.check_schema(schema)
    frames, command = (
        Draft202012Validator({"$defs": schema["$defs"], "$ref": f"#/$defs/{name}"})
        for name in ("SessionFrame", "SessionCommand")
    )
    for frame in own.frames + socket.frames:
        frames.validate(frame)
    assert [command.is_valid(each) for each in commands] == [False, True]
    assert not frames.is_valid({"type": "turn.ended", "seq": 1, "conversation": first, "data": {}})


def test_a_sessions_socket_resumes_each_conversation(api):
    known = api.conversation(title="Known", session_id=TICKET)
    api.post(f"conversations/{known}/messages/", role="user", content="Seen")
    seq = api.get(f"conversations/{known}/")["event_seq"]
    new = api.conversation(title="New", session_id=TICKET)
    for id in (known, new):
        api.post(f"conversations/{id}/messages/", role="user", content="Missed")

    with api.session_socket(TICKET, f"?after={known}:{seq}") as socket:
        socket.until("ready")

    said = [each for each in socket.frames if each["type"] == "message.created"]
    assert sorted((each["conversation"], each["data"]["content"]) for each in said) == sorted(
        [(known, "Missed"), (new, "Missed")]
    )


@pytest.mark.one_process
def test_an_admins_reason_for_archiving_is_shown_to_no_member(team):
    from archive.services import archive_conversation

    chat = team.member.create("conversations/", session_id=TICKET)["id"]
    team.member.create(f"{PATH}shares/", member=None)
    with team.admin.scope():
        archive = archive_conversation(actor=team.admin.actor, conversation_id=chat, reason="A complaint")

    shown = [each.api.get(f"/api/v1/archives/{archive.id}/").json() for each in (team.member, team.teammate)]
    assert [each["reason"] for each in shown] == ["", ""]
