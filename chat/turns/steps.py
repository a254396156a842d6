"""The database's side of the model and tool loop. Each function runs with the conversation locked."""

from dataclasses import dataclass, field, replace
from uuid import UUID

from django.conf import settings

from chat import calls
from chat.context import admission, budgets, compaction, offering, overview, snapshot
from chat.context.client_request import ClientRequest
from chat.conversations import ledger
from chat.core.budget import PREPARE_AT, TooLarge
from chat.core.request import Built, shrink
from chat.core.tokens import estimate_request
from chat.files.for_model import with_pictures
from chat.jobs import queue
from chat.models import Conversation, Job, Message, ModelCall, ToolRun, ToolServer, Turn
from chat.provider import ContextOverflow, Endpoint, ProviderError, Reply
from chat.provider.quirks import NO_IMAGES, NO_TOOLS
from chat.stream.drafts import Draft
from chat.tools import runs, sending
from chat.tools.remote import Remote
from chat.tools.servers import chosen_servers
from chat.turns import records, tool_calls
from chat.usage.allowance import require_allowance
from profiles.models import Profile
from profiles.tenants.errors import Refusal

MOST_SHRINKS = 4
MOST_WAITS = 2
"""For one step: for the summary already under way, and for one more."""
HOPELESS = 3
"""After this many failed summaries in a row, no one waits for the next."""
LONGEST_BACKLOG = 8
"""In windows. No one waits for the summary of a longer history, such as an imported one."""

Outcome = Reply | ProviderError | None
"""None when the turn was stopped."""


@dataclass(frozen=True)
class Step:
    built: Built
    draft: Draft


@dataclass(frozen=True)
class Wait:
    summary_id: UUID


@dataclass(frozen=True)
class Listing:
    servers: list[ToolServer]


@dataclass(frozen=True)
class Call:
    run: ToolRun
    remote: Remote | None
    """None for a built-in tool, and for a call that is settled already."""


Next = Step | Wait | Listing | Call | None
"""None once the turn has ended, or waits for approval."""


@dataclass
class Loop:
    job: Job
    turn: Turn
    profile: Profile
    endpoint: Endpoint
    waits: int = 0
    overflows: list[tuple[Built, ContextOverflow]] = field(default_factory=list)
    """The refusals of the current step."""
    guessed_window: int = 0

    def begin(self, conversation: Conversation) -> Next:
        if self.turn.steps:
            return self.go_on(conversation)
        if offering.uses_servers(conversation, self.profile):
            return Listing(chosen_servers(conversation))
        return self.plan(conversation)

    def plan(self, conversation: Conversation) -> Next:
        """Checks the quotas and the budget, as before every model call."""
        try:
            warning = require_allowance(conversation.owner_id).message
        except Refusal as refusal:
            return self.fail(conversation, ProviderError(refusal.code, refusal.message))
        if warning and not self.turn.steps:
            self._tell(overview.notice("quota_warning", warning))
        try:
            reviewed = compaction.review(conversation, self.profile)
        except TooLarge as error:
            return self._too_large(conversation, error)
        state, built = reviewed.state, reviewed.built
        worth_it = state.backlog <= LONGEST_BACKLOG and conversation.compact_failures < HOPELESS
        waiting = built.must_compact and worth_it and self.waits < MOST_WAITS
        # Before the first answer, a summary that can wait does: it would compete for the same model.
        if waiting or self.turn.steps:
            pending = compaction.prepare_if_due(conversation, self.profile, reviewed)
            if pending and waiting:
                self.waits += 1
                return Wait(pending.id)
        if self.overflows:
            smaller = self._smaller(state, built)
            if smaller is None:
                return self.fail(conversation, self.overflows[-1][1])
            built = smaller
        for notice in overview.notices_of(state, built):
            self._tell(notice)
        answer = ledger.next_message(
            conversation,
            turn_id=self.turn.id,
            role=Message.Role.ASSISTANT,
            profile_id=self.profile.id,
            model=self.profile.model,
        )
        asked = ClientRequest.of(conversation)
        request = with_pictures(conversation, asked.applied_to(built) if asked else built.request)
        return Step(replace(built, request=request), Draft(answer, after_event=conversation.last_event))

    def store_answer(self, conversation: Conversation, step: Step, answer: Message, outcome: Outcome) -> Next:
        step.draft.final = True
        said_something = bool(answer.content or answer.reasoning)
        if isinstance(outcome, ContextOverflow) and not said_something and len(self.overflows) < MOST_SHRINKS:
            self._learn(conversation, step.built, outcome)
            return self.plan(conversation)
        if isinstance(outcome, Reply):
            answer.partial, answer.provider_fields = False, outcome.extra
            answer.tool_calls = [ledger.stored_call(call) for call in outcome.tool_calls]
        if said_something or answer.tool_calls:
            ledger.append(conversation, answer)
        reply = outcome.partial if isinstance(outcome, ProviderError) else outcome
        if reply is None and said_something:
            reply = Reply(answer.content, answer.reasoning, quirks=self.endpoint.quirks)
        if reply and (reply.usage or said_something or reply.tool_calls):
            self._account(conversation, step.built, reply)
        if isinstance(outcome, ProviderError):
            return self.fail(conversation, outcome)
        if outcome is None:
            return self.stop(conversation)
        self._step_done(outcome)
        if step.built.request.tools and NO_TOOLS in outcome.quirks:
            self._tell(overview.NO_TOOLS)
        if NO_IMAGES in outcome.quirks and any(message.images for message in step.built.request.messages):
            self._tell(snapshot.NO_IMAGES)
        if outcome.tool_calls:
            self.turn.save()  # the counts and the usage so far must outlive this worker
            tool_calls.record_calls(conversation, self.profile, answer, outcome.tool_calls)
            return self.go_on(conversation)
        self._end(conversation, Turn.Status.COMPLETED, finish_reason=outcome.finish_reason)
        if self._may_be_due(step.built, outcome, answer):
            compaction.check(conversation)
        return None

    def store_result(self, conversation: Conversation, run: ToolRun) -> None:
        if not run.result:
            tool_calls.run_built_in(conversation, self.profile, run)
        self.turn.tool_calls += 1
        self.turn.save(update_fields=["tool_calls"])
        runs.end(conversation, run)

    def go_on(self, conversation: Conversation) -> Next:
        """The next call or model step. It is read from the database, so any worker can take it up."""
        steps, most_calls = settings.XSESSION_MAX_STEPS, settings.XSESSION_MAX_TOOL_CALLS
        run = runs.open_runs(conversation).filter(turn=self.turn).first()
        if run and self.turn.tool_calls < most_calls:
            return self._call(conversation, run)
        if not run and self._awaits_client(conversation):
            self._end(conversation, Turn.Status.COMPLETED, finish_reason="tool_calls")
            compaction.check(conversation)
            return None
        if run:
            reason, limit = "tool_call_limit", f"{most_calls} tool calls (XSESSION_MAX_TOOL_CALLS)"
        elif self.turn.steps >= steps:
            reason, limit = "step_limit", f"{steps} model steps (XSESSION_MAX_STEPS)"
        else:
            return self.plan(conversation)
        self._tell(overview.notice(reason, f"The turn reached its limit of {limit}. Continue to go on."))
        self._end(conversation, Turn.Status.COMPLETED, finish_reason=reason)
        compaction.check(conversation)
        return None

    def _awaits_client(self, conversation: Conversation) -> bool:
        asked = ClientRequest.of(conversation)
        if not (asked and self.turn.steps):
            return False
        steps = (
            ledger.path(conversation).filter(role=Message.Role.ASSISTANT).values_list("tool_calls", flat=True)
        )
        return not {tool.name for tool in asked.tools}.isdisjoint(call["name"] for call in steps.last() or ())

    def _call(self, conversation: Conversation, run: ToolRun) -> Next:
        remote = sending.remote_for(conversation, run) if run.server_id and not run.result else None
        if run.status != ToolRun.Status.AWAITING_APPROVAL:
            return Call(run, remote)
        # A waiting turn has no worker to read the flag, so a Stop that has just come is obeyed here.
        if Job.objects.filter(pk=self.job.pk, stop_requested=True).exists():
            return self.stop(conversation)
        records.await_approval(conversation, self.turn, self.job)
        return None

    def stop(self, conversation: Conversation) -> Next:
        return self._end(conversation, Turn.Status.STOPPED)

    def fail(self, conversation: Conversation, error: ProviderError) -> Next:
        return self._end(
            conversation,
            Turn.Status.FAILED,
            finish_reason=error.partial.finish_reason if error.partial else "",
            error_code=error.code,
            error_message=error.message,
        )

    def _end(self, conversation: Conversation, status: Turn.Status, **details: str) -> Next:
        records.end_turn(conversation, self.turn, status, **details)
        queue.finish(self.job)
        return None

    def _too_large(self, conversation: Conversation, error: TooLarge) -> Next:
        budget = budgets.budget_of(conversation, self.profile)
        refusal = admission.too_large(error, conversation, snapshot.pins_of(conversation), budget)
        return self.fail(conversation, ProviderError("context_overflow", refusal.message))

    def _tell(self, notice: overview.Notice) -> None:
        if notice not in self.turn.notices:
            self.turn.notices.append(notice)
            self.turn.save(update_fields=["notices"])

    def _account(self, conversation: Conversation, built: Built, reply: Reply) -> None:
        call = calls.record_call(
            conversation=conversation,
            profile=self.profile,
            purpose=ModelCall.Purpose.TURN,
            request=built.request,
            reply=reply,
            turn_id=self.turn.id,
        )
        records.add_usage(self.turn, call)
        if reply.usage:
            budgets.correct_estimate(conversation, self.profile, built.request, reply.usage.prompt_tokens)

    def _step_done(self, reply: Reply) -> None:
        self.turn.steps += 1
        self.endpoint = replace(self.endpoint, quirks=reply.quirks)
        if self.guessed_window:
            budgets.remember_window(self.profile, self.guessed_window)
        self.waits, self.overflows, self.guessed_window = 0, [], 0

    def _may_be_due(self, built: Built, reply: Reply, answer: Message) -> bool:
        """Spares most turns a second reading of the context."""
        sent = max(built.demand, reply.usage.prompt_tokens * 1.05 if reply.usage else 0)
        return sent + built.budget.count(answer.tokens) >= built.budget.input_limit * (PREPARE_AT - 0.15)

    def _learn(self, conversation: Conversation, refused: Built, error: ContextOverflow) -> None:
        self.overflows.append((refused, error))
        budgets.learn_from_overflow(conversation, self.profile, refused.request, error)
        if not error.limit:
            self.guessed_window = int((refused.tokens + refused.budget.output_reserve) * 0.7)
            budgets.assume_window(self.profile, self.guessed_window)

    def _smaller(self, state: snapshot.State, built: Built) -> Built | None:
        refused, error = self.overflows[-1]
        growth = estimate_request(built.request) - estimate_request(refused.request)
        if growth < 0:
            return built
        less_output = growth == 0 and built.budget.output_reserve < refused.budget.output_reserve
        prompt = error.prompt_tokens or refused.tokens
        if error.limit and less_output and prompt + built.budget.output_reserve <= error.limit:
            return built
        smaller = shrink(state.context, state.budget, refused.request)
        return smaller or (built if less_output and not error.limit else None)
