"""Who changes a shared profile, and which other profiles it may name."""

from profiles.models import Profile
from profiles.services import summary_profile_of
from tests.profiles.test_profiles import KEY, change


def demote(team, person):
    assert (
        team.owner.api.patch(f"/api/v1/members/{person.principal.id}/", {"role": "member"}).status_code == 200
    )


def read(person, profile):
    return person.api.get(f"/api/v1/profiles/{profile['id']}/")


def test_a_demoted_admin_cannot_change_delete_or_probe_what_they_shared(team):
    profile = team.admin.profile(api_key=KEY, shared=True)
    demote(team, team.admin)

    probe = {"base_url": profile["base_url"], "profile": profile["id"]}
    answers = [
        change(team.admin, profile, base_url="https://elsewhere.test/v1", api_key=""),
        change(team.admin, profile, shared=False),
        team.admin.api.delete(f"/api/v1/profiles/{profile['id']}/"),
        team.admin.api.post("/api/v1/profiles/probe/", probe),
    ]
    assert [answer.status_code for answer in answers] == [403] * 4
    assert not read(team.admin, profile).json()["editable"]


def test_unsharing_does_not_hand_the_teams_key_to_a_demoted_admin(team):
    profile = team.admin.profile(api_key=KEY, shared=True)
    demote(team, team.admin)

    assert change(team.owner, profile, shared=False).json()["owner"] == str(team.owner.principal.id)
    assert read(team.admin, profile).status_code == 404


def test_a_shared_profile_names_only_a_shared_summary_profile(team):
    private, shared = team.admin.profile(), team.admin.profile(shared=True)
    naming = team.admin.profile(summary_profile=private["id"])

    assert "summary_profile" in change(team.admin, shared, summary_profile=private["id"]).json()["fields"]
    assert "summary_profile" in change(team.admin, naming, shared=True).json()["fields"]
    assert change(team.member, team.member.profile(), summary_profile=private["id"]).status_code == 400


def test_a_summary_profile_is_dropped_when_it_is_shared_no_longer(team):
    writer = team.admin.profile(shared=True)
    naming = team.member.profile(summary_profile=writer["id"])

    def writer_now():
        with team.member.scope():
            return str(summary_profile_of(team.member.principal.id, Profile.objects.get(pk=naming["id"])).id)

    assert writer_now() == writer["id"]
    change(team.admin, writer, shared=False)
    assert (writer_now(), read(team.member, naming).json()["summary_profile"]) == (naming["id"], None)


def test_an_embedding_model_is_no_ones_chat_model(team):
    profile = team.admin.profile(kind="embedding", shared=True)

    assert team.admin.api.patch("/api/v1/tenant/", {"default_profile": profile["id"]}).status_code == 400
    assert team.member.api.post("/api/v1/conversations/", {"profile": profile["id"]}).status_code == 400
    assert change(team.member, team.member.profile(), summary_profile=profile["id"]).status_code == 400
    assert read(team.member, profile).json()["kind"] == "embedding"
    assert team.member.api.get("/api/v1/profiles/?kind=embedding").json()["results"][0]["id"] == profile["id"]
    assert len(team.member.api.get("/api/v1/profiles/?kind=chat").json()["results"]) == 1
