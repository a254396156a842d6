"""Taking one conversation to the receiver, by jobs of its own that hold its writer's slot.

An archived one is restored, handed over and archived again, so its file keeps nothing private to the leaver.
"""

from contextlib import suppress
from functools import partial

from django.db import transaction

from archive.holds.safeguard import lock_safeguard
from archive.models import Archive
from archive.moves.starting import start_archiving, start_restoring
from archive.offboarding.models import Offboarding, Part
from archive.offboarding.records import count, record_change_of_owner
from archive.retention.models import Review
from chat.actions import giving
from chat.jobs import queue, steps
from chat.models import Conversation, Job
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

JOB = "offboarding_handover"
NEW, RESTORING, GIVING = "new", "restoring", "giving"
IN_REVIEW, BUSY, NOT_RESTORED, CALLED_OFF = "in_review", "busy", "not_restored", "called_off"
Status = Conversation.Status


def advance(offboarding: Offboarding, id: str, conversation: Conversation | None) -> None:
    """Starts the next job of a locked conversation in `moving`, or takes it off there. The caller saves."""
    place = offboarding.moving[id]
    if conversation is None or conversation.status == Status.DELETING:
        del offboarding.moving[id]
        return
    writer = Job.objects.filter(conversation=conversation, holds_slot=True).first()
    if writer and not writer.parked:
        return
    if conversation.owner_id == offboarding.member_id and not offboarding.problem:
        # A parked turn waits for a person, who may never come.
        if not (cause := BUSY if writer else _start_next(offboarding, conversation, place)):
            return
        count(offboarding.skipped, cause)
    elif place["step"] == GIVING and conversation.owner_id == offboarding.receiver_id:
        count(offboarding.handed, Part.CONVERSATIONS.value)
    if stored_at := offboarding.moving.pop(id)["stored_at"]:
        with suppress(Refusal), transaction.atomic():  # If someone is writing in it by now, it stays live.
            archive = start_archiving(conversation, Actor(offboarding.requested_by).who, offboarding.reason)
            # A hand-over must not put off its review.
            Archive.objects.filter(pk=archive.pk).update(stored_at=stored_at)


def _start_next(offboarding: Offboarding, conversation: Conversation, place: dict[str, object]) -> str:
    """Returns why the conversation stays with the leaver, or nothing if it is on its way."""
    if _is_in_review(conversation):
        return IN_REVIEW
    if place["step"] == GIVING:
        return CALLED_OFF
    if conversation.status == Status.ACTIVE:
        conversation.acting_as = offboarding.receiver_id
        queue.enqueue(kind=JOB, subject_id=offboarding.id, conversation=conversation, holds_slot=True)
        giving.end_other_work(conversation)
        place["step"] = GIVING
        return ""
    archive = Archive.objects.filter(conversation=conversation, status=Archive.Status.STORED).first()
    if archive is None or place["step"] == RESTORING:
        return NOT_RESTORED
    archive.conversation = conversation
    start_restoring(archive, Actor(offboarding.requested_by).who, offboarding.reason)
    place.update(step=RESTORING, stored_at=str(archive.stored_at))
    return ""


def _is_in_review(conversation: Conversation) -> bool:
    """A deletion that is asked for or to be decided must not pass to someone who knows nothing of it."""
    return Review.objects.filter(conversation=conversation).exists()


def _hand_over(job: Job) -> steps.Steps:
    offboarding = Offboarding.objects.get(pk=job.subject_id)
    done = partial(record_change_of_owner, offboarding, noun="conversation")
    yield from giving.hand_over(job, call_off=_call_off, done=done)


def _call_off(job: Job, conversation: Conversation) -> bool:
    # A hold does not stop it: the hold follows the conversation, and keeps a copy of what is blanked.
    lock_safeguard(job.tenant_id)
    if giving.may_chat(job.principal_id) and not _is_in_review(conversation):
        return False
    queue.finish(job)
    giving.index_afresh(conversation)
    return True


steps.register(JOB, _hand_over)
