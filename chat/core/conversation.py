"""A conversation held in memory, for programs that use this library without the server."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from chat.core.budget import Budget, Correction, TooLarge
from chat.core.compaction import Fold, Outcome, plan_cut
from chat.core.constraints import Rule, adopt, adopt_nominated, stated_in
from chat.core.memory import Context, Summary
from chat.core.messages import Message, Request, Tool
from chat.core.order import exchange_of
from chat.core.request import Built, build, check_turn, verbatim_limit, verbatim_size
from chat.core.tokens import estimate_request


class Conversation:
    def __init__(self, budget: Budget, *, system: str = "", tools: Sequence[Tool] = ()) -> None:
        self.budget, self.system, self.tools = budget, system, tools
        self.messages: list[Message] = []
        self.pins: list[Message] = []
        self.rules: list[Rule] = []
        self.summaries: list[Summary] = []
        """Oldest first; the last one is in use, so `pop()` rolls it back."""
        self._check_verbatim("The system prompt", [])

    def append(self, message: Message) -> Message:
        """Returns the message with its `seq`. Raises `TooLarge` for a user's message that cannot fit."""
        if message.role == "user":
            check_turn(message.content, self.context(), self.budget)
        message = replace(message, seq=len(self.messages) + 1)
        if message.pinned:
            self._pin(message)
        self.messages.append(message)
        self.rules += adopt(stated_in(message), self.rules, seq=message.seq, number=self._next_rule())
        return message

    def _next_rule(self) -> int:
        return self.rules[-1].number + 1 if self.rules else 1

    def pin(self, seq: int) -> None:
        self._pin(self.messages[seq - 1])

    def _pin(self, message: Message) -> None:
        pins = sorted({pin.seq: pin for pin in [*self.pins, message]}.values(), key=lambda pin: pin.seq)
        self._check_verbatim("With this pin, what is always sent", pins)
        self.pins = pins

    def _check_verbatim(self, what: str, pins: Sequence[Message]) -> None:
        size, limit = verbatim_size(self.system, pins), verbatim_limit(self.budget)
        if size > limit:
            raise TooLarge(what, size, limit)

    def context(self) -> Context:
        summary = self.summaries[-1] if self.summaries else None
        start = summary.through_seq if summary else 0
        asked = next((i for i in range(start - 1, 0, -1) if self.messages[i].role == "user"), 0)
        exchange = exchange_of(self.messages[asked:start])
        tail = self.messages[start:]
        return Context(self.system, tail, summary, self.pins, self.rules, self.tools, exchange=exchange)

    def build(self) -> Built:
        return build(self.context(), self.budget)

    def report_usage(self, request: Request, prompt_tokens: int) -> None:
        """Corrects later estimates by what the provider counted in `request`."""
        correction = Correction.measured(
            estimated=estimate_request(request),
            reported=prompt_tokens,
            through_seq=max((message.seq for message in request.messages), default=0),
        )
        self.budget = replace(self.budget, correction=correction)

    def compact(self, summarise: Callable[[Request], str], *, manual: bool = False) -> Outcome | None:
        """Summarises old turns; None if there are none. A rejection or an error changes nothing."""
        context = self.context()
        keep_from = plan_cut(context, self.build(), manual=manual)
        if keep_from is None:
            return None
        fold = Fold(context.summary, (m for m in context.tail if m.seq < keep_from), self.budget)
        outcome = None
        while not fold.done:
            outcome = fold.accept(summarise(fold.request()))
        if outcome and outcome.summary:
            self.summaries.append(outcome.summary)
            self.rules += adopt_nominated(outcome.nominations, self.rules, number=self._next_rule())
        return outcome
