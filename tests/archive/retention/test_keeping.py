import pytest
from django.utils import timezone

from archive.retention.models import Review
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS, QUEUE, act, status
from tests.support import moves


@pytest.fixture
def kept(team):
    """An archived conversation's id, and that of its place in the queue."""
    id = desk.archived_chat(team.member)
    with team.admin.scope():
        review = Review.objects.create(tenant_id=team.admin.tenant_id, conversation_id=id)
    act(team.admin, QUEUE, "keep", review.pk, until="2999-01-01")
    return id, review.pk


def test_a_kept_conversation_is_not_deleted_by_any_route(team, kept):
    id, api = kept[0], team.member.api
    [archive] = api.get("/api/v1/archives/").json()["results"]
    refusals = [api.delete(f"/api/v1/archives/{archive['id']}/"), api.delete(f"/api/v1/conversations/{id}/")]
    assert "until 2999-01-01" in act(team.owner, CONVERSATIONS, "delete", id)

    team.member.create(f"archives/{archive['id']}/restore/")
    moves.run_jobs()
    refusals.append(api.delete(f"/api/v1/conversations/{id}/"))
    api.post("/api/v1/conversations/bulk/", {"action": "delete", "ids": [id]})

    assert {(each.status_code, each.json()["code"], each.json()["until"]) for each in refusals} == {
        (409, "kept", "2999-01-01")
    }
    assert status(team.member, id) == "active"
    assert [action for _, action in desk.trail(team.auditor, id)].count("conversation.deletion_blocked") == 5


@pytest.mark.parametrize("end", ["the day comes", "an admin stops keeping it"])
def test_it_can_be_deleted_afterwards(team, kept, end):
    if end == "the day comes":
        with team.admin.scope():
            Review.objects.update(keep_until=timezone.localdate())
    else:
        chosen = {
            "action": "stop_keeping",
            "_selected_action": kept[1],
            "confirmed": "yes",
            "reason": "Settled",
        }
        team.admin.browser().post(f"/admin/{QUEUE}/?state=kept", chosen, format="multipart")
    assert team.member.api.delete(f"/api/v1/conversations/{kept[0]}/").status_code == 204
