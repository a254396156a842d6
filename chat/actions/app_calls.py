"""A call that an MCP App or a client makes itself. It is recorded, approved and audited as a model's is."""

from typing import Any
from uuid import UUID

from django.db import transaction

from chat.actions import tool_choices
from chat.conversations.access import lock_active_conversation
from chat.conversations.ledger import check_size
from chat.jobs import leases, queue
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, ToolRun
from chat.tools import runs, sending
from chat.tools.remote import Remote
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden

JOB = "tool_call"
MOST_OPEN = 20


def call_tool(
    *, actor: Actor, conversation_id: UUID, server: UUID, name: str, arguments: dict[str, Any]
) -> ToolRun:
    """Records an app's call and starts it.

    It takes no slot and adds no message, so it can run beside a turn.
    """
    tool_choices.list_if_new(actor=actor, conversation_id=conversation_id, server_id=server)
    with transaction.atomic():
        conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
        entry = tool_choices.entry_named(conversation, server, name)
        if "app" not in entry.visibility:
            raise forbidden("This tool is for the model alone.")
        if not entry.enabled:
            raise forbidden("This tool is switched off in this conversation.")
        if runs.open_runs(conversation).filter(turn=None).count() >= MOST_OPEN:
            raise Refusal("rate_limited", f"{MOST_OPEN} calls are waiting or running already.", status=429)
        run = runs.new_run(conversation)
        sending.aim_or_refuse(conversation, run, entry, arguments)
        check_size(run.arguments, what="call", code="call_too_large")
        runs.record(conversation, run)
        go_on(conversation, run)
    return run


def go_on(conversation: Conversation, run: ToolRun) -> None:
    if run.result:
        runs.end(conversation, run)
    elif run.status == ToolRun.Status.QUEUED:
        queue.enqueue(kind=JOB, subject_id=run.id, conversation=conversation, holds_slot=False)


def _begin(job: Job, conversation: Conversation) -> tuple[ToolRun, Remote | None]:
    run = ToolRun.objects.get(pk=job.subject_id)
    return run, sending.remote_for(conversation, run)


async def _run(running: Running, begun: tuple[ToolRun, Remote | None]) -> None:
    run, remote = begun
    if remote:
        await sending.send(running, run, remote)
    await leases.write(running, _store, running.job, run)


def _store(conversation: Conversation, job: Job, run: ToolRun) -> None:
    queue.finish(job)
    runs.end(conversation, run)


def _abandon(job: Job, conversation: Conversation) -> None:
    runs.close(conversation, runs.open_runs(conversation).filter(pk=job.subject_id), runs.INTERRUPTED)


register(Kind(JOB, begin=_begin, run=_run, abandon=_abandon))
