import pytest

from profiles.models import Profile
from profiles.services import api_key_of

KEY = "sk-made-up-0123456789"


def stored_key(person, profile):
    with person.scope():
        return api_key_of(Profile.objects.get(pk=profile["id"]))


def change(person, profile, **fields):
    return person.api.patch(f"/api/v1/profiles/{profile['id']}/", fields)


def test_three_fields_make_a_profile(team):
    defaults = {"context_window": 32_768, "max_output_tokens": None, "tools": True, "shared": False}
    assert team.member.profile().items() >= (defaults | {"has_api_key": False}).items()


def test_a_pasted_address_and_key_are_cleaned(team):
    profile = team.member.profile(
        base_url=" https://Models.test/v1/chat/completions/ ", api_key=f"Bearer {KEY}\n"
    )
    assert (profile["base_url"], stored_key(team.member, profile)) == ("https://models.test/v1", KEY)


@pytest.mark.parametrize(
    ("field", "value", "said"),
    [
        ("base_url", "http://localhost:11434/v1", "XSESSION_ALLOW_PRIVATE_ENDPOINTS"),
        ("base_url", "https://127.0.0.1/v1", "XSESSION_ALLOW_PRIVATE_ENDPOINTS"),
        ("context_window", 2_047, "2048"),
        ("context_window", 1_000_001, "1000000"),
        ("max_output_tokens", 32_000, "window"),
        ("api_key", "sk-one\nHeader: two", "line break"),
    ],
)
def test_a_wrong_value_is_refused_under_its_field(team, field, value, said):
    assert said in change(team.member, team.member.profile(), **{field: value}).json()["fields"][field][0]


def test_changing_the_host_requires_the_key_again(team):
    profile = team.member.profile(api_key=KEY)

    assert change(team.member, profile, base_url="https://models.test/v2").json()["has_api_key"]
    for url in ("https://other.test/v1", "https://models.test:8443/v1"):
        assert "api_key" in change(team.member, profile, base_url=url).json()["fields"]
    change(team.member, profile, base_url="https://other.test/v1", api_key="sk-another")
    assert stored_key(team.member, profile) == "sk-another"


def test_only_an_admin_shares_and_the_key_stays_unreadable(team):
    assert change(team.member, team.member.profile(), shared=True).status_code == 403
    profile = team.admin.profile(api_key=KEY, shared=True)

    seen = team.teammate.api.get("/api/v1/profiles/")
    assert [(row["id"], row["has_api_key"]) for row in seen.json()["results"]] == [(profile["id"], True)]
    assert KEY not in seen.content.decode()
    assert team.teammate.api.post("/api/v1/conversations/", {"profile": profile["id"]}).status_code == 201
    assert team.outsider.api.post("/api/v1/conversations/", {"profile": profile["id"]}).status_code == 400


def test_a_new_member_gets_the_default_profile_until_it_is_unshared(team):
    default = team.admin.profile(shared=True)
    team.admin.profile(shared=True)
    team.admin.api.patch("/api/v1/tenant/", {"default_profile": default["id"]})
    conversation = team.member.create("conversations/")
    assert conversation["profile"] == default["id"]

    change(team.admin, default, shared=False)

    refused = team.member.api.post(f"/api/v1/conversations/{conversation['id']}/turns/", {"content": "Hi"})
    assert refused.json()["code"] == "no_profile"


def test_several_models_are_added_from_one_key_all_or_none(team):
    common = {"base_url": "https://models.test/v1", "api_key": KEY}
    bad = team.member.api.post("/api/v1/profiles/bulk/", common | {"models": [{"model": "a"}, {"model": ""}]})
    made = team.member.create("profiles/bulk/", **common, models=[{"model": "a"}, {"model": "b"}])

    assert bad.status_code == 400
    assert len(team.member.api.get("/api/v1/profiles/").json()["results"]) == 2
    assert [(profile["name"], stored_key(team.member, profile)) for profile in made] == [
        ("a", KEY),
        ("b", KEY),
    ]
