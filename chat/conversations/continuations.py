"""An answer and what Continue added to it, as one. The portal does the same in `chat/grouping.ts`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from chat.conversations import tree
from chat.models import Message


def continues(before: Message, message: Message) -> bool:
    """Whether a message goes on with the answer before it."""
    both_answers = before.role == message.role == Message.Role.ASSISTANT
    return both_answers and message.turn_id is not None and not before.tool_calls


def grouped(path: Iterable[Message]) -> Iterator[list[Message]]:
    """Gives each message of a path with its continuations."""
    group: list[Message] = []
    for message in path:
        if group and not continues(group[-1], message):
            yield group
            group = []
        group.append(message)
    if group:
        yield group


def whole_text(parts: Sequence[Message]) -> str:
    text = ""
    for part in parts:
        in_code = len(re.findall(r"(?m)^[ \t]*```", text)) % 2
        # A model that goes on inside a code block often opens the block again first.
        text += re.sub(r"\A\s*```\w+\n", "", part.content) if in_code else part.content
    return text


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
