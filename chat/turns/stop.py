"""Stopping a turn, and all the work of someone who may no longer chat, or write in a conversation."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q
from django.dispatch import receiver

from chat import calls
from chat.actions import app_calls
from chat.context import compaction
from chat.conversations.access import access_turn, lock_for_writer, may_write
from chat.conversations.sharing import access_rechecked
from chat.jobs import queue
from chat.models import Conversation, Job, ToolRun, Turn
from chat.models.locks import lock_conversation
from chat.tools import runs
from chat.turns import records, titles
from profiles.tenants.actor import Actor, access_changed
from profiles.tenants.errors import Refusal
from profiles.tenants.groups import members_left
from profiles.tenants.scoping import all_tenants

CALLING_JOBS = (records.JOB, app_calls.JOB, compaction.JOB, titles.JOB)


@transaction.atomic
def stop_turn(*, actor: Actor, turn_id: UUID) -> Turn:
    """Stops a turn. One that has ended is left alone."""
    turn = access_turn(actor=actor, turn_id=turn_id)
    conversation = lock_for_writer(actor=actor, conversation_id=turn.conversation_id, active=False)
    for job in Job.objects.filter(kind=records.JOB, subject_id=turn.id):
        _stop(conversation, job)
    turn.refresh_from_db()
    return turn


def stop_all_turns() -> None:
    """Stops every turn, and every app's tool call, of the tenant in scope."""
    jobs = Job.objects.filter(kind__in=(records.JOB, app_calls.JOB))
    for conversation_id in set(jobs.values_list("conversation", flat=True)):
        with transaction.atomic():
            if conversation := lock_conversation(conversation_id):
                for job in jobs.filter(conversation=conversation):
                    _stop(conversation, job)


def _stop(conversation: Conversation, job: Job) -> None:
    """Ends a waiting turn now. A running job is ended by its worker, which has the newest text."""
    if job.kind == records.JOB and not job.lease:
        records.end_turn(conversation, Turn.objects.get(pk=job.subject_id), job, Turn.Status.STOPPED)
    else:
        queue.request_stop(job)


@receiver(access_rechecked)
def _stop_former_writers(conversation: Conversation, **kwargs: Any) -> None:
    """Ends the turn, with its waiting calls, and the summary or title of someone who may write no longer."""
    jobs = Job.objects.filter(conversation=conversation, kind__in=CALLING_JOBS)
    for job in jobs.exclude(principal_id=conversation.owner_id):
        if not may_write(job.principal_id, conversation):
            _stop(conversation, job)


@receiver(members_left)
def _stop_former_group_members(principal_ids: set[UUID], **kwargs: Any) -> None:
    """Ends their work in the conversations that they could write in only through a group."""
    jobs = Job.objects.filter(principal__in=principal_ids, kind__in=CALLING_JOBS, conversation__isnull=False)
    in_others = jobs.exclude(conversation__owner=F("principal"))
    for conversation_id in set(in_others.values_list("conversation", flat=True)):
        with transaction.atomic():
            if conversation := lock_conversation(conversation_id):
                _stop_former_writers(conversation)


@receiver(access_changed)
def _stop_if_barred(principal_id: UUID, **kwargs: Any) -> None:
    """Ends the turns and tool calls of a member who was removed, or whose role no longer lets them chat."""
    with all_tenants():
        try:
            calls.require_may_chat(principal_id)
        except Refusal as refusal:
            # A former member's conversations are closed to their writers too.
            closed = Q(conversation__owner_id=principal_id, conversation__owner__is_active=False)
            jobs = Job.objects.filter(Q(principal_id=principal_id) | closed, kind__in=CALLING_JOBS)
            waiting = ToolRun.objects.filter(
                conversation__owner_id=principal_id,
                ended_at=None,
                turn=None,
                status=ToolRun.Status.AWAITING_APPROVAL,
            )
            for conversation_id in {
                id for rows in (jobs, waiting) for id in rows.values_list("conversation", flat=True)
            }:
                with transaction.atomic():
                    if conversation := lock_conversation(conversation_id):
                        for job in jobs.filter(conversation=conversation):
                            _stop(conversation, job)
                        runs.close(conversation, waiting.filter(conversation=conversation), refusal.message)
