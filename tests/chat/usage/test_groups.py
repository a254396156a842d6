"""A group's quota is one pool, and its usage is what people spent while they were in it."""

import csv
import io
from datetime import UTC, datetime

import pytest

from chat.usage.allowance import allowance_of
from chat.usage.low_quota import warn_if_low
from tests.archive.erasure import test_erasing as erasing
from tests.chat.usage.spending import spend, travel
from tests.chat.usage.test_quotas import allowance, limit, send


@pytest.fixture
def groups(team):
    """The member is in both."""
    people = {"=Sales": [team.member, team.teammate], "Support": [team.member]}
    return [
        team.admin.create("groups/", name=name, members=[each.principal.id for each in members])["id"]
        for name, members in people.items()
    ]


@pytest.fixture
def shared(team, monkeypatch):
    travel(monkeypatch, datetime(2028, 12, 31, 23, tzinfo=UTC))
    return team.admin.profile(shared=True, input_price="1000")


def test_every_pool_applies_besides_a_members_own_quota(team, groups, shared):
    sales, support = groups
    assert limit(team, sales, tokens=1000)["group"] == sales
    limit(team, support, cost="0.5")
    limit(team, team.member.principal.id, tokens=5000)
    spend(team.member, shared, 100)
    spend(team.teammate, shared, 800)
    spend(team.owner, shared, 9000)
    limits = [(each["subject"], each["group"], each["used"]) for each in allowance(team.member)["limits"]]
    assert limits == [("group", sales, "900"), ("group", support, "0.1"), ("member", None, "100")]
    with team.member.scope():
        warn_if_low(team.member.principal.id)
    for person in (team.member, team.admin):
        [notice] = person.api.get("/api/v1/notifications/?kind=quota.low").json()["results"]
        assert notice["text"] == "The monthly quota of the group “=Sales” is 90% used."

    spend(team.teammate, shared, 100)

    refused = send(team.member).json()
    assert refused["code"] == "quota_exceeded"
    assert refused["message"].startswith(
        "The monthly quota of 1,000 tokens for your group “=Sales” is used up"
    )
    assert send(team.owner).status_code == 202
    assert team.outsider.api.patch(f"/api/v1/quotas/{sales}/", {"tokens": 1}).status_code == 404
    team.admin.api.delete(f"/api/v1/groups/{sales}/")
    assert send(team.member).status_code == 202
    assert sales not in team.admin.api.get("/api/v1/quotas/").text


def test_it_takes_one_query_with_no_quota_and_two_with_any_number(team, groups, django_assert_num_queries):
    for id in groups:
        limit(team, id, tokens=1000, cost="1")
    for person, queries in ((team.owner, 1), (team.member, 2)):
        with person.scope(), django_assert_num_queries(queries):
            allowance_of(person.principal.id)


def test_usage_counts_a_member_in_each_of_their_groups(team, groups, shared):
    for person, tokens in ((team.member, 1), (team.teammate, 20), (team.owner, 300)):
        spend(person, shared, tokens)

    def report(person, **query):
        found = person.api.get("/api/v1/usage/", query).json()
        return found["total"]["prompt_tokens"], {
            each["name"]: each["prompt_tokens"] for each in found["groups"]
        }

    assert report(team.auditor) == (321, {"=Sales": 21, "Support": 1})
    assert report(team.auditor, group=groups[0]) == (21, {"=Sales": 21})
    assert report(team.member) == (1, {})
    text = team.auditor.api.get("/api/v1/usage/export/?by=group").content.decode("utf-8-sig")
    lines = [(row["group"], row["prompt_tokens"]) for row in csv.DictReader(io.StringIO(text))]
    assert lines == [("", "300"), ("'=Sales", "21"), ("Support", "1")]
    for path in (f"usage/?group={groups[0]}", "usage/export/?by=group"):
        assert team.member.api.get(f"/api/v1/{path}").status_code == 403
    assert team.outsider.api.get("/api/v1/usage/", {"group": groups[0]}).status_code == 400


@erasing.committing
def test_calls_stay_with_the_group_in_which_they_were_made(
    team, groups, shared, monkeypatch, settings, tmp_path
):
    settings.XSESSION_REQUESTS_PER_MINUTE = 0
    sales, support = groups
    mover, leaver = team.teammate.principal.id, team.member.principal.id
    for id in groups:
        limit(team, id, tokens=10_000)
        team.admin.create(f"groups/{id}/members/", member=team.owner.principal.id)

    def figures():
        report = team.auditor.api.get("/api/v1/usage/").json()["groups"]
        pools = {each["group_name"]: int(each["used"]) for each in allowance(team.owner)["limits"]}
        assert {each["name"]: each["prompt_tokens"] for each in report} == pools
        return pools

    def on(day):
        travel(monkeypatch, datetime(2029, 1, day, 12, tzinfo=UTC))

    on(1)
    spend(team.member, shared, 1)
    spend(team.teammate, shared, 20)
    on(2)
    team.admin.api.delete(f"/api/v1/groups/{sales}/members/{mover}/")
    team.admin.create(f"groups/{support}/members/", member=mover)
    assert figures() == {"=Sales": 21, "Support": 1}
    on(3)
    spend(team.teammate, shared, 300)
    team.admin.api.delete(f"/api/v1/members/{leaver}/")
    assert figures() == {"=Sales": 21, "Support": 301}
    erasing.erase(team.admin, team.teammate)
    erasing.finish(team.admin)
    assert figures() == {"=Sales": 21, "Support": 301}
    assert team.auditor.api.get("/api/v1/usage/", {"group": support}).json()["total"]["prompt_tokens"] == 301

    travel(monkeypatch, datetime(2029, 2, 1, tzinfo=UTC))
    assert {each["used"] for each in allowance(team.owner)["limits"]} == {"0"}
