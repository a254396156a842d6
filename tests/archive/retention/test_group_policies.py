"""A group's policy covers its members, never everyone, and its least age outlasts a membership."""

from datetime import timedelta

import pytest
from django.utils import timezone

from archive.retention.models import GroupDeparture
from tests.archive.retention import desk
from tests.archive.retention.test_copies import delete
from tests.archive.retention.test_policies import ADD, TERMS, add_policy, run


@pytest.fixture
def group(team):
    return team.admin.create("groups/", name="Legal", members=[team.member.principal.id])["id"]


def test_it_archives_only_the_members_chats_and_nobodys_once_the_group_is_gone(team, group, files):
    inside, outside = (desk.chat(person, idle_days=31) for person in (team.member, team.teammate))
    policy = add_policy(team.admin, group_id=group)
    assert "The group Legal" in team.admin.browser().get("/admin/retention/policy/").text
    run(team.admin, policy)
    assert [desk.status(team.admin, id) for id in (inside, outside)] == ["archived", "active"]

    team.admin.api.delete(f"/api/v1/groups/{group}/")

    edit = f"retention/policy/{policy.id}/edit"
    assert f'value="{group}" selected>A deleted group' in team.admin.browser().get(f"/admin/{edit}/").text
    assert desk.submit(team.admin, edit, **TERMS, group_id=group, confirmed="yes").status_code == 302
    assert team.admin.api.patch(f"/api/v1/policies/{policy.id}/", {"name": "Old"}).json()["group"] == group
    assert "0 being archived" in run(team.admin, policy)


@pytest.mark.parametrize("ending", ["groups/{group}/", "groups/{group}/members/{member}/"])
def test_a_least_age_runs_on_after_the_membership(team, group, ending):
    team.admin.create("policies/", name="Records", group=group, least_age_days=30)
    young, outside = desk.chat(team.member), desk.chat(team.teammate)
    old = desk.chat(team.member, idle_days=31)
    assert delete(team.member, f"conversations/{young}/") == "least_age"

    assert delete(team.admin, ending.format(group=group, member=team.member.principal.id)) == 204

    assert delete(team.member, f"conversations/{young}/") == "least_age"
    assert delete(team.member, f"conversations/{old}/") == 204
    assert delete(team.teammate, f"conversations/{outside}/") == 204
    with team.admin.scope():
        GroupDeparture.objects.update(created_at=timezone.now() - timedelta(days=30))
    assert delete(team.member, f"conversations/{young}/") == 204


def test_a_policy_takes_one_known_group_or_one_member(team, group):
    terms = {"name": "P", "least_age_days": 1, "group": group}
    for person, more in ((team.outsider, {}), (team.admin, {"member": team.member.principal.id})):
        assert list(person.api.post("/api/v1/policies/", terms | more).json()["fields"]) == ["group"]
    both = desk.submit(team.admin, ADD, **TERMS, group_id=group, member_id=team.member.principal.id)
    assert "a member or a group" in both.text


def test_it_archives_the_chats_of_someone_who_left_the_tenant_from_that_group(team, group, files):
    chats = [desk.chat(person, idle_days=31) for person in (team.member, team.teammate)]
    team.admin.create(f"groups/{group}/members/", member=team.teammate.principal.id)
    assert delete(team.admin, f"groups/{group}/members/{team.teammate.principal.id}/") == 204
    for person in (team.member, team.teammate):
        assert delete(team.admin, f"members/{person.principal.id}/") == 204

    run(team.admin, add_policy(team.admin, group_id=group))

    assert [desk.status(team.admin, id) for id in chats] == ["archived", "active"]
