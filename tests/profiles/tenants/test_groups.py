"""Keeping groups through the API."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from profiles.audit.log import OPERATOR
from profiles.tenants import groups, members

GROUPS = "/api/v1/groups/"


def names(person, **query):
    return [group["name"] for group in person.api.get(GROUPS, query).json()["results"]]


def inside(person, group_id, **query):
    listed = person.api.get(f"{GROUPS}{group_id}/members/", query).json()["results"]
    return {each["email"] or each["name"] for each in listed}


def kept_by(source, person):
    with person.scope():
        group = groups.create_group(name=source, source=source, who=OPERATOR, external_id="x")
        groups.change_members(group=group, who=OPERATOR, add=[person.principal.id])
    return group.id


def test_an_admin_makes_fills_renames_and_deletes_a_group(team):
    bot = team.admin.create("services/", name="Bot")["id"]
    id = team.admin.create("groups/", name=" Legal \u202e team", members=[team.member.principal.id])["id"]
    path = f"{GROUPS}{id}/"
    for member in (team.teammate.principal.id, bot, bot):
        team.admin.create(f"groups/{id}/members/", member=member)
    read = team.member.api.get(path).json()
    assert (read["name"], read["source"], read["member_count"]) == ("Legal team", "admin", 3)
    assert inside(team.member, id, q=" TEAMmate ") == {team.teammate.email}

    assert team.admin.api.delete(f"{path}members/{bot}/").status_code == 204
    assert team.admin.api.delete(f"{path}members/{bot}/").status_code == 404
    assert team.admin.api.patch(path, read | {"name": "Law"}).json()["name"] == "Law"
    team.admin.api.patch(path, {"members": [team.owner.principal.id, team.member.principal.id]})
    assert inside(team.member, id) == {team.owner.email, team.member.email}

    assert team.admin.api.delete(path).status_code == 204
    assert names(team.member) == []
    rows = team.admin.api.get("/api/v1/audit/", {"object_id": id}).json()["results"]
    assert {row["action"].removeprefix("group.") for row in rows} == {
        "created",
        "members_changed",
        "renamed",
        "deleted",
    }


def test_groups_are_listed_by_name_and_found_by_words_id_and_member(team):
    made = [team.admin.create("groups/", name=name)["id"] for name in ("sales", "Équipe 100%", "Accounts")]
    team.admin.create(f"groups/{made[0]}/members/", member=team.member.principal.id)
    team.outsider.create("groups/", name="sales")

    first = team.member.api.get(GROUPS, {"page_size": 2}).json()
    assert [each["name"] for each in first["results"]] == ["Accounts", "sales"]
    assert [each["name"] for each in team.member.api.get(first["next"]).json()["results"]] == ["Équipe 100%"]
    assert names(team.member, q=" % E\u0301QUIPE") == ["Équipe 100%"]
    assert names(team.member, member=team.member.principal.id) == ["sales"]
    assert names(team.member, id=made[::2]) == ["Accounts", "sales"]


def test_bad_input_names_its_field_and_makes_nothing(team):
    team.admin.create("groups/", name="Legal")
    assert team.admin.api.post(GROUPS, {"name": " LEGAL "}).json()["code"] == "name_taken"
    for field, body in [
        ("name", {"name": "\u200b"}),
        ("source", {"source": "scim"}),
        ("external_id", {"source": " SSO"}),
        ("external_id", {"external_id": "legal"}),
        ("members", {"members": [team.outsider.principal.id]}),
    ]:
        assert list(team.admin.api.post(GROUPS, {"name": "New", **body}).json()["fields"]) == [field]
    assert names(team.admin) == ["Legal"]


@pytest.mark.parametrize(("source", "keeper"), [("sso", "Single sign-on"), ("scim", "SCIM")])
def test_the_members_that_a_provider_keeps_are_not_edited_by_hand(team, source, keeper):
    path, api = f"{GROUPS}{(id := kept_by(source, team.member))}/", team.admin.api
    for refused in (
        api.post(f"{path}members/", {"member": team.teammate.principal.id}),
        api.delete(f"{path}members/{team.member.principal.id}/"),
        api.patch(path, {"members": []}),
    ):
        assert (refused.status_code, refused.json()["code"]) == (409, "group_kept_elsewhere")
        assert refused.json()["message"].startswith(keeper)
    assert api.patch(path, {"source": "admin"}).status_code == 400
    assert api.patch(path, {"name": "Other"}).status_code == (200 if source == "sso" else 409)
    assert inside(team.admin, id) == {team.member.email}
    assert api.delete(path).status_code == 204


def test_another_claim_value_empties_the_group(team):
    id = kept_by("sso", team.member)
    changed = team.admin.api.patch(f"{GROUPS}{id}/", {"external_id": " y "}).json()
    assert (changed["external_id"], changed["member_count"]) == ("y", 0)


@pytest.mark.parametrize("removed", [True, False], ids=["removed", "deactivated"])
def test_a_member_who_comes_back_has_only_their_scim_groups(team, removed):
    person = team.member
    own = team.admin.create("groups/", name="Legal", members=[person.principal.id])["id"]
    kept_by("sso", person)
    scim = kept_by("scim", person)

    if removed:
        team.admin.api.delete(f"/api/v1/members/{person.principal.id}/")
    else:
        with person.scope():
            members.deactivate(person.principal)
    assert inside(team.admin, scim) == set()
    assert team.admin.api.post(f"{GROUPS}{own}/members/", {"member": person.principal.id}).status_code == 400
    members.admit(tenant=person.principal.tenant, user=person.user, role="member", who=OPERATOR)

    assert names(team.admin, member=person.principal.id) == ["scim"]


def test_no_list_takes_more_queries_for_more_groups(team):
    def add(number):
        id = team.admin.create("groups/", name=f"G{number}", members=[team.member.principal.id])["id"]
        team.admin.profile(groups=[id])
        team.admin.create("tool-servers/", name="T", url="https://tools.test/mcp", groups=[id])
        team.admin.create("prompts/", name="P", text="T", groups=[id])
        for kind, body in (("projects", {"name": "P"}), ("sessions", {}), ("conversations", {})):
            team.admin.create(f"{kind}/{team.admin.create(f'{kind}/', **body)['id']}/shares/", group=id)

    def cost(rows):
        lists = "groups/ profiles/ tool-servers/ prompts/ projects/ sessions/ conversations/?shared=true"
        with CaptureQueriesContext(connection) as queries:
            for path in lists.split():
                assert len(team.member.api.get(f"/api/v1/{path}").json()["results"]) == rows, path
        return len([query for query in queries if query["sql"].startswith("SELECT")])

    add(0)
    few = cost(1)
    for number in range(1, 4):
        add(number)
    assert cost(4) == few
