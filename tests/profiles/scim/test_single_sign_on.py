import pytest

from tests.profiles.scim.provider import work_email
from tests.xsession.identity.test_sso import acme, refused, server  # noqa: F401

pytestmark = pytest.mark.one_process


@pytest.fixture
def sso(acme):  # noqa: F811
    return acme


def test_a_provisioned_person_arrives_in_their_membership_until_they_are_deactivated(team, idp, sso):
    id = idp.user("CORP\\new", emails=work_email("New@example.com"))
    group = idp.group("Sales", id)
    browser, _ = sso.arrive(groups=[])
    assert (browser.me()["id"], idp.members(group)) == (id, {id})

    idp.set_active(id, False)
    team.admin.create("invitations/", email="new@example.com")
    assert browser.me() is None
    assert refused(sso.arrive(), "deactivated")
    assert refused(sso.arrive(subject="another"), "deactivated")

    idp.set_active(id, True)
    assert browser.me() is None
    assert sso.arrive(browser)[0].me()["id"] == id
    idp.call("DELETE", f"Users/{id}")
    assert refused(sso.arrive(), "removed")


def test_provisioning_another_tenants_address_opens_nothing_of_theirs(team, idp, sso):
    id = idp.user(team.outsider.email)
    me = sso.arrive(email=team.outsider.email)[0].me()
    assert (me["id"], [tenant["slug"] for tenant in me["tenants"]]) == (id, ["acme"])
    assert team.outsider.browser().get("/api/v1/me/").json()["tenant"]["slug"] == "other"
