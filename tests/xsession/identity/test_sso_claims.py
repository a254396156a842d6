"""Google's `hd`, Entra ID's left-out groups, and the groups that the claim keeps."""

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from profiles.identity.sso import claimed_groups, protocol
from profiles.tenants.models import Group, GroupMember
from tests.xsession.identity import test_sso
from tests.xsession.identity.people import audited
from tests.xsession.identity.test_sso import refused

acme, server = test_sso.acme, test_sso.server

OVERAGES = [{"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {}}}, {"hasgroups": True}]


def groups_of(team, member):
    with team.admin.scope():
        return sorted(GroupMember.objects.filter(principal=member).values_list("group__name", flat=True))


def test_with_google_the_domain_is_that_of_the_hd_claim(acme, monkeypatch):
    monkeypatch.setattr(protocol, "GOOGLE", acme.provider.url)
    acme.configure(domains=["example.com"], default_role="member")
    assert refused(acme.arrive(email_verified=True), "is a private Google account")
    assert refused(acme.arrive(hd="example.org"), "Google accounts of example.org")
    assert acme.arrive(email="new@brand.example", hd="Example.com")[0].me()
    acme.configure(domains=["*"])
    assert acme.arrive(subject="sub-2", email="private@example.net")[0].me()


def test_another_providers_hd_claim_counts_for_nothing(acme):
    acme.configure(domains=["example.com"])
    assert refused(acme.arrive(email="new@example.org", hd="example.com"), "addresses at example.org")


def test_only_google_may_leave_the_scheme_out_of_its_tokens(acme, monkeypatch):
    key = ec.generate_private_key(ec.SECP256R1())
    keys = {"keys": [jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True)]}

    def signed_again(body):
        claims = jwt.decode(body["id_token"], options={"verify_signature": False})
        token = jwt.encode(claims | {"iss": f"127.0.0.1:{acme.provider.port}"}, key, "ES256")
        return body | {"id_token": token}

    acme.provider.rewrite |= {"/oauth2/token": signed_again, "/jwks": lambda _: keys}
    assert refused(acme.arrive(), "Invalid issuer")
    monkeypatch.setattr(protocol, "GOOGLE", acme.provider.url)
    assert acme.arrive()[0].me()


@pytest.mark.parametrize("overage", OVERAGES)
def test_groups_that_were_left_out_change_no_role_and_no_group(team, acme, overage):
    acme.configure(default_role="member")
    member = acme.arrive(groups=["ops"])[0].me()["id"]
    browser, response = acme.arrive(start="/sso/acme/?next=/chats/", groups=None, **overage)
    assert "you are in too many" in response.text
    assert 'href="/chats/"' in response.text
    assert (browser.me()["role"], groups_of(team, member)) == ("admin", ["ops"])
    assert "sso.groups_left_out" in audited(team.admin)

    browser, response = acme.arrive(groups=None)
    assert (response.url, browser.me()["role"], groups_of(team, member)) == ("/", "member", [])


def test_a_newcomer_whose_groups_were_left_out_needs_an_invitation(team, acme):
    assert refused(acme.arrive(groups=None, **OVERAGES[0]), "you are in too many")
    team.admin.create("invitations/", email="new@example.com", role="auditor")
    assert acme.arrive(groups=None, **OVERAGES[0])[0].me()["role"] == "auditor"


def test_app_roles_do_not_mind_left_out_groups(acme):
    acme.configure(groups_claim="roles")
    browser, response = acme.arrive(groups=None, roles=["ops"], **OVERAGES[0])
    assert (response.url, browser.me()["role"]) == ("/", "admin")
    assert refused(acme.arrive(groups=None, **OVERAGES[0] | OVERAGES[1]), "no group or invitation")


def test_the_claim_keeps_its_own_groups_and_no_others(team, acme):
    member = acme.arrive()[0].me()["id"]
    team.admin.create("groups/", name="Legal", source="sso", external_id="7C1E-AB")
    team.admin.create("groups/", name="Sales")
    team.admin.create("groups/", name="By hand", members=[member])

    acme.arrive(groups=["STAFF", "7c1e-ab", "sales", "x" * 300, "a\x00b", " "])
    assert groups_of(team, member) == ["By hand", "Legal", "sales (single sign-on)", "staff"]
    acme.arrive(groups=["staff", "Sales"])
    assert groups_of(team, member) == ["By hand", "sales (single sign-on)", "staff"]
    with team.admin.scope():
        assert Group.objects.count() == 5


def test_the_claim_makes_groups_only_if_asked_and_up_to_a_limit(team, acme, monkeypatch):
    team.admin.create("groups/", name="Legal", source="sso", external_id="legal")
    claim = ["staff", "legal", "leavers", "board"]
    acme.configure(create_groups=False)
    del acme.fields["create_groups"]
    assert acme.configure().json()["create_groups"] is False
    member = acme.arrive(groups=claim)[0].me()["id"]
    assert groups_of(team, member) == ["Legal"]

    monkeypatch.setattr(claimed_groups, "MOST_KEPT", 2)
    acme.configure(create_groups=True)
    for _ in range(2):
        acme.arrive(groups=claim)
    assert groups_of(team, member) == ["Legal", "staff"]


def test_left_out_groups_are_mentioned_unless_the_tenant_has_no_use_for_them(acme):
    acme.configure(group_roles={}, default_role="member", domains=["*"])
    assert "you are in too many" in acme.arrive(groups=None, **OVERAGES[0])[1].text
    acme.configure(create_groups=False)
    assert acme.arrive(groups=None, **OVERAGES[0])[1].url == "/"
