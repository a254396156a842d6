from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from profiles.audit.models import Entry
from profiles.tenants import accounts
from profiles.tenants.models import Invitation
from tests.support.team import PASSWORD

NEW = {"password": "another long password", "again": "another long password"}


def submit(browser, url, form=None):
    return browser.post(url, form or {}, format="multipart")


def sign_in(email, password=PASSWORD):
    browser = APIClient()
    submit(browser, "/accounts/login/", {"login": email, "password": password})
    return browser


def whoami(browser):
    me = browser.get("/api/v1/me/").json()
    return (me["tenant"]["slug"], me["role"]) if "tenant" in me else None


def member_url(person, rest=""):
    return f"/api/v1/members/{person.principal.id}/{rest}"


def logged(person, action):
    with person.scope():
        return list(Entry.objects.filter(action=action).values_list("actor", flat=True))


def test_signing_in_takes_the_address_as_typed_and_is_audited(team):
    assert whoami(sign_in(" Member@Example.COM ")) == ("acme", "member")
    assert whoami(sign_in(team.member.email, "a wrong password")) is None
    assert logged(team.member, "member.signed_in") == [team.member.email]
    assert logged(team.outsider, "member.signed_in") == []


def test_sign_up_is_closed(team):
    assert APIClient().get("/accounts/signup/").status_code == 404


def test_an_invitation_makes_a_member_once(team):
    link = team.admin.create("invitations/", email="New@Example.com", role=" Auditor")["link"]
    browser = APIClient()

    assert submit(browser, link, {"password": "short", "again": "short"}).status_code == 200
    assert submit(browser, link, NEW).status_code == 302

    assert whoami(browser) == whoami(sign_in("new@example.com", NEW["password"])) == ("acme", "auditor")
    assert submit(APIClient(), link, NEW).status_code == 404


@pytest.mark.parametrize("end", ["expired", "revoked", "replaced", "inviter removed"])
def test_an_invitation_that_has_ended_admits_nobody(team, end):
    invitation = team.admin.create("invitations/", email="new@example.com")
    if end == "expired":
        with team.admin.scope():
            Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif end == "replaced":
        team.admin.create("invitations/", email="new@example.com")
    else:
        url = f"/api/v1/invitations/{invitation['id']}/" if end == "revoked" else member_url(team.admin)
        team.owner.api.delete(url)

    assert submit(APIClient(), invitation["link"], NEW).status_code == 404
    assert not accounts.has_account("new@example.com")


def test_an_invitation_sets_no_password_of_someone_who_exists(team):
    link = team.outsider.create("invitations/", email=team.member.email)["link"]

    for browser in (APIClient(), team.outsider.browser()):
        submit(browser, link, NEW)

    assert whoami(sign_in(team.member.email, NEW["password"])) is None
    assert len(team.outsider.api.get("/api/v1/members/").json()["results"]) == 1


def test_a_person_joins_a_second_tenant_and_switches_between_them(team):
    conversation = team.member.create("conversations/")["id"]
    browser = sign_in(team.member.email)

    submit(browser, team.outsider.create("invitations/", email=team.member.email, role="admin")["link"])

    assert whoami(browser) == ("other", "admin")
    assert logged(team.outsider, "member.signed_in") == [team.member.email]
    assert browser.get(f"/api/v1/conversations/{conversation}/").status_code == 404
    submit(browser, "/tenant/switch/", {"tenant": team.member.tenant_id})
    assert browser.get(f"/api/v1/conversations/{conversation}/").status_code == 200


def test_a_token_stays_in_its_tenant(team):
    accounts.add_user(email=team.member.email, tenant="other", role="admin")
    me = team.member.api.get(
        "/api/v1/me/", headers={"X-XSession-Tenant": str(team.outsider.tenant_id)}
    ).json()
    assert [tenant["slug"] for tenant in [me["tenant"], *me["tenants"]]] == ["acme", "acme"]


def test_an_admins_link_sets_a_members_password_and_ends_their_sessions(team):
    old = sign_in(team.member.email)
    submit(APIClient(), team.admin.api.post(member_url(team.member, "password-link/")).json()["link"], NEW)
    assert whoami(sign_in(team.member.email, NEW["password"])) == ("acme", "member")
    assert whoami(old) is None


def test_an_admin_sets_no_password_of_someone_who_belongs_elsewhere(team):
    earlier = team.admin.api.post(member_url(team.member, "password-link/")).json()["link"]
    accounts.add_user(email=team.member.email, tenant="other", role="member")

    assert (
        team.admin.api.post(member_url(team.member, "password-link/")).json()["code"] == "belongs_elsewhere"
    )
    assert submit(APIClient(), earlier, NEW).status_code == 403


def test_only_an_owner_makes_or_touches_an_owner(team):
    attempts = [
        team.admin.api.patch(member_url(team.admin), {"role": "owner"}),
        team.admin.api.patch(member_url(team.owner), {"role": "member"}),
        team.admin.api.delete(member_url(team.owner)),
        team.admin.api.post(member_url(team.owner, "password-link/")),
        team.admin.api.post("/api/v1/invitations/", {"email": "new@example.com", "role": "owner"}),
    ]
    assert [attempt.status_code for attempt in attempts] == [403] * 5


def test_a_tenant_keeps_an_owner(team):
    assert team.owner.api.delete(member_url(team.owner)).json()["code"] == "last_owner"
    team.owner.api.patch(member_url(team.admin), {"role": "owner"})
    assert team.owner.api.delete(member_url(team.owner)).status_code == 204


def test_a_removed_member_loses_access_and_gets_their_work_back_but_no_token(team):
    conversation, browser = team.member.create("conversations/")["id"], team.member.browser()

    team.admin.api.delete(member_url(team.member))
    assert whoami(browser) is whoami(team.member.api) is None

    submit(browser, team.admin.create("invitations/", email=team.member.email)["link"])
    assert browser.get(f"/api/v1/conversations/{conversation}/").status_code == 200
    assert whoami(team.member.api) is None


def test_every_change_to_members_tokens_and_profiles_is_audited(team):
    with team.owner.scope():
        before = Entry.objects.count()
    token, profile = team.owner.create("tokens/", name="script"), team.owner.profile(api_key="sk-made-up-key")
    team.owner.api.delete(f"/api/v1/tokens/{token['id']}/")
    team.owner.api.patch(f"/api/v1/profiles/{profile['id']}/", {"api_key": "sk-made-up-too"})
    team.owner.api.delete(f"/api/v1/profiles/{profile['id']}/")
    submit(APIClient(), team.owner.create("invitations/", email="new@example.com")["link"], NEW)
    team.owner.api.patch(member_url(team.member), {"role": "auditor"})
    team.owner.api.delete(member_url(team.member))

    with team.owner.scope():
        rows = list(Entry.objects.filter(seq__gt=before).order_by("seq").values())
    assert " ".join(row["action"] for row in rows) == (
        "token.created profile.created token.revoked profile.changed profile.deleted invitation.created "
        "member.added member.signed_in member.role_changed member.removed"
    )
    assert {row["address"] for row in rows} == {"127.0.0.1"}
    assert "sk-made-up" not in str(rows)
    assert token["token"] not in str(rows)
