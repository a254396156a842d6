"""A summary's life, from planned to committed or failed. Each function runs with the conversation locked."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from chat import metrics
from chat.context import snapshot
from chat.context.snapshot import State
from chat.conversations import ledger
from chat.core.budget import TooLarge
from chat.core.compaction import Outcome, plan_cut
from chat.core.request import Built, build
from chat.jobs import queue
from chat.models import Conversation, Job, Message, Summary
from chat.stream import events
from profiles.models import Profile

JOB = "compaction"
LONGEST_PAUSE = 16
"""In messages. After each failure in a row, twice as many pass before the next attempt."""
KEPT_OF_REJECTED = 20_000
STALE = "The conversation changed while this summary was being written."


@dataclass(frozen=True)
class Review:
    state: State
    built: Built
    pending: Summary | None
    """An automatic summary that is not committed yet."""


def review(conversation: Conversation, profile: Profile | None) -> Review:
    """Builds the next request, with the prepared summary if its time has come. Raises `TooLarge`."""
    state = snapshot.read_state(conversation, profile)
    built = build(state.context, state.budget)
    pending = _pending(conversation).first() if built.should_prepare else None
    if pending and pending.status == Summary.Status.PREPARED and built.should_commit:
        commit(conversation, pending)
        return review(conversation, profile)
    if pending and pending.status == Summary.Status.PREPARING and not is_being_written(pending.id):
        # Its job went with the conversation's live rows, as when it was archived meanwhile.
        fail(conversation, pending, "summary_stale", STALE)
        pending = None
    return Review(state, built, pending)


def is_being_written(summary_id: UUID) -> bool:
    return Job.objects.filter(kind=JOB, subject_id=summary_id).exists()


def prepare_if_due(conversation: Conversation, profile: Profile | None, reviewed: Review) -> Summary | None:
    """Returns the summary that is being prepared, whether or not this call started it."""
    if reviewed.pending or not reviewed.built.should_prepare or profile is None:
        return reviewed.pending
    if conversation.compact_from_seq:
        asked = [message.seq for message in reviewed.state.context.tail if message.role == "user"]
        if max(asked, default=0) < conversation.compact_from_seq:
            return None
    summary = plan(conversation, reviewed.state, reviewed.built, Summary.Origin.AUTOMATIC)
    if summary:
        start(conversation, summary, holds_slot=False)
    return summary


def check(conversation: Conversation, *, prepare: bool = True) -> None:
    """Acts on the pressure between turns."""
    profile = snapshot.current_profile(conversation)
    with suppress(TooLarge):
        reviewed = review(conversation, profile)
        if prepare:
            prepare_if_due(conversation, profile, reviewed)


def check_if_idle(conversation: Conversation, *, prepare: bool = True) -> None:
    """A live turn checks for itself, between two steps."""
    if not Job.objects.filter(conversation=conversation, holds_slot=True).exists():
        check(conversation, prepare=prepare)


def plan(conversation: Conversation, state: State, built: Built, origin: Summary.Origin) -> Summary | None:
    """An unsaved record of what is to be covered."""
    keep_from = plan_cut(state.context, built, manual=origin != Summary.Origin.AUTOMATIC)
    after = state.summary.through_seq if state.summary else 0
    covered = ledger.path(conversation).filter(seq__gt=after, seq__lt=keep_from or 0)
    through = covered.values_list("id", "seq").last()
    if through is None:
        return None
    return Summary(
        tenant_id=conversation.tenant_id,
        conversation_id=conversation.id,
        origin=origin,
        base=state.summary,
        from_seq=after + 1,
        through_id=through[0],
        through_seq=through[1],
    )


def start(conversation: Conversation, summary: Summary, *, holds_slot: bool) -> None:
    summary.save(force_insert=True)
    events.emit(conversation, "summary.preparing", summary)
    queue.enqueue(kind=JOB, subject_id=summary.id, conversation=conversation, holds_slot=holds_slot)


def cover_through(summary: Summary, seq: int) -> None:
    """A fold may stop short of the plan."""
    if seq != summary.through_seq and (through := _on_path(summary).filter(seq=seq).first()):
        summary.through_id, summary.through_seq = through.id, seq


def record_outcome(summary: Summary, outcome: Outcome, text: str) -> None:
    summary.gates = [asdict(gate) for gate in outcome.gates]
    if outcome.summary:
        summary.text, summary.facts = outcome.summary.text, [asdict(fact) for fact in outcome.summary.facts]
    else:
        summary.text = text[:KEPT_OF_REJECTED]


def is_stale(conversation: Conversation, summary: Summary) -> bool:
    in_use = snapshot.summary_in_use(conversation)
    same_base = (in_use.id if in_use else None) == summary.base_id
    return not (same_base and _on_path(summary).filter(pk=summary.through_id).exists())


def commit(conversation: Conversation, summary: Summary) -> bool:
    """Only if its base is still the summary in use, and the messages that it covers are still the path."""
    if is_stale(conversation, summary):
        fail(conversation, summary, "summary_stale", STALE)
        return False
    put_in_use(conversation, summary)
    return True


def put_in_use(conversation: Conversation, summary: Summary) -> None:
    summary.committed_at, summary.prompt = timezone.now(), ""
    settle(conversation, summary, Summary.Status.COMMITTED)
    forgive(conversation)
    cancel_pending(conversation)


def settle(conversation: Conversation, summary: Summary, status: Summary.Status) -> None:
    summary.status = status
    summary.save()
    events.emit(conversation, f"summary.{status}", summary)
    metrics.count_on_commit(f"compactions.{status}")


def fail(conversation: Conversation, summary: Summary, code: str, message: str) -> None:
    summary.error_code, summary.error_message, summary.prompt = code, message, ""
    settle(conversation, summary, Summary.Status.FAILED)


def cancel_pending(conversation: Conversation, *, off_path_only: bool = False) -> None:
    pending = _pending(conversation)
    for summary in pending.filter(through__on_path=False) if off_path_only else pending:
        fail(conversation, summary, "summary_stale", STALE)
        for job in Job.objects.filter(kind=JOB, subject_id=summary.id):
            queue.finish(job)


def back_off(conversation: Conversation) -> None:
    """The next attempt needs a new message from the user at the least, so a turn costs one at the most."""
    pause = min(2 ** min(conversation.compact_failures + 1, 16) - 2, LONGEST_PAUSE)
    conversation.compact_failures += 1
    conversation.compact_from_seq = conversation.last_seq + 1 + pause
    conversation.save(update_fields=["compact_failures", "compact_from_seq"])


def forgive(conversation: Conversation) -> None:
    if conversation.compact_failures:
        conversation.compact_failures = conversation.compact_from_seq = 0
        conversation.save(update_fields=["compact_failures", "compact_from_seq"])


def _pending(conversation: Conversation) -> QuerySet[Summary]:
    return Summary.objects.filter(
        conversation=conversation,
        status__in=[Summary.Status.PREPARING, Summary.Status.PREPARED],
        origin=Summary.Origin.AUTOMATIC,
    )


def _on_path(summary: Summary) -> QuerySet[Message]:
    return Message.objects.filter(conversation_id=summary.conversation_id, on_path=True).only("id")
