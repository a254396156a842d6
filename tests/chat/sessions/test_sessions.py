import pytest

from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until

SESSIONS, CONVERSATIONS = "/api/v1/sessions/", "/api/v1/conversations/"
NULLABLE = {"anyOf": [{"type": "string"}, {"type": "null"}]}


def ids(person, path):
    return [row["id"] for row in person.api.get(path).json()["results"]]


def test_a_member_it_is_shared_with_reads_attaches_and_reports_and_sees_the_creators_conversations(team):
    id = team.member.create("sessions/", label="Release", objective="Ship it")["id"]
    mine = team.member.create("conversations/", session_id=id)["id"]
    team.member.create("conversations/")
    assert (ids(team.teammate, SESSIONS), ids(team.admin, SESSIONS)) == ([], [])
    team.member.create(f"sessions/{id}/shares/", member=None, access="write")

    theirs = team.teammate.create("conversations/", session_id=id)["id"]
    team.teammate.api.patch(f"{SESSIONS}{id}/", {"status": " Completed", "progress": {"summary": "Done"}})

    seen = team.member.api.get(f"{SESSIONS}{id}/").json()
    assert (seen["label"], seen["status"], seen["progress"]) == ("Release", "completed", {"summary": "Done"})
    assert ids(team.teammate, SESSIONS) == [id]
    for person, own in ((team.member, [mine]), (team.teammate, [theirs]), (team.admin, [])):
        assert ids(person, f"{CONVERSATIONS}?session_id={id}") == own
        assert set(ids(person, f"{SESSIONS}{id}/conversations/")) == {mine, *own}


def test_attaching_registers_an_unknown_id_and_tenants_never_collide(team):
    assert team.member.create("conversations/", session_id=" `Job:1.a`\n")["session_id"] == "Job:1.a"

    assert team.outsider.api.get(f"{SESSIONS}Job:1.a/").status_code == 404
    team.outsider.create("sessions/", id="Job:1.a", label="Theirs")
    assert team.member.api.get(f"{SESSIONS}Job:1.a/").json()["label"] == ""
    assert team.member.api.post(SESSIONS, {"id": "Job:1.a"}).json()["code"] == "session_exists"
    kept = team.member.create("conversations/", session_id="Job:1.a")["id"]
    assert team.outsider.api.delete(f"{SESSIONS}Job:1.a/").status_code == 204
    assert team.member.api.get(f"{CONVERSATIONS}{kept}/").json()["session_id"] == "Job:1.a"


def test_detaching_keeps_the_session_and_deleting_it_keeps_the_conversations(team):
    first, second = (team.member.create("conversations/", session_id="work")["id"] for _ in range(2))

    assert (
        team.member.api.patch(f"{CONVERSATIONS}{first}/", {"session_id": None}).json()["session_id"] is None
    )
    assert ids(team.member, f"{SESSIONS}work/conversations/") == [second]
    assert team.member.api.delete(f"{SESSIONS}work/").status_code == 204

    assert team.member.api.get(f"{CONVERSATIONS}{second}/").json()["session_id"] is None
    assert team.member.api.get(f"{SESSIONS}work/").status_code == 404


@pytest.mark.parametrize(
    "body",
    [
        *({"id": id} for id in ("a b", "a/b", "..", "x" * 201, "a\0b", "a\nb", ["a"])),
        *({"progress": value} for value in ("x" * 70_000, {"a": "\0"}, [1], None)),
        {"status": ""},
    ],
    ids=lambda body: repr(body)[:30],
)
def test_bad_input_names_its_field(team, body):
    assert team.member.api.post(SESSIONS, body).json()["fields"].keys() == body.keys()


def test_archiving_and_deleting_a_conversation_leave_the_session(api):
    before = api.post("sessions/", id="work", progress="half")
    archived, deleted = (api.conversation(session_id="work") for _ in range(2))
    assert api.post(f"conversations/{archived}/fork/")["session_id"] == "work"

    archive = api.post(f"conversations/{archived}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    api.delete(f"conversations/{deleted}/")

    assert api.get("sessions/work/") == before
    assert [each["status"] for each in api.all("sessions/work/conversations/")] == ["active", "archived"]


def test_the_id_is_filled_in_and_hidden_from_the_model(api, model):
    def offer(name, schema, required=()):
        properties = {"logical_session_id": schema, "n": {"type": "integer"}}
        server.offer(name, lambda **arguments: "ok", properties=properties, required=required)

    with CountingServer() as server:
        offer("nullable", NULLABLE, ["n", "logical_session_id"])
        offer("optional", {"type": "string"})
        offer("needing", {"type": "string"}, ["logical_session_id"])
        chat = Tooled(api, model, server)
        calls = [(name, {"n": 1, "logical_session_id": "made-up"}) for name in server.handlers]

        assert "needs a logical session" in chat.run(*calls)[2]
        assert server.calls == [("nullable", {"n": 1, "logical_session_id": None}), ("optional", {"n": 1})]
        api.patch(chat.path, session_id="work-7")
        chat.run(*calls)

    assert [arguments["logical_session_id"] for _, arguments in server.calls[2:]] == ["work-7"] * 3
    assert "logical_session_id" not in str(chat.offered())
    assert chat.offered()["nullable"]["parameters"]["required"] == ["n"]
    assert "work-7" in chat.request.messages[0]["content"]


def test_a_server_reports_on_a_session_that_it_issued(api, model):
    def manage(action, session_id="s_issued"):
        known = session_id == "s_issued"
        data = {"data": {"session_id": session_id, "status": "active"}} if known else {"message": "Unknown"}
        return {"content": [], "structuredContent": data, "isError": not known}

    with CountingServer() as server, CountingServer() as unrelated:
        for counting in (server, unrelated):
            counting.offer("session_manage", manage)
        chat, _ = Tooled(api, model, server), Tooled(api, model, unrelated)
        chat.run(("session_manage", {"action": "start"}))
        api.patch(chat.path, session_id=chat.calls()[0]["session_id"])

        [report] = api.get("sessions/s_issued/remote/")["servers"]
        unknown = api.get(f"tool-servers/{chat.server}/session/", session_id="other")

    assert (report["server"], report["state"]) == (
        chat.server,
        {"session_id": "s_issued", "status": "active"},
    )
    assert (unknown["state"], unknown["message"]) == (None, "Unknown")
    assert unrelated.requests == []
    assert api.get("sessions/s_issued/remote/")["servers"][0]["state"] is None
