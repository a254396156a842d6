"""What one model step leaves behind: prepared with no lock held, and then stored in one short write."""

from dataclasses import asdict, dataclass

from chat.calls import Outcome
from chat.context import budgets, overview, prompt_counts, recall, snapshot
from chat.conversations import ledger
from chat.core.budget import PREPARE_AT
from chat.core.request import Built
from chat.index import writer
from chat.models import Conversation, Job, Message, Turn
from chat.provider import Reply, notices
from chat.provider.quirks import NO_IMAGES, NO_TOOLS
from chat.stream.drafts import Draft
from chat.turns import records, tool_calls
from chat.turns.live_turn import LiveTurn
from chat.turns.next_request import NextRequest
from chat.turns.overflows import Overflows
from profiles.models import Profile


@dataclass(frozen=True)
class Step:
    built: Built
    outcome: Outcome
    draft: Draft
    answer: Message
    terms: writer.Prepared
    calls: tool_calls.Planned | None
    guessed_window: int
    reading: prompt_counts.Reading


def new_answer(live: LiveTurn, asked: NextRequest) -> Message:
    return ledger.new_message(
        live.conversation,
        turn_id=live.turn.id,
        role=Message.Role.ASSISTANT,
        profile_id=live.profile.id,
        model=live.profile.model,
        sources=recall.sources_of(live.conversation, asked.built.recalled if asked.built else ()),
    )


def prepare(live: LiveTurn, built: Built, draft: Draft, outcome: Outcome, overflows: Overflows) -> Step:
    """Makes the answer's row from the text that arrived, whether or not the call ended well."""
    answer, planned = draft.snapshot(), None
    reading = prompt_counts.Reading(None, budgets.counted_prefix(live.conversation, live.profile))
    if reply := outcome.reply:
        reading = prompt_counts.read_count(built, reply, reading.prefix)
        answer.sources = [*answer.sources, *_web_sources(reply, after=len(answer.sources))]
        answer.partial, answer.provider_fields = False, reply.extra
        answer.tool_calls = [ledger.stored_call(call) for call in reply.tool_calls]
        if reply.tool_calls:
            planned = tool_calls.plan(live.conversation, live.profile, answer, reply.tool_calls)
    return Step(
        built, outcome, draft, answer, ledger.prepare(answer), planned, overflows.guessed_window, reading
    )


def store(conversation: Conversation, turn: Turn, job: Job, profile: Profile, step: Step) -> None:
    """Stores the answer and its calls. A plain answer that leaves room in the window also ends the turn."""
    answer, reply, usage = step.answer, step.outcome.reply, step.outcome.usage
    step.draft.final = True
    if answer.content or answer.reasoning or answer.tool_calls:
        ledger.append(conversation, answer, step.terms)
    records.add_usage(turn, usage)
    _learn_sizes(conversation, profile, step)
    if reply:
        turn.steps += 1
        records.add_notices(conversation, turn, _notices(step, reply))
    if reply and not reply.tool_calls and not _may_need_summary(step):
        records.end_turn(conversation, turn, job, Turn.Status.COMPLETED, finish_reason=reply.finish_reason)
        return
    turn.save()  # the counts and the usage so far must outlive this worker
    if step.calls:
        tool_calls.record(conversation, step.calls)


def _web_sources(reply: Reply, *, after: int) -> list[dict[str, object]]:
    return [
        {"number": number, "kind": "web", "name": page.title or page.url, "text": page.text, "url": page.url}
        for number, page in enumerate(reply.citations, after + 1)
    ]


def _learn_sizes(conversation: Conversation, profile: Profile, step: Step) -> None:
    """Stores what the call showed about the model's window and its tokenizer."""
    reply, usage, reading = step.outcome.reply, step.outcome.usage, step.reading
    # A cut prompt's count is too low, and that of a call which searched the web too high.
    searched = reply.searched if reply else profile.web_search
    if usage.prompt_tokens and not (usage.estimated or reading.cut_to or searched):
        budgets.correct_estimate(
            conversation, profile, step.built.request, usage.prompt_tokens, reading.prefix
        )
    if reply and reply.served_window:
        budgets.follow_served_window(profile, reply.served_window)
    elif reply and (window := reading.cut_to or step.guessed_window):
        budgets.remember_window(profile, window)


def _notices(step: Step, reply: Reply) -> list[overview.Notice]:
    request, told = step.built.request, [asdict(notice) for notice in reply.notices]
    if step.reading.cut_to:
        told.append(asdict(notices.prompt_cut(step.reading.cut_to)))
    elif reply.served_window and reply.served_window < step.built.budget.context_window:
        told.append(asdict(notices.smaller_window(reply.served_window)))
    if request.tools and NO_TOOLS in reply.quirks:
        told.append(overview.NO_TOOLS)
    if NO_IMAGES in reply.quirks and any(message.images for message in request.messages):
        told.append(snapshot.NO_IMAGES)
    return told


def _may_need_summary(step: Step) -> bool:
    """A rough look at the pressure, which spares most turns a second snapshot."""
    if step.reading.cut_to:
        return True
    budget, usage = step.built.budget, step.outcome.usage
    sent = max(step.built.demand, 0 if usage.estimated else usage.prompt_tokens * 1.05)
    return sent + budget.count(step.answer.tokens) >= budget.input_limit * (PREPARE_AT - 0.15)
