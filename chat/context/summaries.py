"""What a person or a program does with summaries: compact, write one, correct it, roll it back."""

from uuid import UUID

from django.db import transaction

from chat.calls import profile_for
from chat.context import compaction, snapshot
from chat.context.budgets import budget_of
from chat.context.overview import built_or_refused
from chat.context.rules import record_nominated
from chat.conversations import ledger
from chat.conversations.access import conversation_to_change, lock_active_conversation
from chat.core.compaction import Fold, Outcome
from chat.jobs import queue
from chat.models import Conversation, Summary
from chat.stream import events
from chat.usage.allowance import require_allowance
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found

ATTEMPTS = 3


def access_summary(*, actor: Actor, summary_id: UUID) -> Summary:
    for summary in Summary.objects.filter(pk=summary_id, conversation__owner=actor.principal):
        return summary
    raise not_found("summary")


def compact(*, actor: Actor, conversation_id: UUID, external: bool = False) -> Summary:
    """Plans a summary with no lock held, and starts it if the conversation has not moved meanwhile.

    An external compaction holds no slot while its client thinks: its commit is fenced instead.
    """
    for _ in range(ATTEMPTS):
        seen = conversation_to_change(actor=actor, conversation_id=conversation_id)
        queue.require_free_slot(seen)
        try:
            summary = _plan(seen, external)
        except snapshot.PathChanged:
            continue
        with transaction.atomic():
            conversation = _lock_free(actor, conversation_id)
            if conversation.head_id != seen.head_id or compaction.is_stale(conversation, summary):
                continue
            if external:
                compaction.settle(conversation, summary, Summary.Status.PREPARING)
            else:
                require_allowance(conversation.owner_id)
                compaction.cancel_pending(conversation)
                compaction.start(conversation, summary, holds_slot=True)
            return summary
    raise Refusal("conversation_busy", "This conversation keeps changing. Try again.", status=409)


def _plan(conversation: Conversation, external: bool) -> Summary:
    """An unsaved summary, with its prompt if a client is to write it."""
    profile = (
        snapshot.current_profile(conversation)
        if external
        else profile_for(conversation.owner_id, conversation.profile_id)
    )
    state = snapshot.read_snapshot(conversation, profile)
    origin = Summary.Origin.EXTERNAL if external else Summary.Origin.MANUAL
    summary = compaction.plan(conversation, state, built_or_refused(conversation, state), origin)
    if summary is None:
        raise Refusal(
            "nothing_to_compact", "There is nothing to compact yet: the last turn is always kept.", status=409
        )
    if external:
        fold = Fold(state.context.summary, snapshot.covered_by(summary), state.budget, max_pieces=1)
        compaction.cover_through(summary, fold.through_seq)
        summary.prompt = "\n\n".join(message.content for message in fold.request().messages)
        summary.source_tokens = fold.source_tokens
    return summary


def commit_external(*, actor: Actor, summary_id: UUID, text: str) -> Summary:
    """A rejected text may be followed by another. Sending the committed text again changes nothing."""
    summary = access_summary(actor=actor, summary_id=summary_id)
    if summary.status == Summary.Status.COMMITTED and summary.text == text.strip():
        return summary
    _require_open(summary)
    outcome = _judge(summary, text)
    with transaction.atomic():
        conversation = _lock_free(actor, summary.conversation_id)
        _require_open(access_summary(actor=actor, summary_id=summary_id))
        if outcome is None or compaction.is_stale(conversation, summary):
            compaction.fail(conversation, summary, "summary_stale", compaction.STALE)
        elif outcome.summary:
            record_nominated(conversation, outcome.nominations)
            compaction.put_in_use(conversation, summary)
        else:
            compaction.settle(conversation, summary, Summary.Status.REJECTED)
    if summary.status == Summary.Status.FAILED:
        raise Refusal("summary_stale", f"{compaction.STALE} Ask for a new prompt.", status=409)
    return summary


def correct(*, actor: Actor, summary_id: UUID, text: str) -> Summary:
    """A new version of the summary in use, over the same messages and through the same gates."""
    original = access_summary(actor=actor, summary_id=summary_id)
    summary = Summary(
        tenant_id=original.tenant_id,
        conversation_id=original.conversation_id,
        origin=Summary.Origin.CORRECTION,
        base_id=original.base_id,
        from_seq=original.from_seq,
        through_id=original.through_id,
        through_seq=original.through_seq,
    )
    outcome = _judge(summary, text)
    with transaction.atomic():
        conversation = _lock_in_use(actor, original)
        if outcome and outcome.summary:
            compaction.put_in_use(conversation, summary)
        else:
            compaction.settle(conversation, summary, Summary.Status.REJECTED)
    return summary


@transaction.atomic
def roll_back(*, actor: Actor, summary_id: UUID) -> Summary:
    """The version before it is used again, with the originals that it does not cover."""
    summary = access_summary(actor=actor, summary_id=summary_id)
    conversation = _lock_in_use(actor, summary)
    summary.rolled_back = True
    summary.save(update_fields=["rolled_back"])
    events.emit(conversation, "summary.rolled_back", summary)
    compaction.cancel_pending(conversation)
    return summary


def _judge(summary: Summary, text: str) -> Outcome | None:
    """Fills in the verdicts, before any lock is taken. None if its messages are no longer on the path."""
    ledger.check_size(text, what="summary", code="summary_too_large")
    conversation = summary.conversation
    budget = budget_of(conversation, snapshot.current_profile(conversation))
    try:
        previous = snapshot.core_summary(summary.base)
        fold = Fold(previous, snapshot.covered_by(summary), budget, find_rules=conversation.find_rules)
    except snapshot.PathChanged:
        return None
    outcome = fold.accept_whole(text, by_user=summary.origin == Summary.Origin.CORRECTION)
    summary.source_tokens = fold.source_tokens
    compaction.record_outcome(summary, outcome)
    return outcome


def _require_open(summary: Summary) -> None:
    waiting = summary.status in (Summary.Status.PREPARING, Summary.Status.REJECTED)
    if summary.origin != Summary.Origin.EXTERNAL or not waiting:
        raise Refusal("summary_closed", "This summary is not waiting for a client's text.", status=409)


def _lock_free(actor: Actor, conversation_id: UUID) -> Conversation:
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    queue.require_free_slot(conversation)
    return conversation


def _lock_in_use(actor: Actor, summary: Summary) -> Conversation:
    conversation = _lock_free(actor, summary.conversation_id)
    if snapshot.summary_in_use(conversation) != summary:
        raise Refusal("summary_not_in_use", "Only the summary in use can be changed.", status=409)
    return conversation
