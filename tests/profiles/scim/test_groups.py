import uuid

from django.db import connection
from django.test.utils import CaptureQueriesContext

from profiles.audit.models import Entry
from profiles.tenants.models import GroupMember, Principal, User
from tests.profiles.scim.provider import GROUP, listed, op, patch_of


def test_members_change_in_each_way_that_providers_write(idp):
    a, b, c = (idp.user(name) for name in "abc")
    group = idp.group("Sales", a)
    for operations, members in [
        ([op("Add", "members", [{"$ref": None, "value": b}, {"value": a}])], {a, b}),
        ([op("Remove", "members", [{"$ref": None, "value": a}])], {b}),
        ([op("remove", "members", [])], {b}),
        (
            [op("remove", f'members[value eq "{b}"]'), op("add", "members", [{"value": c, "display": "c"}])],
            {c},
        ),
        ([op("add", "members", listed(a)), op("remove", f'Members[VALUE EQ "{a.upper()}"]')], {c}),
        ([op("remove", "members", listed("gone")), op("remove", 'members[value eq "gone"]')], {c}),
        ([op("replace", "members", listed(a, b))], {a, b}),
        ([op("replace", None, {"id": group, "displayName": "Sales"})], {a, b}),
        ([op("replace", None, {"displayName": "Buying", "members": listed(c)})], {c}),
        ([op("remove", "members")], set()),
    ]:
        assert idp.send("PATCH", f"Groups/{group}", patch_of(*operations)).status_code == 204, operations
        assert idp.members(group) == members, operations
    body = {"schemas": [GROUP], "displayName": "Buying"}
    idp.call("PUT", f"Groups/{group}", body | {"members": listed(a, c)})
    assert [each["value"] for each in idp.get(f"Users/{a}")["groups"]] == [group]
    assert len(idp.call("PUT", f"Groups/{group}", body)["members"]) == 2
    assert idp.call("PUT", f"Groups/{group}", body | {"members": []})["members"] == []
    assert idp.send("DELETE", f"Groups/{group}").status_code == 204
    assert idp.get(f"Users/{a}")["active"]


def test_groups_are_found_with_or_without_their_members(idp):
    user = idp.user()
    group, _ = idp.group("Été Team", user, externalId="G-1"), idp.group("Other")
    for filter in ('DISPLAYNAME eq "éTÉ team"', 'externalId eq "G-1"', f'id pr and members eq "{user}"'):
        assert idp.find("Groups", filter) == [group], filter
    assert idp.find("Users", f'groups.value eq "{group}"') == [user]
    assert idp.find("", 'displayName sw "été" or userName sw "new"') == [user, group]
    assert "members" not in idp.get("Groups", excludedAttributes="members")["Resources"][0]
    assert idp.get(f"Groups/{group}", attributes="members.value")["members"] == listed(user)
    [member] = idp.get(f"Groups/{group}")["members"]
    assert (member["display"], member["$ref"]) == (
        "new@example.com",
        idp.get(f"Users/{user}")["meta"]["location"],
    )


def test_a_refused_patch_changes_nothing(team, idp):
    group = idp.group()
    for stranger in (team.outsider.principal.id, group, "nobody"):
        patch = patch_of(op("replace", "displayName", "Renamed"), op("add", "members", listed(stranger)))
        assert idp.send("PATCH", f"Groups/{group}", patch).json()["scimType"] == "invalidValue"
    assert idp.get(f"Groups/{group}")["displayName"] == "Sales"


def test_an_admins_group_is_not_scims(team, idp):
    theirs = team.admin.create("groups/", name="Board")["id"]
    ours = idp.group("Sales", team.member.principal.id)
    assert idp.find("Groups", "id pr") == [ours]
    assert idp.send("DELETE", f"Groups/{theirs}").status_code == 404
    for name, advice in {"board": "can rename it", "SALES": "already"}.items():
        refusal = idp.send("POST", "Groups", {"schemas": [GROUP], "displayName": name}).json()
        assert (refusal["scimType"], advice in refusal["detail"]) == ("uniqueness", True)
    assert team.admin.api.get(f"/api/v1/groups/{ours}/").json()["source"] == "scim"


def test_an_owner_is_passed_over_and_the_rest_of_the_push_is_taken(team, idp):
    owner, admin, member = (str(each.principal.id) for each in (team.owner, team.admin, team.member))
    group = idp.group("Sales", owner, member, team.teammate.principal.id)
    idp.patch(f"Groups/{group}", op("replace", "members", listed(owner, admin, member)))
    assert idp.members(group) == {admin, member}
    team.owner.api.patch(f"/api/v1/members/{member}/", {"role": "owner"})
    idp.patch(f"Groups/{group}", op("remove", "members"))
    assert idp.members(group) == {member}
    with team.owner.scope():
        assert Entry.objects.filter(action="scim.owner_passed_over").count() == 3


def test_a_deactivated_user_keeps_their_groups_and_a_deleted_one_starts_again(idp):
    user = idp.user()
    group = idp.group("Sales", user)
    idp.set_active(user, False)
    assert idp.members(group) == {user}
    idp.set_active(user, True)
    assert idp.members(group) == {user}
    idp.call("DELETE", f"Users/{user}")
    idp.patch(f"Groups/{group}", op("add", "members", listed(user)))
    assert idp.members(group) == set()
    assert (idp.user(), idp.members(group)) == (user, set())


def test_one_member_of_a_large_group_changes_without_the_others(team, idp):
    tenant, small, large = team.owner.tenant_id, idp.group("Small"), idp.group("Large")
    users = User.objects.bulk_create(User(email=f"{uuid.uuid4()}@example.com") for _ in range(1200))
    with team.owner.scope():
        many = Principal.objects.bulk_create(
            Principal(tenant_id=tenant, user=u, role="member") for u in users
        )
        idp.patch(f"Groups/{large}", op("add", "members", listed(*(each.id for each in many))))
        rows = set(GroupMember.objects.values_list("pk"))
    id = team.member.principal.id

    def statements(group):
        with CaptureQueriesContext(connection) as captured:
            idp.patch(f"Groups/{group}", op("add", "members", listed(id)))
            idp.patch(f"Groups/{group}", op("remove", f'members[value eq "{id}"]'))
        return len(captured), max(len(query["sql"]) for query in captured) < 5000

    assert statements(large) == statements(small) == (statements(small)[0], True)
    with team.owner.scope():
        assert set(GroupMember.objects.values_list("pk")) == rows
    assert len(idp.members(large)) == 1200
