"""Sizes a summariser's prompts to the speed at which its endpoint reads."""

from dataclasses import dataclass

FIRST = 6000
"""Tokens in a first prompt: a minute's reading at 100 tokens a second."""
LEAST = 400
_STEP = 4


@dataclass(slots=True)
class Pace:
    patience: float
    """The seconds of silence after which a call is given up."""
    tokens: int = FIRST
    """The most that the next prompt should hold."""

    def answered(self, tokens: int, seconds: float) -> None:
        """A prompt of `tokens` had its first output after `seconds`. The next aims at half the patience."""
        fitting = int(tokens * self.patience / 2 / max(seconds, 0.001))
        if seconds < self.patience / 2:
            # By steps, since a cache that the endpoint does not report makes it look faster than it is.
            self.tokens = max(self.tokens, min(fitting, tokens * _STEP))
        # In between nothing changes: a model that thinks in silence is no quicker with a shorter prompt.
        elif seconds > self.patience * 0.75:
            self.tokens = max(min(self.tokens, fitting), LEAST)

    def timed_out(self, tokens: int) -> bool:
        """A prompt of `tokens` had no output in time. Returns whether a shorter one is worth trying."""
        before, self.tokens = self.tokens, max(min(self.tokens, tokens) // _STEP, LEAST)
        return self.tokens < min(before, tokens)
