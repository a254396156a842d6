"""The request of a turn's next step, built from a snapshot with no lock held."""

from dataclasses import dataclass, replace

from chat.context import admission, budgets, compaction, overview, snapshot
from chat.context.client_request import ClientRequest
from chat.context.tool_pictures import with_pictures
from chat.core.budget import TooLarge
from chat.core.request import Built
from chat.provider import ProviderError
from chat.turns.live_turn import LiveTurn
from chat.turns.overflows import Overflows
from chat.usage.allowance import require_allowance


@dataclass(frozen=True)
class NextRequest:
    review: compaction.Review
    built: Built | None
    """Ready to send. None if the provider has refused a request, and there is none smaller."""
    notices: list[overview.Notice]


def build(live: LiveTurn, overflows: Overflows) -> NextRequest:
    """Raises `Refusal` if a quota is used up, and `ProviderError` if the last message cannot fit."""
    conversation, profile = live.conversation, live.profile
    warning = require_allowance(conversation.owner_id).message
    try:
        review = compaction.review(conversation, profile)
    except TooLarge as error:
        budget = budgets.budget_of(conversation, profile)
        refusal = admission.too_large(error, conversation, snapshot.pins_of(conversation), budget)
        raise ProviderError("context_overflow", refusal.message) from None
    built = overflows.smaller(review.state, review.built)
    if built is None:
        return NextRequest(review, None, [])
    notices = [overview.notice("quota_warning", warning)] if warning and not live.turn.steps else []
    notices += overview.notices_of(review.state, built)
    client = ClientRequest.of(conversation)
    request = with_pictures(conversation, client.applied_to(built) if client else built.request)
    if conversation.reasoning_effort and not request.sampling.reasoning_effort:
        request = replace(
            request, sampling=replace(request.sampling, reasoning_effort=conversation.reasoning_effort)
        )
    if not (client or overflows.happened):
        request = budgets.with_room_to_reason(request, built, profile)
    return NextRequest(review, replace(built, request=request), notices)
