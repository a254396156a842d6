"""A turn on the worker: model step, tools, budget check, next step. `steps.Loop` decides and stores."""

import asyncio
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from chat import calls, metrics, runtime
from chat.context import compaction
from chat.jobs import queue
from chat.jobs.guarded import fenced, unless_stopped
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, ModelCall, Turn
from chat.provider import ProviderError
from chat.tools import remote, sending
from chat.turns import records
from chat.turns.steps import Call, Listing, Loop, Next, Outcome, Step, Wait
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal

POLL_SECONDS = 0.1


@prepared.select
def _turn(turn_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn_id)


def begin(job: Job, conversation: Conversation) -> tuple[Loop, Next] | None:
    [turn] = _turn(job.subject_id)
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
    loop = Loop(job, turn, profile, endpoint)
    return loop, loop.begin(conversation)


async def run(running: Running, begun: tuple[Loop, Next] | None) -> None:
    if begun is None:
        return
    loop, work = begun
    while work:
        if running.leaving and await fenced(running, _hand_over, running.job):
            return
        if isinstance(work, Step):
            work = await _ask_model(running, loop, work)
            continue
        if isinstance(work, Call):
            await _call_tool(running, loop, work)
        elif isinstance(work, Listing):
            job = running.job
            await unless_stopped(
                running, remote.refresh_all(work.servers, job.principal_id, job.conversation_id)
            )
        else:
            await unless_stopped(running, _written(running, work))
        work = await fenced(running, loop.stop if running.stop.is_set() else loop.go_on)


def _hand_over(conversation: Conversation, job: Job) -> bool:
    """In one process an OpenAI client's connection ends with this one, so its turn is finished here."""
    if handed := settings.XSESSION_SCALED_OUT or not conversation.client:
        queue.hand_over(job)
    return bool(handed)


async def _ask_model(running: Running, loop: Loop, step: Step) -> Next:
    running.draft = step.draft
    call = calls.adapter().complete(
        loop.endpoint, step.built.request, purpose=ModelCall.Purpose.TURN.value, on_text=step.draft.add
    )
    outcome: Outcome
    try:
        outcome = await unless_stopped(running, call)
    except ProviderError as error:
        outcome = error
    if step.draft.began_at and not loop.turn.steps:
        metrics.first_token(step.draft.began_at - loop.turn.created_at.timestamp())
    return await fenced(running, loop.store_answer, step, step.draft.snapshot(), outcome)


async def _call_tool(running: Running, loop: Loop, call: Call) -> None:
    if call.remote:
        await sending.send(running, call.run, call.remote)
    await fenced(running, loop.store_result, call.run)


async def _written(running: Running, wait: Wait) -> None:
    """Any worker may be the one that writes the summary, so the database is asked."""
    while not running.leaving and await runtime.in_database(compaction.is_being_written, wait.summary_id):  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)


register(
    Kind(
        records.JOB,
        begin=begin,
        run=run,
        abandon=records.interrupt,
        per_principal=lambda: settings.XSESSION_TURNS_PER_USER,
    )
)
