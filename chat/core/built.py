"""A request with its measures: what it shows, and how full it is."""

from collections.abc import Mapping
from dataclasses import dataclass

from chat.core.budget import (
    COMMIT_AT,
    COMPACT_AT,
    COMPACT_WITH_FILES_AT,
    MOST_RECALLED,
    PREPARE_AT,
    RECALL_SHARE,
    Budget,
    Level,
    level_of,
)
from chat.core.constraints import Rule
from chat.core.messages import Request
from chat.core.records import Record

_STEP_ROOM = 0.04
"""What recall leaves free in a request with tools, so that a small step does not push records out."""


@dataclass(frozen=True, slots=True)
class Built:
    request: Request
    budget: Budget
    parts: Mapping[str, int]
    """Corrected tokens of: system, summary, facts, pins, rules, notice, tools, messages, overhead, recall."""
    first_seq: int
    """The first message that the request shows; 0 if it shows none."""
    left_out: bool
    """Some messages are neither shown nor covered by a summary in this request."""
    summary_left_out: bool
    rules_left_out: tuple[Rule, ...]
    shown: frozenset[int]
    """The messages that the request holds whole, pins included."""
    free: int
    """Corrected tokens that were left before any recall."""
    recalled: tuple[Record, ...] = ()
    has_files: bool = False

    @property
    def recall_room(self) -> int:
        """The plain estimate that records may take."""
        free = self.free - (self.budget.input_limit * _STEP_ROOM if self.request.tools else 0)
        return max(min(self.budget.uncorrected(free), recall_share(self.budget)), 0)

    @property
    def tokens(self) -> int:
        return sum(self.parts.values())

    @property
    def demand(self) -> int:
        """What the conversation asks of the budget: all of it, once something had to be left out.

        Recall takes only what is free, so it asks for nothing.
        """
        return self.budget.input_limit if self.left_out else self.tokens - self.parts["recall"]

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
        if self.has_files and self.recall_room < recall_share(self.budget):
            return self.pressure >= COMPACT_WITH_FILES_AT
        return self.pressure >= COMPACT_AT


def recall_share(budget: Budget) -> int:
    return min(budget.share(RECALL_SHARE), MOST_RECALLED)
