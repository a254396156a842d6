"""The history that a client sent, in no protocol's words, and the digests by which it is recognised."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from chat.core.injected import holds_project_instructions, split_injected
from chat.core.messages import Message
from chat.tools.arguments import parse_arguments
from chat.turns.gateway.client_files import ClientFile
from profiles.tenants.errors import invalid


@dataclass(frozen=True)
class ClientMessage:
    message: Message
    files: tuple[ClientFile, ...] = ()

    @property
    def role(self) -> str:
        return self.message.role

    @cached_property
    def digest(self) -> str:
        calls = ((call.name, call.arguments) for call in self.message.tool_calls)
        return message_digest(self.role, self.message.content, calls, [file.name for file in self.files])


def message_digest(
    role: str, text: str, calls: Iterable[tuple[str, str]] = (), files: Sequence[str] = ()
) -> str:
    """Digests one message; empty if it says nothing.

    Clients trim an answer, write its arguments again, renumber its calls and inject notes that change, so
    none of that counts.
    """
    text = " ".join(text.split()) if role == "assistant" else split_injected(text)[0].strip()
    called = [(name, parse_arguments(arguments) or {}) for name, arguments in calls]
    if not (text or called or files or role == "tool"):
        return ""
    return _digest(json.dumps([role, text, called, list(files)], sort_keys=True))


def extend(history_digest: str, digest: str) -> str:
    """Digests a history with one more message."""
    return _digest(history_digest + digest) if digest else history_digest


def split_system(messages: Sequence[ClientMessage]) -> tuple[str, list[ClientMessage]]:
    """Returns the system prompt, and the other messages that hold anything."""
    system = "\n\n".join(each.message.content for each in messages if each.role == "system")
    return system, [each for each in messages if each.role != "system" and not _is_empty(each)]


def split_agent_context(messages: Sequence[ClientMessage]) -> tuple[str, list[ClientMessage]]:
    """Returns what an agent injected for the whole task, and the history without it.

    That is all before the first answer, and the project's instructions, which come later after a summary.
    """
    context: list[str] = []
    history, opening = [], True
    for each in messages:
        opening = opening and each.role == "user"
        rest, blocks = split_injected(each.message.content) if each.role == "user" else ("", [])
        if lasting := [block for block in blocks if opening or holds_project_instructions(block)]:
            context += lasting
            passing = [] if opening else [block for block in blocks if not holds_project_instructions(block)]
            each = ClientMessage(
                replace(each.message, content="\n".join([*passing, rest]).strip()), each.files
            )
        history.append(each)
    return "\n\n".join(dict.fromkeys(context)), [each for each in history if not _is_empty(each)]


def check_results(messages: Sequence[ClientMessage]) -> None:
    """Refuses a result that answers no call, since it could never be sent to a model."""
    waiting: Counter[str] = Counter()
    for each in messages:
        if each.role != "tool":
            waiting = Counter(call.id for call in each.message.tool_calls)
            continue
        waiting[id := each.message.tool_call_id] -= 1
        if waiting[id] < 0:
            problem = f"The tool result {id[:100]!r} answers no call of the assistant message before it."
            raise invalid("messages", problem)


def _is_empty(each: ClientMessage) -> bool:
    return not (each.message.content.strip() or each.message.tool_calls or each.files or each.role == "tool")


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
