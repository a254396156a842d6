"""Under a hold or a least age, no change and no deletion loses anything."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from archive.holds import copies
from archive.holds.holds import lift_hold, place_hold
from archive.holds.stops import stops_for_member
from archive.retention.models import Hold, KeptCopy
from chat.actions import giving
from chat.actions.ratings import rate_answer, remove_rating
from chat.files import blobs
from chat.jobs import leases
from chat.models import Blob, Job, Project
from tests.archive.retention import desk
from tests.support import cases, moves


def hold(team, **covers):
    with team.admin.scope():
        return place_hold(actor=team.admin.actor, reason="Case 7", **covers)


def least_age(team, days, **terms):
    terms |= {"name": "Records", "least_age_days": days, "confirmed": "yes"}
    assert desk.submit(team.admin, "retention/policy/add", **terms).status_code == 302


def upload(person, path, text):
    file = SimpleUploadedFile("a.txt", text.encode())
    return person.api.post(f"/api/v1/{path}", {"file": file}, format="multipart").json()["id"]


def change(person, path, **changes):
    assert person.api.patch(f"/api/v1/{path}", changes).status_code == 200


def delete(person, path):
    response = person.api.delete(f"/api/v1/{path}")
    return response.json()["code"] if response.status_code == 409 else response.status_code


def kept(team):
    with team.admin.scope():
        return [
            blobs.read_text(copy.original, "") if copy.original else copy.values
            for copy in KeptCopy.objects.order_by("created_at")
        ]


def badged(team):
    return [str(row.id) for row in desk.listed(team.admin, desk.CONVERSATIONS) if row.held]


def stops(team, person):
    with team.admin.scope():
        return [stop.code for stop in stops_for_member(person.principal.id)]


@pytest.mark.parametrize("code", ["legal_hold", "least_age"])
def test_every_change_and_deletion_is_kept_or_refused(team, code):
    me = team.member
    chat = f"conversations/{me.create('conversations/', system_prompt='One', session_id='s')['id']}/"
    rule = f"constraints/{me.create(chat + 'constraints/', text='Be brief.')['id']}/"
    project = f"projects/{me.create('projects/', name='P', system_prompt='Two')['id']}/"
    prompt = f"prompts/{me.create('prompts/', name='N', text='Three')['id']}/"
    personal = f"personal-rules/{me.create('personal-rules/', text='Four')['id']}/"
    change(me, "sessions/s/", objective="Five")
    upload(me, project + "files/", "Six")
    draft = upload(me, chat + "attachments/", "Eight")
    assert kept(team) == stops(team, me) == []
    if code == "legal_hold":
        hold(team, member_id=me.principal.id)
    else:
        least_age(team, 30, member_id=me.principal.id)

    change(me, chat, system_prompt="New")
    change(me, rule, text="New")
    change(me, project, system_prompt="New")
    change(me, "sessions/s/", objective="New")
    replacement = upload(me, project + "files/", "Seven")
    gone = [f"{project}files/{replacement}/", f"{chat}attachments/{draft}/", prompt, personal]
    assert [delete(me, path) for path in gone] == [204] * 4
    assert [delete(me, path) for path in (chat, project, "sessions/s/")] == [code] * 3
    actions = [row["action"] for row in team.admin.api.get("/api/v1/audit/").json()["results"]]
    assert actions[:3] == [f"{noun}.deletion_blocked" for noun in ("session", "project", "conversation")]
    theirs = team.teammate.create("projects/", name="Theirs")["id"]
    assert delete(team.teammate, f"projects/{theirs}/") == 204
    copies.release_all()
    blobs.collect_all()

    assert kept(team) == [
        {"system_prompt": "One"},
        {"text": "Be brief."},
        {"system_prompt": "Two"},
        {"objective": "Five"},
        *("Six", "Seven", "Eight"),
        {"name": "N", "text": "Three"},
        {"text": "Four"},
    ]
    assert (stops(team, me), stops(team, team.teammate)) == ([code], [])


def test_a_held_conversation_keeps_its_project_even_after_it_is_moved_out(team):
    id = team.teammate.create("projects/", name="P", system_prompt="Theirs")["id"]
    team.teammate.create(f"projects/{id}/shares/", member=str(team.member.principal.id))
    chat = team.member.create("conversations/", project=id)["id"]
    hold(team, conversation_id=chat)

    change(team.member, f"conversations/{chat}/", project=None)
    change(team.teammate, f"projects/{id}/", system_prompt="New")

    assert delete(team.teammate, f"projects/{id}/") == "legal_hold"
    assert {"system_prompt": "Theirs"} in kept(team)
    assert stops(team, team.teammate) == ["legal_hold"]


def test_a_hold_on_a_writer_keeps_what_they_wrote_in_anothers_conversation(team):
    id, writer = desk.chat(team.member), team.teammate
    team.member.create(f"conversations/{id}/shares/", member=str(writer.principal.id), access="write")
    writer.create(f"conversations/{id}/messages/", role="user", content="Mine")
    desk.chat(team.member)
    hold(team, member_id=writer.principal.id)

    assert delete(team.member, f"conversations/{id}/") == "legal_hold"
    assert badged(team) == [id]
    assert moves.archive(team.member, id)["status"] == "stored"
    assert badged(team) == [id]
    assert delete(team.member, f"conversations/{id}/") == "legal_hold"
    assert stops(team, team.member) == ["legal_hold"]


def test_what_has_reached_the_least_age_can_be_deleted(team):
    old, young = desk.chat(team.member, idle_days=31), desk.archived_chat(team.member, days=29)
    project = team.member.create("projects/", name="P")["id"]
    with team.member.scope():
        Project.objects.update(created_at=timezone.now() - timedelta(days=31))
    least_age(team, 7)
    least_age(team, 30)

    assert "A retention policy keeps" in desk.act(team.admin, desk.CONVERSATIONS, "delete", young)
    assert desk.trail(team.admin, young)[-1] == ("admin", "conversation.deletion_blocked")
    assert delete(team.member, f"conversations/{old}/") == delete(team.member, f"projects/{project}/") == 204


def test_copies_go_a_week_after_the_hold(team):
    files = f"projects/{team.member.create('projects/', name='P')['id']}/files/"
    placed = hold(team)
    delete(team.member, f"{files}{upload(team.member, files, 'Words')}/")
    with team.admin.scope():
        lift_hold(actor=team.admin.actor, hold_id=placed.id, reason="Settled")
        copies.release_all()
        assert kept(team) == ["Words"]

        Hold.objects.update(lifted_at=timezone.now() - copies.GRACE)
        copies.release_all()
        blobs.collect_all()
        assert (kept(team), Blob.objects.count()) == ([], 0)
    assert desk.trail(team.admin, team.admin.principal.tenant_id)[-1] == ("retention", "kept.released")


def test_a_held_members_withdrawn_comment_does_not_go_with_anothers_conversation(team):
    id, rater = desk.chat(team.member), team.teammate
    answer = team.member.create(f"conversations/{id}/messages/", role="assistant", content="Yes")["id"]
    team.member.create(f"conversations/{id}/shares/", member=str(rater.principal.id))
    with rater.scope():
        rate_answer(actor=rater.actor, message_id=answer, changes={"value": "down", "comment": "Untrue"})
        hold(team, member_id=rater.principal.id)
        remove_rating(actor=rater.actor, message_id=answer)

    assert delete(team.member, f"conversations/{id}/") == "legal_hold"
    assert (kept(team), badged(team)) == ([{"comment": "Untrue"}], [id])


def test_a_held_conversation_keeps_its_session_even_after_it_is_moved_out(team):
    chat = team.member.create("conversations/", session_id="s")["id"]
    hold(team, conversation_id=chat)

    change(team.member, f"conversations/{chat}/", session_id="other")
    change(team.member, "sessions/s/", objective="One")
    change(team.member, "sessions/s/", objective="Two")

    assert delete(team.member, "sessions/s/") == "legal_hold"
    assert {"objective": "One"} in kept(team)
    bundle = cases.unzipped(cases.export(team.auditor, cases.search(team.auditor)))
    assert b"was in session" in bundle[f"conversations/{chat}/details.txt"]
    assert sum(b"was in session" in data for data in bundle.values()) == 1


def test_a_hand_over_under_a_least_age_notes_the_project_that_the_conversation_leaves(team):
    project = team.member.create("projects/", name="P")["id"]
    chat = team.member.create("conversations/", project=project)["id"]
    least_age(team, 30)
    team.member.create(f"conversations/{chat}/offer/", member=str(team.teammate.principal.id))
    team.teammate.create(f"conversations/{chat}/accept/")

    with team.admin.scope():
        job = Job.objects.get(kind=giving.JOB)
        Job.objects.filter(pk=job.pk).update(lease=None)
        list(leases.claim(job.pk)[1])
        assert [str(copy.left_project_id) for copy in KeptCopy.objects.all()] == [project]
