"""The writes that change a turn's status. Each runs with the conversation locked."""

import logging
from collections.abc import Sequence
from dataclasses import fields
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from chat import calls, metrics
from chat.actions.messages import move_head
from chat.conversations import ledger
from chat.core.messages import Usage
from chat.jobs import queue
from chat.models import Conversation, Job, Message, ModelCall, ToolRun, Turn
from chat.provider import ProviderError
from chat.stream import events
from chat.stream.drafts import checkpoint_of
from chat.tools import runs
from chat.turns import titles
from chat.webhooks import outbox
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)
JOB = "turn"
_COUNTS = [field.name for field in fields(Usage)]
_WHY_CALLS_END = {
    Turn.Status.COMPLETED: "The turn reached its limit of tool calls.",
    Turn.Status.STOPPED: runs.STOPPED,
    Turn.Status.FAILED: "The turn failed.",
    Turn.Status.INTERRUPTED: runs.INTERRUPTED,
}


@prepared.select
def _turn(turn_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn_id)


@prepared.select
def _open_runs(conversation_id: UUID, turn_id: UUID) -> QuerySet[ToolRun]:
    return runs.open_runs(Conversation(pk=conversation_id)).filter(turn_id=turn_id)


def next_call(conversation: Conversation, turn_id: UUID) -> ToolRun | None:
    """The first of the turn's calls that has not ended. Calls run in order."""
    return next(iter(_open_runs(conversation.id, turn_id)), None)


def mark_running(conversation: Conversation, job: Job) -> Turn:
    [turn] = _turn(job.subject_id)
    event = "turn.resumed" if turn.started_at else "turn.started"
    turn.status, turn.started_at = Turn.Status.RUNNING, turn.started_at or timezone.now()
    prepared.save(turn, "status", "started_at")
    events.emit(conversation, event, turn)
    return turn


def add_notices(conversation: Conversation, turn: Turn, notices: Sequence[dict[str, str]]) -> None:
    if new := [notice for notice in notices if notice not in turn.notices]:
        turn.notices += new
        turn.save(update_fields=["notices"])


def add_usage(turn: Turn, call: ModelCall) -> None:
    for name in _COUNTS:
        setattr(turn, name, getattr(turn, name) + getattr(call, name))
    turn.usage_estimated |= call.estimated


def await_approval(conversation: Conversation, turn: Turn, job: Job, run: ToolRun) -> bool:
    """Parks the turn until someone decides the call. Returns False if that has happened meanwhile."""
    if not ToolRun.objects.filter(pk=run.pk, status=ToolRun.Status.AWAITING_APPROVAL).exists():
        return False
    # A parked turn has no worker to read the flag, so a Stop that has just come is obeyed here.
    if Job.objects.filter(pk=job.pk, stop_requested=True).exists():
        end_turn(conversation, turn, job, Turn.Status.STOPPED)
        return True
    turn.status = Turn.Status.AWAITING_APPROVAL
    turn.save(update_fields=["status"])
    events.emit(conversation, "turn.awaiting_approval", turn)
    queue.park(job)
    return True


def wake(conversation: Conversation, turn_id: UUID) -> None:
    """Queues a parked turn again, once its next call is decided."""
    run = next_call(conversation, turn_id)
    if run and run.status != ToolRun.Status.AWAITING_APPROVAL:
        for job in Job.objects.filter(subject_id=turn_id, parked=True):
            Turn.objects.filter(pk=turn_id).update(status=Turn.Status.QUEUED)
            queue.unpark(job)


def hand_over(conversation: Conversation, job: Job) -> bool:
    """Leaves the turn to another worker, and returns whether it did.

    In one process a gateway client's connection ends with this process, so its turn is finished here.
    """
    if handed := settings.XSESSION_SCALED_OUT or not conversation.client:
        queue.hand_over(job)
    return bool(handed)


def end_turn(
    conversation: Conversation,
    turn: Turn,
    job: Job,
    status: Turn.Status,
    *,
    finish_reason: str = "",
    error: Refusal | ProviderError | None = None,
) -> None:
    """Ends the turn, its open calls and its job."""
    runs.close(conversation, _open_runs(conversation.id, turn.id), _WHY_CALLS_END[status])
    if isinstance(error, ProviderError) and error.partial:
        finish_reason = error.partial.finish_reason
    turn.status, turn.ended_at, turn.finish_reason = status, timezone.now(), finish_reason[:64]
    turn.error_code, turn.error_message = (error.code, error.message) if error else ("", "")
    if turn.previous_head_id:
        _settle_regenerate(conversation, turn)
    prepared.save(turn)
    events.emit(conversation, "turn.ended", turn)
    outbox.turn_ended(conversation, turn)
    metrics.count_on_commit(f"turns.{status}")
    logged = {
        "turn_id": turn.id,
        "conversation_id": conversation.id,
        "status": status,
        "error": turn.error_code or None,
    }
    logger.info("A turn ended", extra={"fields": logged})
    if not conversation.title:
        titles.give_title(conversation, ask_model=status == Turn.Status.COMPLETED)
    queue.finish(job)


def _settle_regenerate(conversation: Conversation, turn: Turn) -> None:
    """Puts the head back if the turn wrote nothing, so that the conversation is as it was."""
    if conversation.head_id == turn.question_id:
        move_head(conversation, Message.objects.get(conversation=conversation, pk=str(turn.previous_head_id)))
    else:
        turn.question_id = turn.previous_head_id = None


def interrupt(job: Job, conversation: Conversation) -> None:
    """Ends a turn whose worker is gone, or that keeps failing. Its last checkpoint becomes the answer."""
    [turn] = _turn(job.subject_id)
    checkpoint = checkpoint_of(conversation)
    if checkpoint:
        ledger.append(conversation, checkpoint)
    for name in _COUNTS:
        setattr(turn, name, 0)
    said = checkpoint.reasoning + checkpoint.content if checkpoint else ""
    for call in calls.settle_lost_calls(conversation.id, turn.id, said):
        add_usage(turn, call)
    if job.stop_requested:
        end_turn(conversation, turn, job, Turn.Status.STOPPED)
    elif job.failures:
        message = (
            "The server failed while it ran this turn, and its log says why. Nothing is lost: try again."
        )
        end_turn(conversation, turn, job, Turn.Status.FAILED, error=Refusal("server_error", message))
    else:
        message = "The server stopped during this answer. The text so far is kept: continue from it."
        end_turn(conversation, turn, job, Turn.Status.INTERRUPTED, error=Refusal("interrupted", message))
