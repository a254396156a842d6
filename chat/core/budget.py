"""How many tokens a request may hold, who gets which share, and when to compact."""

import math
from dataclasses import dataclass, field
from typing import Literal, Self

PREPARE_AT = 0.75
COMMIT_AT = 0.80
COMPACT_AT = 0.95
COMPACT_WITH_FILES_AT = 0.85  # in a small window, so that their passages have room

# The most that each part may take of the input limit. Few conversations fill more than one.
VERBATIM_SHARE = 0.40  # the system prompt and the pins together
RULES_SHARE = 0.50
SUMMARY_SHARE = 0.25
FACTS_SHARE = 0.10
RESULT_SHARE = 0.25  # one tool result
RECENT_SHARE = 0.25  # the turns that a compaction leaves as they are
RECALL_SHARE = 0.54  # recalled records, out of what the rest leaves free
MOST_RECALLED = 3200  # in tokens: they are never cached, so a large window would pay for more in every turn

MIN_INPUT_LIMIT = 512

Level = Literal["green", "yellow", "red"]


class TooLarge(ValueError):
    """Something that must reach the model whole does not fit."""

    def __init__(self, what: str, tokens: int, limit: int) -> None:
        self.tokens, self.limit = tokens, max(limit, 0)
        super().__init__(f"{what} needs about {tokens:,} tokens, and there is room for {self.limit:,}.")


@dataclass(frozen=True, slots=True)
class Correction:
    """What the provider's own count of the last request showed about the estimate."""

    ratio: float = 1.0
    overhead: int = 0
    """Tokens that the ratio does not explain, such as a prompt that the provider adds."""
    through_seq: int = 0
    """The last message in the request that was counted."""

    @classmethod
    def measured(cls, *, estimated: int, reported: int, through_seq: int) -> Self:
        ratio = reported / max(estimated, 1)
        # A short request is mostly chat template. A count far too low is of something else:
        # some servers leave out cached tokens, or report what was left after cutting the prompt.
        if estimated < 200 or ratio < 0.2:
            return cls(overhead=max(reported - estimated, 0), through_seq=through_seq)
        ratio = round(min(max(ratio * 1.05, 0.5), 3.0), 3)
        return cls(ratio, max(reported - math.ceil(estimated * ratio), 0), through_seq)


@dataclass(frozen=True, slots=True)
class Budget:
    context_window: int
    output_reserve: int
    safety_reserve: int
    correction: Correction = field(default_factory=Correction)

    def __post_init__(self) -> None:
        if self.input_limit < MIN_INPUT_LIMIT:
            raise ValueError(
                f"A window of {self.context_window:,} tokens, less {self.output_reserve:,} for the answer "
                f"and {self.safety_reserve:,} for safety, leaves too little for the conversation."
            )

    @classmethod
    def of(cls, window: int, *, output_reserve: int | None = None, safety_reserve: int | None = None) -> Self:
        """A reserve that is left out gets its recommended value."""
        return cls(
            window,
            min(window // 4, 32_768) if output_reserve is None else output_reserve,
            window // 32 if safety_reserve is None else safety_reserve,
        )

    def within(self, window: int) -> Self:
        """The budget for a provider that turned out to accept only `window` tokens."""
        if window >= self.context_window:
            return self
        window = max(window, 2 * MIN_INPUT_LIMIT)
        output, safety = min(self.output_reserve, window // 4), min(self.safety_reserve, window // 16)
        return type(self)(window, output, safety, self.correction)

    @property
    def input_limit(self) -> int:
        return self.context_window - self.output_reserve - self.safety_reserve

    @property
    def overhead(self) -> int:
        return min(self.correction.overhead, self.input_limit // 2)

    def count(self, estimate: int, seq: int = 0) -> int:
        """An estimate, corrected. Only messages that the provider has counted are corrected downwards."""
        if self.correction.ratio >= 1 or 0 < seq <= self.correction.through_seq:
            return math.ceil(estimate * self.correction.ratio)
        return estimate

    def uncorrected(self, tokens: float) -> int:
        """The largest estimate of new text that counts as `tokens` or fewer."""
        return int(tokens / max(self.correction.ratio, 1))

    def share(self, fraction: float) -> int:
        """A fraction of the input limit, to compare with plain estimates."""
        return self.uncorrected(self.input_limit * fraction)


def level_of(pressure: float) -> Level:
    return "red" if pressure >= COMPACT_AT else "yellow" if pressure >= PREPARE_AT else "green"
