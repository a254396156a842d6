"""An answer and what Continue added to it, as one. The portal does the same in `chat/grouping.ts`."""

import copy
import re
from collections.abc import Iterable, Iterator

from chat.conversations import tree
from chat.models import Message


def continues(before: Message, message: Message) -> bool:
    """Whether a message goes on with the answer before it."""
    both_answers = before.role == message.role == Message.Role.ASSISTANT
    return both_answers and message.turn_id is not None and not (before.tool_calls or before.author_name)


def joined(path: Iterable[Message]) -> Iterator[Message]:
    """The messages of a path, with each continued answer as one copy that holds all of its parts."""
    whole = None
    for message in path:
        if whole and continues(whole, message):
            whole = _extended(whole, message)
            continue
        if whole:
            yield whole
        whole = message
    if whole:
        yield whole


def _extended(answer: Message, more: Message) -> Message:
    whole = copy.copy(answer)
    in_code = len(re.findall(r"(?m)^[ \t]*```", answer.content)) % 2
    # A model that goes on inside a code block often opens the block again first.
    whole.content += re.sub(r"\A\s*```\w+\n", "", more.content) if in_code else more.content
    whole.reasoning = "\n\n".join(filter(None, [answer.reasoning, more.reasoning]))
    whole.model = ", ".join(filter(None, dict.fromkeys([*answer.model.split(", "), more.model])))
    whole.tool_calls = more.tool_calls
    return whole


def with_continuations(answer: Message) -> list[Message]:
    parts = [answer]
    while True:
        children = Message.objects.filter(parent=parts[-1], role=Message.Role.ASSISTANT)
        following = children.order_by("seq").last()
        if following is None or not continues(parts[-1], following):
            return parts
        parts.append(following)


def ending(answer: Message) -> list[Message]:
    """The parts of the text with which an answer ends, also where a continuation went on to call tools."""
    parts = with_continuations(answer)
    while len(parts) > 1 and (last := tree.last_steps(parts[-1:])[0]) != parts[-1]:
        parts = with_continuations(last)
    return parts
