"""A job that raises is counted, put off, and in the end shown to those whom it concerns."""

import uuid
from datetime import timedelta

import pytest
from django.db.models import F
from django.db.models.functions import Now

from archive.models import Archive
from chat.jobs import kinds, leases, queue, retries, sweeper
from chat.models import Job
from profiles.audit.models import Entry


@pytest.fixture
def chat(team):
    team.member.profile()
    with team.member.scope():
        yield team.member.create("conversations/", title="Jobs")["id"]


def fail_to_start():
    """What the worker does when a claim raises. Returns the seconds until the next try."""
    retries.after_error(Job.objects.get().id, None)
    return round(Job.objects.annotate(left=F("due_at") - Now()).get().left.total_seconds())


def test_a_turn_that_cannot_start_backs_off_and_then_fails_in_words(team, chat):
    turn = team.member.create(f"conversations/{chat}/turns/", content="Hello")

    pauses = [fail_to_start() for _ in range(retries.MOST_FAILURES)]
    assert leases.claim(Job.objects.get().id) is None
    sweeper.sweep()

    assert pauses == [1, 2, 4, 0]
    ended = team.member.api.get(f"/api/v1/turns/{turn['id']}/").json()
    assert (ended["status"], ended["error"]["code"]) == ("failed", "server_error")
    assert not Job.objects.exists()


def test_a_move_never_gives_up_and_its_owner_and_the_admins_are_told(team, chat):
    team.member.create(f"conversations/{chat}/archive/")

    pauses = [fail_to_start() for _ in range(12)]

    assert pauses == [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]
    assert (Archive.objects.get().status, Archive.objects.get().error_code) == ("pending", "delayed")
    assert Entry.objects.filter(action="job.failing", object_id=chat).count() == 1
    assert leases.claim(Job.objects.get().id)


def test_a_job_needs_no_conversation_and_its_lease_follows_the_databases_clock(team, chat, monkeypatch):
    from django.utils import timezone

    monkeypatch.setitem(kinds.KINDS, "plain", kinds.Kind("plain", begin=lambda job, chat: chat, run=None))
    ahead = timezone.now() + timedelta(hours=1)
    job, begun = leases.claim(
        queue.enqueue_for(team.member.principal, kind="plain", subject_id=uuid.uuid4()).id
    )

    monkeypatch.setattr(timezone, "now", lambda: ahead)
    sweeper.sweep()

    assert begun is None
    with leases.held(job):
        queue.finish(job)
    with pytest.raises(leases.LeaseLost), leases.held(job):
        pass
