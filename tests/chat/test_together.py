import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.model import ANSWER, Say
from tests.support.tooling import audit_rows
from tests.xsession.access.test_socket import opens


def test_a_teammate_watches_and_forks_until_the_share_is_revoked(api, stack, model):
    reader, other = (stack.client("member", tenant=api.tenant) for _ in range(2))
    reader.profile(model, name="Theirs")
    conversation = api.conversation(title="Plan", session_id="job-1")
    path = f"conversations/{conversation}/"
    api.say(conversation, "A first try")
    api.ended(api.post(f"messages/{api.messages(conversation)[0]['id']}/edit/", content="Second"))
    share = api.post(path + "shares/", member=reader.get("me/")["id"])

    assert [row["id"] for row in reader.all("conversations/", shared="true")] == [conversation]
    assert (reader.all("conversations/"), other.all("conversations/", shared="true")) == ([], [])
    assert not opens(other, conversation)
    for method, route in [
        ("POST", "turns/"),
        ("PATCH", ""),
        ("DELETE", ""),
        ("GET", "journal/"),
        ("GET", "shares/"),
        ("GET", "request/"),
    ]:
        body = {"content": "Mine"} if route == "turns/" else {}
        assert reader.request(method, path + route, json=body).status_code == 404, route
    assert reader.request("POST", path + "fork/", json={"through_seq": 1}).status_code == 400

    with reader.socket(conversation) as socket:
        socket.until("ready")
        model.queue(held := Say("one two three", pause_after=2))
        api.start(conversation, "Count")
        socket.until_text("one two ")
        socket.send(type="stop")
        assert socket.until("error")["code"] == "not_found"
        held.release()
        socket.until("turn.ended")
        fork = reader.post(path + "fork/")
        api.delete(f"{path}shares/{share['id']}/")
        with pytest.raises(ConnectionClosed):
            socket.until("never")

    assert reader.request("GET", path + "messages/").status_code == 404
    assert (fork["session_id"], fork["profile"]) == (None, reader.all("profiles/")[0]["id"])
    assert reader.say(fork["id"], "Go on")["status"] == "completed"
    assert [m["content"] for m in reader.messages(fork["id"])][:4] == [
        "Second",
        ANSWER,
        "Count",
        "one two three",
    ]
    assert {"conversation.shared", "conversation.unshared"} <= {
        action for action, _ in audit_rows(stack, api)
    }


def test_a_project_gives_its_prompt_rules_and_files(api, model):
    project = api.post(
        "projects/", name="Flat", system_prompt="You advise tenants.", rules=["Answer in French."]
    )["id"]
    api.call("POST", f"projects/{project}/files/", files={"file": ("lease.txt", b"Rent is 900.")})
    conversation = api.conversation(title="Rent", project=project, system_prompt="Be brief.")
    api.say(conversation, "How much?")
    system = model.of("turn")[-1].messages[0]["content"]
    assert all(
        part in system for part in ("You advise tenants.", "Answer in French.", "Rent is 900.", "Be brief.")
    )
    assert [row["id"] for row in api.all("conversations/", project=project)] == [conversation]

    api.patch(f"projects/{project}/", system_prompt="7 " * 20_000)
    assert (
        api.request("POST", f"conversations/{conversation}/turns/", json={"content": "Hi"}).json()["code"]
        == "system_prompt_too_large"
    )
    api.delete(f"projects/{project}/")
    api.say(conversation, "And now?")
    assert model.of("turn")[-1].messages[0]["content"] == "Be brief."


def test_a_bulk_change_reports_each_refusal(team):
    mine = [team.member.create("conversations/")["id"] for _ in range(2)]
    theirs = team.teammate.create("conversations/", pinned=True)["id"]
    project = team.member.create("projects/", name="P")["id"]

    moved = team.member.create("conversations/bulk/", action=" Move", ids=[*mine, theirs], project=project)
    assert (moved["done"], [(each["id"], each["code"]) for each in moved["failed"]]) == (
        mine,
        [(theirs, "not_found")],
    )
    assert (
        team.teammate.create("conversations/bulk/", action="move", ids=[theirs], project=project)["done"]
        == []
    )
    assert team.member.create("conversations/bulk/", action="archive", ids=mine[:1])["done"] == mine[:1]
    assert team.member.create("conversations/bulk/", action="delete", ids=mine[1:])["done"] == mine[1:]
    assert team.member.api.get("/api/v1/conversations/").json()["results"] == []
    assert len(team.teammate.api.get("/api/v1/conversations/?pinned=true").json()["results"]) == 1


def test_another_model_answers_once_with_its_own_fields(api, model):
    conversation = api.conversation(title="Compare")
    other = api.profile(
        model,
        name="Large",
        model="scripted-large",
        temperature=0,
        reasoning_effort=" High",
        extra_fields={"top_k": 3},
    )
    api.say(conversation, "Hi")
    model.queue(Say(calls=[("nothing", {})]), "Greetings.")
    first = api.messages(conversation)[-1]["id"]
    api.ended(api.post(f"messages/{first}/regenerate/", profile=other["id"]))

    answers = api.get(f"messages/{first}/answers/")["answers"]
    assert [(each["model"], each["content"]) for each in answers] == [
        ("scripted", ANSWER),
        ("scripted-large", "Greetings."),
    ]
    assert {"temperature": 0, "reasoning_effort": "high", "top_k": 3}.items() <= model.of("turn")[
        -1
    ].body.items()
    assert api.get(f"conversations/{conversation}/")["profile"] != other["id"]
    assert (
        api.request("PATCH", f"profiles/{other['id']}/", json={"extra_fields": {"messages": []}}).status_code
        == 400
    )


def test_a_shared_prompt_is_listed_for_all_and_changed_by_its_owner(team):
    team.member.create("prompts/", name="Private", text="a")
    shared = team.member.create("prompts/", name="Review", text="Review this: ", shared=True)
    [seen] = team.teammate.api.get("/api/v1/prompts/").json()["results"]
    assert (seen["text"], seen["editable"]) == ("Review this: ", False)
    assert team.teammate.api.delete(f"/api/v1/prompts/{shared['id']}/").status_code == 403
    assert team.admin.api.delete(f"/api/v1/prompts/{shared['id']}/").status_code == 204
