"""The job of an offboarding. Each step saves its progress, so after a crash it goes on where it was."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from archive.erasure.models import Erasure
from archive.erasure.run import pause
from archive.offboarding import conversations, owned, things
from archive.offboarding.models import Offboarding, Part
from chat import runtime
from chat.actions.giving import may_chat
from chat.jobs import leases, queue, steps
from chat.models import Job
from chat.models.locks import lock_conversation
from chat.notifications.notify import Kind, notify
from profiles.tenants.actor import Actor

JOB = "offboarding"
AT_ONCE = 8
"""Conversations on their way, so that an offboarding cannot swamp the workers or fill the database."""
CANCELLED, RECEIVER_LEFT, ERASED = "cancelled", "receiver_left", "erased"


def is_erased(member_id: UUID) -> bool:
    return Erasure.objects.filter(member=member_id).exclude(status=Erasure.Status.REQUESTED).exists()


def offboard(job: Job) -> steps.Steps:
    # Sessions and projects go first, so that the conversations stay in them.
    yield from _hand_over_things(job)
    yield from _hand_over_conversations(job)
    with _step(job) as (offboarding, _):
        _end(job, offboarding)


@contextmanager
def _step(job: Job, lock: Callable[[], Any] = lambda: None) -> Iterator[tuple[Offboarding, Any]]:
    """A fenced transaction that saves the offboarding. It gives that, and what `lock` locked before it."""
    with transaction.atomic():
        locked = lock()
        offboarding = Offboarding.objects.select_for_update().get(pk=job.subject_id)
        with leases.held(job):
            offboarding.problem = offboarding.problem or _problem_of(offboarding)
            yield offboarding, locked
            offboarding.save()


def _problem_of(offboarding: Offboarding) -> str:
    if not may_chat(offboarding.receiver_id):
        return RECEIVER_LEFT
    return ERASED if is_erased(offboarding.member_id) else ""


def _hand_over_things(job: Job) -> steps.Steps:
    with _step(job) as (offboarding, _):
        if offboarding.last_id:
            return
        offboarding.skipped = {}  # They are all about to be tried again.
    for part, rows in things.chosen(offboarding):
        for id in list(rows.values_list("pk", flat=True)):
            with _step(job, partial(things.lock, rows.filter(pk=id))) as (offboarding, row):
                if offboarding.problem:
                    return
                if row:
                    things.hand_over(offboarding, part, row)
            yield


def _hand_over_conversations(job: Job) -> steps.Steps:
    while True:
        with _step(job) as (offboarding, _):
            if Part.CONVERSATIONS in offboarding.parts and not offboarding.problem:
                _take_up_more(offboarding)
        if not (ids := set(offboarding.moving)):
            return
        at_work = Job.objects.filter(conversation__in=ids, holds_slot=True, parked=False)
        while not (ready := ids - set(map(str, at_work.values_list("conversation", flat=True)))):
            yield from pause()
        for id in ready:
            with _step(job, partial(lock_conversation, id)) as (offboarding, conversation):
                conversations.advance(offboarding, id, conversation)
            yield


def _take_up_more(offboarding: Offboarding) -> None:
    waiting = owned.conversations_of(offboarding.member_id).order_by("pk")
    if offboarding.last_id:
        waiting = waiting.filter(pk__gt=offboarding.last_id)
    for id in waiting.values_list("pk", flat=True)[: AT_ONCE - len(offboarding.moving)]:
        offboarding.moving[str(id)] = {"step": conversations.NEW, "stored_at": None}
        offboarding.last_id = id


def _end(job: Job, offboarding: Offboarding) -> None:
    problem, admin = offboarding.problem, offboarding.requested_by
    offboarding.status = Offboarding.Status.STOPPED if problem else Offboarding.Status.DONE
    offboarding.ended_at = timezone.now()
    queue.finish(job)
    if offboarding.handed:
        for role, person_id in (("receiver", offboarding.receiver_id), ("giver", offboarding.member_id)):
            notify(
                Kind.HANDED_OVER,
                to=[person_id],
                about=offboarding,
                by=admin.id,
                role=role,
                giver=str(offboarding.member_id),
                receiver=str(offboarding.receiver_id),
                **offboarding.handed,
            )
    if problem not in ("", CANCELLED) or offboarding.skipped:
        notify(Kind.JOB_FAILED, to=[admin.id], about=offboarding, job=JOB, retrying=False)
    Actor(admin).audit(
        "member.offboarding_stopped" if problem else "member.offboarded",
        offboarding.member,
        reason=offboarding.reason,
        offboarding=offboarding.id,
        receiver=offboarding.receiver_id,
        handed=offboarding.handed,
        skipped=offboarding.skipped,
        code=problem,
    )


# It mostly waits for the conversations' own jobs, and must not hold the threads that run those.
steps.register(JOB, offboard, threads=runtime.Threads("offboarding", 1))
