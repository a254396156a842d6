import json
import re
from urllib.parse import parse_qs, urlsplit
from uuid import UUID

import pytest

from profiles.audit.models import Entry
from profiles.guard import Policy
from profiles.identity.models import SignInProvider
from profiles.tenants import accounts, password_links, sponsors
from profiles.tenants.models import User
from tests.profiles.test_guard import LoopbackResolver
from tests.support.oidc import running_provider
from tests.support.stack import ROOT
from tests.xsession.identity.people import PASSWORD, Browser, audited, next_code

pytestmark = pytest.mark.one_process

DISCOVERY, LINK = "/.well-known/openid-configuration", "/accounts/sso/link/"


@pytest.fixture(scope="module")
def server():
    with running_provider() as provider:
        yield provider


class Acme:
    """The tenant, with its provider set up by an admin."""

    def __init__(self, team, provider):
        self.api, self.provider = team.admin.api, provider
        self.fields = self.client = provider.register(self.api.get("/api/v1/sign-in/").json()["redirect_uri"])
        assert self.configure().status_code == 200

    def configure(self, **changes):
        self.fields = {"group_roles": {"Staff": "member", "ops": "admin"}} | self.fields | changes
        return self.api.put("/api/v1/sign-in/sso/", self.fields)

    def arrive(self, browser=None, subject="sub-1", start="/sso/acme/", **claims):
        """The browser, and the answer to its return from the provider."""
        browser = browser or Browser()
        self.provider.person(subject, **{"email": "new@example.com", "groups": ["staff"]} | claims)
        return browser, browser.get(self.provider.approve(browser.get(start).url, subject))


@pytest.fixture
def acme(team, server, settings):
    settings.XSESSION_ENDPOINT_POLICY = Policy.parse(server.url)
    server.rewrite.clear()
    return Acme(team, server)


def refused(arrival, reason):
    browser, response = arrival
    return response.status_code in (400, 403) and reason in response.text and browser.me() is None


def test_a_newcomer_gets_the_role_of_their_groups_at_each_sign_in(team, acme):
    browser, response = acme.arrive(
        start="/sso/acme/?next=/settings/tokens/", email="New@Example.com", name="N"
    )
    assert response.url == "/settings/tokens/"
    first = browser.me()
    assert (first["email"], first["name"], first["role"]) == ("new@example.com", "N", "member")
    actions = [action for action in audited(team.admin) if not action.startswith("group.")]
    assert actions[-4:] == ["member.added", "sso.linked", "sso.accepted", "member.signed_in"]
    assert 0 < browser.session.get_expiry_age() <= 24 * 3600

    again = acme.arrive(groups=["staff", "OPS"], email="renamed@example.com")[0].me()
    assert (again["id"], again["role"]) == (first["id"], "admin")
    assert refused(acme.arrive(groups=["sales"]), "no group or invitation")


def test_the_sign_in_page_leads_to_the_provider_with_pkce(acme):
    assert "single sign-on" in Browser().get("/accounts/login/").text
    assert "No team of that name" in Browser().submit("/accounts/sso/", team="other").text
    url = Browser().submit("/accounts/sso/", team=" ACME ").url
    assert url.startswith(acme.provider.url)
    assert parse_qs(urlsplit(url).query)["code_challenge_method"] == ["S256"]


def test_who_is_let_in(team, acme):
    acme.configure(group_roles={}, domains=[" @Example.com "])
    assert refused(acme.arrive(), "no group or invitation")
    team.admin.create("invitations/", email="new@example.com", role="auditor")
    assert refused(acme.arrive(email_verified=False), "has not verified")
    assert refused(acme.arrive(email="new@example.org"), "addresses at example.org")
    assert acme.arrive()[0].me()["role"] == "auditor"
    acme.configure(groups_claim="realm.roles", group_roles={"ops": "admin"}, default_role="member")
    assert acme.arrive()[0].me()["role"] == "member"
    assert acme.arrive(realm={"roles": "ops"})[0].me()["role"] == "admin"
    assert acme.configure(group_roles={"ops": "owner"}).status_code == 400


def test_a_removed_member_stays_out_until_invited(team, acme):
    member = acme.arrive()[0].me()["id"]
    team.admin.api.delete(f"/api/v1/members/{member}/")
    assert refused(acme.arrive(), "You were removed")
    team.admin.create("invitations/", email="new@example.com")
    assert acme.arrive()[0].me()["id"] == member


@pytest.mark.parametrize("name", ["outsider", "owner"])
def test_a_verified_email_does_not_open_an_account_that_exists(team, acme, name):
    person = getattr(team, name)
    browser, response = acme.arrive(email=person.email, email_verified=True)
    assert response.url == LINK
    assert "password first" in browser.submit(LINK).text
    assert browser.me() is None
    browser.sign_in(team.teammate).submit(LINK)
    assert "sso.linked" not in audited(team.admin)


@pytest.fixture
def linked(team, acme):
    """A browser of the other tenant's owner, who linked the account and then came by single sign-on."""
    browser, _ = acme.arrive(email=team.outsider.email)
    assert browser.sign_in(team.outsider).submit(LINK).url == "/"
    assert len(browser.me()["tenants"]) == 2
    return acme.arrive(browser, email=team.outsider.email)[0]


def test_a_session_from_a_provider_stays_in_its_tenant(team, linked):
    other = str(team.outsider.tenant_id)
    assert [tenant["slug"] for tenant in linked.me()["tenants"]] == ["acme"]
    assert linked.me(**{"X-XSession-Tenant": other}) is None
    assert linked.submit("/tenant/switch/", tenant=other).status_code == 404
    team.admin.api.delete(f"/api/v1/members/{linked.me()['id']}/")
    assert linked.me() is None


def test_a_session_from_a_provider_cannot_change_the_account(team, acme, linked):
    change = {"oldpassword": PASSWORD, "password1": "a new long one", "password2": "a new long one"}
    assert linked.submit("/accounts/password/change/", **change).status_code == 403
    assert "password" in linked.get("/accounts/two-step/setup/").context["form"].fields

    third = accounts.add_user(email="third@example.com", tenant="third", role=None)
    inviter = Browser()
    inviter.force_login(third.user)
    link = inviter.post("/api/v1/invitations/", {"email": team.outsider.email}).json()["link"]
    assert linked.submit(link).status_code == 403

    admin, _ = acme.arrive(subject="sub-2", groups=["ops"])
    assert admin.post(f"/api/v1/members/{admin.me()['id']}/password-link/").status_code == 403
    assert admin.get("/accounts/password/change/").status_code == 403


def test_one_link_does_not_prove_another(team, acme, linked):
    browser, response = acme.arrive(linked, subject="sub-2", email=team.outsider.email)
    assert response.url == LINK
    assert "password first" in browser.submit(LINK).text


def test_groups_never_change_an_owner(team, acme):
    browser, _ = acme.arrive(Browser().sign_in(team.owner), email=team.owner.email)
    browser.submit(LINK)
    assert acme.arrive(email=team.owner.email)[0].me()["role"] == "owner"


def test_the_second_factor_is_asked_after_the_provider_too(acme):
    app, _ = acme.arrive()[0].enrol()
    browser, _ = acme.arrive()
    assert browser.me() is None
    browser.give_code(next_code(app))
    assert browser.me()
    assert browser.get("/accounts/password/change/").status_code == 403


def test_a_callback_works_once_and_only_in_the_browser_that_began_it(acme):
    browser = Browser()
    acme.provider.person("sub-1", email="new@example.com", groups=["staff"])
    back = acme.provider.approve(browser.get("/sso/acme/").url, "sub-1")
    assert "another browser" in Browser().get(back).text
    assert [browser.get(back).status_code for _ in range(2)] == [302, 400]


def test_the_example_in_the_docs(acme):
    [example] = re.findall(r"```json\n(.*?)```", (ROOT / "docs/identity.md").read_text(), re.DOTALL)
    assert acme.configure(**acme.fields | json.loads(example) | acme.client).status_code == 200
    assert acme.arrive(groups=["chat-admins"])[0].me()["role"] == "admin"


def tampered(token):
    head, _, signature = token.rpartition(".")
    return f"{head}.{signature[::-1]}"


@pytest.mark.parametrize(
    ("path", "change", "reason"),
    [
        (
            "/oauth2/token",
            lambda body: body | {"id_token": tampered(body["id_token"])},
            "ID token is not valid",
        ),
        ("/oauth2/token", lambda body: {"access_token": "x"}, "ID token is not valid"),
        ("/oauth2/token", lambda body: 7, "gave no token"),
        ("/jwks", lambda body: {"keys": [7]}, "ID token is not valid"),
        ("/userinfo", lambda body: body | {"sub": "someone"}, "someone else"),
        ("/userinfo", lambda body: body | {"email": ["a"]}, "no email address"),
        ("/userinfo", lambda body: [], "not a JSON object"),
        ("/userinfo", lambda body: {"pad": "x" * 1_100_000}, "larger than 1,024 KiB"),
    ],
)
def test_a_broken_provider_gets_a_page_that_says_why(acme, path, change, reason):
    acme.provider.rewrite[path] = change
    assert refused(acme.arrive(), reason)
    assert not User.objects.filter(email="new@example.com").exists()


def test_an_id_token_from_an_earlier_sign_in_is_refused(acme):
    first = {}
    acme.provider.rewrite["/oauth2/token"] = lambda body: first.setdefault("answer", body)
    assert acme.arrive()[0].me()
    assert refused(acme.arrive(), "another sign-in")


@pytest.mark.parametrize("name", ["token_endpoint", "jwks_uri", "userinfo_endpoint"])
def test_the_guard_covers_each_address_in_the_discovery_document(acme, monkeypatch, name):
    monkeypatch.setattr("aiohttp.ThreadedResolver", LoopbackResolver)
    inside = f"https://inside.test:{acme.provider.port}/x"
    acme.provider.rewrite[DISCOVERY] = lambda body: body | {name: inside}
    acme.configure()
    assert refused(acme.arrive(), "inside.test leads to a private address")


def test_the_guard_covers_discovery(acme, settings, monkeypatch):
    monkeypatch.setattr("aiohttp.ThreadedResolver", LoopbackResolver)
    settings.XSESSION_ENDPOINT_POLICY = Policy()
    acme.provider.paths.clear()
    assert "is an IP address" in acme.configure().json()["message"]
    assert "private address" in acme.configure(issuer=f"https://inside.test:{acme.provider.port}").text
    assert acme.provider.paths == []


def test_the_issuer_is_taken_as_pasted_and_must_be_the_providers_own(acme):
    assert acme.configure(issuer=f" {acme.provider.url}{DISCOVERY}/ ").json()["issuer"] == acme.provider.url
    acme.provider.rewrite[DISCOVERY] = lambda body: body | {"issuer": "https://else.test"}
    assert "calls itself https://else.test" in acme.configure().json()["message"]


def test_the_client_secret_is_sealed_and_goes_only_to_its_issuer(team, acme):
    secret = acme.fields.pop("client_secret")
    assert acme.configure().json()["has_client_secret"] is True
    assert acme.arrive()[0].me()
    with team.admin.scope():
        stored = str([*SignInProvider.objects.values(), *Entry.objects.values()])
        SignInProvider.objects.update(issuer="https://former.test")
    assert secret not in stored + acme.api.get("/api/v1/sign-in/").text
    assert "enter the client secret again" in acme.configure().json()["message"]
    acme.configure(client_secret="mistyped")
    assert refused(acme.arrive(), "check the client id and secret")


def test_default_role_admits_no_newcomer_until_domains_are_listed(team, acme):
    assert acme.arrive(subject="known", email="known@example.org")[0].me()
    acme.configure(default_role="member")
    stranger = {"subject": "stranger", "email": "stranger@example.org", "groups": []}

    assert refused(acme.arrive(**stranger), "lists its email domains")
    assert acme.arrive(subject="known", email="known@example.org", groups=[])[0].me()
    team.admin.create("invitations/", email="new@example.com")
    assert acme.arrive(groups=[])[0].me()
    acme.configure(domains=[" * "])
    assert acme.arrive(**stranger)[0].me()["role"] == "member"


def test_someone_whose_address_is_taken_elsewhere_gets_a_separate_account(team, acme):
    browser, _ = acme.arrive(email=team.outsider.email)
    assert browser.submit(LINK, separate="").url == "/"
    assert [tenant["slug"] for tenant in browser.me()["tenants"]] == ["acme"]
    assert [tenant["slug"] for tenant in Browser().sign_in(team.outsider).me()["tenants"]] == ["other"]

    browser, _ = acme.arrive(subject="sub-2", email=team.owner.email)
    assert "not mine" not in browser.get(LINK).text
    assert browser.submit(LINK, separate="").status_code == 409
    assert browser.me() is None


def test_a_leavers_subject_does_not_open_the_membership_that_the_operator_adds_again(team, acme):
    team.admin.api.delete(f"/api/v1/members/{acme.arrive()[0].me()['id']}/")
    member = accounts.add_user(email="new@example.com", tenant="acme", role="owner")
    assert refused(acme.arrive(), "Use the link")

    Browser().submit(password_links.link_for_added_member(member), password=PASSWORD, again=PASSWORD)
    browser, response = acme.arrive()
    assert (response.url, browser.me()) == (LINK, None)


def test_a_first_password_keeps_the_tie_to_the_provider(team, acme):
    link = team.admin.create(f"members/{acme.arrive()[0].me()['id']}/password-link/")["link"]
    assert Browser().submit(link, password=PASSWORD, again=PASSWORD).status_code == 302
    assert acme.arrive()[0].me()


def test_a_providers_newcomer_could_be_the_admin_who_set_it_up(team, acme):
    newcomer = UUID(acme.arrive(groups=["ops"])[0].me()["id"])
    with team.admin.scope():
        assert sponsors.could_be_one_person(newcomer, team.admin.principal.id)
        assert not sponsors.could_be_one_person(newcomer, team.owner.principal.id)


def test_single_sign_on_needs_no_shared_cache(acme, settings):
    settings.CACHES = {"default": {"BACKEND": "no.such.Backend"}}
    assert acme.arrive()[1].url == "/"
