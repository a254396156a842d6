"""Which provisioned accounts single sign-on may take with no password, and in which role."""

from profiles.tenants import accounts
from tests.profiles.scim.provider import op, work_email
from tests.xsession.identity import test_sso
from tests.xsession.identity.test_sso import LINK, refused

acme, server = test_sso.acme, test_sso.server


def test_groups_set_a_provisioned_members_role_and_only_the_first_subject_gets_in(idp, acme):
    member = idp.user("new@example.com")
    for groups, role in ((["ops"], "admin"), ([], "member")):
        me = acme.arrive(groups=groups)[0].me()
        assert (me["id"], me["role"]) == (member, role)
    assert acme.arrive(subject="sub-2")[1].url == LINK


def test_an_account_in_use_or_not_from_scim_needs_its_proof(team, idp, acme):
    idp.patch(f"Users/{team.member.principal.id}", op("add", "externalId", "7"))
    accounts.add_user(email="added@example.com", tenant="acme", role="member")
    for email in (team.member.email, "added@example.com"):
        browser, response = acme.arrive(email=email)
        assert (response.url, browser.me()) == (LINK, None)


def test_someone_deactivated_before_they_arrive_is_no_newcomer(idp, acme):
    acme.configure(default_role="member", domains=["*"])
    idp.set_active(idp.user("new@example.com"), False)
    assert refused(acme.arrive(), "You were deactivated")


def test_an_admin_who_uses_only_single_sign_on_gets_a_new_address_and_it_opens_nothing(idp, acme):
    admin = idp.user("new@example.com")
    browser, _ = acme.arrive(groups=["ops"])
    idp.patch(f"Users/{admin}", op("add", "emails", work_email("renamed@example.com")))
    assert browser.me()["email"] == "renamed@example.com"
    assert acme.arrive(subject="sub-2", email="renamed@example.com")[0].me() is None
