"""A person's decision on calls that wait for one."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.actions import app_calls
from chat.conversations.access import access_turn, lock_active_conversation, shared_conversations
from chat.models import Conversation, ToolRun
from chat.stream import events
from chat.tools import results, runs
from chat.turns import records
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.scopes import Scope

DENIED = "The user denied this call, so it was not run."


def access_run(*, actor: Actor, run_id: UUID) -> ToolRun:
    actor.require(Scope.CONVERSATIONS_READ)
    mine = ToolRun.objects.filter(
        conversation__owner=actor.principal, conversation__status=Conversation.Status.ACTIVE
    )
    for run in mine.filter(pk=run_id):
        return run
    raise not_found("tool call")


def readable_run(*, actor: Actor, run_id: UUID) -> ToolRun:
    for run in ToolRun.objects.filter(
        pk=run_id, conversation__in=shared_conversations(actor), message__on_path=True
    ):
        return run
    return access_run(actor=actor, run_id=run_id)


@transaction.atomic
def decide(
    *, actor: Actor, conversation_id: UUID, approve: bool, run_id: UUID | None = None, reason: str = ""
) -> None:
    """Approves or denies one waiting call or, with no `run_id`, all of the model's."""
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    found = runs.open_runs(conversation)
    _decide(
        actor, conversation, found.filter(pk=run_id) if run_id else found.exclude(turn=None), approve, reason
    )


@transaction.atomic
def decide_turn(*, actor: Actor, turn_id: UUID, approve: bool, reason: str = "") -> None:
    turn = access_turn(actor=actor, turn_id=turn_id)
    conversation = lock_active_conversation(actor=actor, conversation_id=turn.conversation_id)
    _decide(actor, conversation, runs.open_runs(conversation).filter(turn=turn), approve, reason)


def _decide(
    actor: Actor, conversation: Conversation, found: QuerySet[ToolRun], approve: bool, reason: str
) -> None:
    waiting = list(found.filter(status=ToolRun.Status.AWAITING_APPROVAL))
    if not waiting:
        raise Refusal("not_awaiting_approval", "No such call is waiting for approval.", status=409)
    for run in waiting:
        if approve:
            run.status = ToolRun.Status.QUEUED
        else:
            said = f"{DENIED} Their reason: {reason}" if reason else DENIED
            runs.settle(run, results.error(said), ToolRun.Status.DENIED)
        run.save(update_fields=["status", "result"])
        events.emit(conversation, "tool_call.decided", run)
    if waiting[0].turn_id:
        records.wake(conversation, waiting[0].turn_id)
    for run in waiting:
        runs.audit(actor, "tool_call.approved" if approve else "tool_call.denied", run)
        if run.turn_id is None:
            app_calls.go_on(conversation, run)
