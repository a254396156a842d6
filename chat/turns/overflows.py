"""Learning from a provider that refuses a step's request as too long, and making a smaller one."""

from dataclasses import dataclass, field
from typing import NoReturn

from chat.context import budgets
from chat.context.snapshot import Snapshot
from chat.core.request import Built, shrink
from chat.core.tokens import estimate_request
from chat.models import Conversation
from chat.provider import ContextOverflow, ProviderError
from profiles.models import Profile

MOST_SHRINKS = 4


@dataclass
class Overflows:
    """The refusals of one step."""

    profile: Profile
    guessed_window: int = 0
    """Where the provider named no limit. It is stored once a request has borne it out."""
    _refused: list[tuple[Built, ContextOverflow]] = field(default_factory=list)

    @property
    def happened(self) -> bool:
        return bool(self._refused)

    def may_retry(self, error: ProviderError | None) -> bool:
        return isinstance(error, ContextOverflow) and len(self._refused) < MOST_SHRINKS

    def learn(self, conversation: Conversation, refused: Built, error: ProviderError | None) -> None:
        assert isinstance(error, ContextOverflow)
        self._refused.append((refused, error))
        budgets.learn_from_overflow(conversation, self.profile, refused.request, error)
        if not error.limit:
            guess = int((refused.tokens + refused.budget.output_reserve) * 0.7)
            budgets.assume_window(self.profile, guess)
            # A limit on bytes makes this turn smaller, and says nothing of the model's window.
            self.guessed_window = 0 if error.in_bytes else guess

    def smaller(self, state: Snapshot, built: Built) -> Built | None:
        """A request that is smaller than the last one refused: `built` if it is, or if none was."""
        if not self._refused:
            return built
        refused, error = self._refused[-1]
        growth = estimate_request(built.request) - estimate_request(refused.request)
        if growth < 0:
            return built
        less_output = growth == 0 and built.budget.output_reserve < refused.budget.output_reserve
        prompt = error.prompt_tokens or refused.tokens
        if error.limit and less_output and prompt + built.budget.output_reserve <= error.limit:
            return built
        smaller = shrink(state.context, state.budget, refused.request)
        return smaller or (built if less_output and not error.limit else None)

    def give_up(self) -> NoReturn:
        raise self._refused[-1][1]
