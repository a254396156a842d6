"""The job in which a model writes a summary."""

from dataclasses import dataclass

from chat import calls, runtime
from chat.context import budgets, compaction, snapshot
from chat.core.compaction import Fold, Outcome
from chat.jobs import leases, queue
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, ModelCall, Summary
from chat.provider import ContextOverflow, ProviderError
from profiles.tenants.errors import Refusal

# A turn may be waiting for this work, so it must not queue behind an archive's.
_in_thread = runtime.Threads("summaries", 2)


@dataclass(frozen=True)
class _Work:
    conversation: Conversation
    summary: Summary


def _begin(job: Job, conversation: Conversation) -> _Work:
    return _Work(conversation, Summary.objects.select_related("base").get(pk=job.subject_id))


async def _run(running: Running, work: _Work) -> None:
    job, summary = running.job, work.summary
    try:
        fold, outcome, text = await _write(running, work.conversation, summary)
    except (Refusal, ProviderError) as error:
        await leases.write(running, _give_up, job, summary, error.code, error.message)
    except snapshot.PathChanged:
        await leases.write(running, _drop_stale, job, summary)
    else:
        if await leases.write(running, _store, job, summary, fold, outcome, text):
            await runtime.in_database(compaction.check_if_idle, summary.conversation_id, prepare=False)
            await leases.write(running, lambda _: queue.finish(job))


async def _write(running: Running, conversation: Conversation, summary: Summary) -> tuple[Fold, Outcome, str]:
    """Has the model fold the messages in, a piece at a time. Returns the last verdict, and its text."""
    profile = await runtime.unlocked(calls.profile_for, conversation.owner_id, conversation.profile_id)
    summary.model, budget = profile.model, budgets.budget_of(conversation, profile)
    fold = await _in_thread(Fold, snapshot.core_summary(summary.base), snapshot.covered_by(summary), budget)
    payer = calls.Payer(conversation.owner_id, ModelCall.Purpose.SUMMARY, conversation.id)
    while True:
        request = fold.request()
        called = await calls.call_model(payer, profile, request, stop=running.stop)
        if isinstance(called.error, ContextOverflow):
            await leases.write(running, budgets.learn_from_overflow, profile, request, called.error)
        if called.reply is None:
            raise called.error or ProviderError("interrupted", "This summary was stopped.")
        outcome = await _in_thread(fold.accept, called.reply.content, called.reply.finish_reason)
        if fold.done:
            return fold, outcome, called.reply.content


def _store(
    conversation: Conversation, job: Job, summary: Summary, fold: Fold, outcome: Outcome, text: str
) -> bool:
    """Ends the job, unless the summary is left prepared: then it returns True, for its time may have come."""
    summary.source_tokens = fold.source_tokens
    compaction.record_outcome(summary, outcome, text)
    if outcome.summary is None:
        compaction.settle(conversation, summary, Summary.Status.REJECTED)
        compaction.back_off(conversation)
    elif conversation.status != Conversation.Status.ACTIVE or compaction.is_stale(conversation, summary):
        compaction.fail(conversation, summary, "summary_stale", compaction.STALE)
    else:
        compaction.cover_through(summary, fold.through_seq)
        if summary.origin == Summary.Origin.AUTOMATIC:
            compaction.settle(conversation, summary, Summary.Status.PREPARED)
            return True
        compaction.put_in_use(conversation, summary)
    queue.finish(job)
    return False


def _drop_stale(conversation: Conversation, job: Job, summary: Summary) -> None:
    compaction.fail(conversation, summary, "summary_stale", compaction.STALE)
    queue.finish(job)


def _give_up(conversation: Conversation, job: Job, summary: Summary, code: str, message: str) -> None:
    compaction.fail(conversation, summary, code, message)
    compaction.back_off(conversation)
    queue.finish(job)


def _abandon(job: Job, conversation: Conversation) -> None:
    for summary in Summary.objects.filter(pk=job.subject_id, status=Summary.Status.PREPARING):
        cause = "failed" if job.failures else "stopped"
        message = f"The server {cause} while this summary was being written."
        _give_up(conversation, job, summary, "interrupted", message)


register(Kind(compaction.JOB, begin=_begin, run=_run, abandon=_abandon))
