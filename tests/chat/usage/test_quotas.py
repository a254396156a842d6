from datetime import UTC, datetime

import pytest

from chat.usage.allowance import require_allowance
from tests.chat.usage.spending import spend, travel


@pytest.fixture
def profile(team, monkeypatch):
    travel(monkeypatch, datetime(2028, 12, 31, 23, tzinfo=UTC))
    return team.admin.profile(shared=True, input_price="1000")


def limit(team, subject, **limits):
    response = team.admin.api.patch(f"/api/v1/quotas/{subject}/", limits)
    assert response.status_code == 200, response.content
    return response.json()


def allowance(person):
    return person.api.get("/api/v1/usage/allowance/").json()


def send(person):
    conversation = person.create("conversations/")["id"]
    response = person.api.post(f"/api/v1/conversations/{conversation}/turns/", {"content": "Hello"})
    stored = person.api.get(f"/api/v1/conversations/{conversation}/messages/").json()["results"]
    assert len(stored) == (response.status_code == 202)
    return response


def test_a_warning_comes_first_then_a_refusal_that_says_when_it_resets(team, profile, monkeypatch):
    limit(team, "members", tokens=1000)
    spend(team.member, profile, 700, 99)
    assert (allowance(team.member)["state"], allowance(team.member)["message"]) == ("ok", "")

    spend(team.member, profile, 1)
    assert allowance(team.member)["message"] == (
        "Your monthly quota of 1,000 tokens is 80% used. It resets on 1 January 2029 at 00:00 UTC."
    )
    spend(team.member, profile, 199)
    assert send(team.member).status_code == 202

    spend(team.member, profile, 1)
    refused = send(team.member)
    assert (refused.status_code, refused["Retry-After"]) == (429, "3600")
    assert refused.json() == {
        "code": "quota_exceeded",
        "message": "Your monthly quota of 1,000 tokens is used up. It resets on 1 January 2029 at 00:00 UTC, "
        "or an admin can raise it.",
        "resets_at": "2029-01-01T00:00:00Z",
    }
    assert send(team.teammate).status_code == 202

    travel(monkeypatch, datetime(2029, 1, 1, tzinfo=UTC))
    assert send(team.member).status_code == 202
    assert allowance(team.member)["resets_at"] == "2029-02-01T00:00:00Z"


def test_a_tenants_cost_quota_counts_all_of_its_members_and_no_one_else(team, profile):
    assert limit(team, " Tenant", cost="$1.50") == {
        "id": "tenant",
        "group": None,
        "tokens": None,
        "cost": "1.5",
    }
    spend(team.outsider, team.outsider.profile(input_price="1000"), 5000)
    spend(team.member, profile, 1000)
    assert allowance(team.owner)["limits"] == [
        {"subject": "tenant", "measure": "cost", "limit": "1.5", "used": "1", "percent": 66}
        | {"group": None, "group_name": ""}
    ]
    spend(team.teammate, profile, 500)
    assert "Your team's monthly quota of 1.5 USD is used up" in send(team.owner).json()["message"]
    assert send(team.outsider).status_code == 202


def test_a_members_own_quota_replaces_the_default_but_not_the_tenants(team, profile):
    own = str(team.member.principal.id)
    limit(team, "members", tokens=0)
    limit(team, own.upper(), tokens=None)
    assert [send(person).status_code for person in (team.member, team.teammate)] == [202, 429]
    limit(team, "tenant", tokens=0)
    assert send(team.member).status_code == 429
    limit(team, "tenant", tokens=None)
    team.admin.api.delete(f"/api/v1/quotas/{own}/")
    assert send(team.member).status_code == 429
    assert [row["id"] for row in team.auditor.api.get("/api/v1/quotas/").json()["results"]] == [
        "tenant",
        "members",
    ]


def test_each_change_is_audited_once(team):
    limit(team, "members", tokens=5)
    limit(team, "members", tokens=5)
    limit(team, "members", cost=2)
    for _ in range(2):
        team.admin.api.delete("/api/v1/quotas/members/")
    rows = team.auditor.api.get("/api/v1/audit/?action=quota").json()["results"][::-1]
    first, second = {"tokens": 5, "cost": None}, {"tokens": 5, "cost": "2"}
    assert [(row["action"], row["details"]["before"], row["details"].get("after")) for row in rows] == [
        ("quota.changed", None, first),
        ("quota.changed", first, second),
        ("quota.removed", second, None),
    ]
    assert {(row["actor"], row["details"]["subject"]) for row in rows} == {(team.admin.email, "members")}


def test_a_bad_quota_is_refused(team):
    for bad in ({"tokens": -1}, {"tokens": 10**30}, {"cost": "1e12"}, {"cost": "lots"}):
        assert team.admin.api.patch("/api/v1/quotas/tenant/", bad).json()["fields"].keys() == bad.keys()
    assert team.admin.api.patch("/api/v1/quotas/everyone/", {}).status_code == 404


def test_the_check_reads_no_history(team, profile, django_assert_num_queries):
    with team.member.scope(), django_assert_num_queries(1):
        require_allowance(team.member.principal.id)
    limit(team, "tenant", tokens=100)
    for _ in range(20):
        spend(team.member, profile, 1)
    with team.member.scope(), django_assert_num_queries(2) as queries:
        assert require_allowance(team.member.principal.id).limits[0].used == 20
    assert not any("modelcall" in query["sql"] for query in queries)
