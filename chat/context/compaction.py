"""A summary's life, from planned to committed or failed.

`review` builds the request with no lock held. What then acts on it runs with the conversation locked.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from chat import metrics
from chat.context import snapshot
from chat.context.snapshot import Snapshot
from chat.conversations import ledger
from chat.core.budget import TooLarge
from chat.core.compaction import Outcome, plan_cut
from chat.core.request import Built, build
from chat.jobs import queue
from chat.models import Conversation, Job, Message, Summary
from chat.models.locks import lock_conversation
from chat.stream import events
from profiles.models import Profile

JOB = "compaction"
LONGEST_PAUSE = 16
"""In messages. After each failure in a row, twice as many pass before the next attempt."""
MOST_FAILURES_WAITED_FOR = 3
"""After this many failed summaries in a row, no turn waits for the next."""
LONGEST_BACKLOG = 8
"""In windows. No turn waits for the summary of a longer history, such as an imported one."""
KEPT_OF_REJECTED = 20_000
STALE = "The conversation changed while this summary was being written."


@dataclass(frozen=True)
class Review:
    profile: Profile | None
    state: Snapshot
    built: Built
    must_wait: bool
    """The request leaves messages out, or nearly so, and a summary is likely to help soon."""
    due: Summary | None
    """An unsaved plan, if the pressure calls for a summary."""


def review(conversation: Conversation, profile: Profile | None) -> Review:
    """Builds the next request, and plans a summary if one is due. It writes nothing. Raises `TooLarge`."""
    state = snapshot.read_snapshot(conversation, profile)
    built = build(state.context, state.budget)
    hopeful = state.backlog <= LONGEST_BACKLOG and conversation.compact_failures < MOST_FAILURES_WAITED_FOR
    asked = max((message.seq for message in state.context.tail if message.role == "user"), default=0)
    due = built.should_prepare and profile and asked >= conversation.compact_from_seq
    planned = plan(conversation, state, built, Summary.Origin.AUTOMATIC) if due else None
    return Review(profile, state, built, built.must_compact and hopeful, planned)


def review_between_turns(conversation: Conversation) -> Review | None:
    """Reviews with the conversation's own profile. None unless the pressure calls for something."""
    with suppress(TooLarge):
        reviewed = review(conversation, snapshot.current_profile(conversation))
        return reviewed if reviewed.built.should_prepare else None
    return None


def commit_if_due(conversation: Conversation, reviewed: Review) -> bool:
    """Puts the prepared summary in use if its time has come. True means that the review is out of date."""
    pending = _pending(conversation).first()
    if pending and pending.status == Summary.Status.PREPARED and reviewed.built.should_commit:
        commit(conversation, pending)
        return True
    if pending and pending.status == Summary.Status.PREPARING and not is_being_written(pending.id):
        # Its job went with the conversation's live rows, as when it was archived meanwhile.
        fail(conversation, pending, "summary_stale", STALE)
    return False


def is_being_written(summary_id: UUID) -> bool:
    return Job.objects.filter(kind=JOB, subject_id=summary_id).exists()


def prepare_if_due(conversation: Conversation, reviewed: Review) -> Summary | None:
    """Returns the summary that is being prepared, whether or not this call started it."""
    if pending := _pending(conversation).first():
        return pending
    if reviewed.due is None or is_stale(conversation, reviewed.due):
        return None
    start(conversation, reviewed.due, holds_slot=False)
    return reviewed.due


def act_on(conversation: Conversation, reviewed: Review, *, prepare: bool = True) -> bool:
    """Commits or starts a summary, as the review calls for. True means that it should be reviewed again."""
    if commit_if_due(conversation, reviewed):
        return True
    if prepare:
        prepare_if_due(conversation, reviewed)
    return False


def check_if_idle(conversation_id: UUID, *, prepare: bool = True, acting_as: UUID | None = None) -> None:
    """Acts on the pressure between turns. Call it outside a transaction. A live turn checks for itself."""
    active = Conversation.objects.filter(pk=conversation_id, status=Conversation.Status.ACTIVE)
    while seen := active.first():
        seen.acting_as = acting_as
        if not (reviewed := review_between_turns(seen)):
            return
        with transaction.atomic():
            conversation = lock_conversation(conversation_id)
            unchanged = conversation and (conversation.head_id, conversation.status) == (
                seen.head_id,
                seen.status,
            )
            if not (conversation and unchanged and queue.slot_is_free(conversation)):
                return
            conversation.acting_as = acting_as
            if not act_on(conversation, reviewed, prepare=prepare):
                return


def plan(conversation: Conversation, state: Snapshot, built: Built, origin: Summary.Origin) -> Summary | None:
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


def record_outcome(summary: Summary, outcome: Outcome) -> None:
    summary.gates = [asdict(gate) for gate in outcome.gates]
    if outcome.summary:
        summary.text, summary.facts = outcome.summary.text, [asdict(fact) for fact in outcome.summary.facts]
    else:
        summary.text = outcome.text[:KEPT_OF_REJECTED]


def is_stale(conversation: Conversation, summary: Summary) -> bool:
    in_use = snapshot.summary_in_use(conversation)
    same_base = (in_use.id if in_use else None) == summary.base_id
    return not (same_base and _on_path(summary).filter(pk=summary.through_id).exists())


def commit(conversation: Conversation, summary: Summary) -> bool:
    """Puts a summary in use, if its base is still in use and its messages are still on the path."""
    if is_stale(conversation, summary):
        fail(conversation, summary, "summary_stale", STALE)
        return False
    put_in_use(conversation, summary)
    return True


def put_in_use(conversation: Conversation, summary: Summary) -> None:
    summary.committed_at, summary.prompt = timezone.now(), ""
    settle(conversation, summary, Summary.Status.COMMITTED)
    reset_failures(conversation)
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


def reset_failures(conversation: Conversation) -> None:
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
