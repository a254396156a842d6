from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db.models import F
from django.utils import timezone

from archive.holds.deletion_requests import tell_of_lapses
from archive.retention.models import Hold, Review, Safeguard
from profiles.tenants.models import Sponsorship
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS, HOLDS, QUEUE, act, status
from tests.profiles.tenants.test_links import REAL, reset_link, use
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
        with team.owner.scope():
            Review.objects.update(keep_until=timezone.localdate())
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


def signed_in(browser):
    return SimpleNamespace(browser=lambda: browser)


def invited(by, email):
    link = by.browser().post("/api/v1/invitations/", {"email": email, "role": "admin"}).json()["link"]
    return signed_in(use(link, REAL))


@pytest.mark.parametrize("how", ["invited", "reset", "asks first", "invited by the invited", "both invited"])
def test_for_seven_days_an_account_that_an_admin_could_hold_is_not_their_second(team, how):
    id, first = desk.chat(team.member), team.owner
    if how == "reset":
        second = signed_in(use(reset_link(team.owner, team.admin.principal.id), REAL))
    else:
        second = invited(team.owner, "second@example.com")
    if how == "asks first":
        first, second = second, first
    elif how == "invited by the invited":
        second = invited(second, "third@example.com")
    elif how == "both invited":
        first = invited(team.owner, "third@example.com")

    assert act(first, CONVERSATIONS, "delete", id) == WAITING
    assert "within seven days" in act(second, CONVERSATIONS, "delete", id)
    desk.submit(first, RULE, reason="Why", end="")
    assert "within seven days" in desk.submit(second, RULE, reason="Why", end="").text
    assert status(team.member, id) == "active"

    with team.owner.scope():
        Sponsorship.objects.update(created_at=F("created_at") - timedelta(days=7))
    assert "1 deleted." in act(second, CONVERSATIONS, "delete", id)


def test_lifting_a_hold_takes_two(team):
    act(team.admin, CONVERSATIONS, "hold", desk.chat(team.member))
    with team.admin.scope():
        hold = Hold.objects.get().pk

    for _ in range(2):
        assert "still in force" in act(team.admin, HOLDS, "lift", hold)
    assert "within seven days" in act(invited(team.admin, "second@example.com"), HOLDS, "lift", hold)
    assert act(team.owner, HOLDS, "keep", hold) == "1 kept in force."
    assert "still in force" in act(team.owner, HOLDS, "lift", hold)
    assert act(team.admin, HOLDS, "lift", hold) == "1 lifted."
    assert desk.trail(team.auditor, hold)[-3:] == [
        ("owner", "hold.lift_declined"),
        ("owner", "hold.lift_requested"),
        ("admin", "hold.lifted"),
    ]


def test_whoever_asked_is_told_once_that_the_request_lapsed(team):
    id = desk.chat(team.member)
    assert act(team.admin, CONVERSATIONS, "delete", id) == WAITING
    tell_of_lapses()
    team.member.create(f"conversations/{id}/messages/", role="user", content="More")
    for _ in range(2):
        tell_of_lapses()

    [told] = team.admin.api.get("/api/v1/notifications/").json()["results"]
    assert told["text"].startswith("Your request to delete a conversation lapsed")
    assert [action for _, action in desk.trail(team.auditor, id)].count("conversation.deletion_lapsed") == 1


def test_the_last_admin_is_warned_and_the_operator_can_end_the_rule(team, monkeypatch):
    monkeypatch.setattr("xsession.management.base.prepare_database", lambda: None)
    id = desk.chat(team.member)
    assert "With one left" in team.owner.api.get("/api/v1/second-admin/").json()["warning"]
    team.owner.api.delete(f"/api/v1/members/{team.admin.principal.id}/")
    assert "xsession end-second-admin --tenant acme" in team.owner.browser().get(f"/admin/{RULE}/").text

    call_command("end_second_admin", tenant=" Acme ", reason="The other admin left")

    assert desk.trail(team.auditor, team.owner.tenant_id)[-1] == ("command line", "second_admin.ended")
    assert team.owner.api.get("/api/v1/second-admin/").json() == {"enabled": False, "warning": ""}
    assert act(team.owner, CONVERSATIONS, "delete", id) == "1 deleted."
