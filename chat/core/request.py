"""Builds the next request, within the budget whatever the history holds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from chat.core.budget import (
    COMMIT_AT,
    COMPACT_AT,
    PREPARE_AT,
    RESULT_SHARE,
    RULES_SHARE,
    VERBATIM_SHARE,
    Budget,
    Correction,
    Level,
    TooLarge,
    level_of,
)
from chat.core.constraints import Rule, within_share
from chat.core.excerpts import SMALLEST, abridged
from chat.core.memory import Context, Summary, pin_block, system_parts
from chat.core.messages import Message, Request, Tool
from chat.core.order import CONTINUE, NO_ANSWER, OPENING, arrange, split_turns, tidy
from chat.core.tokens import (
    MESSAGE_OVERHEAD,
    estimate_message,
    estimate_request,
    estimate_text,
    estimate_tools,
)

Turn = list[Message]
_JOIN = "\n\n"
_SLACK = 0.2
"""How much of the room for turns may stay empty so that the cut need not move with every turn."""


@dataclass(frozen=True, slots=True)
class Built:
    request: Request
    budget: Budget
    parts: Mapping[str, int]
    """Corrected tokens of: system, summary, facts, pins, rules, notice, tools, messages, overhead."""
    first_seq: int
    """The first message that the request shows; 0 if it shows none."""
    left_out: bool
    """Some messages are neither shown nor covered by a summary in this request."""
    summary_left_out: bool
    rules_left_out: tuple[Rule, ...]

    @property
    def tokens(self) -> int:
        return sum(self.parts.values())

    @property
    def demand(self) -> int:
        """What the conversation asks of the budget: all of it, once something had to be left out."""
        return self.budget.input_limit if self.left_out else self.tokens

    @property
    def pressure(self) -> float:
        return self.demand / self.budget.input_limit

    @property
    def level(self) -> Level:
        return level_of(self.pressure)

    @property
    def should_prepare(self) -> bool:
        return self.pressure >= PREPARE_AT

    @property
    def should_commit(self) -> bool:
        return self.pressure >= COMMIT_AT

    @property
    def must_compact(self) -> bool:
        return self.pressure >= COMPACT_AT


def build(context: Context, budget: Budget, *, ceiling: int | None = None) -> Built:
    """Raises `TooLarge` only if the user's last message does not fit beside the parts that never give way.

    A `ceiling` lowers the input limit, but not the shares, so that it costs turns and no rule.
    """
    try:
        return _Builder(context, budget, ceiling).build()
    except TooLarge:
        if budget.correction == Correction():
            raise
        # The correction is itself a guess, and only another request can put it right.
        return _Builder(context, replace(budget, correction=Correction()), ceiling).build()


def shrink(context: Context, budget: Budget, refused: Request) -> Built | None:
    """A request with a shorter prompt than one that a provider refused; None if there is none."""
    size = estimate_request(refused)
    bare, tokens = replace(context, recall_tools=()), budget.count(size) + budget.overhead
    for source, fraction in ((context, 0.7), (context, 0.35), (bare, 0.7), (bare, 0.99)):
        with suppress(TooLarge):
            built = build(source, budget, ceiling=int(tokens * fraction))
            if estimate_request(built.request) < size:
                return built
    return None


def check_turn(content: str | Message, context: Context, budget: Budget) -> None:
    """Refuses a new user message that `build` could not fit. The tail is not needed: it can give way."""
    builder = _Builder(context, budget)
    if builder.room(None) < budget.input_limit // 10:
        builder = _Builder(context, replace(budget, correction=Correction()))
    message = Message("user", content) if isinstance(content, str) else content
    size, room = builder.cost([message]), builder.room(None)
    if size > room:
        raise TooLarge("This message", size, room)


def verbatim_size(system: str, pins: Iterable[Message]) -> int:
    return estimate_text(system) + sum(estimate_text(pin_block(pin)) for pin in pins)


def verbatim_limit(budget: Budget) -> int:
    """Uncorrected, so that what was accepted once is not refused later."""
    return int(budget.input_limit * VERBATIM_SHARE)


def to_unpin(system: str, pins: Sequence[Message], budget: Budget) -> list[Message]:
    """The fewest pins without which the rest fit their share. All of them, if even that is not enough."""
    excess, chosen = verbatim_size(system, pins) - verbatim_limit(budget), []
    for pin in sorted(pins, key=lambda pin: -verbatim_size("", [pin])):
        if excess > 0:
            excess -= verbatim_size("", [pin])
            chosen.append(pin)
    return chosen


class _Builder:
    def __init__(self, context: Context, budget: Budget, ceiling: int | None = None) -> None:
        self.context, self.budget = context, budget
        self.limit = budget.input_limit if ceiling is None else min(ceiling, budget.input_limit)
        # With many pins the rules give way a little, so that there is always room for a message.
        spare = budget.share(0.7) - verbatim_size(context.system, context.pins)
        self.rules, self.rules_over = within_share(context.rules, min(budget.share(RULES_SHARE), spare))
        self.result_limit = max(budget.share(RESULT_SHARE), SMALLEST)
        self.originals = {message.seq: message for message in context.tail}
        self.all_tools = (*context.tools, *context.recall_tools)

    def build(self) -> Built:
        context, pinned = self.context, {pin.seq for pin in self.context.pins}
        whole = tidy(context.tail) or ([Message("user", OPENING)] if context.summary else [])
        sent = [
            abridged(message, self.result_limit)
            if message.role == "tool" and message.seq not in pinned
            else message
            for message in whole
        ]
        turns = list(split_turns(sent))
        hidden = context.summary or context.gap or sent != whole
        built = self.assemble(
            turns, context.summary, context.gap, self.all_tools if hidden else context.tools
        )
        return built if built.tokens <= self.limit else self.leave_out(turns)

    def leave_out(self, turns: list[Turn]) -> Built:
        """Old turns give way first, then the current turn's own steps, then the summary."""
        *earlier, current = turns or [[]]
        asked = [message for message in current[:1] if message.role == "user"]
        shown = {message.seq for message in asked}
        for summary in (self.context.summary, None):
            room = self.room(summary, shown)
            fitted = self.squeeze(asked, current[len(asked) :], room)
            if fitted is not None:
                kept = self.newest(earlier, room - self.cost(fitted, last=True)) if fitted == current else []
                return self.assemble([*kept, fitted], summary, True, self.all_tools)
        if self.cost(asked) > room:
            raise TooLarge("The last message", self.cost(asked), room)
        return self.assemble([asked], None, True, self.all_tools)

    def newest(self, turns: list[Turn], room: int) -> list[Turn]:
        """The newest whole turns that fit, cut where the next few requests will cut too."""
        starts, left = [], room
        for index in range(len(turns) - 1, 0, -1):
            left -= self.cost(turns[index])
            if left < 0:
                break
            starts.append((index, left))
        if not starts:
            return []
        near = [index for index, left in starts if left <= room * _SLACK] or [starts[-1][0]]
        # The boundary that crosses the roundest binary number stays the choice for as long as it fits.
        start = max(reversed(near), key=lambda i: (turns[i - 1][0].seq ^ turns[i][0].seq).bit_length())
        return turns[start:]

    def squeeze(self, asked: Turn, answer: Turn, room: int) -> Turn | None:
        """The current turn within `room`, with its last step as whole as can be; None if that cannot be."""
        if self.cost(asked + answer, last=True) <= room:
            return asked + answer
        starts = [index for index, message in enumerate(answer) if message.role == "assistant"]
        if not starts:
            return None
        older, last = answer[: starts[-1]], answer[starts[-1] :]
        room -= self.cost(asked)
        last = self.shortened(last, room * 2 // 3 if older else room)
        room -= self.cost(last, last=True)
        if room < 0:
            return None
        older = self.shortened(older, room)
        sizes = [self.size(message) for message in older]
        start, total = 0, sum(sizes)
        while start < len(older) and (total > room or older[start].role == "tool"):
            total -= sizes[start]
            start += 1
        return asked + older[start:] + last

    def shortened(self, steps: Turn, room: int) -> Turn:
        limit, shorter = room, steps
        while self.cost(shorter, last=True) > room:
            limit = max(limit * 2 // 3, SMALLEST)
            # Cut from the originals, so that an excerpt's mark gives true offsets.
            shorter = [
                abridged(
                    self.source_of(step), min(limit, self.result_limit) if step.role == "tool" else limit
                )
                for step in steps
            ]
            if limit == SMALLEST:
                break
        return shorter

    def source_of(self, step: Message) -> Message:
        original = self.originals.get(step.seq) if step.seq else None
        return original if original and len(original.content) > len(step.content) else step

    def size(self, message: Message) -> int:
        return self.budget.count(estimate_message(message), message.seq)

    def cost(self, turn: Turn, *, last: bool = False) -> int:
        """With the bridges that `arrange` may put before and after it."""
        bridges = []
        if turn and turn[0].role != "user":
            bridges.append(Message("user", OPENING))
        if turn and turn[-1].role == ("assistant" if last else "tool"):
            bridges.append(Message("user", CONTINUE if last else NO_ANSWER))
        return sum(map(self.size, chain(turn, bridges)))

    def room(self, summary: Summary | None, shown: Collection[int] = ()) -> int:
        """What is left for turns when every pin and rule has to be spelled out."""
        parts = self.sizes(self.texts(shown, summary, True), self.all_tools)
        return self.limit - sum(parts.values())

    def texts(self, shown: Collection[int], summary: Summary | None, left_out: bool) -> dict[str, str]:
        parts = system_parts(
            self.context,
            rules=self.rules,
            rules_over=bool(self.rules_over),
            shown=shown,
            summary=summary,
            left_out=left_out,
        )
        inline = [message.content for message in self.context.tail if message.role == "system"]
        return parts | {"system": _JOIN.join(filter(str.strip, [parts["system"], *inline]))}

    def sizes(self, texts: Mapping[str, str], tools: Sequence[Tool]) -> dict[str, int]:
        count = self.budget.count
        sizes = {name: count(estimate_text(text + _JOIN)) if text else 0 for name, text in texts.items()}
        overhead = self.budget.overhead + (count(MESSAGE_OVERHEAD) if any(texts.values()) else 0)
        return sizes | {"tools": count(estimate_tools(tools)), "overhead": overhead}

    def assemble(
        self, turns: list[Turn], summary: Summary | None, left_out: bool, tools: Sequence[Tool]
    ) -> Built:
        messages = list(chain.from_iterable(turns))
        shown = {
            message.seq for message in messages if message.seq and message == self.originals[message.seq]
        }
        texts = self.texts(shown, summary, left_out)
        size = sum(self.cost(turn, last=turn is turns[-1]) for turn in turns)
        return Built(
            request=Request(
                arrange(_JOIN.join(filter(None, texts.values())), messages),
                tuple(tools),
                self.budget.output_reserve,
            ),
            budget=self.budget,
            parts=self.sizes(texts, tools) | {"messages": size},
            first_seq=messages[0].seq if messages else 0,
            left_out=left_out,
            summary_left_out=summary is not self.context.summary,
            rules_left_out=tuple(self.rules_over),
        )
