"""Changing an account's address, and that nobody gains the account by it."""

from datetime import timedelta

import pytest
from django.db.models import F

from chat.models import Mail
from profiles.audit.log import OPERATOR
from profiles.tenants import accounts, email_changes, forgotten_passwords, members, password_links
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Sponsorship, User
from tests.profiles.tenants.test_links import sign_in, tenants
from tests.support.team import PASSWORD, Person

NEW = "new@example.com"


def by_operator(person, email=NEW, **options):
    return email_changes.change_for_operator(user=person.user, email=email, who=OPERATOR, **options)


def by_tenant(team, member, email=NEW):
    with team.admin.scope():
        email_changes.change_for_tenant(actor=team.admin.actor, member=member, email=email)


def changes(person):
    rows = person.api.get("/api/v1/audit/?action=member.email_changed").json()["results"]
    return [(row["actor"], row["details"]) for row in rows]


def mailed_to(person):
    with person.scope():
        return sorted(Mail.objects.values_list("address", flat=True))


def test_the_account_signs_in_with_the_new_address_and_each_of_its_tenants_is_told(team):
    Person(team.member.email, "other", "member")

    for _ in range(2):
        by_operator(team.member, " New@Example.com ")

    assert tenants(sign_in(PASSWORD, NEW)) == ["acme", "other"]
    assert tenants(sign_in(PASSWORD, team.member.email)) == []
    assert team.member.api.get("/api/v1/me/").json()["email"] == NEW
    row = ("command line", {"before": team.member.email, "email": NEW})
    assert changes(team.owner) == changes(team.outsider) == [row]


def test_links_die_and_stay_dead_if_the_address_is_changed_back(team, client):
    admins = team.admin.create(f"members/{team.member.principal.id}/password-link/")["link"]
    user = User.objects.get(email=team.member.email)
    links = [
        admins,
        password_links.operator_password_link(user),
        password_links.forgotten_password_link(user),
    ]
    assert [client.get(link).status_code for link in links] == [200] * 3

    by_operator(team.member)
    user = by_operator(team.member, team.member.email)

    assert [client.get(link).status_code for link in links] == [404] * 3
    assert client.get(password_links.operator_password_link(user)).status_code == 200


def test_a_teammates_address_is_refused_and_another_accounts_must_be_meant(team):
    with pytest.raises(Refusal, match="another member of acme"):
        by_operator(team.member, team.teammate.email, despite_other_account=True)
    with pytest.raises(Refusal, match="Another account"):
        by_operator(team.member, team.outsider.email)

    by_operator(team.member, team.outsider.email, despite_other_account=True)

    assert [each["slug"] for each in team.member.api.get("/api/v1/me/").json()["tenants"]] == ["acme"]


def test_a_tenant_cannot_change_an_owner_an_operator_or_an_account_that_is_also_elsewhere(team):
    there = Person(team.member.email, "other", "member")
    with there.scope():
        members.remove_member(actor=team.outsider.actor, member_id=there.principal.id)
    User.objects.filter(email=team.teammate.email).update(is_operator=True)

    for person in (team.owner, team.member, team.teammate):
        with pytest.raises(Refusal, match="server's operator"):
            by_tenant(team, person.principal)


def test_an_address_that_a_tenant_chose_gets_no_link_for_a_week(team, settings):
    settings.XSESSION_MAIL_ENABLED = True
    link_route = f"/api/v1/members/{team.member.principal.id}/password-link/"

    by_tenant(team, team.member.principal)
    forgotten_passwords.mail_links(email=NEW, address="")

    assert team.admin.api.post(link_route).status_code == 403
    assert mailed_to(team.member) == [team.member.email]
    [notice] = team.member.api.get("/api/v1/me/").json()["notices"]
    assert "address was changed" in notice
    assert team.admin.email in notice

    with team.admin.scope():
        Sponsorship.objects.update(created_at=F("created_at") - timedelta(days=7))
    forgotten_passwords.mail_links(email=NEW, address="")
    assert mailed_to(team.member) == [team.member.email, NEW]


def test_a_typo_in_an_unused_account_is_put_right_with_no_wait(team, settings):
    settings.XSESSION_MAIL_ENABLED = True
    member = accounts.add_user(email="nwe@example.com", tenant="acme", role=None)

    by_tenant(team, member)

    assert team.admin.api.post(f"/api/v1/members/{member.id}/password-link/").status_code < 300
    assert NEW in mailed_to(team.admin)
