"""The job in which a conversation's own model writes a summary."""

import asyncio
from dataclasses import dataclass

from chat import calls, runtime
from chat.context import budgets, compaction, snapshot
from chat.core import memory
from chat.core.budget import Budget
from chat.core.compaction import Fold, Outcome
from chat.core.messages import Request
from chat.jobs import leases, queue
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, ModelCall, Summary
from chat.provider import ContextOverflow, Endpoint, ProviderError, Reply
from chat.usage.allowance import require_allowance
from profiles.models import Profile
from profiles.tenants.errors import Refusal

# A turn may be waiting for this work, so it must not queue behind an archive's.
_in_thread = runtime.Threads("summaries", 2)


@dataclass(frozen=True)
class _Work:
    summary: Summary
    previous: memory.Summary | None
    profile: Profile
    endpoint: Endpoint
    budget: Budget


def _begin(job: Job, conversation: Conversation) -> _Work | None:
    summary = Summary.objects.select_related("base").get(pk=job.subject_id)
    try:
        require_allowance(conversation.owner_id)
        profile = calls.profile_for(conversation, conversation.profile_id)
        endpoint = calls.endpoint_of(profile)
    except Refusal as refusal:
        _give_up(conversation, summary, refusal.code, refusal.message)
        queue.finish(job)
        return None
    summary.model = profile.model
    previous = snapshot.core_summary(summary.base)
    return _Work(summary, previous, profile, endpoint, budgets.budget_of(conversation, profile))


async def _run(running: Running, work: _Work | None) -> None:
    if work is None:
        return
    job = running.job
    try:
        fold = await _in_thread(Fold, work.previous, snapshot.covered_by(work.summary), work.budget)
        while True:
            request = fold.request()
            purpose = ModelCall.Purpose.SUMMARY.value
            reply = await calls.adapter().complete(work.endpoint, request, purpose=purpose)
            outcome = await asyncio.to_thread(fold.accept, reply.content, reply.finish_reason)
            await runtime.in_database(_store, job, work, fold, request, reply, outcome)
            if fold.done:
                return
            await runtime.in_database(require_allowance, job.principal_id)
    except Refusal as refusal:
        await runtime.in_database(
            _store_error, job, work, request, ProviderError(refusal.code, refusal.message)
        )
    except snapshot.PathChanged:
        await runtime.in_database(_store_stale, job, work)
    except ProviderError as error:
        await runtime.in_database(_store_error, job, work, request, error)


def _store(job: Job, work: _Work, fold: Fold, request: Request, reply: Reply, outcome: Outcome) -> None:
    summary = work.summary
    with leases.fenced(job) as conversation:
        _record_call(conversation, work, request, reply)
        if not fold.done:
            return
        queue.finish(job)
        summary.source_tokens = fold.source_tokens
        compaction.record_outcome(summary, outcome, reply.content)
        if outcome.summary is None:
            compaction.settle(conversation, summary, Summary.Status.REJECTED)
            compaction.back_off(conversation)
        elif conversation.status != Conversation.Status.ACTIVE or compaction.is_stale(conversation, summary):
            compaction.fail(conversation, summary, "summary_stale", compaction.STALE)
        else:
            compaction.cover_through(summary, fold.through_seq)
            _deliver(conversation, summary)


def _deliver(conversation: Conversation, summary: Summary) -> None:
    if summary.origin == Summary.Origin.MANUAL:
        compaction.put_in_use(conversation, summary)
        return
    compaction.settle(conversation, summary, Summary.Status.PREPARED)
    compaction.check_if_idle(conversation, prepare=False)


def _store_error(job: Job, work: _Work, request: Request, error: ProviderError) -> None:
    with leases.fenced(job) as conversation:
        if error.partial:
            _record_call(conversation, work, request, error.partial)
        if isinstance(error, ContextOverflow):
            budgets.learn_from_overflow(conversation, work.profile, request, error)
        _give_up(conversation, work.summary, error.code, error.message)
        queue.finish(job)


def _store_stale(job: Job, work: _Work) -> None:
    with leases.fenced(job) as conversation:
        compaction.fail(conversation, work.summary, "summary_stale", compaction.STALE)
        queue.finish(job)


def _record_call(conversation: Conversation, work: _Work, request: Request, reply: Reply) -> None:
    purpose = ModelCall.Purpose.SUMMARY
    calls.record_call(
        conversation=conversation, profile=work.profile, purpose=purpose, request=request, reply=reply
    )


def _give_up(conversation: Conversation, summary: Summary, code: str, message: str) -> None:
    compaction.fail(conversation, summary, code, message)
    compaction.back_off(conversation)


def _abandon(job: Job, conversation: Conversation) -> None:
    summary = Summary.objects.get(pk=job.subject_id)
    _give_up(conversation, summary, "interrupted", "The server stopped while this summary was being written.")


register(Kind(compaction.JOB, begin=_begin, run=_run, abandon=_abandon))
