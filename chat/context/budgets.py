"""A conversation's budget, and what providers teach about it."""

from dataclasses import asdict, replace

from chat.core.budget import Budget, Correction
from chat.core.messages import Request
from chat.core.tokens import estimate_request
from chat.models import Conversation
from chat.provider import ContextOverflow
from profiles.models import DEFAULT_WINDOW, Profile
from profiles.tenants import prepared

SMALLEST_REMEMBERED = 2048


def budget_of(conversation: Conversation, profile: Profile | None) -> Budget:
    if profile is None:
        return Budget.of(DEFAULT_WINDOW)
    budget = Budget.of(
        profile.context_window,
        output_reserve=profile.max_output_tokens,
        safety_reserve=profile.safety_reserve,
    ).within(profile.observed_window or profile.context_window)
    measured = dict(conversation.correction)
    # Another model has another tokenizer.
    if measured.pop("model", None) != profile.model:
        return budget
    return replace(budget, correction=Correction(**measured))


def correct_estimate(
    conversation: Conversation, profile: Profile, request: Request, prompt_tokens: int
) -> None:
    correction = Correction.measured(
        estimated=estimate_request(request),
        reported=prompt_tokens,
        through_seq=max(message.seq for message in request.messages),
    )
    conversation.correction = {"model": profile.model, **asdict(correction)}
    prepared.save(conversation, "correction")


def learn_from_overflow(
    conversation: Conversation, profile: Profile, refused: Request, error: ContextOverflow
) -> None:
    """The provider's real window, and by how much at least the estimate fell short."""
    if error.limit:
        remember_window(profile, error.limit)
    budget, estimated = budget_of(conversation, profile), estimate_request(refused)
    counted = error.prompt_tokens or (error.limit or 0) - (refused.max_output_tokens or 0)
    # Beyond three times the estimate no tokenizer explains the count, and believing it would starve turns.
    if budget.count(estimated) < counted <= estimated * 3:
        correct_estimate(conversation, profile, refused, counted)


def assume_window(profile: Profile, window: int) -> None:
    """For this copy of the profile only: a guess is not stored until a request has borne it out."""
    window = max(window, SMALLEST_REMEMBERED)
    if window < (profile.observed_window or profile.context_window):
        profile.observed_window = window


def remember_window(profile: Profile, window: int) -> None:
    assume_window(profile, window)
    window = max(window, SMALLEST_REMEMBERED)
    same_endpoint = Profile.objects.filter(pk=profile.pk, base_url=profile.base_url, model=profile.model)
    larger = same_endpoint.filter(context_window__gt=window).exclude(observed_window__lte=window)
    larger.update(observed_window=window)
