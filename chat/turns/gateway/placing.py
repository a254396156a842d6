"""Given a match: whether the client's new messages may go there, which they are, and in what order."""

from collections.abc import Sequence
from itertools import chain, takewhile

from chat.conversations import tree
from chat.models import Conversation, Message
from chat.turns.gateway import marks
from chat.turns.gateway.client_history import ClientMessage, check_results
from chat.turns.gateway.matching import Match, is_shared


def may_go_on(conversation: Conversation, history: Sequence[ClientMessage], match: Match) -> bool:
    """A shared chat is only ever continued from its head, by a history that is plainly its own."""
    if not is_shared(conversation.id):
        return True
    if not match.conclusive and (match.length < len(history) or match.unseen):
        return False
    return conversation.head_id == message_at(match).id


def to_store(history: Sequence[ClientMessage], match: Match | None) -> list[int]:
    """Lists the places of the messages that the ledger lacks, in the order in which to store them."""
    check_results(history[_last_step(history, match) :] if match else history)
    if match is None:
        return list(range(len(history)))
    new = range(match.length, len(history))
    # Nothing may come between a call and its results.
    results = list(takewhile(lambda at: history[at].role == "tool", new))
    unseen = [at for at in match.unseen if not history[at].message.tool_calls]
    return [*results, *unseen, *new[len(results) :]]


def stored_call_ids(history: Sequence[ClientMessage], match: Match) -> dict[str, str]:
    """Maps the client's call ids to the ledger's, for results that answer a stored step."""
    if not (theirs := history[_last_step(history, match)].message.tool_calls):
        return {}
    earlier = chain.from_iterable(tree.ancestry(message_at(match), batch=20))
    ours = marks.calls_for_client(next(row for row in earlier if row.role != Message.Role.TOOL))
    return {call.id: stored["id"] for call, stored in zip(theirs, ours, strict=False)}


def message_at(match: Match) -> Message:
    return Message.objects.get(conversation_id=match.conversation_id, seq=match.seq)


def _last_step(history: Sequence[ClientMessage], match: Match) -> int:
    """The place of the last matched message that is no tool result."""
    return next((at for at in reversed(range(match.length)) if history[at].role != "tool"), 0)
