"""Each change to the record of a call. The caller holds the conversation's lock."""

import json
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from chat.conversations import ledger
from chat.index import writer
from chat.models import Conversation, Message, ToolRun
from chat.stream import events
from chat.tools import results, waiting
from chat.tools.catalogue import Entry
from profiles.tenants.actor import Actor
from profiles.tenants.models import Principal

Status = ToolRun.Status

UNKNOWN = (
    "The outcome of this call is unknown. {} It may or may not have taken effect, and it was not sent "
    "again. Check before repeating it."
)
NOT_RUN = "This call was not run. {}"
INTERRUPTED = "The chat server stopped."
STOPPED = "The user stopped it."


def new_run(conversation: Conversation, **fields: Any) -> ToolRun:
    return ToolRun(
        tenant_id=conversation.tenant_id,
        conversation=conversation,
        status=Status.QUEUED,
        started_by=conversation.acting_id,
        **fields,
    )


def aim(run: ToolRun, entry: Entry, arguments: dict[str, Any]) -> None:
    """Fixes what will be sent, so that it is what the person approves."""
    run.server_id, run.server_name = entry.server.id, entry.server.name
    run.name, run.app_uri = entry.name[:200], entry.app_uri
    run.arguments = json.dumps(arguments, ensure_ascii=False)
    run.status = Status.AWAITING_APPROVAL if entry.needs_approval else Status.QUEUED


def record(conversation: Conversation, run: ToolRun) -> None:
    run.save(force_insert=True)
    events.emit(conversation, "tool_call.created", run)
    if run.status == Status.AWAITING_APPROVAL:
        waiting.tell(conversation, run)


def open_runs(conversation: Conversation) -> QuerySet[ToolRun]:
    return ToolRun.objects.filter(conversation=conversation, ended_at=None).order_by("position")


def start(conversation: Conversation, run: ToolRun) -> None:
    """Marks the call as running. Once that is committed it may be sent, and by this worker alone."""
    run.status, run.started_at = Status.RUNNING, timezone.now()
    run.save(update_fields=["status", "started_at"])
    events.emit(conversation, "tool_call.started", run)
    if run.server_id:
        audit(_starter(conversation, run), "tool_call.sent", run)


def settle(run: ToolRun, result: results.Result, status: Status | None = None) -> None:
    size, limit = len(results.text_of(result).encode()), settings.XSESSION_MAX_TOOL_RESULT_BYTES
    if size > limit:
        result = results.error(too_large(f"{size:,} bytes"))
    run.status = status or (Status.FAILED if result.get("isError") else Status.COMPLETED)
    run.result = {key: result[key] for key in ("content", "structuredContent", "isError") if key in result}
    run.result_meta = result.get("_meta") or {}


def too_large(size: str) -> str:
    return (
        f"The tool ran, but its result is {size}, and the limit is "
        f"{settings.XSESSION_MAX_TOOL_RESULT_BYTES:,} bytes (XSESSION_MAX_TOOL_RESULT_BYTES). Ask for less."
    )


def give_up(run: ToolRun, why: str, *, turned_away: bool = False) -> None:
    """Settles a call that has no answer from its tool."""
    if run.status == Status.RUNNING and not turned_away:
        settle(run, results.error(UNKNOWN.format(why)), Status.UNKNOWN)
    else:
        settle(run, results.error(NOT_RUN.format(why)), Status.NOT_RUN)


def result_message(conversation: Conversation, run: ToolRun) -> tuple[Message, writer.Prepared]:
    """The message that gives the model a settled call's result, with its terms. It needs no lock."""
    assert run.message_id
    step = Message.objects.values_list("tool_calls", flat=True).get(pk=run.message_id)
    answered = run.status in (Status.COMPLETED, Status.FAILED)
    message = ledger.new_message(
        conversation,
        turn_id=run.turn_id,
        role=Message.Role.TOOL,
        tool_call_id=step[run.position]["id"],
        content=results.for_model(run.result) if answered else results.text_of(run.result),
    )
    return message, ledger.prepare(message)


def end(
    conversation: Conversation, run: ToolRun, result: tuple[Message, writer.Prepared] | None = None
) -> None:
    """Stores a settled call, and gives the model its result: the one from `result_message`, if given."""
    if run.message_id:
        run.result_message_id = ledger.append(conversation, *(result or result_message(conversation, run))).id
    if run.status == Status.NOT_RUN:
        waiting.ended(run)
    run.ended_at = timezone.now()
    run.save()
    events.emit(conversation, "tool_call.ended", run)
    audit(_starter(conversation, run), "tool_call.ended", run, status=run.status)


def close(conversation: Conversation, runs: Iterable[ToolRun], why: str) -> None:
    """Ends these calls, and gives each that has no result one that says `why`."""
    for run in runs:
        if not run.result:
            give_up(run, why)
        end(conversation, run)


def _starter(conversation: Conversation, run: ToolRun) -> Actor:
    return Actor(Principal.objects.select_related("user").get(pk=run.started_by or conversation.owner_id))


def audit(actor: Actor, action: str, run: ToolRun, **details: object) -> None:
    """The name of a tool that does not exist is the model's own text, and so is left out."""
    named = {"server": run.server_id, "tool": run.name} if run.server_id or run.started_at else {}
    if run.decided_by and run.decided_by != run.started_by:
        details |= {"started_by": run.started_by, "decided_by": run.decided_by}
    origin = "model" if run.message_id else "app"
    actor.audit(action, run, conversation=run.conversation_id, origin=origin, **named, **details)
