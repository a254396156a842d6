"""Puts any history into the order that providers insist on.

The ledger keeps what happened, including stopped answers, calls that never got a result and two
user messages in a row. Only the request is tidied.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from chat.core.messages import Message

OPENING = "(The conversation goes on from here.)"
NO_ANSWER = "(No answer was given.)"
NO_OUTPUT = "(The tool returned nothing.)"
NO_RESULT = "(No result was recorded for this call. It may or may not have run.)"
CONTINUE = "Continue exactly where you stopped. Do not repeat what you have already written."


def arrange(system: str, messages: Sequence[Message]) -> tuple[Message, ...]:
    """One system message, then user and assistant in turn, with every call followed by its result.

    The result never ends with an assistant message: one that does is asked to continue.
    """
    instructions = [system, *(message.content for message in messages if message.role == "system")]
    text = "\n\n".join(part for part in instructions if part.strip())
    arranged = [Message("system", text)] if text else []
    for message in tidy(messages):
        last = arranged[-1].role if arranged else "system"
        if message.role == last != "tool":
            arranged[-1] = _merged(arranged[-1], message)
            continue
        if (last, message.role) == ("system", "assistant"):
            arranged.append(Message("user", OPENING))
        elif (last, message.role) == ("tool", "user"):
            arranged.append(Message("assistant", NO_ANSWER))
        arranged.append(message)
    if arranged and arranged[-1].role == "assistant":
        arranged.append(Message("user", CONTINUE))
    return tuple(arranged)


def tidy(messages: Sequence[Message]) -> list[Message]:
    """Drops empty and system messages, and answers every call. Nothing is merged or bridged."""
    return list(_paired([message for message in messages if _is_sent(message)]))


def split_turns(messages: Iterable[Message]) -> Iterator[list[Message]]:
    """A turn is a user's message and all that follows it, so a cut between turns splits no tool exchange."""
    turn: list[Message] = []
    for message in messages:
        if turn and message.role == "user" and _is_sent(message):
            yield turn
            turn = []
        turn.append(message)
    if turn:
        yield turn


def is_answered(turn: Sequence[Message]) -> bool:
    """Whether the turn ends with a finished answer."""
    return bool(turn) and turn[-1].role == "assistant" and not (turn[-1].tool_calls or turn[-1].partial)


def exchange_of(turn: Sequence[Message]) -> list[Message]:
    """A turn's question and its last words of answer, without the steps between, or any image."""
    asked = [message for message in turn[:1] if message.role == "user"]
    said = [message for message in turn if message.role == "assistant" and not _blank(message.content)]
    return [
        replace(message, tool_calls=(), images=(), reasoning="", extra={}, tokens=0)
        for message in asked + said[-1:]
    ]


def _is_sent(message: Message) -> bool:
    if message.role == "system":
        return False
    return message.role == "tool" or bool(message.tool_calls) or not _blank(message.content)


def _blank(text: str) -> bool:
    return not text or text.isspace()


def _paired(messages: Sequence[Message]) -> Iterator[Message]:
    """Gives every call exactly one result, in the order of the calls, and leaves other results out."""
    for index, message in enumerate(messages):
        if message.role == "tool":
            continue
        yield message
        if not message.tool_calls:
            continue
        end = index + 1
        while end < len(messages) and messages[end].role == "tool":
            end += 1
        results = list(messages[index + 1 : end])
        for call in message.tool_calls:
            # Providers repeat ids, so each result is used once, by the first call that it fits.
            found = next((i for i, result in enumerate(results) if result.tool_call_id == call.id), None)
            if found is None:
                yield Message("tool", NO_RESULT, tool_call_id=call.id)
                continue
            result = results.pop(found)
            yield replace(result, content=NO_OUTPUT, tokens=0) if _blank(result.content) else result


def _merged(earlier: Message, later: Message) -> Message:
    """The later one keeps its calls and provider-only fields; the earlier one has no calls."""
    content = "\n\n".join(text for text in (earlier.content, later.content) if not _blank(text))
    return replace(later, content=content, tokens=0, images=earlier.images + later.images)
