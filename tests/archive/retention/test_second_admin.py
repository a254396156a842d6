import pytest

from archive.retention.models import Safeguard
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS, QUEUE, act, status
from tests.support import moves

RULE = "retention/safeguard"
WAITING = "1 waiting in the review queue for a second admin's approval."


@pytest.fixture
def team(team):
    assert desk.submit(team.owner, RULE, reason="Policy 12").status_code == 302
    return team


def test_it_takes_two_different_admins(team):
    id = desk.archived_chat(team.member)
    assert [act(team.admin, CONVERSATIONS, "delete", id) for _ in range(2)] == [WAITING] * 2
    assert team.member.api.delete(f"/api/v1/conversations/{id}/").status_code == 409
    assert status(team.admin, id) == "archived"
    [request] = desk.listed(team.owner, QUEUE, state="approval")
    assert act(team.owner, QUEUE, "delete", request.pk) == "1 deleted."
    assert status(team.admin, id) is None
    assert desk.trail(team.auditor, id)[-3:] == [
        ("admin", "conversation.deletion_requested"),
        ("owner", "conversation.deletion_approved"),
        ("owner", "conversation.deleted"),
    ]


@pytest.mark.parametrize("role", ["member", "admin"])
def test_an_owners_delete_is_a_request_that_someone_else_approves(team, role):
    person = getattr(team, role)
    id = desk.archived_chat(person)
    [archive] = person.api.get("/api/v1/archives/").json()["results"]
    for _ in range(2):
        refused = person.api.delete(f"/api/v1/archives/{archive['id']}/")
        assert (refused.status_code, refused.json()["code"]) == (409, "approval_required")
    [request] = desk.listed(team.owner, QUEUE)
    assert act(team.owner, QUEUE, "delete", request.pk) == "1 deleted."
    assert status(person, id) is None


@pytest.mark.parametrize("since", ["kept", "restored", "written in"])
def test_a_request_lapses(team, since):
    id = (desk.archived_chat if since == "restored" else desk.chat)(team.member)
    act(team.admin, CONVERSATIONS, "delete", id)
    if since == "kept":
        act(team.owner, QUEUE, "keep", desk.listed(team.owner, QUEUE)[0].pk, until="2999-01-01")
    elif since == "restored":
        [archive] = team.member.api.get("/api/v1/archives/").json()["results"]
        team.member.create(f"archives/{archive['id']}/restore/")
        moves.run_jobs()
    else:
        team.member.create(f"conversations/{id}/messages/", role="assistant", content="More")
    assert desk.listed(team.owner, QUEUE, state="approval") == []
    assert act(team.owner, CONVERSATIONS, "delete", id) == WAITING
    assert status(team.member, id) == "active"


def test_a_hold_outranks_an_approval(team):
    id = desk.chat(team.member)
    act(team.admin, CONVERSATIONS, "delete", id)
    act(team.admin, CONVERSATIONS, "hold", id)
    assert "legal hold" in act(team.owner, CONVERSATIONS, "delete", id)
    assert status(team.member, id) == "active"


def test_ending_the_rule_takes_two_admins(team):
    def in_force_after(person, **button):
        desk.submit(person, RULE, reason="Why", **button)
        with person.scope():
            return Safeguard.objects.get().second_admin

    assert in_force_after(team.admin, end="")
    assert in_force_after(team.admin, end="")
    assert in_force_after(team.owner)
    assert in_force_after(team.owner, end="")
    assert not in_force_after(team.admin, end="")


def test_a_tenant_with_one_admin_cannot_require_two(team):
    assert "only one admin" in desk.submit(team.outsider, RULE, reason="Why").text
