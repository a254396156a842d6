"""Requiring single sign-on, and the owner's way in."""

import pytest
from websockets.exceptions import ConnectionClosed

from chat.api.socket.base import RECHECK_SECONDS
from profiles.identity.models import SignInProvider
from profiles.tenants import accounts, password_links
from profiles.tenants.models import User
from tests.support.team import Person
from tests.xsession.access.test_socket import opens
from tests.xsession.identity import test_sso
from tests.xsession.identity.people import PASSWORD, Browser, audited
from tests.xsession.identity.test_sso import LINK

acme, server = test_sso.acme, test_sso.server


def require(person, on=True):
    return person.api.patch("/api/v1/sign-in/", {"require_sso": on})


@pytest.fixture
def required(team, acme):
    acme.arrive()
    assert require(team.owner).json()["require_sso"] is True


def test_it_cannot_be_switched_on_where_it_would_lock_people_out(team, acme):
    assert "Set up single sign-on first" in require(team.outsider).text
    assert "show that it works" in require(team.owner).text
    acme.arrive()
    assert "show that it works" in require(team.admin).text
    browser, _ = acme.arrive(Browser().sign_in(team.admin), "sub-2", email=team.admin.email, groups=["ops"])
    browser.submit(LINK)
    User.objects.filter(pk=team.owner.user.pk).update(password="!")
    assert "No owner has a password" in require(team.admin).text
    team.owner.user.save()
    assert require(team.admin).json()["owners_with_password"] == 1
    assert audited(team.admin)[-1] == "tenant.sso_required"


def test_an_open_password_session_loses_that_tenant_only(team, acme):
    both = Person(team.outsider.email, "acme", "admin")
    browser, by_sso = Browser().sign_in(both), acme.arrive()[0]
    tenant = str(both.tenant_id)
    assert browser.me(**{"X-XSession-Tenant": tenant})

    require(team.owner)

    assert browser.me(**{"X-XSession-Tenant": tenant}) is None
    me = browser.me()
    assert [each["slug"] for each in (me["tenant"], *me["tenants"], *me["sso_tenants"])] == [
        "other",
        "other",
        "acme",
    ]
    assert browser.submit("/tenant/switch/", tenant=tenant).status_code == 404
    assert browser.get(f"/admin/?tenant={tenant}").status_code == 404
    assert "/sso/acme/?next=" in browser.get(f"/?tenant={tenant}").text
    assert by_sso.me()
    assert both.api.get("/api/v1/me/").json()["tenant"]["slug"] == "acme"


def test_it_closes_a_password_sessions_socket_and_leaves_a_tokens(stack):
    owner = stack.client(password=PASSWORD)
    member = stack.client("member", tenant=owner.tenant, password=PASSWORD)
    stack.python(
        f"p = Principal.objects.get(user__email={member.email!r}); "
        "at = {'tenant_id': p.tenant_id, 'issuer': 'https://id.test'}; "
        "SignInProvider.objects.create(client_id='c', **at); "
        "Subject.objects.create(principal=p, name='sub-1', **at)"
    )
    conversation = member.conversation()
    cookie = {"Cookie": f"xsession={member.signed_in(PASSWORD).cookies['xsession']}"}
    browser = {"additional_headers": cookie, "origin": stack.url}

    with member.socket(conversation, **browser) as by_password, member.socket(conversation) as by_token:
        by_password.until("ready"), by_token.until("ready")
        owner.patch("sign-in/", require_sso=True)
        with pytest.raises(ConnectionClosed) as closed:
            # Sooner than the periodic check, which would close it too.
            by_password.receive(timeout=RECHECK_SECONDS - 5)
        member.patch(f"conversations/{conversation}/", title="Still here")
        assert by_token.until("conversation.updated")["data"]["title"] == "Still here"
    assert closed.value.rcvd.code == 4401
    assert not opens(member, conversation, **browser)


def test_each_page_sends_a_password_session_to_the_provider(team, required):
    browser = Browser().sign_in(team.admin)
    app = browser.post("/oauth/api/register", {"redirect_uris": ["http://127.0.0.1/back"]}).json()
    consent = f"/oauth/authorize?response_type=code&client_id={app['client_id']}&code_challenge={'a' * 43}"
    back = "redirect_uri=http://127.0.0.1/back&scope=conversations:read"
    for page in ("/", "/settings/tokens/", "/admin/", f"{consent}&code_challenge_method=S256&{back}"):
        response = browser.get(page, follow=True)
        assert (response.status_code, "/sso/acme/?next=/" in response.text) == (403, True), page
    assert browser.post("/api/v1/tokens/", {"name": "New"}).status_code == 401


def test_a_member_with_a_password_can_still_link_their_account(team, acme, required):
    browser, _ = acme.arrive(subject="sub-2", email=team.member.email)
    assert browser.sign_in(team.member).me() is None
    assert browser.submit(LINK).url == "/"
    assert browser.me()["id"] == str(team.member.principal.id)


def test_an_owner_enters_by_password_and_that_is_audited(team, acme, required):
    browser = Browser().sign_in(team.owner)
    assert browser.me()["role"] == "owner"
    assert audited(team.owner)[-2:] == ["member.signed_in", "sso.bypassed"]
    acme.arrive(browser, "sub-2", email=team.owner.email)[0].submit(LINK)
    assert browser.me()["role"] == "owner"
    assert audited(team.owner).count("sso.bypassed") == 1
    Browser().sign_in(team.owner).patch("/api/v1/sign-in/", {"require_sso": False})
    assert Browser().sign_in(team.member).me()


def test_an_invitation_leads_to_the_provider_unless_it_is_for_an_owner(team, acme, required):
    acme.configure(group_roles={})
    link = team.admin.create("invitations/", email="late@example.com", role="auditor")["link"]
    assert "Join by single sign-on" in Browser().submit(link, password=PASSWORD, again=PASSWORD).text
    assert not accounts.has_account("late@example.com")
    assert acme.arrive(subject="sub-2", email="late@example.com")[0].me()["role"] == "auditor"

    browser, link = (
        Browser(),
        team.owner.create("invitations/", email="boss@example.com", role="owner")["link"],
    )
    browser.submit(link, password=PASSWORD, again=PASSWORD)
    assert browser.me()["role"] == "owner"


def test_a_password_link_sets_the_password_and_does_not_open_the_tenant(team, required):
    waiting = accounts.add_user(email=team.outsider.email, tenant="acme", role="member")
    links = [
        team.admin.create(f"members/{team.member.principal.id}/password-link/")["link"],
        password_links.link_for_added_member(waiting),
    ]
    for link in links:
        browser = Browser()
        response = browser.submit(link, password="another long one", again="another long one")
        assert "/sso/acme/" in browser.get(response.url).text
        assert browser.me(**{"X-XSession-Tenant": str(waiting.tenant_id)}) is None


def test_removing_the_provider_lets_passwords_in_and_changing_its_issuer_must_wait(team, acme, required):
    moved = f"{acme.provider.url}/moved"
    with team.admin.scope():
        SignInProvider.objects.update(issuer=moved)
    assert "optional before you change it" in acme.configure().json()["message"]
    team.admin.api.delete("/api/v1/sign-in/sso/")
    assert audited(team.admin)[-2:] == ["tenant.sso_optional", "sso.removed"]
    assert Browser().sign_in(team.member).me()
