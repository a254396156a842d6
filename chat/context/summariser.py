"""The job in which a model writes a summary."""

import functools
import time
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings

from chat import calls, runtime
from chat.context import budgets, compaction, snapshot
from chat.context.rules import record_nominated
from chat.core.compaction import Fold, Outcome
from chat.core.messages import TextField
from chat.core.pace import Pace
from chat.core.tokens import estimate_request
from chat.jobs import leases, queue
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, ModelCall, Summary, Turn
from chat.provider import ContextOverflow, ProviderError, Reply
from chat.provider.quirks import NO_JSON_FORMAT
from profiles.models import Profile
from profiles.services import summary_profile_of, usable_profile, why_blocked
from profiles.tenant_policy import BLOCKED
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
        fold, outcome = await _write(running, work.conversation, summary)
    except (Refusal, ProviderError) as error:
        await leases.write(running, _give_up, job, summary, error.code, error.message)
    except snapshot.PathChanged:
        await leases.write(running, _drop_stale, job, summary)
    else:
        if await leases.write(running, _store, job, summary, fold, outcome):
            await runtime.in_database(compaction.check_if_idle, summary.conversation_id, prepare=False)
            await leases.write(running, lambda _: queue.finish(job))


async def _write(running: Running, conversation: Conversation, summary: Summary) -> tuple[Fold, Outcome]:
    """Has the model fold the messages in, a piece at a time. Returns the last verdict."""
    own, writer = await runtime.unlocked(profiles_for, conversation)
    summary.model = writer.model
    fold = await _in_thread(_fold_of, conversation, summary, own, writer)
    while True:
        reply = await _ask(running, conversation, writer, fold)
        outcome = await _in_thread(fold.accept, reply.content, reply.finish_reason)
        if fold.done:
            return fold, outcome


def profiles_for(conversation: Conversation) -> tuple[Profile, Profile]:
    """The conversation's profile, and the one that writes its summaries and its title."""
    if (own := calls.profile_of(conversation)) is None:
        raise calls.no_profile()
    if why_blocked(own, own.tenant):
        own = _last_used(conversation) or own
    return own, summary_profile_of(conversation.acting_id, own)


def _last_used(conversation: Conversation) -> Profile | None:
    """The last turn's profile. Someone may name an allowed one for each turn, and leave a blocked one set."""
    last = Turn.objects.filter(
        pk__in=[conversation.last_turn_id], principal_id=conversation.acting_id
    ).first()
    found = usable_profile(conversation.acting_id, last.profile_id) if last and last.profile_id else []
    return next(iter(found), None)


def _fold_of(conversation: Conversation, summary: Summary, own: Profile, writer: Profile) -> Fold:
    return Fold(
        snapshot.core_summary(summary.base),
        snapshot.covered_by(summary),
        budgets.budget_of(conversation, own),
        writer=budgets.budget_of(conversation, writer),
        retry=NO_JSON_FORMAT not in writer.quirks,
        find_rules=conversation.find_rules,
    )


@functools.lru_cache(1024)
def _pace_of(profile_id: UUID, base_url: str, model: str) -> Pace:
    """What this process has measured of an endpoint. Another process measures it again, with one call."""
    return Pace(settings.XSESSION_SILENCE_SECONDS)


async def _ask(
    running: Running, conversation: Conversation, writer: Profile, fold: Fold, *, again: bool = True
) -> Reply:
    """Sends as much as the endpoint can read in time and, if it stays silent, less once `again`."""
    pace = _pace_of(writer.id, writer.base_url, writer.model)
    fold.shorten(pace.tokens)
    request, began, waited = fold.request(), time.monotonic(), 0.0

    def hear(field: TextField, text: str) -> None:
        nonlocal waited
        waited = waited or time.monotonic() - began

    payer = calls.Payer.of(conversation, ModelCall.Purpose.SUMMARY)
    called = await calls.call_model(payer, writer, request, on_text=hear, stop=running.stop)
    if called.reply:
        if waited:
            pace.answered(max(estimate_request(request) - called.usage.cached_tokens, 0), waited)
        return called.reply
    error = called.error or ProviderError("interrupted", "This summary was stopped.")
    if isinstance(error, ContextOverflow):
        await leases.write(running, budgets.learn_from_overflow, writer, request, error)
    elif (
        error.code == "provider_timeout"
        and not waited
        and pace.timed_out(estimate_request(request))
        and again
    ):
        return await _ask(running, conversation, writer, fold, again=False)
    raise error


def _store(conversation: Conversation, job: Job, summary: Summary, fold: Fold, outcome: Outcome) -> bool:
    """Ends the job, unless the summary is left prepared: then it returns True, for its time may have come."""
    summary.source_tokens = fold.source_tokens
    compaction.record_outcome(summary, outcome)
    if outcome.summary is None:
        compaction.settle(conversation, summary, Summary.Status.REJECTED)
        compaction.back_off(conversation)
    elif conversation.status != Conversation.Status.ACTIVE or compaction.is_stale(conversation, summary):
        compaction.fail(conversation, summary, "summary_stale", compaction.STALE)
    else:
        compaction.cover_through(summary, fold.through_seq)
        record_nominated(conversation, outcome.nominations)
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
    # No model was asked, and an allowed one must not have to wait, or go without the summary.
    if code != BLOCKED:
        compaction.back_off(conversation)
    queue.finish(job)


def _abandon(job: Job, conversation: Conversation) -> None:
    for summary in Summary.objects.filter(pk=job.subject_id, status=Summary.Status.PREPARING):
        cause = "failed" if job.failures else "stopped"
        message = f"The server {cause} while this summary was being written."
        _give_up(conversation, job, summary, "interrupted", message)


register(Kind(compaction.JOB, begin=_begin, run=_run, abandon=_abandon))
