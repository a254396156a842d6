"""Plays a conversation through real compaction, with a summariser that forgets everything."""

from collections.abc import Iterator

from chat.core.conversation import Conversation
from chat.core.messages import Message
from chat.core.sections import NAMES

WINDOW = 8192
# The gates want a summary to say something, so this has a goal.
FORGETFUL = "\n\n".join(f"## {name}\n{'None.' if at else 'Keep helping.'}" for at, name in enumerate(NAMES))
QUESTION = "What else is there to know about it?"
ANSWER = "There is a good deal more to say, and most of it is of no lasting interest. " * 30


def take_turn(conversation: Conversation, text: str, *, pinned: bool = False, answer: str = ANSWER) -> None:
    conversation.append(Message("user", text, pinned=pinned))
    if conversation.build().should_prepare:
        outcome = conversation.compact(lambda request: FORGETFUL)
        if outcome and not outcome.summary:
            raise RuntimeError("The gates rejected the forgetful summary, so nothing would be forgotten.")
    conversation.append(Message("assistant", answer))


def compact(conversation: Conversation, times: int, prompts: Iterator[str]) -> None:
    """Talks on until all that was said so far lies under `times` summaries."""
    said = len(conversation.messages)
    for _ in range(100 * (times + 1)):
        if sum(summary.through_seq >= said for summary in conversation.summaries) >= times:
            return
        take_turn(conversation, next(prompts), answer=2 * ANSWER)
    raise RuntimeError(f"The conversation was not compacted {times} times.")


def next_request(conversation: Conversation) -> str:
    """All the text that the model gets with one more question."""
    conversation.append(Message("user", QUESTION))
    request = conversation.build().request
    conversation.append(Message("assistant", ANSWER))
    return "\n".join(message.content for message in request.messages)
