import csv
import io
from datetime import UTC, datetime

from tests.chat.usage.spending import spend, travel


def report(person, **parameters):
    response = person.api.get("/api/v1/usage/", parameters)
    assert response.status_code == 200, response.content
    return response.json()


def brief(groups):
    return [
        (each["name"], each["prompt_tokens"] + each["completion_tokens"], each["cost"]) for each in groups
    ]


def test_usage_is_added_up_by_member_profile_and_purpose(team):
    priced = team.admin.profile(name="Large", shared=True, input_price="2.5", output_price="10")
    local = team.member.profile(name="Local")
    spend(team.member, priced, 1000, 200)
    spend(team.member, local, 50, 5, purpose="title", estimated=True)
    spend(team.teammate, priced, 4000, 1, purpose="summary")
    spend(team.outsider, team.outsider.profile(), 999)

    whole = report(team.auditor)

    assert whole["total"] == {
        "calls": 3,
        "prompt_tokens": 5050,
        "completion_tokens": 206,
        "cached_tokens": 0,
        "cache_write_tokens": 0,
        "reasoning_tokens": 0,
        "estimated_tokens": 55,
        "unpriced_tokens": 55,
        "cost": "0.01451",
    }
    assert brief(whole["members"]) == [
        (team.teammate.email, 4001, "0.01001"),
        (team.member.email, 1255, "0.0045"),
    ]
    assert brief(whole["profiles"]) == [("Large", 5201, "0.01451"), ("Local", 55, "0")]
    assert brief(whole["purposes"]) == [
        ("summary", 4001, "0.01001"),
        ("turn", 1200, "0.0045"),
        ("title", 55, "0"),
    ]
    assert report(team.member) == report(team.admin, member=team.member.principal.id)
    assert report(team.member)["total"]["calls"] == 2
    assert report(team.outsider, member=team.member.principal.id)["total"]["calls"] == 0
    for route in ("usage/", "usage/export/"):
        assert team.member.api.get(f"/api/v1/{route}?member={team.teammate.principal.id}").status_code == 403
    assert team.admin.with_scopes(["profiles:read"]).get("/api/v1/usage/").json()["total"]["calls"] == 0


def test_a_cost_outlives_the_price_and_the_profile(team):
    profile = team.member.profile(input_price="1")
    spend(team.member, profile, 1_000_000)
    team.member.api.patch(f"/api/v1/profiles/{profile['id']}/", {"input_price": "0.001"})
    spend(team.member, profile, 1)
    team.member.api.delete(f"/api/v1/profiles/{profile['id']}/")
    assert brief(report(team.member)["profiles"]) == [("m (deleted)", 1_000_001, "1.000000001")]


def test_absurd_counts_and_prices_do_not_overflow(team):
    profile = team.member.profile(input_price="999999999")
    spend(team.member, profile, 10**30, 10**30)
    assert brief(report(team.member)["profiles"]) == [("Model", 2 * 10**8, "100000")]


def test_days_are_in_utc_and_both_ends_are_included(team, monkeypatch):
    profile = team.member.profile()
    for tokens, time in enumerate(
        ["02-27T23:59:59.9", "02-28T00:00", "03-01T23:59:59.999999", "03-02T00:00"], 1
    ):
        travel(monkeypatch, datetime.fromisoformat(f"2028-{time}Z"))
        spend(team.member, profile, tokens)
    days = report(team.member, since=" 2028-02-28 ", until="2028-03-01", member="")["days"]
    assert brief(days) == [("2028-02-28", 2, "0"), ("2028-02-29", 0, "0"), ("2028-03-01", 3, "0")]
    assert brief(report(team.member)["days"]) == [("2028-03-01", 3, "0"), ("2028-03-02", 4, "0")]


def test_a_bad_period_is_named(team):
    for query in ("since=2020-01-01&until=2026-01-01", "since=2026-02-01&until=2026-01-01", "since=soon"):
        assert "since" in team.member.api.get(f"/api/v1/usage/?{query}").json()["fields"]
    assert len(report(team.member, until="9999-12-31")["days"]) == 31
    assert len(report(team.member, until="0001-01-01")["days"]) == 1


def test_in_the_csv_text_stays_text_and_numbers_stay_numbers(team, monkeypatch):
    travel(monkeypatch, datetime(2028, 3, 4, tzinfo=UTC))
    profile = team.member.profile(name='=SUM(1,"İ")', model="@cf/llama", output_price="3")
    spend(team.member, profile, 7, 500, estimated=True)

    response = team.member.api.get("/api/v1/usage/export/", headers={"Accept": "text/csv"})

    assert "usage-2028-03-01-2028-03-04.csv" in response["Content-Disposition"]
    assert response.content.startswith("\ufeff".encode())
    [row] = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")), quoting=csv.QUOTE_NONNUMERIC)
    assert row == {
        "day": "2028-03-04",
        "member": team.member.email,
        "profile": '\'=SUM(1,"İ")',
        "model": "'@cf/llama",
        "purpose": "turn",
        "calls": 1,
        "prompt_tokens": 7,
        "completion_tokens": 500,
        "estimated_tokens": 507,
        "unpriced_tokens": 0,
        "cost": 0.0015,
        "currency": "USD",
        "cached_tokens": 0,
        "cache_write_tokens": 0,
        "reasoning_tokens": 0,
    }


def test_a_price_is_taken_as_people_type_it(team):
    url = f"/api/v1/profiles/{team.member.profile()['id']}/"
    taken = {
        " $2.50 ": "2.5",
        "2,5 €": "2.5",
        "0,075": "0.075",
        "1,000.50": "1000.5",
        100: "100",
        "": None,
        "-0": "0",
    }
    assert {
        typed: team.member.api.patch(url, {"input_price": typed}).json()["input_price"] for typed in taken
    } == taken
    for typed in ("-1", "NaN", "free", "1e99", "0.0000001", [1], True):
        assert "input_price" in team.member.api.patch(url, {"input_price": typed}).json()["fields"]
    assert "Write 1250 or 1.250" in team.member.api.patch(url, {"input_price": "1,250"}).json()["message"]
