"""A turn on the worker: build the request, call the model, store the step, run the tools, and again.

Reading and building hold no lock. Every write is short and goes through `live.write`, which fails once the
job's lease is lost. All that a step needs is in the database, so any worker can take up the next one.
"""

import asyncio
from uuid import UUID

from django.conf import settings

from chat import calls, metrics, runtime
from chat.context import compaction, offering, table_tool
from chat.conversations.access import require_writer
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, ModelCall, ToolRun, Turn
from chat.projects.reading import wait_for_uploads
from chat.provider import ProviderError
from chat.stream.drafts import Draft
from chat.tools import remote, runs, sending
from chat.tools.servers import chosen_servers
from chat.turns import next_request, records, steps, tool_calls
from chat.turns.live_turn import LiveTurn
from chat.turns.next_request import NextRequest
from chat.turns.overflows import Overflows
from profiles.models import Profile
from profiles.tenants.errors import Refusal

MOST_WAITS = 2
"""For one step: for the summary already under way, and for one more."""
POLL_SECONDS = 0.1


class _Stopped(Exception):
    """Someone asked for the turn to stop."""


class _Released(Exception):
    """The turn has left this worker: it waits for approval, or another worker will go on with it."""


def claim(job: Job, conversation: Conversation) -> tuple[Conversation, Turn, Profile] | None:
    """Marks the turn as running, in the transaction that gives the job its lease."""
    turn = records.mark_running(conversation, job)
    try:
        require_writer(conversation)
        return conversation, turn, calls.profile_for(conversation.acting_id, turn.profile_id)
    except Refusal as refusal:
        records.end_turn(conversation, turn, job, Turn.Status.FAILED, error=refusal)
        return None


async def run(running: Running, claimed: tuple[Conversation, Turn, Profile] | None) -> None:
    if claimed is None:
        return
    live = LiveTurn(running, *claimed)
    try:
        await _take_steps(live)
    except _Stopped:
        await live.write(records.end_turn, live.turn, live.job, Turn.Status.STOPPED)
    except (Refusal, ProviderError) as error:
        await live.write(records.end_turn, live.turn, live.job, Turn.Status.FAILED, error=error)
    except _Released:
        pass


async def _take_steps(live: LiveTurn) -> None:
    if not live.turn.steps and (project_id := live.conversation.project_id):
        await runtime.unless(live.running.stop, wait_for_uploads(project_id, live.turn.principal_id))
    if not live.turn.steps and offering.uses_servers(live.conversation, live.profile):
        await _list_tools(live)
    while True:
        if live.turn.steps and (finish_reason := await _run_tools(live)):
            return await _complete(live, finish_reason)
        step = await _ask_model(live)
        await live.write(steps.store, live.turn, live.job, live.profile, step)
        if live.turn.ended_at:
            return None
        if step.outcome.reply is None:
            raise step.outcome.error or _Stopped
        if not step.outcome.reply.tool_calls:
            return await _complete(live, step.outcome.reply.finish_reason)


async def _list_tools(live: LiveTurn) -> None:
    await _go_on_or_leave(live)
    servers = await runtime.unlocked(chosen_servers, live.conversation)
    live.lacks_servers = len(servers) < len(live.conversation.tool_servers)
    listing = remote.refresh_all(servers, live.job.principal_id, live.conversation.id)
    await runtime.unless(live.running.stop, listing)


async def _ask_model(live: LiveTurn) -> steps.Step:
    """Takes one model step. A request that the provider finds too long is made smaller and sent again."""
    overflows = Overflows(live.profile)
    payer = calls.Payer.of(live.conversation, ModelCall.Purpose.TURN, live.turn.id)
    while True:
        asked = await _build_request(live, overflows)
        built = asked.built or overflows.give_up()
        draft = Draft(steps.new_answer(live, asked), after_event=live.conversation.last_event)
        live.running.checkpoint = draft.checkpoint
        outcome = await calls.call_model(
            payer, live.profile, built.request, on_text=draft.add, stop=live.running.stop
        )
        if draft.began_at and not live.turn.steps:
            metrics.first_token(draft.began_at - live.turn.created_at.timestamp())
        if draft.length or not overflows.may_retry(outcome.error):
            return await runtime.unlocked(steps.prepare, live, built, draft, outcome, overflows)
        await live.write(overflows.learn, built, outcome.error)


async def _build_request(live: LiveTurn, overflows: Overflows) -> NextRequest:
    """Builds from a snapshot. If the window is full, it first waits for a summary, and builds again."""
    waits = 0
    while True:
        await _go_on_or_leave(live)
        asked = await runtime.unlocked(next_request.build, live, overflows)
        review = asked.review
        if review.built.should_prepare and await live.write(compaction.commit_if_due, review):
            continue
        must_wait = review.must_wait and waits < MOST_WAITS
        # Before the first answer, a summary that can wait does: it would compete for the same model.
        if review.built.should_prepare and (must_wait or live.turn.steps):
            pending = await live.write(compaction.prepare_if_due, review)
            if pending and must_wait:
                waits += 1
                await runtime.unless(live.running.stop, _wait_for_summary(live, pending.id))
                await live.read_again()
                continue
        asked = await next_request.with_recall(live, overflows, asked)
        if asked.built and any(notice not in live.turn.notices for notice in asked.notices):
            await live.write(records.add_notices, live.turn, asked.notices)
        return asked


async def _wait_for_summary(live: LiveTurn, summary_id: UUID) -> None:
    """Waits until the summary's job has ended. Any worker may have it, so the database is asked."""
    while not live.running.leaving and await runtime.unlocked(compaction.is_being_written, summary_id):  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)


async def _run_tools(live: LiveTurn) -> str:
    """Runs the last step's calls in order. Returns the turn's finish reason if no step is to follow."""
    turn, most_calls, most_steps = live.turn, settings.XSESSION_MAX_TOOL_CALLS, settings.XSESSION_MAX_STEPS
    while run := await runtime.unlocked(records.next_call, live.conversation, turn.id):
        await _go_on_or_leave(live)
        if turn.tool_calls >= most_calls:
            return await _at_limit(
                live, "tool_call_limit", f"{most_calls} tool calls (XSESSION_MAX_TOOL_CALLS)"
            )
        await _run_tool(live, run)
    if await runtime.unlocked(tool_calls.awaits_client, live.conversation):
        return "tool_calls"
    if turn.steps >= most_steps:
        return await _at_limit(live, "step_limit", f"{most_steps} model steps (XSESSION_MAX_STEPS)")
    return ""


async def _run_tool(live: LiveTurn, run: ToolRun) -> None:
    if not (run.server_id or run.result):
        threads = table_tool.THREADS if run.name == table_tool.TOOL.name else runtime.unlocked
        answer = await threads(tool_calls.read_built_in, live.conversation, live.profile, run)
        return await live.write(tool_calls.store_built_in, live.turn, run, answer)
    server = None if run.result else await live.write(sending.remote_for, run)
    if run.status == ToolRun.Status.AWAITING_APPROVAL:
        if await live.write(records.await_approval, live.turn, live.job, run):
            raise _Released
        return None
    if server:
        await sending.send(live.running, run, server)
    result = await runtime.unlocked(runs.result_message, live.conversation, run)
    return await live.write(tool_calls.store_result, live.turn, run, result)


async def _at_limit(live: LiveTurn, code: str, limit: str) -> str:
    notice = {"code": code, "message": f"The turn reached its limit of {limit}. Continue to go on."}
    await live.write(records.add_notices, live.turn, [notice])
    return code


async def _complete(live: LiveTurn, finish_reason: str) -> None:
    """Ends the turn, and starts or commits a summary if the window is filling."""
    review = await runtime.unlocked(compaction.review_between_turns, live.conversation)

    def end(conversation: Conversation) -> bool:
        records.end_turn(
            conversation, live.turn, live.job, Turn.Status.COMPLETED, finish_reason=finish_reason
        )
        return bool(review and compaction.act_on(conversation, review))

    if await live.write(end):
        await runtime.in_database(
            compaction.check_if_idle, live.conversation.id, acting_as=live.job.principal_id
        )


async def _go_on_or_leave(live: LiveTurn) -> None:
    """Obeys a Stop, and lets a draining process hand the turn over, between two pieces of work."""
    if live.running.stop.is_set():
        raise _Stopped
    if live.running.leaving and await live.write(records.hand_over, live.job):
        raise _Released


register(
    Kind(
        records.JOB,
        begin=claim,
        run=run,
        abandon=records.interrupt,
        per_principal=lambda: settings.XSESSION_TURNS_PER_USER,
        own_limit=True,
    )
)
