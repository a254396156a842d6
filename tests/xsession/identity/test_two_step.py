import io

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command

from profiles import keyring, sealed
from profiles.identity.models import SecondFactor
from profiles.tenants import password_links
from tests.support.stack import new_key
from tests.xsession.identity.people import PASSWORD, Browser, audited, next_code, recovery_codes

pytestmark = pytest.mark.one_process

CODE_PAGE, SETUP_PAGE = "/accounts/two-step/code/", "/accounts/two-step/setup/"


@pytest.fixture
def enrolled(team):
    """The admin's signed-in browser, authenticator app and recovery codes."""
    browser = Browser().sign_in(team.admin)
    return browser, *browser.enrol()


def require(browser):
    return browser.patch("/api/v1/sign-in/", {"require_second_factor": True})


def test_a_password_alone_opens_nothing(team, enrolled):
    _, app, _ = enrolled
    before = audited(team.admin).count("member.signed_in")
    browser = Browser().sign_in(team.admin)
    assert browser.me() is None
    pages = [
        "/",
        "/admin/",
        "/admin/login/",
        "/accounts/password/change/",
        "/oauth/authorize",
        "/oauth/device",
    ]
    assert {browser.lands_on(page) for page in [*pages, SETUP_PAGE, "/accounts/two-step/"]} == {CODE_PAGE}
    assert audited(team.admin).count("member.signed_in") == before

    code = next_code(app)
    assert browser.submit(f"{CODE_PAGE}?next=/admin/", code=f" {code[:3]} {code[3:]} ").url == "/admin/"
    assert browser.get("/admin/").status_code == 200
    assert audited(team.admin).count("member.signed_in") == before + 1
    assert "has been used" in Browser().sign_in(team.admin).give_code(code).text


def test_a_recovery_code_works_once_however_it_is_typed(team, enrolled):
    code = enrolled[2][0]
    browser = Browser().sign_in(team.admin)
    assert browser.submit(f"{CODE_PAGE}?next=//other.test/", code=code.upper().replace("-", " ")).url == "/"
    assert browser.me()
    assert Browser().sign_in(team.admin).give_code(code).status_code == 200
    assert audited(team.admin)[-3:] == [
        "second_factor.recovery_code_used",
        "member.signed_in",
        "second_factor.failed",
    ]


def test_guesses_are_limited_for_the_person_not_the_browser(team, enrolled):
    for _ in range(5):
        assert "is wrong" in Browser().sign_in(team.admin).give_code("é00000").text
    browser = Browser().sign_in(team.admin)
    assert "Too many" in browser.give_code(next_code(enrolled[1])).text
    assert browser.me() is None


def test_enrolling_needs_the_password_and_stops_other_browsers(team):
    earlier, browser = Browser().sign_in(team.member), Browser().sign_in(team.member)
    browser.get(SETUP_PAGE)
    assert "not your password" in browser.submit(SETUP_PAGE, code="123456", password="guess").text
    assert "is wrong" in browser.submit(SETUP_PAGE, code="abcdef", password=PASSWORD).text
    assert earlier.me()
    browser.enrol()
    assert browser.me()
    assert earlier.me() is None


def test_secrets_are_not_stored_and_survive_a_key_rotation(team, enrolled, settings):
    _, app, codes = enrolled
    stored = str([*SecondFactor.objects.values(), *(row.get_decoded() for row in Session.objects.all())])
    assert not any(secret in stored for secret in [app.secret, codes[0], codes[0].replace("-", "")])
    newest = new_key()
    settings.XSESSION_ENCRYPTION_KEYS = f"{newest},{settings.XSESSION_ENCRYPTION_KEYS}"
    assert sealed.rotate_keys(forget_unreadable=False).rewritten == 1
    settings.XSESSION_ENCRYPTION_KEYS = newest
    assert keyring.key_id(SecondFactor.objects.get().sealed_secret) in keyring.load()
    assert Browser().sign_in(team.admin).give_code(next_code(app)).status_code == 302


def test_a_set_password_link_is_no_way_around_it(team, enrolled):
    browser = Browser()
    link = password_links.operator_password_link(team.admin.user)
    assert browser.submit(link, password="another long one", again="another long one").status_code == 302
    assert (browser.me(), browser.lands_on()) == (None, CODE_PAGE)


def test_an_invitation_is_no_way_around_it(team, enrolled):
    link = team.outsider.create("invitations/", email=team.admin.email)["link"]
    assert Browser().sign_in(team.admin).submit(link).url.startswith(CODE_PAGE)
    assert len(team.outsider.api.get("/api/v1/members/").json()["results"]) == 1


def test_a_tenant_can_require_it(team, enrolled):
    member = Browser().sign_in(team.member)
    assert "your own account first" in require(team.owner.api).json()["message"]
    assert require(enrolled[0]).json()["require_second_factor"] is True
    assert (member.me(), member.lands_on("/settings/tokens/")) == (None, SETUP_PAGE)
    assert Browser().sign_in(team.owner).lands_on("/admin/") == SETUP_PAGE
    assert Browser().sign_in(team.outsider).me()
    member.enrol()
    assert member.me()


def test_whoever_joins_a_tenant_that_requires_it_must_enrol(team, enrolled):
    require(enrolled[0])
    newcomer, known = Browser(), Browser().sign_in(team.outsider)
    link = team.admin.create("invitations/", email="new@example.com")["link"]
    assert newcomer.submit(link, password=PASSWORD, again=PASSWORD).status_code == 302
    assert (
        known.submit(team.admin.create("invitations/", email=team.outsider.email)["link"]).status_code == 302
    )
    for browser in (newcomer, known):
        assert (browser.me(), browser.lands_on()) == (None, SETUP_PAGE)
        browser.enrol()
        assert browser.me()["tenant"]["slug"] == "acme"


def test_renewing_and_turning_off_each_need_a_code(team, enrolled):
    browser, app, old = enrolled
    assert "is wrong" in browser.submit("/accounts/two-step/", code="000", action="off").text
    new = recovery_codes(browser.submit("/accounts/two-step/", code=next_code(app), action="renew"))
    assert "is wrong" in browser.submit("/accounts/two-step/", code=old[0], action="off").text
    assert browser.submit("/accounts/two-step/", code=new[0], action="off").status_code == 302
    assert browser.me()
    assert Browser().sign_in(team.admin).me()


def test_the_operator_resets_a_lost_factor_and_the_lost_device_is_signed_out(team, enrolled, monkeypatch):
    monkeypatch.setattr("xsession.management.base.prepare_database", lambda: None)
    call_command("reset_second_factor", " Admin@Example.com ", stdout=io.StringIO())
    assert audited(team.admin)[-1] == "second_factor.reset"
    assert (enrolled[0].me(), enrolled[0].lands_on()) == (None, "/accounts/login/")
    assert Browser().sign_in(team.admin).me()
