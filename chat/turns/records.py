"""The writes that move a turn along. Each runs with the conversation locked."""

from django.utils import timezone

from chat import ledger
from chat.models import Conversation, Job, ModelCall, Turn
from chat.stream import events
from chat.turns import titles

JOB = "turn"


def mark_running(conversation: Conversation, turn: Turn) -> None:
    turn.status, turn.started_at = Turn.Status.RUNNING, timezone.now()
    turn.save(update_fields=["status", "started_at"])
    events.emit(conversation, "turn.started", turn)


def add_usage(turn: Turn, call: ModelCall) -> None:
    turn.prompt_tokens += call.prompt_tokens
    turn.completion_tokens += call.completion_tokens
    turn.usage_estimated |= call.estimated


def end_turn(
    conversation: Conversation,
    turn: Turn,
    status: Turn.Status,
    *,
    finish_reason: str = "",
    error_code: str = "",
    error_message: str = "",
) -> None:
    turn.status, turn.ended_at = status, timezone.now()
    turn.finish_reason, turn.error_code, turn.error_message = finish_reason[:64], error_code, error_message
    turn.save()
    events.emit(conversation, "turn.ended", turn)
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
