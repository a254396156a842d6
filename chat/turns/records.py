"""The writes that move a turn along. Each runs with the conversation locked."""

import logging
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from chat import metrics
from chat.conversations import ledger
from chat.jobs import queue
from chat.models import Conversation, Job, ModelCall, ToolRun, Turn
from chat.stream import events
from chat.tools import runs
from chat.turns import titles
from profiles.tenants import prepared

logger = logging.getLogger(__name__)

JOB = "turn"
_WHY_CALLS_END = {
    Turn.Status.COMPLETED: "The turn reached its limit of tool calls.",
    Turn.Status.STOPPED: runs.STOPPED,
    Turn.Status.FAILED: "The turn failed.",
    Turn.Status.INTERRUPTED: runs.INTERRUPTED,
}


def mark_running(conversation: Conversation, turn: Turn) -> None:
    event = "turn.resumed" if turn.started_at else "turn.started"
    turn.status, turn.started_at = Turn.Status.RUNNING, turn.started_at or timezone.now()
    prepared.save(turn, "status", "started_at")
    events.emit(conversation, event, turn)


def await_approval(conversation: Conversation, turn: Turn, job: Job) -> None:
    turn.status = Turn.Status.AWAITING_APPROVAL
    turn.save(update_fields=["status"])
    events.emit(conversation, "turn.awaiting_approval", turn)
    queue.park(job)


def wake(conversation: Conversation, turn_id: UUID) -> None:
    """Calls run in order, so a waiting turn goes on once its next one is decided."""
    if runs.open_runs(conversation).filter(turn_id=turn_id)[0].status != ToolRun.Status.AWAITING_APPROVAL:
        for job in Job.objects.filter(subject_id=turn_id, parked=True):
            Turn.objects.filter(pk=turn_id).update(status=Turn.Status.QUEUED)
            queue.unpark(job)


def add_usage(turn: Turn, call: ModelCall) -> None:
    turn.prompt_tokens += call.prompt_tokens
    turn.completion_tokens += call.completion_tokens
    turn.usage_estimated |= call.estimated


@prepared.select
def _open_runs(conversation_id: UUID, turn_id: UUID) -> QuerySet[ToolRun]:
    return runs.open_runs(Conversation(pk=conversation_id)).filter(turn_id=turn_id)


def end_turn(
    conversation: Conversation,
    turn: Turn,
    status: Turn.Status,
    *,
    finish_reason: str = "",
    error_code: str = "",
    error_message: str = "",
) -> None:
    runs.close(conversation, _open_runs(conversation.id, turn.id), _WHY_CALLS_END[status])
    turn.status, turn.ended_at = status, timezone.now()
    turn.finish_reason, turn.error_code, turn.error_message = finish_reason[:64], error_code, error_message
    prepared.save(turn)
    events.emit(conversation, "turn.ended", turn)
    metrics.count_on_commit(f"turns.{status}")
    fields = {
        "turn_id": turn.id,
        "conversation_id": conversation.id,
        "status": status,
        "error": error_code or None,
    }
    logger.info("A turn ended", extra={"fields": fields})
    if not conversation.title:
        titles.give_title(conversation, ask_model=status == Turn.Status.COMPLETED)


def interrupt(job: Job, conversation: Conversation) -> None:
    """The worker is gone. Its last checkpoint becomes the answer."""
    turn = Turn.objects.get(pk=job.subject_id)
    if checkpoint := ledger.checkpoint_of(conversation):
        ledger.append(conversation, checkpoint)
    if job.stop_requested:
        end_turn(conversation, turn, Turn.Status.STOPPED)
    else:
        end_turn(
            conversation,
            turn,
            Turn.Status.INTERRUPTED,
            error_code="interrupted",
            error_message="The server stopped during this answer. The text so far is kept: continue from it.",
        )
