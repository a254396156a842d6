"""The job that erases a member. Every step looks at what is left, so after a crash it starts from the top."""

from django.utils import timezone

from archive.erasure import account, others_chats, own_content, scrubbing
from archive.erasure.models import Erasure
from archive.erasure.run import Kept, Run, pause
from chat.jobs import leases, queue, steps
from chat.models import Job
from chat.notifications.notify import Kind, admins, notify
from profiles.backup_lock import backup_is_running
from profiles.tenants.actor import Actor, announce_access_change

JOB = "erasure"


def erase(job: Job) -> steps.Steps:
    run = Run(job)
    # It stops their turns, and a crash can lose it.
    announce_access_change(run.member_id)
    try:
        yield from _remove_everything(run)
    except Kept as kept:
        yield from others_chats.delete_spare_file(run)
        with leases.held(job):
            notify(Kind.JOB_FAILED, to=admins(), about=run.erasure, job=JOB, retrying=False)
            holds = [stop.hold.id for stop in kept.stops if stop.hold]
            _end(run, Erasure.Status.STOPPED, "member.erasure_stopped", code=kept.stops[0].code, holds=holds)
        return
    yield from scrubbing.scrub(run)
    with leases.held(job):
        _end(run, Erasure.Status.DONE, "member.erased")


def resting_state() -> object | None:
    """A value that changes whenever one of the tenant's erasures works, or None while one does."""
    jobs = set(Job.objects.filter(kind=JOB).values_list("pk", "due_at", "lease"))
    if any(lease for _, _, lease in jobs):
        return None
    return jobs, set(Erasure.objects.exclude(ended_at=None).values_list("pk", "ended_at"))


def _remove_everything(run: Run) -> steps.Steps:
    if run.erasure.account_id:
        yield from account.remove_browser_sessions(run.erasure.account_id)
        run.note(account_id=None)
    while True:
        yield from own_content.remove(run)
        yield from account.remove_settings(run.member_id)
        yield from others_chats.redact_all(run)
        # Such as a turn that is stopping, or the hand-over of a conversation that they had accepted.
        while Job.objects.filter(principal=run.member_id, conversation__isnull=False).exists():
            yield from pause()
        # A request that was under way when their access ended may have stored something since.
        if not own_content.is_left(run.member_id):
            return


def _end(run: Run, status: str, action: str, **details: object) -> None:
    run.note(status=status, ended_at=timezone.now())
    queue.finish(run.job)
    Actor(run.job.principal).audit(action, run.erasure.member, reason="", **details)


steps.register(JOB, erase, paused=backup_is_running)
