import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from profiles.audit.log import OPERATOR
from profiles.audit.models import Entry
from profiles.scim.models import ScimUser, ScimValue
from profiles.tenants import accounts, members
from profiles.tenants.models import Principal, Tenant, User
from tests.archive.erasure.test_erasing import erase, finish
from tests.profiles.scim.provider import ENTERPRISE, USER, Provider, op, patch_of, work_email
from tests.support.team import Person


def as_member(team, id):
    return team.owner.api.get(f"/api/v1/members/{id}/").json()


def refusal(response):
    assert response["Content-Type"] == "application/scim+json"
    assert response.json()["status"] == str(response.status_code)
    return response.status_code, response.json().get("scimType")


def post(idp, name, /, **attributes):
    return idp.send("POST", "Users", {"schemas": [USER], "userName": name, **attributes})


def test_what_a_provider_sends_comes_back_as_it_was_sent(team, idp):
    kept = {
        "externalId": "Ext-1",
        "name": {"givenName": "Zoë", "familyName": "User"},
        "title": "Buyer",
        "emails": [{"value": "other@example.org", "type": "home"}, *work_email("Zoe@Corp.local")],
        "phoneNumbers": [{"value": "0123", "type": "mobile"}],
        ENTERPRISE: {"department": "Sales"},
    }
    ignored = {"password": "a placeholder", "groups": [], "addresses": None, "urn:custom:User": {"a": 1}}
    response = post(idp, "CORP\\zoe", active="True", meta={"resourceType": "User"}, **kept, **ignored)

    made = response.json()
    assert (response.status_code, response["Location"]) == (201, made["meta"]["location"])
    assert made == idp.get(f"Users/{made['id']}")
    ours = {"schemas": [USER, ENTERPRISE], "id": made["id"], "meta": made["meta"]}
    assert made == {**kept, **ours, "userName": "CORP\\zoe", "active": True}
    member = as_member(team, made["id"])
    assert (member["email"], member["name"], member["role"]) == ("zoe@corp.local", "Zoë User", "member")
    assert not User.objects.get(email="zoe@corp.local").has_usable_password()
    with team.owner.scope():
        assert "placeholder" not in str(ScimUser.objects.get().attributes)


def test_patches_as_entra_id_writes_them(team, idp):
    id, boss = idp.user("new", emails=work_email("new@example.com")), str(team.admin.principal.id)
    changed = idp.patch(
        f"Users/{id}",
        op("Replace", 'emails[type eq "work"].value', "moved@example.com"),
        op("Add", 'phoneNumbers[type eq "mobile"].value', "0123"),
        op("Add", 'roles[primary eq "True"].value', "admin"),
        op("Add", "urn:custom:User:tag", "ignored"),
        op("Add", "manager", [{"$ref": f"http://idp.test/Users/{boss}", "value": boss}]),
        op("replace", None, {"name.givenName": "New", "displayName": "N", f"{ENTERPRISE}:division": "East"}),
    )
    assert changed["phoneNumbers"] == [{"type": "mobile", "value": "0123"}]
    assert (changed["name"], changed[ENTERPRISE]["division"]) == ({"givenName": "New"}, "East")
    member = as_member(team, id)
    assert (member["email"], member["name"], member["role"]) == ("moved@example.com", "N", "member")
    assert idp.find("Users", f'ID eq "{id}" and manager eq "{boss}"') == [id]

    manager = f"{ENTERPRISE}:manager"
    assert idp.patch(f"Users/{id}", op("Replace", manager, "m2"))[ENTERPRISE]["manager"]["value"] == "m2"
    assert idp.patch(f"Users/{id}", op("Remove", manager, "m2"))[ENTERPRISE] == {"division": "East"}


@pytest.mark.parametrize(
    "operation",
    [
        op("Replace", "active", "False"),
        op("REPLACE", "Active", "false"),
        op("replace", None, {"active": False}),
    ],
)
def test_every_way_to_say_inactive(team, idp, operation):
    assert idp.patch(f"Users/{team.member.principal.id}", operation)["active"] is False
    assert team.member.api.get("/api/v1/me/").status_code == 401


def test_a_put_replaces_the_attributes_and_keeps_an_unmentioned_state(idp):
    id = idp.user(title="Buyer")
    body = {"schemas": [USER], "userName": "new@example.com", "nickName": "N"}
    assert idp.call("PUT", f"Users/{id}", body | {"active": False})["active"] is False
    now = idp.call("PUT", f"Users/{id}", body)
    assert (now["active"], now["nickName"], now.get("title")) == (False, "N", None)


def test_filters_find_provisioned_and_earlier_members_alike(team, idp):
    User.objects.filter(pk=team.member.user.pk).update(name="Émile Member")
    old = str(team.member.principal.id)
    new = idp.user("Ünal", externalId="Ext-1", emails=work_email("U@example.org"), name={"givenName": "Ü"})
    off = idp.user("off", active=False, emails=[{"value": "u2@example.org", "type": "home"}])
    for filter, found in {
        'userName eq "MEMBER@example.com"': [old],
        'USERNAME EQ "üNAL"': [new],
        f'{USER}:userName sw "ün" OR DisplayName Co "éMILE"': [old, new],
        'externalId eq "Ext-1"': [new],
        'externalId eq "ext-1"': [],
        "externalId eq Ext-1": [new],
        'emails[type eq "work"].value eq "member@example.com"': [old],
        'emails[Type eq "WORK" and value ew ".org"]': [new],
        'emails co "example.org" and not (active eq true)': [off],
        'active eq "False"': [off],
        'name.givenName pr and meta.lastModified gt "2020-01-01T00:00:00Z"': [new],
        'externalId eq null and userName ne "off" and emails.value sw "me"': [old],
        'userName eq "outsider@example.com" or userName eq "%" or id eq "x"': [],
    }.items():
        assert idp.find("Users", filter) == found, filter
    assert idp.get("users/", FILTER='userName eq "off"', aadOptscim062020="")["totalResults"] == 1
    assert idp.get("schemas") == idp.get("Schemas/")
    for filter in ("", "userName eq", 'nothing eq "a"', 'addresses.country eq "a"', 'title eq "\\u0000"'):
        assert refusal(idp.send("GET", "Users", filter=filter)) == (400, "invalidFilter"), filter


def test_pages_keep_their_order_and_cost_the_same_queries(team, idp):
    def queries(**query):
        with CaptureQueriesContext(connection) as captured:
            idp.get("Users", **query)
        return len(captured)

    team.admin.create("services/", name="bot", role="member")
    made = [idp.user(f"user-{number}") for number in range(4)]
    pages = [idp.get("Users", startIndex=start, count=4) for start in (1, 5, 9, 10**30)]
    assert [(page["totalResults"], page["itemsPerPage"]) for page in pages] == [
        (9, 4),
        (9, 4),
        (9, 1),
        (9, 0),
    ]
    assert [each["id"] for page in pages for each in page["Resources"]][5:] == made
    assert idp.get("Users", count=0)["Resources"] == []
    assert queries(count=1) == queries(count=9)


def test_a_name_or_an_address_is_one_users(team, idp):
    id = idp.user("Taken", emails=work_email("new@example.com"))
    for response in (
        post(idp, " taken"),
        post(idp, "Member@example.com"),
        post(idp, "second", emails=work_email("NEW@example.com")),
        idp.send("PATCH", f"Users/{id}", patch_of(op("replace", "userName", "admin@example.com"))),
        idp.send("PATCH", f"Users/{id}", patch_of(op("replace", "emails", work_email("admin@example.com")))),
    ):
        assert refusal(response) == (409, "uniqueness")
    assert refusal(post(idp, "third", emails=work_email("no address"))) == (400, "invalidValue")
    assert idp.user("CORP\\member", emails=work_email("member@example.com")) == str(team.member.principal.id)


def test_a_taken_address_does_not_stop_a_deactivation(team, idp):
    body = {"schemas": [USER], "userName": "x", "emails": work_email(team.admin.email), "active": False}
    idp.call("PUT", f"Users/{team.member.principal.id}", body)
    assert team.member.api.get("/api/v1/me/").status_code == 401


def test_reactivation_gives_back_the_work_and_the_role_but_no_credential(team, idp):
    person = Person("second-admin@example.com", "acme", "admin")
    id, browser, profile = person.principal.id, person.browser(), person.profile()["id"]
    assert browser.get("/api/v1/me/").status_code == 200
    idp.set_active(id, False)
    assert browser.get("/api/v1/me/").status_code == 401
    idp.set_active(id, True)
    assert [each.get("/api/v1/me/").status_code for each in (browser, person.api)] == [401, 401]
    assert person.browser().get(f"/api/v1/profiles/{profile}/").status_code == 200
    assert as_member(team, id)["role"] == "admin"


def standing(team, id):
    groups = team.owner.api.get(f"/api/v1/groups/?member={id}").json()["results"]
    return as_member(team, id)["role"], [group["name"] for group in groups]


@pytest.fixture
def grouped(team, idp):
    """The auditor's id. They are in an admin's group and in one of SCIM's."""
    id = str(team.auditor.principal.id)
    team.owner.create("groups/", name="Legal", members=[id])
    idp.group("Sales", id)
    return id


def test_a_reactivated_user_has_all_their_groups_and_a_deleted_one_starts_again(team, idp, grouped):
    for active in (False, True):
        idp.set_active(grouped, active)
    assert standing(team, grouped) == ("auditor", ["Legal", "Sales"])
    idp.call("DELETE", f"Users/{grouped}")
    assert idp.user(team.auditor.email) == grouped
    assert standing(team, grouped) == ("member", [])


@pytest.mark.parametrize("deactivated_once", [False, True])
def test_someone_whom_an_admin_removed_stays_out_until_invited(team, idp, grouped, deactivated_once):
    path, email = f"Users/{grouped}", team.auditor.email
    routine = idp.get(path) | {"title": "Buyer"}
    if deactivated_once:
        idp.set_active(grouped, False)
        members.admit(tenant=team.owner.principal.tenant, user=team.auditor.user, role="admin", who=OPERATOR)
    team.owner.api.delete(f"/api/v1/members/{grouped}/")

    assert "An admin removed" in idp.send("PUT", path, routine).json()["detail"]
    idp.patch(path, op("replace", None, {"active": False, "title": "Leaver"}))
    assert refusal(idp.send("PUT", path, routine)) == (403, None)
    assert team.auditor.browser().get("/api/v1/me/").status_code == 401

    team.owner.create("invitations/", email=email)
    assert idp.call("PUT", path, routine)["active"] is True
    assert standing(team, grouped) == ("member", ["Sales"])
    added = team.owner.api.get("/api/v1/audit/?action=member.added").json()["results"][0]
    assert (added["actor"], added["details"]["email"]) == ("admin@example.com by SCIM", email)


def test_deleting_and_adding_a_user_does_not_undo_their_removal(team, idp):
    id = idp.user()
    team.owner.api.delete(f"/api/v1/members/{id}/")
    idp.call("DELETE", f"Users/{id}")
    assert refusal(post(idp, "new@example.com")) == (403, None)


def test_a_user_who_was_added_as_inactive_can_be_activated(idp):
    assert idp.set_active(idp.user(active=False), True)["active"] is True


def test_an_address_that_would_open_the_account_is_kept(team, idp):
    unused_admin = accounts.add_user(email="unused@example.com", tenant="acme", role="admin")
    for member in (team.admin.principal, team.member.principal, unused_admin):
        idp.patch(f"Users/{member.id}", op("replace", "emails", work_email("chosen@example.com")))
        assert as_member(team, member.id)["email"] == member.user.email
    assert len(team.owner.api.get("/api/v1/audit/?action=scim.address_kept").json()["results"]) == 3


def test_every_earlier_member_has_both_names_and_none_is_renamed_by_them(team, idp):
    User.objects.filter(pk=team.admin.user.pk).update(name="Mononym")
    User.objects.filter(pk=team.auditor.user.pk).update(name="One Two Three")
    names = [each["name"] for each in idp.get("Users", count=3)["Resources"]]
    assert [(name["givenName"], name["familyName"]) for name in names] == [
        ("-", "-"),
        ("Mononym", "-"),
        ("One Two", "Three"),
    ]
    for active in (False, True):
        idp.set_active(team.member.principal.id, active)
    assert User.objects.get(pk=team.member.user.pk).name == ""


def test_a_deleted_user_is_hidden_and_comes_back_only_as_the_same_person(team, idp):
    id = idp.user(externalId="one")
    assert idp.send("DELETE", f"Users/{id}").status_code == 204
    assert [idp.send(method, f"Users/{id}").status_code for method in ("GET", "DELETE")] == [404, 404]
    assert idp.find("Users", 'userName eq "new@example.com"') == []
    assert idp.user(externalId="one") == id
    idp.call("DELETE", f"Users/{id}")
    assert idp.user(externalId="two") != id


def test_an_owner_is_shown_and_cannot_be_touched(team, idp):
    path = f"Users/{team.owner.principal.id}"
    before = idp.get(path)
    for provider in (idp, Provider(team.owner.api)):
        for response in (
            provider.send("PATCH", path, patch_of(op("replace", "active", False))),
            provider.send("PUT", path, before | {"displayName": "Renamed"}),
            provider.send("DELETE", path),
            post(provider, "boss", emails=work_email(team.owner.email)),
        ):
            assert refusal(response) == (403, None)
    assert idp.call("PUT", path, before) == idp.set_active(team.owner.principal.id, True) == before


def test_another_tenants_account_is_never_joined(team, idp):
    id = idp.user(team.outsider.email, displayName="Ours")
    with team.owner.scope():
        assert Principal.objects.get(pk=id).user != team.outsider.user
    assert [each["slug"] for each in team.outsider.browser().get("/api/v1/me/").json()["tenants"]] == [
        "other"
    ]


@pytest.mark.parametrize("account", ["shared", "waiting", "operator"])
def test_an_account_that_is_not_the_tenants_alone_keeps_its_name_and_address(team, idp, account):
    member = team.member.principal
    User.objects.update(password="!")
    if account == "shared":
        Person(team.member.email, "other", "member")
    elif account == "waiting":
        member = accounts.add_user(email=team.outsider.email, tenant="acme", role="member")
    else:
        User.objects.filter(pk=member.user_id).update(is_operator=True)
    before = User.objects.values().get(pk=member.user_id)
    idp.set_active(member.id, False)
    changes = {"active": True, "displayName": "Renamed", "emails": work_email("ours@example.com")}
    assert idp.patch(f"Users/{member.id}", op("replace", None, changes)).items() >= changes.items()
    assert User.objects.values().get(pk=member.user_id) == before
    assert bool(as_member(team, member.id)["awaiting_link_since"]) == (account == "waiting")


def test_the_member_cap_holds(team, idp):
    with team.owner.scope():
        Tenant.objects.update(member_cap=5)
    assert "cap of 5" in post(idp, "new").json()["detail"]
    id = idp.user(active=False)
    assert idp.send("PATCH", f"Users/{id}", patch_of(op("replace", "active", True))).status_code == 409


@pytest.mark.one_process
@pytest.mark.django_db(transaction=True)
def test_an_erasure_takes_all_that_the_provider_said(team, idp):
    id = team.member.principal.id
    idp.patch(f"Users/{id}", op("add", "title", "Zookeeper"), op("replace", "userName", "zookeeper"))
    assert erase(team.admin, team.member).status_code == 202
    finish(team.admin)
    assert idp.send("PATCH", f"Users/{id}", patch_of(op("replace", "active", True))).status_code == 404
    with team.owner.scope():
        assert (ScimUser.objects.count(), ScimValue.objects.count()) == (0, 0)
        assert not Entry.objects.filter(details__icontains="zookeeper").exists()
        assert Entry.objects.get(action="scim.user_changed").actor == "admin@example.com by SCIM"
    assert idp.user("zookeeper", emails=work_email(team.member.email)) != str(id)
