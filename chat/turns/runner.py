"""A turn on the worker: model step, tools, budget check, next step. `steps.Loop` decides and stores."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.conf import settings

from chat import calls, runtime
from chat.context import compaction
from chat.jobs import leases, queue
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, ModelCall, Turn
from chat.provider import ProviderError
from chat.turns import records
from chat.turns.steps import Calls, Loop, Next, Outcome, Step, Wait
from chat.turns.toolbox import UNKNOWN_OUTCOME, Toolbox
from profiles.tenants.errors import Refusal

P = ParamSpec("P")
T = TypeVar("T")

POLL_SECONDS = 0.1


def begin(job: Job, conversation: Conversation) -> tuple[Loop, Next] | None:
    turn = Turn.objects.get(pk=job.subject_id)
    records.mark_running(conversation, turn)
    try:
        profile = calls.profile_for(conversation, turn.profile_id)
        endpoint = calls.endpoint_of(profile)
    except Refusal as refusal:
        records.end_turn(
            conversation, turn, Turn.Status.FAILED, error_code=refusal.code, error_message=refusal.message
        )
        queue.finish(job)
        return None
    loop = Loop(job, turn, profile, endpoint, Toolbox(conversation, profile))
    return loop, loop.plan(conversation)


async def run(running: Running, begun: tuple[Loop, Next] | None) -> None:
    if begun is None:
        return
    loop, work = begun
    while work:
        if isinstance(work, Step):
            work = await _ask_model(running, loop, work)
        elif isinstance(work, Calls):
            work = await _call_tools(running, loop, work)
        else:
            await _unless_stopped(running, _written(work))
            work = await _fenced(running, loop.stop if running.stop.is_set() else loop.plan)


async def _ask_model(running: Running, loop: Loop, step: Step) -> Next:
    running.draft = step.draft
    call = calls.adapter().complete(
        loop.endpoint, step.built.request, purpose=ModelCall.Purpose.TURN.value, on_text=step.draft.add
    )
    outcome: Outcome
    try:
        outcome = await _unless_stopped(running, call)
    except ProviderError as error:
        outcome = error
    return await _fenced(running, loop.store_answer, step, step.draft.snapshot(), outcome)


async def _call_tools(running: Running, loop: Loop, work: Calls) -> Next:
    left = work.calls
    while left and not running.stop.is_set() and loop.turn.tool_calls < settings.XSESSION_MAX_TOOL_CALLS:
        call, left = left[0], left[1:]
        result = await _unless_stopped(running, loop.toolbox.call(call, work.budget))
        await _fenced(running, loop.store_result, call, UNKNOWN_OUTCOME if result is None else result)
    return await _fenced(running, loop.stop if running.stop.is_set() else loop.after_calls, left)


async def _written(wait: Wait) -> None:
    """Any worker may be the one that writes the summary, so the database is asked."""
    while await runtime.in_database(compaction.is_being_written, wait.summary_id):  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)


async def _unless_stopped(running: Running, work: Coroutine[Any, Any, T]) -> T | None:
    if running.stop.is_set():
        work.close()
        return None
    task, stop = asyncio.create_task(work), asyncio.create_task(running.stop.wait())
    try:
        await asyncio.wait([task, stop], return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() else None
    finally:
        task.cancel()
        stop.cancel()


async def _fenced(
    running: Running, write: Callable[Concatenate[Conversation, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    def in_transaction() -> T:
        with leases.fenced(running.job) as conversation:
            return write(conversation, *args, **kwargs)

    return await runtime.in_database(in_transaction)


register(
    Kind(
        records.JOB,
        begin=begin,
        run=run,
        abandon=records.interrupt,
        per_principal=lambda: settings.XSESSION_TURNS_PER_USER,
    )
)
