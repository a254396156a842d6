"""Holds and policies over REST."""

from uuid import uuid4

import pytest

from tests.archive.retention import desk

pytestmark = pytest.mark.one_process


def test_a_hold_is_placed_listed_and_lifted_by_two_admins(team):
    chat = desk.chat(team.member)
    hold = team.admin.create("holds/", reason="Case 7", conversation=chat)
    desk.submit(team.owner, "retention/safeguard", reason="Policy 12")

    def lift(person):
        return person.api.post(f"/api/v1/holds/{hold['id']}/lift/", {"reason": "Settled"}).status_code

    def in_force():
        listed = team.auditor.api.get("/api/v1/holds/", {"state": "in_force"}).json()["results"]
        return [each["conversation"] for each in listed]

    assert team.member.api.delete(f"/api/v1/conversations/{chat}/").json()["code"] == "legal_hold"
    assert (lift(team.admin), in_force()) == (202, [chat])
    assert (lift(team.owner), in_force()) == (200, [])
    assert lift(team.owner) == 409


def test_what_makes_no_sense_is_refused(team):
    chat, stranger = desk.chat(team.member), team.outsider.principal.id
    for path, body, status in [
        ("holds", {"reason": " "}, 400),
        ("holds", {"reason": "R", "conversation": chat, "member": team.member.principal.id}, 400),
        ("holds", {"reason": "R", "member_id": team.member.principal.id}, 400),
        ("holds", {"reason": "R", "member": stranger}, 404),
        ("holds", {"reason": "R", "conversation": uuid4()}, 404),
        ("policies", {"name": "N"}, 400),
        ("policies", {"name": "N", "least_age_days": 0}, 400),
        ("policies", {"name": "N", "least_age_days": 1, "member": stranger}, 400),
    ]:
        assert team.admin.api.post(f"/api/v1/{path}/", body).status_code == status, body
    assert team.member.api.delete(f"/api/v1/conversations/{chat}/").status_code == 204
