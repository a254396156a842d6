import pytest

from archive.models import Archive
from archive.policies import transcripts
from chat.models import Message
from profiles import storage
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS
from tests.support import moves


def reads(team):
    return team.auditor.api.get("/api/v1/audit/", {"action": "conversation.read"}).json()["results"]


@pytest.mark.parametrize("archived", [False, True])
def test_reading_needs_a_reason_and_each_page_is_recorded(team, monkeypatch, archived):
    monkeypatch.setattr(transcripts, "PAGE_MESSAGES", 2)
    id = desk.chat(team.member, text="<b>marmalade</b>")
    for role, text in (("assistant", "quince"), ("user", "damson")):
        team.member.create(f"conversations/{id}/messages/", role=role, content=text)
    with team.member.scope():
        Message.objects.filter(seq=1).update(on_path=False)
    if archived:
        moves.archive(team.member, id)
    page = f"{CONVERSATIONS}/{id}/read"
    unexplained = [
        team.auditor.browser().get(f"/admin/{page}/", {"reason": "In a link", "after": 0}),
        team.auditor.browser().get(f"/admin/{CONVERSATIONS}/{id}/change/"),
        desk.submit(team.auditor, page, reason="  ", after=0),
    ]
    assert not any("marmalade" in response.text for response in unexplained)
    assert reads(team) == []

    first = desk.submit(team.auditor, page, reason="Complaint 7", after=0).text
    assert "&lt;b&gt;marmalade" in first
    assert ("quince" in first, "damson" in first, 'name="after" value="2"' in first) == (True, False, True)
    last = desk.submit(team.auditor, page, reason="Complaint 7", after=2).text
    assert ("quince" in last, "damson" in last, "Read on" in last) == (False, True, False)
    assert [(row["actor"], row["object_id"], row["reason"], row["address"]) for row in reads(team)] == [
        (team.auditor.email, id, "Complaint 7", "127.0.0.1")
    ] * 2
    assert b"marmalade" not in team.auditor.api.get("/api/v1/audit/export/").getvalue()


def test_a_lost_file_is_explained_and_its_failed_restore_is_on_the_front_page(team):
    id = desk.archived_chat(team.member)
    with team.member.scope():
        storage.delete(Archive.objects.get().file)
    assert "missing" in desk.submit(team.admin, f"{CONVERSATIONS}/{id}/read", reason="Why", after=0).text
    desk.act(team.admin, CONVERSATIONS, "restore", id)
    assert desk.status(team.admin, id) == "archived"
    front = team.auditor.browser().get("/admin/").context
    assert [(failure.what, str(failure.conversation_id)) for failure in front["failures"]] == [
        ("Restoring", id)
    ]
    assert front["chart"]["totals"] == [("archived", 1), ("restored", 0), ("deleted", 0)]
    assert team.outsider.browser().get("/admin/").context["failures"] == []
