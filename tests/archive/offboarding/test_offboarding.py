"""What changes hands, who may ask for it, and what goes on covering it. The test takes the jobs' steps."""

import pytest

from archive.holds import copies, safeguard
from archive.models import Archive
from archive.offboarding import conversations, job
from archive.retention.models import KeptCopy, Review
from chat.jobs import leases
from chat.models import Conversation, Job
from profiles.audit.log import OPERATOR
from profiles.models import Profile
from profiles.tenants import members
from profiles.tenants.models import Principal
from tests.archive.erasure import test_erasing as erasing
from tests.archive.retention import desk
from tests.profiles.scim.provider import Provider
from tests.support import cases, moves
from tests.support.searcher import Searcher

KEY = "s_4f9a1c77e2b04d"
EVERYTHING = ["projects", "profiles", "tool_servers", "prompts", "sessions", "conversations"]


@pytest.fixture(autouse=True)
def quick(files, settings, monkeypatch):
    settings.XSESSION_REQUESTS_PER_MINUTE = 0
    monkeypatch.setattr("archive.erasure.run.PAUSE_SECONDS", 0)


def route(person):
    return f"/api/v1/members/{person.principal.id}/offboarding/"


def ask(admin, leaver, receiver, **terms):
    terms = {"to": receiver.principal.id, "hand_over": EVERYTHING, "reason": "Left"} | terms
    return admin.api.post(route(leaver), terms)


def claim(waiting):
    Job.objects.filter(pk=waiting.pk).update(lease=None)
    return leases.claim(waiting.pk)[1]


def work(admin, *, steps=2000):
    """Takes the steps of an offboarding from its start, as a new worker does. Returns whether it ended."""
    with admin.scope():
        remaining = claim(Job.objects.get(kind=job.JOB))
        for _ in range(steps):
            if next(remaining, True):
                return True
            for waiting in Job.objects.filter(kind__in=[conversations.JOB, *moves.KINDS]):
                list(claim(waiting))
    return False


def offboard(admin, leaver, receiver, **terms):
    response = ask(admin, leaver, receiver, **terms)
    assert response.status_code == 202, response.content
    assert work(admin)
    return admin.api.get(route(leaver)).json()["offboarding"]


def get(person, path):
    return person.api.get(f"/api/v1/{path}")


def listed(person, path):
    return get(person, path).json()["results"]


def told(person):
    return [each["text"] for each in listed(person, "notifications/")]


def owns(admin, leaver):
    return {each["kind"]: each["count"] for each in admin.api.get(route(leaver)).json()["owns"]}


def shared(person, kind, **values):
    id = person.create(f"{kind}/", **values)["id"]
    person.create(f"{kind}/{id}/shares/", member=None)
    return id


@erasing.committing
def test_shared_things_change_hands_and_personal_ones_stay(team):
    leaver, receiver = team.admin, team.teammate
    group = leaver.create("groups/", name="Sales", members=[team.member.principal.id])["id"]
    project = shared(leaver, "projects", name="Handbook")
    shared(leaver, "sessions", id="ticket-1")
    leaver.create("projects/", name="Diary")
    leaver.create("sessions/", id=KEY)
    leaver.create("personal-rules/", text="Answer in Welsh.")
    for name, audience in (("Team's", {"shared": True}), ("Group's", {"groups": [group]}), ("Diary", {})):
        leaver.profile(name=name, api_key="sk-secret", **audience)
        leaver.create("tool-servers/", name=name, url="https://tools.test/mcp", token="t", **audience)
        leaver.create("prompts/", name=name, text="Review", **audience)
    desk.chat(leaver, title="Diary")
    handed = {"projects": 1, "profiles": 2, "tool_servers": 2, "prompts": 2, "sessions": 1}
    private = ["projects", "profiles", "tool_servers", "prompts", "sessions"]
    stays = {f"private_{kind}": 1 for kind in private} | {"conversations": 1, "personal_rules": 1}
    assert owns(team.auditor, leaver) == handed | stays
    shown = team.auditor.api.get(route(leaver)).text
    assert ("Handbook" in shown, "Diary" in shown, KEY in shown) == (True, False, False)

    assert (
        team.owner.api.post(route(leaver), {"to": receiver.principal.id, "remove": True}).status_code == 202
    )
    assert get(leaver, "me/").status_code == 401
    assert work(team.owner)

    assert team.owner.api.get(route(leaver)).json()["offboarding"]["handed"] == handed
    assert owns(team.owner, leaver) == stays
    assert get(receiver, f"projects/{project}/").json()["access"] == "manage"
    assert get(team.member, f"projects/{project}/").json()["access"] == "read"
    assert [each["name"] for each in listed(receiver, "profiles/")] == ["Team's"]
    assert told(receiver)[0] == (
        "owner@example.com handed you what admin@example.com owned: "
        "1 project, 1 session, 2 prompts, 2 model profiles, 2 tool servers."
    )
    assert desk.trail(team.owner, project)[-1] == ("owner", "project.handed_over")
    assert [each["email"] for each in listed(team.auditor, "members/?former=true")] == [leaver.email]
    assert get(team.member, "members/?former=true").status_code == 403

    erasing.erase(team.owner, leaver)
    erasing.finish(team.owner)
    with team.owner.scope():
        assert set(Profile.objects.values_list("name", flat=True)) == {"Team's", "Group's"}
    assert ask(team.owner, leaver, receiver).json()["code"] == "erased"


def test_a_former_members_chats_and_archives_arrive_without_what_was_private(team):
    leaver, receiver = team.member, team.teammate
    project, profile = leaver.create("projects/", name="Diary")["id"], leaver.profile(api_key="sk-own")["id"]
    settings = {"project": project, "profile": profile, "session_id": KEY, "memory": "personal"}
    live, old = (leaver.create("conversations/", **settings)["id"] for _ in range(2))
    for id in (live, old):
        leaver.create(f"conversations/{id}/messages/", role="user", content=f"Marmalade is in {KEY}.")
    stored_at = moves.archive(leaver, old)["stored_at"]
    team.admin.api.delete(f"/api/v1/members/{leaver.principal.id}/")

    ended = offboard(team.admin, leaver, receiver)

    assert (ended["status"], ended["handed"]) == ("done", {"projects": 1, "conversations": 2})
    chat = get(receiver, f"conversations/{live}/").json()
    assert [chat[name] for name in settings] == [project, None, None, "conversation"]
    assert [hit["conversation"] for hit in Searcher(receiver).hits("marmalade")] == [live]
    moves.run_jobs()
    [archive] = listed(receiver, "archives/?status=stored")
    assert (archive["conversation"], archive["stored_at"]) == (old, stored_at)
    for path in (f"conversations/{live}/messages/", f"archives/{archive['id']}/messages/"):
        [message] = listed(receiver, path)
        assert message["content"] == f"Marmalade is in {'•' * len(KEY)}."
        assert (message["author"], message["author_name"]) == (str(leaver.principal.id), leaver.email)
    [row] = listed(team.auditor, f"audit/?object_id={live}&action=conversation.handed_over")
    assert (row["actor"], row["reason"]) == (team.admin.email, "Left")


@erasing.committing
@pytest.mark.parametrize("ended_by", ["scim", "admin"])
def test_a_leavers_chat_stays_in_their_groups_session_and_keeps_its_id(team, ended_by):
    leaver, receiver = team.member, team.teammate
    ids = [person.principal.id for person in (leaver, receiver)]
    team.owner.create("sessions/", id=KEY)
    team.owner.create(
        f"sessions/{KEY}/shares/", group=team.admin.create("groups/", name="G", members=ids)["id"]
    )
    project = shared(leaver, "projects", name="Handbook")
    chat = leaver.create("conversations/", session_id=KEY, title=f"About {KEY}")["id"]
    if ended_by == "scim":
        Provider(team.admin.with_scopes(["scim"])).set_active(leaver.principal.id, False)
        assert [each["email"] for each in listed(team.admin, "members/?former=true")] == [leaver.email]

    ended = offboard(team.admin, leaver, receiver, remove=True)

    assert (ended["status"], ended["handed"]) == ("done", {"projects": 1, "conversations": 1})
    assert get(receiver, f"projects/{project}/").json()["access"] == "manage"
    shown = get(receiver, f"conversations/{chat}/").json()
    assert (shown["session_id"], shown["title"]) == (KEY, f"About {KEY}")


@erasing.committing
def test_someone_who_comes_back_without_the_group_is_out_of_its_session(team):
    leaver = team.member
    group = team.admin.create("groups/", name="G", members=[leaver.principal.id])["id"]
    team.owner.create("sessions/", id=KEY)
    team.owner.create(f"sessions/{KEY}/shares/", group=group)
    chat = leaver.create("conversations/", session_id=KEY)["id"]
    team.admin.api.delete(f"/api/v1/members/{leaver.principal.id}/")

    members.admit(tenant=leaver.principal.tenant, user=leaver.user, role="member", who=OPERATOR)

    assert leaver.with_scopes(None).get(f"/api/v1/conversations/{chat}/").json()["session_id"] is None


def test_it_goes_on_after_being_cut_at_any_step(team, monkeypatch):
    monkeypatch.setattr(job, "AT_ONCE", 2)
    live = {desk.chat(team.member) for _ in range(3)}
    archived = {desk.archived_chat(team.member) for _ in range(2)}
    ask(team.admin, team.member, team.teammate)

    assert any(work(team.admin, steps=1) for _ in range(50))

    assert team.admin.api.get(route(team.member)).json()["offboarding"]["handed"] == {"conversations": 5}
    assert {id: desk.status(team.admin, id) for id in live | archived} == (
        dict.fromkeys(live, "active") | dict.fromkeys(archived, "archived")
    )
    assert owns(team.admin, team.member) == {}
    assert told(team.member) == ["admin@example.com handed your things to another member: 5 conversations."]


@pytest.mark.parametrize("placed", ["before", "after"])
def test_a_hold_and_a_case_on_the_leaver_still_cover_it(team, placed):
    leaver, receiver = team.member, team.teammate
    # It has no message of theirs, by which a hold would find it anyway.
    chat = leaver.create("conversations/", title="Marmalade", session_id=KEY, system_prompt=KEY)["id"]
    project = shared(leaver, "projects", name="P", system_prompt="Marmalade")
    shared(leaver, "sessions", id="ticket-1", objective="Marmalade")
    prompt = leaver.create("prompts/", name="P", text="Marmalade", shared=True)["id"]
    hold = {"reason": "Case 7", "member": leaver.principal.id}
    if placed == "before":
        team.admin.create("holds/", **hold)
    offboard(team.admin, leaver, receiver, remove=True)
    if placed == "after":
        team.admin.create("holds/", **hold)

    for path in (f"conversations/{chat}/", f"projects/{project}/", "sessions/ticket-1/"):
        assert receiver.api.delete(f"/api/v1/{path}").json()["code"] == "legal_hold"
    assert [str(row.id) for row in desk.listed(team.admin, desk.CONVERSATIONS) if row.held] == [chat]
    assert erasing.codes(team.admin, receiver, "stops") == ["legal_hold"]
    assert receiver.api.delete(f"/api/v1/prompts/{prompt}/").status_code == 204
    copies.release_all()
    case = cases.search(team.auditor, members=[leaver.principal.id], query="marmalade")
    kinds = [hit["kind"] for hit in cases.hits(team.auditor, case)]
    assert kinds == ["conversation", "project", "session", "prompt"]
    bundle = cases.unzipped(cases.export(team.auditor, case))
    assert "MISSING.txt" not in bundle
    assert any(b"Marmalade" in data for name, data in bundle.items() if name.startswith("projects/"))
    with team.admin.scope():
        assert KeptCopy.objects.filter(values__system_prompt=KEY).exists() == (placed == "before")


def test_a_session_does_not_open_the_receivers_chats_or_replace_their_own(team):
    leaver, receiver = team.member, team.teammate
    for key in ("ticket-1", "ticket-2"):
        shared(leaver, "sessions", id=key)
    receiver.create("sessions/", id="ticket-2", label="Mine")
    own = receiver.create("conversations/", session_id="ticket-1")["id"]

    ended = offboard(team.admin, leaver, receiver, hand_over=["sessions"])

    assert (ended["handed"], ended["skipped"]) == ({"sessions": 1}, {"session_id_taken": 1})
    assert get(team.owner, "sessions/ticket-1/").status_code == 200
    assert get(team.owner, f"conversations/{own}/").status_code == 404
    assert leaver.api.patch("/api/v1/sessions/ticket-1/", {"label": "Still here"}).status_code == 200
    assert told(team.admin)[0] == "A hand-over of a member's things left some of them behind."


def test_what_is_in_review_or_cannot_be_restored_stays_and_is_counted(team):
    queued, damaged = desk.archived_chat(team.member), desk.archived_chat(team.member)
    with team.admin.scope():
        Review.objects.create(tenant_id=team.admin.tenant_id, conversation_id=queued, reason="Old")
        Archive.objects.filter(conversation=damaged).update(sha256="0" * 64)

    ended = offboard(team.admin, team.member, team.teammate)

    assert (ended["handed"], ended["skipped"]) == ({}, {"in_review": 1, "not_restored": 1})
    assert owns(team.admin, team.member) == {"archives": 2}


@pytest.mark.parametrize("problem", ["cancelled", "receiver_left"])
def test_one_that_stops_early_leaves_the_rest_as_it_was(team, problem):
    ids = [desk.archived_chat(team.member) for _ in range(2)]
    ask(team.admin, team.member, team.teammate)
    assert not work(team.admin, steps=1)

    removal = f"/api/v1/members/{team.teammate.principal.id}/"
    assert team.owner.api.delete(route(team.member) if problem == "cancelled" else removal).status_code == 204
    assert work(team.admin)

    ended = team.admin.api.get(route(team.member)).json()["offboarding"]
    assert (ended["status"], ended["problem"], ended["handed"]) == ("stopped", problem, {})
    assert [desk.status(team.admin, id) for id in ids] == ["archived"] * 2
    assert owns(team.admin, team.member) == {"archives": 2}


def test_what_is_refused(team):
    def field(*people, **terms):
        return list(ask(*people, **terms).json()["fields"])

    assert field(team.admin, team.member, team.admin, reason=" ", remove=True) == ["reason"]
    assert field(team.admin, team.member, team.admin, reason="", hand_over=["projects"]) == ["reason"]
    assert field(team.admin, team.member, team.admin, hand_over=[]) == ["hand_over"]
    for receiver in (team.member, team.auditor, team.outsider):
        assert field(team.admin, team.member, receiver) == ["to"]
    assert ask(team.owner, team.owner, team.admin, remove=True).json()["code"] == "last_owner"
    assert get(team.member, "me/").status_code == 200
    for present in (True, False):
        with team.admin.scope():
            Principal.objects.filter(pk=team.owner.principal.id).update(is_active=present)
        assert ask(team.admin, team.owner, team.admin).status_code == 403

    first = ask(team.admin, team.member, team.admin).json()
    assert ask(team.admin, team.member, team.admin).json() == first
    assert ask(team.admin, team.member, team.teammate).json()["code"] == "offboarding_open"


def test_conversations_need_the_second_admin_and_the_removal_does_not_wait(team):
    chat = desk.chat(team.member)
    with team.owner.scope():
        safeguard.require_second_admin(actor=team.owner.actor, reason="Policy")

    for _ in range(2):
        assert ask(team.admin, team.member, team.admin, remove=True).json()["status"] == "requested"
    assert get(team.member, "me/").status_code == 401
    with team.admin.scope():
        assert not Job.objects.exists()
    [notice] = listed(team.owner, "notifications/?read=false")
    page = team.owner.browser().get(notice["path"])
    assert "Approve and hand over" in page.text

    assert team.owner.api.delete(route(team.member)).status_code == 204
    assert ask(team.admin, team.member, team.teammate).json()["status"] == "requested"
    address = f"offboarding/offboarding/member/{team.member.principal.id}"
    assert "no longer waits" in desk.submit(team.owner, address, approve=page.context["latest"].id).text
    ended = offboard(team.owner, team.member, team.teammate)
    assert ended["approved_by"] == str(team.owner.principal.id)
    assert get(team.teammate, f"conversations/{chat}/").status_code == 200


def test_the_admins_page_finds_a_former_member_and_hands_over(team):
    chat = desk.chat(team.member)
    team.admin.api.delete(f"/api/v1/members/{team.member.principal.id}/")
    address = f"offboarding/offboarding/member/{team.member.principal.id}"
    browser = team.admin.browser()
    assert address in browser.get("/admin/offboarding/offboarding/add/").text
    assert "Conversations: 1" in browser.get(f"/admin/{address}/").text
    answers = {"receiver_id": team.teammate.principal.id, "parts": "conversations", "confirmed": "yes"}

    assert desk.submit(team.auditor, address, **answers, reason="Left").status_code == 403
    refused = desk.submit(team.admin, address, **answers).text
    assert ("Give a reason" in refused, "Shared prompts" in refused) == (True, False)
    assert desk.submit(team.admin, address, **answers, reason="Left").status_code == 302

    assert work(team.admin)
    with team.admin.scope():
        assert Conversation.objects.get(pk=chat).owner == team.teammate.principal
