import io

import pytest
from django.core.management import CommandError, call_command
from rest_framework.test import APIClient

from tests.support.team import PASSWORD

pytestmark = pytest.mark.django_db


def xsession(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    [line] = output.getvalue().splitlines()
    return line


def me(*arguments):
    token = xsession("token", *arguments)
    return APIClient().get("/api/v1/me/", headers={"Authorization": f"Bearer {token}"}).json()


def test_adduser_makes_the_tenant_and_prints_a_link_that_works_once():
    link = xsession("adduser", " First@Example.com", "--tenant", "Acme ")
    browser = APIClient()

    assert (
        browser.post(link, {"password": PASSWORD, "again": PASSWORD}, format="multipart").status_code == 302
    )

    signed_in = browser.get("/api/v1/me/").json()
    assert (signed_in["email"], signed_in["role"]) == ("first@example.com", "owner")
    assert APIClient().get(link).status_code == 404
    assert APIClient().get(xsession("reset_password", "FIRST@example.com")).status_code == 200


def test_adduser_again_keeps_the_role_unless_one_is_given(team):
    xsession("adduser", team.admin.email, "--tenant", "acme")
    assert me(team.admin.email, "--tenant", "acme")["role"] == "admin"
    xsession("adduser", team.admin.email, "--tenant", "acme", "--role", "Auditor")
    assert me(team.admin.email, "--tenant", "acme")["role"] == "auditor"


def test_a_token_has_the_scopes_asked_for_or_all_of_the_role(team):
    assert me(team.member.email, "--tenant", "ACME", "--scope", "profiles:read")["scopes"] == [
        "profiles:read"
    ]
    assert set(me(team.member.email, "--tenant", "acme")["scopes"]) == team.member.actor.scopes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["adduser", "not an address", "--tenant", "acme"], "not an email address"),
        (["adduser", "new@example.com", "--tenant", "!!"], "a letter or a digit"),
        (["adduser", "owner@example.com", "--tenant", "acme", "--role", "member"], "needs an owner"),
        (["reset_password", "nobody@example.com"], "adduser"),
        (["token", "member@example.com", "--tenant", "other"], "not a member"),
        (["token", "member@example.com", "--tenant", "acme", "--scope", "audit:read"], "Not allowed"),
    ],
)
def test_a_refused_command_names_the_cause(team, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        xsession(*arguments)
