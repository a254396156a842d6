"""Who is told of what, once, and what they may then read."""

import io
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from chat.jobs import kinds, retries, sweeper
from chat.models import Job, Notification
from chat.notifications import failed_jobs, pruning, wording
from profiles import storage
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS, QUEUE, act
from tests.archive.retention.test_policies import add_policy, run
from tests.support import moves

URL = "/api/v1/notifications/"


def inbox(person, **filters):
    return person.api.get(URL, filters).json()["results"]


def unread(person):
    return [row["text"] for row in inbox(person, read=False)]


def share(person, path, reader=None, **terms):
    return person.create(f"{path}/shares/", member=reader and str(reader.principal.id), **terms)


def test_a_share_is_told_once_and_its_title_goes_with_it(team):
    id = desk.chat(team.member, title="Merger")
    for _ in range(2):
        made = share(team.member, f"conversations/{id}", team.teammate)

    [told] = inbox(team.teammate)
    assert told["text"] == "member@example.com shared the conversation “Merger” with you, to read."
    assert (told["path"], told["conversation"], told["read"]) == (f"/c/{id}/", id, False)
    assert inbox(team.member) == inbox(team.owner) == inbox(team.outsider) == []

    team.member.api.delete(f"/api/v1/conversations/{id}/shares/{made['id']}/")
    [told] = inbox(team.teammate)
    assert ("Merger" in str(told), told["path"], told["read"]) == (False, None, True)


def test_a_share_with_the_tenant_tells_all_who_can_chat_and_mails_nobody(team, settings):
    settings.XSESSION_MAIL_ENABLED = True
    team.member.create("sessions/", id="ticket-7")
    share(team.member, "sessions/ticket-7", access="write")

    for person in (team.owner, team.admin, team.teammate):
        [told] = inbox(person)
        assert (told["path"], told["details"]) == ("/sessions/ticket-7/", {"access": "write"})
    assert inbox(team.member) == inbox(team.auditor) == inbox(team.outsider) == []
    with team.member.scope():
        assert not Notification.objects.filter(mail_at__isnull=False).exists()


@pytest.mark.parametrize(
    ("action", "answers", "outcome"),
    [("delete", {}, "approved"), ("keep", {"until": "2999-01-01"}, "turned down")],
)
def test_admins_hear_of_a_deletion_request_and_its_maker_of_the_outcome(team, action, answers, outcome):
    desk.submit(team.owner, "retention/safeguard", reason="Policy 12")
    id = desk.chat(team.member, title="Merger")
    for _ in range(2):
        assert team.member.api.delete(f"/api/v1/conversations/{id}/").status_code == 409

    asked = "member@example.com asked to delete a conversation, which needs a second admin."
    assert (unread(team.owner), unread(team.admin), unread(team.teammate)) == ([asked], [asked], [])
    assert team.owner.browser().get(inbox(team.owner)[0]["path"]).status_code == 200

    act(team.owner, QUEUE, action, desk.listed(team.owner, QUEUE)[0].pk, **answers)
    [told] = unread(team.member)
    assert told.startswith("Your request to delete")
    assert told.endswith(f"was {outcome}.")
    assert unread(team.owner) == unread(team.admin) == []


def test_a_deletion_that_needs_no_approval_tells_nobody(team):
    act(team.admin, CONVERSATIONS, "delete", desk.chat(team.member))
    assert inbox(team.owner) == inbox(team.admin) == []


def test_a_review_queue_that_grows_is_one_notification_for_as_long_as_one_is_an_admin(team):
    for _ in range(2):
        desk.archived_chat(team.member, days=100)
    run(team.owner, add_policy(team.owner))

    assert unread(team.admin) == ["A retention policy added archives to the review queue."]
    assert unread(team.member) == []
    team.owner.api.patch(f"/api/v1/members/{team.admin.principal.id}/", {"role": "member"})
    assert inbox(team.admin) == []


@pytest.mark.parametrize(
    ("work", "body", "said"),
    [
        ("turns", {"content": "Hi"}, "An answer in the conversation “Plans” was cut short."),
        ("archive", {}, "Archiving the conversation “Plans” failed. It is being tried again."),
    ],
)
def test_a_job_that_keeps_failing_is_told_once(team, work, body, said):
    team.member.profile()
    team.member.create(
        f"conversations/{team.member.create('conversations/', title='Plans')['id']}/{work}/", **body
    )
    with team.member.scope():
        for _ in range(retries.MOST_FAILURES):
            assert unread(team.member) == []
            retries.after_error(Job.objects.get().id, None)
        sweeper.sweep()

    [told] = unread(team.member)
    assert told.startswith(said)


def test_each_kind_of_job_that_has_its_own_words_exists():
    assert wording.FAILURES.keys() | set(failed_jobs.UNTOLD) <= kinds.KINDS.keys()


@pytest.mark.one_process
def test_an_archive_that_fails_is_told_to_whoever_asked_and_to_webhooks(team, monkeypatch):
    webhook = team.admin.create("webhooks/", url="https://receiver.test/", events=["archive.failed"])
    save = storage.save
    monkeypatch.setattr(storage, "save", lambda name, file: save(name, io.BytesIO(b"other bytes")))

    moves.archive(team.member, desk.chat(team.member))
    for _ in range(2):
        desk.chat(team.teammate, idle_days=31)
    run(team.owner, add_policy(team.owner))

    assert unread(team.member) == ["Archiving the conversation “Plans” failed."]
    assert unread(team.admin) == ["Archiving a conversation failed. It is being tried again."]
    assert unread(team.teammate) == []
    queued = team.admin.api.get(f"/api/v1/webhooks/{webhook['id']}/deliveries/").json()["results"]
    assert [row["payload"]["data"]["error_code"] for row in queued] == ["archive_damaged"] * 3


def test_marking_all_as_read_leaves_what_has_come_since(team):
    for title in ("First", "Second", "Third"):
        share(team.member, f"conversations/{desk.chat(team.member, title=title)}", team.teammate)
    _, second, first = inbox(team.teammate)

    assert team.teammate.create("notifications/read/", through=second["created_at"]) == {"unread": 1}
    assert team.teammate.api.patch(f"{URL}{first['id']}/", {"read": False}).json()["read"] is False
    assert team.teammate.api.get(f"{URL}count/").json() == {"unread": 2}
    assert team.teammate.create("notifications/read/") == {"unread": 0}


@pytest.mark.one_process
def test_a_page_costs_the_same_however_many_it_shows_and_old_ones_are_pruned(team):
    def queries_after(shares):
        for _ in range(shares):
            share(team.member, f"conversations/{team.member.create('conversations/')['id']}", team.teammate)
        inbox(team.teammate)
        with CaptureQueriesContext(connection) as queries:
            inbox(team.teammate)
        return len(queries)

    assert queries_after(1) == queries_after(5)
    *newer, oldest = inbox(team.teammate)
    with team.member.scope():
        Notification.objects.filter(pk=oldest["id"]).update(created_at=timezone.now() - timedelta(days=91))
    pruning.prune()
    assert inbox(team.teammate) == newer
