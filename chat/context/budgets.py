"""A conversation's budget, and what providers teach about it."""

from dataclasses import asdict, replace
from typing import Any

from chat.core.budget import Budget, Correction
from chat.core.messages import Request
from chat.core.request import Built
from chat.core.tokens import estimate_request
from chat.models import Conversation
from chat.provider import ContextOverflow
from chat.provider.quirks import REASONS
from profiles.models import DEFAULT_WINDOW, SMALLEST_WINDOW, Profile
from profiles.tenants import prepared

LARGEST_DEFAULT_OUTPUT = 32_768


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
    measured.pop("prefix", None)
    return replace(budget, correction=Correction(**measured))


def counted_prefix(conversation: Conversation, profile: Profile) -> dict[str, Any]:
    """What `prompt_counts.read_count` last found with this model."""
    measured = conversation.correction
    return dict(measured.get("prefix", {})) if measured.get("model") == profile.model else {}


def with_room_to_reason(request: Request, built: Built, profile: Profile) -> Request:
    """Lends a model that reasons half of the window that the prompt leaves free, unless a limit was set."""
    reasons = REASONS in profile.quirks or profile.reasoning_effort or request.sampling.reasoning_effort
    reserve = built.budget.output_reserve
    if not reasons or profile.max_output_tokens or request.max_output_tokens != reserve:
        return request
    free = max(built.budget.input_limit - built.tokens, 0)
    return replace(request, max_output_tokens=max(reserve, min(reserve + free // 2, LARGEST_DEFAULT_OUTPUT)))


def correct_estimate(
    conversation: Conversation,
    profile: Profile,
    request: Request,
    prompt_tokens: int,
    prefix: dict[str, Any] | None = None,
) -> None:
    """Stores how the provider's count compared with the estimate."""
    correction = Correction.measured(
        estimated=estimate_request(request),
        reported=prompt_tokens,
        through_seq=max(message.seq for message in request.messages),
    )
    conversation.correction = {"model": profile.model, **asdict(correction), "prefix": prefix or {}}
    prepared.save(conversation, "correction")


def learn_from_overflow(
    conversation: Conversation, profile: Profile, refused: Request, error: ContextOverflow
) -> None:
    """Stores the provider's real window, and by how much at least the estimate fell short."""
    if error.limit:
        remember_window(profile, error.limit)
    budget, estimated = budget_of(conversation, profile), estimate_request(refused)
    counted = error.prompt_tokens or (error.limit or 0) - (refused.max_output_tokens or 0)
    # Beyond three times the estimate no tokenizer explains the count, and believing it would starve turns.
    if budget.count(estimated) < counted <= estimated * 3:
        correct_estimate(conversation, profile, refused, counted)


def assume_window(profile: Profile, window: int) -> None:
    """Lowers the window of this copy of the profile: a guess is stored once a request has borne it out."""
    window = max(window, SMALLEST_WINDOW)
    if window < (profile.observed_window or profile.context_window):
        profile.observed_window = window


def remember_window(profile: Profile, window: int) -> None:
    """Stores a window that is smaller than the profile's."""
    assume_window(profile, window)
    window = max(window, SMALLEST_WINDOW)
    same_endpoint = Profile.objects.filter(pk=profile.pk, base_url=profile.base_url, model=profile.model)
    larger = same_endpoint.filter(context_window__gt=window).exclude(observed_window__lte=window)
    larger.update(observed_window=window)


def follow_served_window(profile: Profile, served: int) -> None:
    """Stores the window that the model's server reports, also when its operator has raised it."""
    observed = max(served, SMALLEST_WINDOW) if served < profile.context_window else None
    if observed != profile.observed_window:
        profile.observed_window = observed
        same_endpoint = Profile.objects.filter(pk=profile.pk, base_url=profile.base_url, model=profile.model)
        same_endpoint.update(observed_window=observed)
