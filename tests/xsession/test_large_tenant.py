"""No page or list grows with the number of members."""

import pytest

from archive.retention.models import Hold, Policy
from profiles.audit import log
from profiles.tenants.models import Principal, User
from tests.archive.retention import desk

PAGES = ("retention/policy/add", "retention/hold/add", desk.CONVERSATIONS, desk.QUEUE, "audit/entry")


def grow(team, numbers):
    users = User.objects.bulk_create(User(email=f"p{n}@example.com", name=f"Émile {n}") for n in numbers)
    with team.owner.scope():
        for user in users:
            member = Principal.objects.create(tenant_id=team.owner.tenant_id, user=user, role="member")
            who = log.Who(member.id, user.email, "")
            log.record(tenant_id=member.tenant_id, who=who, action="test", target=member)


@pytest.fixture
def large(team):
    grow(team, range(100, 160))
    return team


def members(person, **query):
    page = person.api.get("/api/v1/members/", query).json()
    return [row["email"] or row["name"] for row in page["results"]]


def test_the_admins_pages_do_not_list_every_member(large):
    def named():
        return [large.admin.browser().get(f"/admin/{page}/").text.count("@example.com") for page in PAGES]

    before = named()
    grow(large, range(200, 210))
    assert named() == before


def test_a_member_is_typed_and_a_slip_is_explained_at_its_field(large):
    policy = {"name": "Idle", "archive_after_days": 30, "confirmed": "yes"}
    form = desk.submit(large.admin, PAGES[0], **policy, member_id="p123@example").context["form"]
    assert form.errors == {
        "member_id": ["No member has this address or name. Did you mean p123@example.com?"]
    }
    assert 'value="p123@example"' in str(form)

    desk.submit(large.admin, PAGES[0], **policy, member_id=" P123@Example.com ")
    for covers in ("", large.outsider.email, large.outsider.principal.id, "Tenant", large.member.email):
        desk.submit(large.admin, PAGES[1], covers=covers, reason="Case 7")

    with large.admin.scope():
        saved = Policy.objects.get()
        assert [hold.member for hold in Hold.objects.order_by("created_at")] == [None, large.member.principal]
    assert (
        'value="p123@example.com"'
        in large.admin.browser().get(f"/admin/retention/policy/{saved.id}/edit/").text
    )


def test_a_name_that_two_have_chooses_neither(large):
    with large.admin.scope():
        for _ in range(2):
            Principal.objects.create(tenant_id=large.admin.tenant_id, service_name="bot", role="member")
    form = desk.submit(large.admin, PAGES[1], covers="bot", reason="Case 7").context["form"]
    assert form.errors["covers"][0].startswith("2 members have this name.")


def test_a_link_that_filters_by_owner_or_actor_still_filters(large):
    chat, _ = desk.chat(large.member), desk.chat(large.teammate)
    found = desk.listed(large.admin, desk.CONVERSATIONS, owner=large.member.principal.id)
    assert [str(row.id) for row in found] == [chat]
    assert [row.actor for row in desk.listed(large.admin, "audit/entry", actor="p123@example.com")] == [
        "p123@example.com"
    ]


def test_members_are_found_by_words_and_by_id(large):
    service = large.admin.create("services/", name="Night bot", role="member", scopes=["conversations:read"])
    large.admin.api.delete(f"/api/v1/members/{large.teammate.principal.id}/")
    ids = [service["id"], large.teammate.principal.id, large.outsider.principal.id]

    assert members(large.member, q=" éMILE  123 ") == ["p123@example.com"]
    assert members(large.member, q="bot") == members(large.member, q="teammate", services=True) == []
    assert members(large.member, q="(") == []
    assert members(large.member, q="bot", services=True) == ["Night bot"]
    assert members(large.member, id=ids) == ["Night bot", large.teammate.email]
