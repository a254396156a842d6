"""Decides what a request shows, and what gives way when not everything fits."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from chat.core.budget import (
    RESULT_SHARE,
    RULES_SHARE,
    Budget,
    TooLarge,
)
from chat.core.built import Built, recall_share
from chat.core.constraints import within_share
from chat.core.excerpts import SMALLEST, abridged
from chat.core.memory import LEFT_OUT, NOTED, Context, Summary, memory_parts, verbatim_size
from chat.core.messages import Message, Request, Tool
from chat.core.order import CONTINUE, NO_ANSWER, OPENING, arrange, exchange_of, is_answered, split_turns, tidy
from chat.core.tokens import (
    MESSAGE_OVERHEAD,
    estimate_message,
    estimate_text,
    estimate_tools,
)

Turn = list[Message]
_JOIN = "\n\n"
_SLACK = 0.2
"""How much of the room for turns may stay empty so that the cut need not move with every turn."""


class Builder:
    """Fits one context into one budget."""

    def __init__(self, context: Context, budget: Budget, ceiling: int | None = None) -> None:
        self.context, self.budget = context, budget
        self.limit = budget.input_limit if ceiling is None else min(ceiling, budget.input_limit)
        # With many pins the rules give way a little, so that there is always room for a message.
        spare = budget.share(0.7) - verbatim_size(context.system, context.pins)
        self.rules, self.rules_over = within_share(context.rules, min(budget.share(RULES_SHARE), spare))
        self.result_limit = max(budget.share(RESULT_SHARE), SMALLEST)
        self.originals = {message.seq: message for message in (*context.exchange, *context.tail)}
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
        exchange = self.exchange(turns) if len(turns) == 1 else []
        built = self.assemble(
            [exchange, *turns], context.summary, context.gap, self.all_tools if hidden else context.tools
        )
        return built if built.tokens <= self.limit else self.leave_out(turns)

    def leave_out(self, turns: list[Turn]) -> Built:
        """Fits the request: old turns give way first, then the current turn's steps, then the summary.

        The last exchange is shortened at the most, unless the user's message leaves it no room at all.
        """
        *earlier, current = turns or [[]]
        exchange = self.exchange(turns)
        asked = [message for message in current[:1] if message.role == "user"]
        shown = {message.seq for message in asked}
        for summary in (self.context.summary, None):
            room = self.room(summary, shown)
            least = self.within(exchange, (room - self.cost(asked)) // 4)
            fitted = self.squeeze(asked, current[len(asked) :], room - self.cost(least))
            if fitted is not None:
                room -= self.cost(fitted, last=True)
                kept = self.newest(earlier, room) if fitted == current else []
                kept = kept or [max(self.within(exchange, room), least, key=self.cost)]
                lost = self.context.gap or earlier or fitted != current or summary is not self.context.summary
                return self.assemble([*kept, fitted], summary, bool(lost), self.all_tools)
        if self.cost(asked) > room:
            raise TooLarge("The last message", self.cost(asked), room)
        return self.assemble([asked], None, True, self.all_tools)

    def exchange(self, turns: list[Turn]) -> Turn:
        """The question and answer that an unanswered turn may refer to."""
        if not turns or is_answered(turns[-1]):
            return []
        return exchange_of(turns[-2] if len(turns) > 1 else self.context.exchange)

    def within(self, exchange: Turn, room: int) -> Turn:
        """The exchange in `room`, or nothing. Its question is shortened before its answer is."""
        if self.cost(exchange) > room and len(exchange) > 1:
            rest = self.budget.uncorrected(room - self.size(exchange[1])) - 2 * MESSAGE_OVERHEAD
            if rest >= SMALLEST:
                exchange = [abridged(exchange[0], rest), exchange[1]]
        shorter = self.shortened(exchange, room)
        return shorter if self.cost(shorter) <= room else []

    def newest(self, turns: list[Turn], room: int) -> list[Turn]:
        """The newest whole turns that fit, cut where the next few requests will cut too."""
        if turns and self.context.recall is not None:
            # The same room whatever is found, so that the cut does not depend on it.
            share = self.budget.count(recall_share(self.budget))
            room = min(room, max(room - share, self.cost(turns[-1])))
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
        """The tokens of a turn, with the bridges that `arrange` may put before and after it."""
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
        context = self.context
        inline = [message.content for message in context.tail if message.role == "system"]
        return {
            "system": _JOIN.join(filter(str.strip, [context.system, *inline])),
            "notice": LEFT_OUT if left_out else "",
            **memory_parts(
                context, rules=self.rules, rules_over=bool(self.rules_over), shown=shown, summary=summary
            ),
        }

    def sizes(self, texts: Mapping[str, str], tools: Sequence[Tool]) -> dict[str, int]:
        count = self.budget.count
        sizes = {name: count(estimate_text(text + _JOIN)) if text else 0 for name, text in texts.items()}
        system, memory = _by_role(texts)
        frames = [Message("system")] if system else []
        frames += [Message("user"), Message("assistant", NOTED)] if memory else []
        overhead = self.budget.overhead + sum(map(self.size, frames))
        return sizes | {"tools": count(estimate_tools(tools)), "overhead": overhead, "recall": 0}

    def assemble(
        self, turns: list[Turn], summary: Summary | None, left_out: bool, tools: Sequence[Tool]
    ) -> Built:
        messages = list(chain.from_iterable(turns))
        shown = {
            message.seq
            for message in messages
            if message.seq and _is_whole(message, self.originals[message.seq])
        }
        texts = self.texts(shown, summary, left_out)
        size = sum(self.cost(turn, last=turn is turns[-1]) for turn in turns)
        parts = self.sizes(texts, tools) | {"messages": size}
        system, memory = _by_role(texts)
        opening = [Message("user", memory)] if memory else []
        if memory and messages and messages[0].role == "user":
            opening.append(Message("assistant", NOTED))
        arranged = arrange(system, opening + messages)
        asked = [index for index, message in enumerate(arranged) if message.role == "user" and message.seq]
        stable = asked[-1] if asked else len(arranged)
        return Built(
            request=Request(arranged, tuple(tools), self.budget.output_reserve, stable_messages=stable),
            budget=self.budget,
            parts=parts,
            first_seq=messages[0].seq if messages else 0,
            left_out=left_out,
            summary_left_out=summary is not self.context.summary,
            rules_left_out=tuple(self.rules_over),
            shown=frozenset(shown | {pin.seq for pin in self.context.pins if pin.seq}),
            free=self.limit - sum(parts.values()),
            has_files=self.context.has_files,
        )


def _is_whole(sent: Message, original: Message) -> bool:
    return (sent.content, sent.tool_calls) == (original.content, original.tool_calls)


def _by_role(texts: Mapping[str, str]) -> tuple[str, str]:
    """The system message, and what came from the conversation and so has only the user's authority."""
    ours = ("system", "notice")
    return (
        _JOIN.join(text for name, text in texts.items() if text and name in ours),
        _JOIN.join(text for name, text in texts.items() if text and name not in ours),
    )
