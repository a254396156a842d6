"""Who may erase whom, what stops it, and what it leaves. The test takes the job's steps itself."""

import io
import random
import subprocess
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction

from archive.cases.models import Case, Hit
from archive.erasure import account, scope
from archive.erasure.models import Erasure
from archive.holds import holds, safeguard
from archive.models import Archive
from archive.moves.verification import verify_archives
from archive.retention.models import KeptCopy, Policy
from chat.conversations import inventory
from chat.jobs import leases
from chat.models import Conversation, Job, Message, Prompt
from profiles import encrypted, file_keys
from profiles.tenants.models import Principal, User
from profiles.tenants.scoping import all_tenants
from tests.archive.cases.conftest import upload
from tests.archive.retention.desk import chat, submit, trail
from tests.support import cases, moves
from tests.support.stack import new_key
from tests.support.team import Person

pytestmark = pytest.mark.one_process
committing = pytest.mark.django_db(transaction=True)

KEPT = {
    "usage": "chat.Meter.principal chat.ModelCall.principal tenants.MembershipPeriod.principal",
    "says who did something, by an id that no longer leads to a person": """
        cases.Case.opened_by
        chat.Notification.actor chat.Turn.principal chat.Webhook.owner erasure.Erasure.approved_by
        erasure.Erasure.member erasure.Erasure.requested_by retention.Authorship.member
        retention.Hold.lift_requested_by retention.Hold.lifted_by retention.Hold.member
        retention.Hold.placed_by retention.Policy.member retention.Review.requested_by
        retention.Safeguard.end_requested_by retention.FormerOwner.member retention.GroupDeparture.member
        offboarding.Offboarding.member offboarding.Offboarding.receiver
        offboarding.Offboarding.requested_by offboarding.Offboarding.approved_by
        tenants.Sponsorship.member tenants.Sponsorship.sponsor""",
    "ends with their access": "chat.Conversation.offered_to chat.Job.principal tenants.Invitation.invited_by",
}


def route(person):
    return f"/api/v1/members/{person.principal.id}/erase/"


def erase(admin, person):
    return admin.api.post(route(person), {"reason": "Request 2291"})


def job_steps():
    with all_tenants():
        job = Job.objects.get(kind="erasure")
        Job.objects.filter(pk=job.pk).update(lease=None)
        return leases.claim(job.pk)[1]


def finish(admin, remaining=None):
    for _ in range(10_000):
        with admin.scope():
            if next(remaining := remaining or job_steps(), True):
                return
            if Job.objects.filter(kind__in=moves.KINDS).exists():
                moves.run_jobs()
    raise AssertionError("The erasure does not end.")


def codes(admin, person, part):
    return [note["code"] for note in admin.api.get(route(person)).json()[part]]


def test_every_column_that_names_a_member_is_erased_or_kept_on_purpose():
    pointers = {
        f"{model._meta.label}.{field.name}"
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if field.related_model is Principal
    }
    handled = {f"{model._meta.label}.{column}" for model, column in account.SETTINGS.items()}
    for model, content in inventory.CONTENT.items():
        authors = [column.removesuffix("_id") for column in scope.AUTHOR_COLUMNS]
        handled |= {f"{model._meta.label}.{column}" for column in (content.owner, *authors)}
    assert pointers - handled == set(" ".join(KEPT.values()).split())


def test_the_preview_counts_and_changes_nothing(team, files):
    moves.archive(team.member, chat(team.member))
    id = chat(team.member)
    team.member.create(f"conversations/{id}/shares/", member=team.teammate.principal.id)
    team.teammate.create(f"conversations/{id}/fork/")

    response = team.auditor.api.get(route(team.member))

    shown = response.json()
    counts = {each["kind"]: each["count"] for each in shown["removes"]}
    assert counts == {"conversation": 2, "message": 2, "rule": 1, "archive": 1, "token": 1}
    remains = {note["code"]: note["message"] for note in shown["remains"]}
    assert {"audit", "backups", "exports"} <= remains.keys()
    assert remains["forks"].endswith(": 1.")
    assert (shown["stops"], shown["erasure"]) == ([], None)
    assert "marmalade" not in response.text
    assert team.member.api.get(f"/api/v1/conversations/{id}/").status_code == 200


def test_an_owner_oneself_a_service_and_no_reason_are_refused(team):
    team.admin.create("services/", name="Bot")
    with team.admin.scope():
        service = Principal.objects.get(user=None).id
    assert erase(team.admin, team.owner).status_code == 403
    assert erase(team.owner, team.owner).json()["code"] == "own_erasure"
    assert "service" in team.admin.api.post(f"/api/v1/members/{service}/erase/", {"reason": "Why"}).text
    assert team.admin.api.post(route(team.member), {"reason": " "}).status_code == 400
    with team.admin.scope():
        assert not Erasure.objects.exists()


def test_a_hold_stops_it_even_on_a_chat_where_they_only_commented(team):
    id = chat(team.teammate)
    answer = team.teammate.create(f"conversations/{id}/messages/", role="assistant", content="Yes", model="m")
    team.teammate.create(f"conversations/{id}/shares/", member=team.member.principal.id)
    assert team.member.api.put(f"/api/v1/ratings/{answer['id']}/", {"value": "down", "comment": "No"}).json()
    with team.admin.scope():
        holds.place_hold(actor=team.admin.actor, conversation_id=id, reason="Case")

    assert codes(team.admin, team.member, "stops") == ["legal_hold"]
    refused = erase(team.admin, team.member)
    assert (refused.status_code, refused.json()["code"]) == (409, "legal_hold")
    assert ("admin", "member.erasure_blocked") in trail(team.owner, team.member.principal.id)
    assert team.member.api.get("/api/v1/me/").status_code == 200


@pytest.mark.parametrize("code", ["legal_hold", "least_age"])
def test_what_keeps_a_colleagues_session_stops_it_where_they_only_wrote_the_progress(team, code):
    team.teammate.create("sessions/", id="birds")
    team.teammate.create("sessions/birds/shares/", member=team.member.principal.id, access="write")
    assert team.member.api.patch("/api/v1/sessions/birds/", {"progress": {"step": 2}}).status_code == 200
    if code == "legal_hold":
        team.admin.create("holds/", member=team.teammate.principal.id, reason="Case")
    else:
        with team.admin.scope():
            Policy.objects.create(
                tenant_id=team.admin.tenant_id, name="Keep", member=team.teammate.principal, least_age_days=9
            )

    assert codes(team.admin, team.member, "affects_others") == ["progress"]
    assert erase(team.admin, team.member).json()["code"] == code


def test_the_preview_announces_what_others_added_to_their_things(team, files):
    member, share = team.member, {"member": team.teammate.principal.id, "access": "write"}
    member.create("sessions/", id="birds")
    member.create("sessions/birds/shares/", **share)
    team.teammate.create("sessions/birds/reports/", summary="Counted")
    team.teammate.create("conversations/", session_id="birds")
    project = f"projects/{member.create('projects/', name='Birds')['id']}/"
    granted = member.create(f"{project}shares/", **share)["id"]
    upload(team.teammate, f"{project}files/", "a.txt", b"Kestrels")
    assert member.api.delete(f"/api/v1/{project}shares/{granted}/").status_code == 204
    id = chat(member)
    answer = member.create(f"conversations/{id}/messages/", role="assistant", content="Yes", model="m")
    member.create(f"conversations/{id}/shares/", member=team.teammate.principal.id)
    team.teammate.api.put(f"/api/v1/ratings/{answer['id']}/", {"value": "down", "comment": "No"})

    announced = ["others_files", "others_reports", "others_ratings", "attached_conversations"]
    assert codes(team.admin, member, "affects_others") == announced


def test_a_second_admin_approves_or_turns_it_down(team):
    with team.owner.scope():
        safeguard.require_second_admin(actor=team.owner.actor, reason="Policy")
    assert codes(team.admin, team.member, "stops") == ["approval_required"]
    for _ in range(2):
        assert erase(team.admin, team.member).json()["code"] == "approval_required"
    [told] = team.owner.api.get("/api/v1/notifications/").json()["results"]
    assert told["path"] == "/admin/erasure/erasure/"
    assert team.owner.api.delete(route(team.member)).status_code == 204
    assert "turned down" in team.admin.api.get("/api/v1/notifications/").text
    assert team.member.api.get("/api/v1/me/").status_code == 200

    assert erase(team.owner, team.member).status_code == 409
    assert codes(team.admin, team.member, "stops") == []
    assert erase(team.admin, team.member).json()["approved_by"] == str(team.admin.principal.id)
    assert team.member.api.get("/api/v1/me/").status_code == 401
    assert team.owner.api.delete(route(team.member)).json()["code"] == "erasure_started"


def test_the_admin_shows_the_preview_and_asks_for_the_address(team):
    chat(team.member)
    page = submit(team.admin, "erasure/erasure/add", member=team.member.principal.id).url
    assert "Conversations: 1" in team.admin.browser().get(page).text
    assert '<button class="button danger"' not in team.auditor.browser().get(page).text
    page = page.removeprefix("/admin/").rstrip("/")

    assert "not this member" in submit(team.admin, page, reason="Why", address=team.teammate.email).text
    assert team.member.api.get("/api/v1/me/").status_code == 200
    assert submit(team.admin, page, reason="Why", address=" Member@example.com").status_code == 302
    assert team.admin.api.get(route(team.member)).json()["erasure"]["status"] == "running"


@committing
def test_a_hold_placed_on_the_way_stops_it_until_it_is_asked_for_again(team, files):
    for _ in range(3):
        chat(team.member)
    team.admin.api.delete(f"/api/v1/members/{team.member.principal.id}/")
    assert erase(team.admin, team.member).status_code == erase(team.admin, team.member).status_code == 202
    remaining = job_steps()
    with team.admin.scope():
        while Conversation.objects.count() == 3:
            next(remaining)
        hold = holds.place_hold(actor=team.admin.actor, reason="Case")
        finish(team.admin, remaining)
        assert (Erasure.objects.get().status, Message.objects.count()) == ("stopped", 2)
        assert erase(team.admin, team.member).status_code == 409

        holds.lift_hold(actor=team.admin.actor, hold_id=hold.id, reason="Over")
        assert erase(team.admin, team.member).status_code == 202
        finish(team.admin)
        assert (Erasure.objects.get().status, Message.objects.count()) == ("done", 0)
    assert not User.objects.filter(email=team.member.email).exists()


@committing
def test_another_tenant_a_fork_and_a_new_membership_are_left_whole(team, files):
    elsewhere = Person(team.member.email, "other", "member")
    there, shared = chat(elsewhere), chat(team.teammate)
    team.teammate.create(f"conversations/{shared}/shares/", member=team.member.principal.id, access="write")
    team.member.create(f"conversations/{shared}/messages/", role="user", content="Quince")
    fork = team.teammate.create(f"conversations/{shared}/fork/")["id"]

    erase(team.admin, team.member)
    again = Person(team.member.email, "acme", "member")
    new = chat(again)
    finish(team.admin)

    assert again.principal != team.member.principal
    for person, id in ((elsewhere, there), (again, new)):
        assert "marmalade" in person.api.get(f"/api/v1/conversations/{id}/messages/").text
    with team.admin.scope():
        theirs = Message.objects.filter(author_id=team.member.principal.id)
        assert {str(each.conversation_id): (each.author_name, each.content) for each in theirs} == {
            shared: ("Erased member", "[Erased]"),
            fork: ("Erased member", "Quince"),
        }


def chat_of_both(team):
    """The teammate's chat, in which the member wrote of a quince."""
    id = chat(team.teammate, text="A quince of mine")
    team.teammate.create(f"conversations/{id}/shares/", member=team.member.principal.id, access="write")
    team.member.create(f"conversations/{id}/messages/", role="user", content="A quince of theirs")
    return id


@committing
def test_a_case_keeps_no_hit_that_it_read_before_the_erasure(team, files, monkeypatch):
    monkeypatch.setattr("archive.cases.scan.STEP_SECONDS", -1)
    chat_of_both(team)
    team.member.create("prompts/", name="Jam", text="Their quince")
    team.admin.create("cases/", name="Suit", reason="A subpoena", query="quince")
    searching = cases.claim(team.admin)
    with team.admin.scope():
        for _ in ("the title", "the first message", "the second"):
            next(searching)
        assert not Hit.objects.exists()
        erase(team.admin, team.member)
        finish(team.admin)
        list(searching)
        assert list(Hit.objects.values_list("snippet", flat=True)) == ["A quince of mine"]
        assert (Case.objects.get().status, Case.objects.get().hit_count) == ("ready", 1)


@committing
def test_a_hit_in_a_holds_copy_of_their_progress_goes_with_the_copy(team, files):
    team.teammate.create("sessions/", id="birds")
    team.teammate.create("sessions/birds/shares/", member=team.member.principal.id, access="write")
    hold = team.admin.create("holds/", reason="Case")["id"]
    for step in ("quince", "done"):
        team.member.api.patch("/api/v1/sessions/birds/", {"progress": {"step": step}})
    assert len(cases.hits(team.admin, cases.search(team.admin, query="quince"))) == 1
    with team.admin.scope():
        holds.lift_hold(actor=team.admin.actor, hold_id=hold, reason="Over")
        erase(team.admin, team.member)
        finish(team.admin)
        assert (Hit.objects.count(), KeptCopy.objects.count()) == (0, 0)


@committing
def test_an_encrypted_archive_is_written_again_encrypted_while_the_keys_rotate(team, files, settings):
    settings.XSESSION_ENCRYPT_FILES = True
    upload(team.member, f"conversations/{chat(team.member)}/attachments/", "a.txt", b"Their file")
    url = f"/api/v1/archives/{moves.archive(team.teammate, chat_of_both(team))['id']}/"
    erase(team.admin, team.member)

    def rotating(steps):
        for _ in steps:
            settings.XSESSION_ENCRYPTION_KEYS = f"{new_key()},{settings.XSESSION_ENCRYPTION_KEYS}"
            assert file_keys.rotate_files(decrypt=False).problems == []
            yield

    finish(team.admin, rotating(job_steps()))

    [path] = (each for each in files.rglob("*") if each.is_file())
    with team.admin.scope():
        assert path == files / Archive.objects.get().file
    assert path.read_bytes().startswith(encrypted.MAGIC)
    assert verify_archives().problems == []
    messages = team.teammate.api.get(f"{url}messages/").json()["results"]
    assert {each["content"] for each in messages} == {"A quince of mine", "[Erased]"}


@committing
@pytest.mark.parametrize("large", [False, True])
def test_the_copies_that_sqlite_leaves_in_its_pages_go_too(team, files, monkeypatch, large):
    """Rows of mixed sizes, of which others were deleted before, have been moved from page to page."""
    people, chance = (team.member, team.teammate, team.owner, team.admin), random.Random(1)
    with team.admin.scope(), transaction.atomic():
        Prompt.objects.bulk_create(
            Prompt(
                tenant_id=team.admin.tenant_id,
                owner=(person := chance.choice(people)).principal,
                text=("zqmarker " if person is team.member else "another ") * chance.randrange(1, 60),
            )
            for _ in range(3000)
        )
        for person in people[1:3]:
            Prompt.objects.filter(owner=person.principal).delete()
    if large:
        monkeypatch.setattr("archive.erasure.scrubbing.MOST_COMPACTED_BYTES", 0)

    erase(team.admin, team.member)
    finish(team.admin)

    assert ("database" in codes(team.admin, team.member, "remains")) == large
    if large:
        call_command("compact", stdout=io.StringIO())
        assert "database" not in codes(team.admin, team.member, "remains")
    # Read by another process: closing the file here would drop this one's locks on it.
    database = Path(connection.settings_dict["NAME"])
    found = subprocess.run(
        ["grep", "-l", "zqmarker", *database.parent.glob(f"{database.name}*")], check=False
    )
    assert found.returncode == 1
