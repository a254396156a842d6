"""Whom a membership opens to, and what a password set from a link ends."""

import io

import pytest
from django.core.management import CommandError, call_command
from rest_framework.test import APIClient

from tests.xsession.identity.people import PASSWORD, Browser, next_code

EMAIL, THEIRS, REAL = "real@example.com", PASSWORD, "the real person's password"


def xsession(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue().strip()


def use(link, password, browser=None):
    browser = browser or Browser()
    assert browser.submit(link, password=password, again=password).status_code == 302
    return browser


def sign_in(password, email=EMAIL):
    browser = Browser()
    browser.submit("/accounts/login/", login=email, password=password)
    return browser


def tenants(browser):
    return sorted(tenant["slug"] for tenant in (browser.me() or {}).get("tenants", []))


def holding(secret):
    return Browser(headers={"Authorization": f"Bearer {secret}"})


def new_token(browser):
    return holding(browser.post("/api/v1/tokens/", {"name": "script"}).json()["token"])


def reset_link(admin, member_id):
    return admin.create(f"members/{member_id}/password-link/")["link"]


@pytest.fixture
def squatter(team):
    """The browser of another tenant's owner, who accepted their own invitation for someone's address."""
    return use(team.outsider.create("invitations/", email=EMAIL)["link"], THEIRS)


def test_the_operators_membership_opens_only_to_whoever_uses_its_link(team, squatter):
    theirs = new_token(squatter)
    link = xsession("adduser", EMAIL, "--tenant", "acme", "--role", "admin")
    operators = holding(xsession("token", EMAIL, "--tenant", "acme"))

    assert operators.me()["role"] == "admin"
    assert tenants(squatter) == tenants(sign_in(THEIRS)) == ["other"]
    assert squatter.me(**{"X-XSession-Tenant": str(team.admin.tenant_id)}) is None
    assert squatter.submit("/tenant/switch/", tenant=team.admin.tenant_id).status_code == 404
    assert team.admin.api.get(f"/api/v1/members/{operators.me()['id']}/").json()["awaiting_link_since"]

    changed = "changed to spoil the link"
    squatter.submit("/accounts/password/change/", oldpassword=THEIRS, password1=changed, password2=changed)
    real = use(link, REAL)

    assert (real.me()["tenant"]["slug"], real.me()["role"]) == ("acme", "admin")
    assert squatter.me() is theirs.me() is sign_in(changed).me() is None
    assert operators.me()
    assert Browser().get(link).status_code == 404


def test_someone_elses_second_factor_does_not_keep_the_real_person_out(team, squatter):
    link = xsession("adduser", EMAIL, "--tenant", "acme")
    app, _ = squatter.enrol()

    assert tenants(use(link, REAL)) == tenants(sign_in(REAL)) == ["acme"]

    again = sign_in(THEIRS)
    assert again.me() is None
    again.give_code(next_code(app))
    assert tenants(again) == ["other"]


def test_a_person_who_has_an_account_can_join_and_keep_password_and_tokens(team):
    browser = Browser().sign_in(team.member)
    token, link = new_token(browser), xsession("adduser", team.member.email, "--tenant", "other")

    assert "keep my password" in Browser().get(link).text
    assert Browser().sign_in(team.teammate).submit(link).status_code == 200
    assert browser.submit(link).status_code == 302

    assert (tenants(browser), browser.me()["tenant"]["slug"]) == (["acme", "other"], "other")
    assert token.me()
    assert Browser().get(link).status_code == 404


def test_a_link_opens_no_membership_that_came_after_it(db):
    first, second, third = (xsession("adduser", EMAIL, "--tenant", slug) for slug in "abc")
    assert tenants(use(first, THEIRS)) == ["a"]
    assert tenants(use(third, REAL)) == ["a", "b", "c"]
    assert Browser().get(second).status_code == 404


def test_reset_password_opens_a_membership_whose_link_was_lost(team, squatter):
    xsession("adduser", EMAIL, "--tenant", "acme")
    assert "acme" in tenants(use(xsession("reset_password", EMAIL), REAL))


def test_an_invitation_lets_the_real_person_in_beside_an_account_that_is_not_theirs(team, squatter):
    link = team.admin.create("invitations/", email=EMAIL)["link"]
    assert "?separate" in Browser().get(link).text
    assert "Sign in to it" in Browser().submit(f"{link}?separate", password=THEIRS, again=THEIRS).text

    assert tenants(use(f"{link}?separate", REAL)) == tenants(sign_in(REAL)) == ["acme"]
    assert tenants(squatter) == tenants(sign_in(THEIRS)) == ["other"]

    with pytest.raises(CommandError, match="--tenant: acme, other"):
        xsession("reset_password", EMAIL)
    reset = xsession("reset_password", EMAIL, "--tenant", "acme")
    assert tenants(use(reset, "a third long password")) == ["acme"]
    assert squatter.me()


@pytest.fixture
def leaver(team):
    """A removed member's browser, and their conversation's address."""
    browser, chat = Browser().sign_in(team.member), team.member.create("conversations/")["id"]
    team.admin.api.delete(f"/api/v1/members/{team.member.principal.id}/")
    return browser, f"/api/v1/conversations/{chat}/"


def test_a_leaver_does_not_come_back_when_the_operator_adds_their_address(team, leaver):
    (browser, chat), email = leaver, team.member.email
    spent = xsession("adduser", email, "--tenant", "acme")
    team.admin.api.delete(f"/api/v1/members/{team.member.principal.id}/")
    link = xsession("adduser", email, "--tenant", "acme")

    assert browser.me() is sign_in(THEIRS, email).me() is None
    assert Browser().get(spent).status_code == 404
    assert (
        team.admin.api.post(f"/api/v1/members/{team.member.principal.id}/password-link/").status_code == 403
    )
    assert use(link, REAL).get(chat).status_code == 200
    assert browser.me() is sign_in(THEIRS, email).me() is None


def test_a_newcomer_invited_at_a_leavers_address_gets_in_and_reads_none_of_their_chats(team, leaver):
    (browser, chat), email = leaver, team.member.email
    newcomer = use(team.admin.create("invitations/", email=email)["link"] + "?separate", REAL)

    assert tenants(newcomer) == tenants(sign_in(REAL, email)) == ["acme"]
    assert newcomer.get(chat).status_code == 404
    assert browser.me() is sign_in(THEIRS, email).me() is None
    assert holding(xsession("token", email, "--tenant", "acme")).me()["id"] == newcomer.me()["id"]


def test_a_password_from_a_link_ends_all_that_the_earlier_one_made(team):
    old = Browser().sign_in(team.admin)
    token = new_token(old)
    child, operators_child = new_token(token), holding(team.admin.create("tokens/", name="kept")["token"])
    service = old.post("/api/v1/services/", {"name": "Nightly"}).json()
    kept = team.admin.create("services/", name="Kept")
    links = [
        old.post("/api/v1/invitations/", {"email": EMAIL}).json()["link"],
        old.post(f"/api/v1/members/{team.member.principal.id}/password-link/").json()["link"],
    ]

    use(reset_link(team.owner, team.admin.principal.id), REAL)

    assert old.me() is token.me() is child.me() is None
    assert [APIClient().get(link).status_code for link in links] == [404, 404]
    revoked = {
        each["id"]: each["secret_revoked"]
        for each in team.owner.api.get("/api/v1/services/").json()["results"]
    }
    assert revoked == {service["id"]: True, kept["id"]: False}
    assert operators_child.me()


def test_the_log_names_a_links_issuer_and_the_colleague_is_told(team):
    email, told = team.member.email, f"with a link made by {team.admin.email}"
    for password in ("the admin's first choice", "the admin's second choice", "the admin's third choice"):
        use(reset_link(team.admin, team.member.principal.id), password).get("/")

    row = team.auditor.api.get("/api/v1/audit/", {"action": "member.password_set"}).json()["results"][0]
    assert team.admin.email in str(row["details"])
    assert told in Browser().submit("/accounts/login/", login=email, password=THEIRS).text
    assert told not in Browser().submit("/accounts/login/", login=email, password="a guess").text

    back = use(xsession("reset_password", email), REAL)
    assert told in back.get("/").text
    assert told not in back.get("/").text
    assert told in back.me()["notices"][0]


def test_the_log_names_who_invited_a_member(team, squatter):
    row = team.outsider.api.get("/api/v1/audit/", {"action": "member.added"}).json()["results"][0]
    assert row["actor"] == EMAIL
    assert team.outsider.email in str(row["details"])


def test_guessing_at_a_shared_address_keeps_the_real_person_from_neither_joining_nor_returning(
    team, squatter
):
    for _ in range(6):
        sign_in("a guess")
    real = use(team.admin.create("invitations/", email=EMAIL)["link"] + "?separate", REAL)
    real.submit("/accounts/logout/")
    real.submit("/accounts/login/", login=EMAIL, password=REAL)
    assert tenants(real) == ["acme"]


def test_a_leavers_second_factor_does_not_keep_out_whoever_the_operator_adds(team):
    leaver = Browser().sign_in(team.member)
    leaver.enrol()
    team.admin.api.delete(f"/api/v1/members/{team.member.principal.id}/")
    email = team.member.email

    assert use(xsession("adduser", email, "--tenant", "acme"), REAL).me()["id"] == str(
        team.member.principal.id
    )
    assert leaver.me() is None
    assert Browser().get(xsession("reset_password", email)).status_code == 200
