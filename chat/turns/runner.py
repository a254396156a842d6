"""A turn on the worker: build the request, stream the answer, store it."""

import asyncio
from dataclasses import dataclass

from django.conf import settings

from chat import calls, ledger, runtime
from chat.core.messages import Request
from chat.core.order import arrange
from chat.jobs import leases, queue
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, Message, ModelCall, Turn
from chat.provider import Endpoint, ProviderError, Reply
from chat.stream.drafts import Draft
from chat.turns import records
from profiles.models import Profile
from profiles.tenants.errors import Refusal


@dataclass(frozen=True)
class Step:
    turn: Turn
    profile: Profile
    endpoint: Endpoint
    request: Request
    draft: Draft


Outcome = Reply | ProviderError | None
"""None when the turn was stopped."""


def begin(job: Job, conversation: Conversation) -> Step | None:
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
    history = [ledger.to_core(message) for message in ledger.path(conversation)]
    request = Request(
        arrange(conversation.system_prompt, history), max_output_tokens=profile.max_output_tokens
    )
    answer = ledger.next_message(
        conversation, turn_id=turn.id, role=Message.Role.ASSISTANT, profile_id=profile.id, model=profile.model
    )
    return Step(turn, profile, endpoint, request, Draft(answer, after_event=conversation.last_event))


async def run(running: Running, step: Step | None) -> None:
    if step is None:
        return
    running.draft = step.draft
    outcome = await _stream(running, step)
    await runtime.in_database(_store, running.job, step, step.draft.snapshot(), outcome)


async def _stream(running: Running, step: Step) -> Outcome:
    call = asyncio.create_task(
        calls.adapter().complete(
            step.endpoint, step.request, purpose=ModelCall.Purpose.TURN.value, on_text=step.draft.add
        )
    )
    stop = asyncio.create_task(running.stop.wait())
    try:
        await asyncio.wait([call, stop], return_when=asyncio.FIRST_COMPLETED)
        return call.result() if call.done() else None
    except ProviderError as error:
        return error
    finally:
        call.cancel()
        stop.cancel()


def _store(job: Job, step: Step, answer: Message, outcome: Outcome) -> None:
    turn = step.turn
    reply = outcome.partial if isinstance(outcome, ProviderError) else outcome
    said_something = bool(answer.content or answer.reasoning)
    if reply is None and said_something:
        reply = Reply(answer.content, answer.reasoning, finish_reason="", quirks=step.endpoint.quirks)
    with leases.fenced(job) as conversation:
        step.draft.final = True
        if isinstance(outcome, Reply):
            answer.partial, answer.provider_fields = False, outcome.extra
        if said_something:
            ledger.append(conversation, answer)
        if reply and (reply.usage or said_something):
            call = calls.record_call(
                conversation=conversation,
                profile=step.profile,
                purpose=ModelCall.Purpose.TURN,
                request=step.request,
                reply=reply,
                turn_id=turn.id,
            )
            records.add_usage(turn, call)
        if outcome is None:
            records.end_turn(conversation, turn, Turn.Status.STOPPED)
        elif isinstance(outcome, ProviderError):
            records.end_turn(
                conversation,
                turn,
                Turn.Status.FAILED,
                finish_reason=reply.finish_reason if reply else "",
                error_code=outcome.code,
                error_message=outcome.message,
            )
        else:
            records.end_turn(conversation, turn, Turn.Status.COMPLETED, finish_reason=outcome.finish_reason)
        queue.finish(job)


register(
    Kind(
        records.JOB,
        begin=begin,
        run=run,
        abandon=records.interrupt,
        per_principal=lambda: settings.XSESSION_TURNS_PER_USER,
    )
)
