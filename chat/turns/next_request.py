"""The request of a turn's next step, built from a snapshot with no lock held."""

from dataclasses import dataclass, replace

from chat import runtime
from chat.context import admission, budgets, compaction, overview, recall, snapshot
from chat.context.client_request import ClientRequest
from chat.context.tool_pictures import with_pictures
from chat.core.budget import TooLarge
from chat.core.request import Built, add_recall
from chat.provider import ProviderError
from chat.turns.live_turn import LiveTurn
from chat.turns.overflows import Overflows
from chat.usage.allowance import require_allowance

SERVER_UNAVAILABLE = "A tool server of this chat is no longer shared with you, so its tools were not offered."


@dataclass(frozen=True)
class NextRequest:
    review: compaction.Review
    built: Built | None
    """Ready to send. None if the provider has refused a request, and there is none smaller."""
    notices: list[overview.Notice]


def build(live: LiveTurn, overflows: Overflows) -> NextRequest:
    """Raises `Refusal` if a quota is used up, and `ProviderError` if the last message cannot fit."""
    conversation, profile = live.conversation, live.profile
    warning = require_allowance(conversation.acting_id).message
    try:
        review = compaction.review(conversation, profile)
    except TooLarge as error:
        budget = budgets.budget_of(conversation, profile)
        refusal = admission.too_large(error, conversation, snapshot.pins_of(conversation), budget)
        raise ProviderError("context_overflow", refusal.message) from None
    notices = [overview.notice("quota_warning", warning)] if warning and not live.turn.steps else []
    # A writer was told as the turn started.
    if live.lacks_servers and conversation.acts_for_owner and not live.turn.steps:
        notices.append(overview.notice("tool_server_unavailable", SERVER_UNAVAILABLE))
    return _finish(live, overflows, review, notices)


async def with_recall(live: LiveTurn, overflows: Overflows, asked: NextRequest) -> NextRequest:
    """Runs recall if it has not run for this turn, and adds what it found."""
    if live.recalled is not None:
        return asked
    conversation, review = live.conversation, asked.review
    if live.turn.steps:
        found = await runtime.unlocked(recall.again, conversation, live.turn, review.built)
    else:
        finding = recall.find(conversation, review.state.context, review.built, await live.asker_id())
        found = await runtime.unless(live.running.stop, finding) or recall.Recalled()
    live.recalled = found
    if not (found.records or found.incomplete):
        return asked
    notices = [*asked.notices, *[recall.INCOMPLETE] * found.incomplete]
    asked = await runtime.unlocked(_finish, live, overflows, review, notices)
    # Later steps send the ones that fitted, under the same numbers.
    live.recalled = recall.Recalled(asked.built.recalled if asked.built else ())
    return asked


def _finish(
    live: LiveTurn, overflows: Overflows, review: compaction.Review, notices: list[overview.Notice]
) -> NextRequest:
    conversation = live.conversation
    built = overflows.smaller(
        review.state, add_recall(review.built, live.recalled.records if live.recalled else ())
    )
    if built is None:
        return NextRequest(review, None, [])
    notices += [notice for notice in overview.notices_of(review.state, built) if notice not in notices]
    client = ClientRequest.of(conversation)
    request = with_pictures(conversation, client.applied_to(built) if client else built.request)
    if conversation.reasoning_effort and not request.sampling.reasoning_effort:
        request = replace(
            request, sampling=replace(request.sampling, reasoning_effort=conversation.reasoning_effort)
        )
    if not (client or overflows.happened):
        request = budgets.with_room_to_reason(request, built, live.profile)
    return NextRequest(review, replace(built, request=request), notices)
