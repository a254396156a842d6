"""A person's decision on calls that wait for one."""

from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from chat.actions import app_calls
from chat.conversations import readers
from chat.conversations.access import (
    access_turn,
    lock_for_writer,
    own_conversations,
    readable_active_conversation,
    shared_conversations,
    shared_to_write,
)
from chat.models import Conversation, ToolRun
from chat.notifications.notify import Kind, settle
from chat.stream import events
from chat.tools import results, runs
from chat.turns import records
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.scopes import Scope

DENIED = "The user denied this call, so it was not run."


def visible_runs(actor: Actor) -> QuerySet[ToolRun]:
    """The calls in the actor's live conversations, and on the paths of those shared with them."""
    own = own_conversations(actor).filter(status=Conversation.Status.ACTIVE)
    shared = Q(conversation__in=shared_conversations(actor).values("pk"), message__on_path=True)
    return ToolRun.objects.filter(Q(conversation__in=own.values("pk")) | shared)


def decidable_runs(actor: Actor) -> QuerySet[ToolRun]:
    """Those of `visible_runs` in the conversations that the actor may write in."""
    if Scope.CONVERSATIONS_WRITE not in actor.scopes:
        return visible_runs(actor).none()
    writable = shared_to_write(actor).values("pk")
    return visible_runs(actor).filter(Q(conversation__owner=actor.principal) | Q(conversation__in=writable))


def access_run(*, actor: Actor, run_id: UUID) -> ToolRun:
    """A call in one of the actor's own conversations."""
    run = readable_run(actor=actor, run_id=run_id)
    if run.conversation.owner_id != actor.principal.id:
        raise not_found("tool call")
    return run


def readable_run(*, actor: Actor, run_id: UUID) -> ToolRun:
    """The call, with its `conversation` as the actor sees that. `readers.py` says what they see of it."""
    actor.require(Scope.CONVERSATIONS_READ)
    for run in ToolRun.objects.filter(pk=run_id):
        with suppress(Refusal):
            run.conversation = readable_active_conversation(actor=actor, conversation_id=run.conversation_id)
            if run.conversation.owner_id == actor.principal.id or readers.may_see(run.conversation, run):
                return run
    raise not_found("tool call")


@transaction.atomic
def decide(
    *, actor: Actor, conversation_id: UUID, approve: bool, run_id: UUID | None = None, reason: str = ""
) -> None:
    """Approves or denies one waiting call or, with no `run_id`, all of the model's.

    It still runs as whoever started its turn. An app's call is for the owner alone to decide.
    """
    conversation = lock_for_writer(actor=actor, conversation_id=conversation_id)
    found = runs.open_runs(conversation)
    if not (run_id and conversation.acts_for_owner):
        found = found.exclude(turn=None)
    _decide(actor, conversation, found.filter(pk=run_id) if run_id else found, approve, reason)


@transaction.atomic
def decide_turn(*, actor: Actor, turn_id: UUID, approve: bool, reason: str = "") -> None:
    turn = access_turn(actor=actor, turn_id=turn_id)
    conversation = lock_for_writer(actor=actor, conversation_id=turn.conversation_id)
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
        run.started_by, run.decided_by = run.started_by or conversation.owner_id, actor.principal.id
        run.save(update_fields=["status", "result", "started_by", "decided_by"])
        events.emit(conversation, "tool_call.decided", run)
    settle(Kind.CALL_WAITING, *waiting)
    if waiting[0].turn_id:
        records.wake(conversation, waiting[0].turn_id)
    for run in waiting:
        runs.audit(actor, "tool_call.approved" if approve else "tool_call.denied", run)
        if run.turn_id is None:
            app_calls.go_on(conversation, run)
