"""Builds the next request, within the budget whatever the history holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from chat.core.budget import (
    VERBATIM_SHARE,
    Budget,
    Correction,
    TooLarge,
)
from chat.core.builder import Builder
from chat.core.built import Built
from chat.core.memory import Context, verbatim_size
from chat.core.messages import Message, Request
from chat.core.records import Record, block_of, choose
from chat.core.tokens import (
    estimate_request,
    estimate_text,
)

__all__ = [
    "Built",
    "add_recall",
    "build",
    "check_turn",
    "shrink",
    "to_unpin",
    "verbatim_limit",
    "verbatim_size",
]


def build(context: Context, budget: Budget, *, ceiling: int | None = None) -> Built:
    """Raises `TooLarge` only if the user's last message does not fit beside the parts that never give way.

    A `ceiling` lowers the input limit, but not the shares, so that it costs turns and no rule.
    """
    try:
        built = Builder(context, budget, ceiling).build()
    except TooLarge:
        if budget.correction == Correction():
            raise
        # The correction is itself a guess, and only another request can put it right.
        built = Builder(context, replace(budget, correction=Correction()), ceiling).build()
    return add_recall(built, context.recall or ())


def add_recall(built: Built, records: Sequence[Record]) -> Built:
    """Puts the best records that fit before the user's last words, in a request that has none yet.

    Records that an earlier step of the turn sent stay for as long as there is any room for them.
    """
    messages, at = list(built.request.messages), built.request.stable_messages
    if not records or at >= len(messages):
        return built
    sent_before = all(record.number for record in records)
    room = built.budget.uncorrected(built.free) if sent_before else built.recall_room
    if not (chosen := choose(records, built.shown, room)):
        return built
    block = block_of(chosen)
    messages[at] = replace(messages[at], content=block + messages[at].content, tokens=0)
    return replace(
        built,
        request=replace(built.request, messages=tuple(messages)),
        parts={**built.parts, "recall": built.budget.count(estimate_text(block))},
        recalled=tuple(chosen),
    )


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
    builder = Builder(context, budget)
    if builder.room(None) < budget.input_limit // 10:
        builder = Builder(context, replace(budget, correction=Correction()))
    message = Message("user", content) if isinstance(content, str) else content
    size, room = builder.cost([message]), builder.room(None)
    if size > room:
        raise TooLarge("This message", size, room)


def verbatim_limit(budget: Budget) -> int:
    """The room for the system prompt and pins. It is uncorrected, so nothing accepted is refused later."""
    return int(budget.input_limit * VERBATIM_SHARE)


def to_unpin(system: str, pins: Sequence[Message], budget: Budget) -> list[Message]:
    """The fewest pins without which the rest fit their share. All of them, if even that is not enough."""
    excess, chosen = verbatim_size(system, pins) - verbatim_limit(budget), []
    for pin in sorted(pins, key=lambda pin: -verbatim_size("", [pin])):
        if excess > 0:
            excess -= verbatim_size("", [pin])
            chosen.append(pin)
    return chosen
