"""Naming operators, and what their pages show and do."""

import io
import re
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.urls import reverse

from archive.admin.operator.urls import urlpatterns
from archive.tenancy.services import find_tenant
from chat.models import Mail
from profiles.audit.models import Entry
from profiles.tenants import forgotten_passwords, signin
from profiles.tenants.models import Tenant, User
from tests.archive.sample import SECRET
from tests.profiles.tenants.test_links import REAL, new_token, reset_link, sign_in, use, xsession
from tests.support.team import PASSWORD
from tests.xsession.identity.people import Browser, audited, next_code
from tests.xsession.identity.test_sso import LINK, acme, server  # noqa: F401

LIST, EMAIL = "/admin/operator/", "operator@example.com"


@pytest.fixture
def operator(team):
    """The browser of an operator who is in no tenant."""
    return use(xsession("operator", "add", EMAIL), REAL)


def act(operator, person, name, /, **fields):
    return operator.submit(reverse(f"operator:{name}", args=[person.tenant_id]), **fields)


def opens(browser):
    return browser.get(LIST).status_code == 200


def test_only_a_password_chosen_at_the_commands_link_opens_the_pages(team):
    admins_link = reset_link(team.admin, team.member.principal.id)
    earlier = sign_in(PASSWORD, team.member.email)
    earlier_token = new_token(earlier)
    link = xsession("operator", "add", " Member@example.com")
    assert not opens(earlier)

    browser = use(link, REAL)

    assert opens(browser)
    assert not any(map(opens, [earlier, sign_in(PASSWORD, team.member.email), new_token(browser)]))
    assert earlier_token.me() is None
    assert [Browser().get(each).status_code for each in (link, admins_link)] == [404, 404]
    assert browser.lands_on("/admin/") == LIST
    assert xsession("operator", "list") == team.member.email

    unused = xsession("operator", "add", team.member.email)
    assert "no longer" in xsession("operator", "remove", team.member.email)
    assert (opens(browser), Browser().get(unused).status_code) == (False, 404)
    assert [each for each in audited(team.member) if "operator" in each] == [
        "operator.added",
        "operator.removed",
    ]


def test_a_tenants_admin_has_no_way_into_an_operators_account(team, settings):
    settings.XSESSION_MAIL_ENABLED = True
    browser = use(xsession("operator", "add", team.member.email), REAL)

    assert (
        team.owner.api.post(f"/api/v1/members/{team.member.principal.id}/password-link/").status_code == 403
    )
    forgotten_passwords.mail_links(email=team.member.email, address="")
    with team.member.scope():
        assert not Mail.objects.exists()
    newcomer = use(xsession("adduser", team.member.email, "--tenant", "other"), "yet another password")
    assert (opens(newcomer), opens(browser)) == (False, True)

    session = browser.session
    session[signin.SESSION_ONLY_TENANT] = str(team.member.tenant_id)
    session.save()
    assert not opens(browser), "single sign-on began this session"


def test_an_operator_in_no_tenant_signs_in_with_both_steps_and_lands_on_the_pages(db):
    app, _ = use(xsession("operator", "add", EMAIL), PASSWORD).enrol()
    for _ in range(3):
        User.objects.create(email=EMAIL)

    browser = sign_in(PASSWORD, EMAIL)
    assert not opens(browser)
    browser.give_code(next_code(app))

    assert browser.lands_on("/") == LIST


def test_an_operator_can_resume_their_own_tenant(team):
    browser = use(xsession("operator", "add", team.owner.email), REAL)
    assert LIST in browser.get("/admin/").text
    act(browser, team.owner, "suspend")

    browser = sign_in(REAL, team.owner.email)
    assert (browser.me(), browser.lands_on("/")) == (None, LIST)
    act(browser, team.owner, "resume")

    assert browser.me()["role"] == "owner"


@pytest.mark.one_process
def test_an_operator_whose_tenant_requires_single_sign_on_is_led_both_ways(team, acme):  # noqa: F811
    browser = use(xsession("operator", "add", team.member.email), REAL)
    with team.owner.scope():
        Tenant.objects.update(require_sso=True)
    way_in = f"/?tenant={team.member.tenant_id}"
    assert (browser.me(), way_in in browser.get(LIST).text) == (None, True)
    assert "/sso/acme/" in browser.get(way_in).text

    acme.arrive(browser, email=team.member.email)
    browser.submit(LINK)

    assert browser.me()["email"] == team.member.email
    refused = browser.get(LIST)
    assert (refused.status_code, "Sign in with your password" in refused.text) == (403, True)
    assert opens(sign_in(REAL, team.member.email))


@pytest.mark.one_process
def test_a_new_slug_comes_with_the_address_that_the_provider_must_allow(team, acme, operator):  # noqa: F811
    def said(slug):
        return operator.get(act(operator, team.owner, "rename", name="Acme", slug=slug).url).text

    assert "provider" not in said("acme")
    assert "/sso/acme-ltd/callback/" in said("acme-ltd")
    assert "/sso/ac/callback/" in xsession("tenant", "rename", "acme-ltd", "--slug", "ac")


def test_before_a_deletion_the_operator_is_told_what_the_database_will_keep(team, operator, monkeypatch):
    def advice():
        page = operator.get(reverse("operator:delete", args=[team.owner.tenant_id])).text
        texts = (page, xsession("tenant", "delete", "acme"))
        return [re.findall("xsession compact|VACUUM FULL", text) for text in texts]

    on_sqlite = connection.vendor == "sqlite"
    assert advice() == [[] if on_sqlite else ["VACUUM FULL"]] * 2
    monkeypatch.setattr("archive.erasure.scrubbing.MOST_COMPACTED_BYTES", 0)
    assert advice() == [["xsession compact" if on_sqlite else "VACUUM FULL"]] * 2


def test_each_act_is_in_that_tenants_log_and_no_page_shows_its_text(team, chat, operator, settings, tmp_path):
    settings.XSESSION_DATA_DIR = tmp_path
    team.member.api.patch(chat.url, {"title": SECRET})
    for name, fields in {
        "suspend": {"reason": "Unpaid"},
        "export": {},
        "resume": {},
        "rename": {"name": "<i>Acme", "slug": "Acme Ltd"},
        "caps": {"storage": "10 GiB", "members": "5"},
    }.items():
        assert act(operator, team.owner, name, **fields).status_code == 302, name
    operator.submit(reverse("operator:address"), present=team.member.email, email="new@example.com")

    acts = ["suspended", "exported", "resumed", "renamed", "caps_changed"]
    rows = Entry.objects.filter(actor=f"{EMAIL} as operator").order_by("seq")
    assert [(row.action, row.tenant_id) for row in rows] == [
        (action, team.owner.tenant_id)
        for action in [*(f"tenant.{each}" for each in acts), "member.email_changed"]
    ]
    assert rows[0].reason == "Unpaid"
    [export] = tmp_path.glob("exports/*/*")
    assert export.stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(export) as packed:
        assert any(SECRET.encode() in packed.read(name) for name in packed.namelist())

    pages = {}
    for route in urlpatterns:
        arguments = [team.owner.tenant_id] * len(route.pattern.converters)
        pages[route.name] = operator.get(reverse(f"operator:{route.name}", args=arguments))
    assert {page.status_code for page in pages.values()} == {200}
    assert [name for name, page in pages.items() if SECRET in page.text or "<i>" in page.text] == []
    assert str(export) in pages["tenant"].text
    assert 'value="10 GiB"' in pages["caps"].text
    assert operator.get("/admin/chat/conversation/", follow=True).request["PATH_INFO"] == LIST


def test_the_list_is_searched_by_name_or_member(team, operator):
    def found(query):
        return [row.tenant.slug for row, _ in operator.get(LIST, {"q": query, "page": "x"}).context["rows"]]

    assert [found(query) for query in ("", " ACM", "Outsider@example.com", "\0?")] == [
        ["acme", "other"],
        ["acme"],
        ["other"],
        [],
    ]


def test_a_refusal_is_shown_and_changes_nothing(team, operator):
    before = audited(team.owner)

    assert "no cap on storage" in act(operator, team.owner, "caps", storage="lots", members="9").text
    assert "Another tenant has" in act(operator, team.owner, "rename", name="A", slug="other").text
    assert "slug of this tenant is acme" in act(operator, team.owner, "delete", slug="other").text
    address = reverse("operator:address")
    assert "Nobody has" in operator.submit(address, present="no@example.com", email="a@example.com").text
    assert "Another account" in operator.submit(address, present=team.member.email, email=EMAIL).text

    assert audited(team.owner) == before


def test_a_deletion_begins_unless_a_hold_stops_it(team, operator):
    team.owner.create("holds/", reason=SECRET)

    stopped = act(operator, team.owner, "delete", slug="acme").text
    assert ("legal hold" in stopped, SECRET in stopped) == (True, False)
    assert act(operator, team.outsider, "delete", slug=" Other ").url == LIST

    assert [bool(find_tenant(slug).deleting_since) for slug in ("acme", "other")] == [False, True]


def test_adduser_tells_of_a_new_tenant_beside_its_link(team):
    def notes(slug):
        call_command(
            "adduser",
            "a@example.com",
            "--tenant",
            slug,
            stdout=(out := io.StringIO()),
            stderr=(err := io.StringIO()),
        )
        [link] = out.getvalue().splitlines()
        assert "/password/" in link
        return err.getvalue().splitlines()

    assert notes("ACME") == []
    assert notes("acmee") == [
        "Made a new tenant, acmee, with a@example.com as its owner.",
        "If you meant acme, `xsession tenant delete acmee` removes the new one.",
    ]


def test_change_email_asks_before_it_gives_an_address_a_second_account(team):
    with pytest.raises(CommandError, match="add --force"):
        xsession("change_email", team.member.email, team.outsider.email)

    assert "now signs in as" in xsession("change_email", team.member.email, team.outsider.email, "--force")

    with pytest.raises(CommandError, match="--tenant: acme, other"):
        xsession("change_email", team.outsider.email, EMAIL)
    xsession("change_email", team.outsider.email, EMAIL, "--tenant", "acme")
    assert team.member.api.get("/api/v1/me/").json()["email"] == EMAIL
