"""Giving a conversation to another member."""

import json

import pytest

from tests.support.waiting import wait_until


def test_a_conversation_changes_hands_and_leaves_what_is_private(api, model, writer):
    project = api.post("projects/", name="Plans", system_prompt="The merger is called Bluebird.")["id"]
    chat = api.conversation(title="Kestrels", project=project, session_id="key-5f2a91", memory="personal")
    path = f"conversations/{chat}/"
    file = api.call("POST", f"{path}attachments/", files={"file": ("prey.txt", b"They hunt voles.")})["id"]
    api.ended(api.post(f"{path}turns/", content="Kestrels hover. We work in key-5f2a91.", attachments=[file]))
    theirs = writer.profile(model, name="Wren's")["id"]

    api.post(f"{path}offer/", member=writer.id)
    assert (writer.get(path)["owner"], writer.get(path)["writable"]) == (api.id, False)
    with writer.socket(chat) as socket:
        socket.until("ready")
        writer.post(f"{path}accept/")
        while socket.until("conversation.updated")["data"]["owner"] != writer.id:
            pass

    taken = writer.get(path)
    assert (taken["project"], taken["session_id"], taken["memory"]) == (None, None, "conversation")
    assert api.request("GET", path).status_code == 404
    assert "key-5f2a91" not in writer.request("GET", f"{path}journal/").text
    assert [each["author"] for each in writer.messages(chat)] == [api.id, None]
    wait_until(lambda: writer.all("search/", q="hover") and writer.all("search/", q="voles"), "the new index")
    assert api.all("search/", q="hover") == api.all("search/", q="voles") == []

    assert (
        writer.ended(writer.post(f"{path}turns/", content="Go on.", profile=theirs))["status"] == "completed"
    )
    told = model.of("turn")[-1]
    assert f"[Written in this chat by {api.email}]\n" in told.text
    assert "Bluebird" not in json.dumps(told.body)
    assert api.all("audit/", action="conversation.given")[0]["details"] == {"giver": api.id}


@pytest.mark.one_process
def test_an_offer_is_told_once_and_can_be_declined(team):
    from chat.models import Notification

    path = f"conversations/{team.member.create('conversations/')['id']}/"
    for _ in range(2):
        team.member.create(f"{path}offer/", member=team.teammate.principal.id)
    with team.member.scope():
        [told] = Notification.objects.filter(read_at=None)
    assert told.recipient == team.teammate.principal

    assert team.teammate.api.delete(f"/api/v1/{path}offer/").status_code == 204

    assert team.teammate.api.post(f"/api/v1/{path}accept/").status_code == 404
    assert team.teammate.api.get(f"/api/v1/{path}").status_code == 404
    assert team.member.api.get(f"/api/v1/{path}").json()["offered_to"] is None
    with team.member.scope():
        assert not Notification.objects.filter(read_at=None)


@pytest.mark.one_process
def test_a_held_members_conversation_stays_theirs(team):
    from archive.holds.holds import place_hold

    path = f"conversations/{team.member.create('conversations/')['id']}/"
    team.member.create(f"{path}offer/", member=team.teammate.principal.id)
    with team.admin.scope():
        place_hold(actor=team.admin.actor, member_id=team.member.principal.id, reason="A dispute")

    assert team.teammate.api.post(f"/api/v1/{path}accept/").json()["code"] == "legal_hold"


@pytest.mark.one_process
def test_a_comment_that_a_reader_sent_does_not_send_the_chat_once_it_is_theirs(api, writer):
    path = f"conversations/{api.conversation()}/"
    answer = api.post(f"{path}messages/", role="assistant", content="On Mars.")["id"]
    api.post(f"{path}offer/", member=writer.id)
    for person in (api, writer):
        person.call("PUT", f"ratings/{answer}/", {"value": "down", "send_text": True})
    writer.post(f"{path}accept/")
    wait_until(lambda: writer.get(path)["owner"] == writer.id, "the handover")
    assert [(row["member"], row["answer"]) for row in api.all("ratings/sent/")] == [(api.id, None)]


@pytest.mark.one_process
def test_a_conversation_is_not_handed_to_someone_who_was_removed_after_accepting(team):
    from chat.jobs import leases
    from chat.models import Job

    path = f"conversations/{team.member.create('conversations/', session_id='key-5f2a91')['id']}/"
    team.member.create(f"{path}messages/", role="user", content="We work in key-5f2a91.")
    team.member.create(f"{path}offer/", member=team.teammate.principal.id)
    assert team.teammate.api.post(f"/api/v1/{path}accept/").status_code == 202
    assert team.admin.api.delete(f"/api/v1/members/{team.teammate.principal.id}/").status_code == 204

    with team.member.scope():
        _, steps = leases.claim(Job.objects.get(kind="handover").id)
        list(steps)
        assert not Job.objects.filter(kind="handover")

    assert team.member.api.get(f"/api/v1/{path}").json()["offered_to"] is None
    [kept] = team.member.api.get(f"/api/v1/{path}messages/").json()["results"]
    assert kept["content"] == "We work in key-5f2a91."
