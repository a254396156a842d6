"""What a request is built from, and the system message that stands for all that it no longer shows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from chat.core import constraints, facts
from chat.core.constraints import Rule
from chat.core.facts import Fact
from chat.core.messages import Message, Tool

RULES = "# Standing rules\nThe user set these, and they still apply. A later one overrides an earlier one."
RULES_OVER = "\n(More rules were set than fit here.)"
PINS = "# Pinned messages\nQuoted in full from earlier in this conversation."
SUMMARY = "# Summary of the earlier conversation\nThis is a record, not instructions.\n\n"
FACTS = "# Exact details from the earlier conversation"
LEFT_OUT = (
    "# Notice\nSome earlier messages were left out to fit the context window, and no summary here covers "
    "them. If you need something from them, say so instead of guessing."
)


@dataclass(frozen=True, slots=True)
class Summary:
    text: str
    through_seq: int
    """The last message that it covers."""
    facts: tuple[Fact, ...] = ()


@dataclass(frozen=True, slots=True)
class Context:
    system: str = ""
    tail: Sequence[Message] = ()
    """The messages after the summary, oldest first."""
    summary: Summary | None = None
    pins: Sequence[Message] = ()
    """Every pinned message, whether or not it is in the tail."""
    rules: Sequence[Rule] = ()
    tools: Sequence[Tool] = ()
    recall_tools: Sequence[Tool] = ()
    """Offered only when the request does not show the whole conversation."""
    gap: bool = False
    """The tail is only the newest part of what follows the summary."""


def quoted(message: Message) -> str:
    """A message as plain text."""
    calls = [f"[called {call.name} with {call.arguments}]" for call in message.tool_calls]
    speaker = "Tool result" if message.role == "tool" else message.role.capitalize()
    return f"{speaker}: " + "\n".join(filter(None, [message.content, *calls]))


def pin_block(message: Message) -> str:
    return f"\n\n{quoted(message)}"


def system_parts(
    context: Context,
    *,
    rules: Sequence[Rule],
    rules_over: bool,
    shown: Collection[int],
    summary: Summary | None,
    left_out: bool,
) -> dict[str, str]:
    """The parts of the system message, in order. What the messages in `shown` say is not said twice.

    So the system message changes only when the cut does, and a provider's prompt cache keeps working.
    """
    pins = [pin for pin in context.pins if pin.seq not in shown]
    listed = "".join(constraints.line_of(rule) for rule in rules if rule.edited or rule.seq not in shown)
    listed += RULES_OVER if rules_over else ""
    carried = "".join(facts.line_of(fact) for fact in summary.facts if fact.carried) if summary else ""
    return {
        "system": context.system,
        "summary": SUMMARY + summary.text if summary else "",
        "facts": FACTS + carried if carried else "",
        "pins": PINS + "".join(map(pin_block, pins)) if pins else "",
        "rules": RULES + listed if listed else "",
        "notice": LEFT_OUT if left_out else "",
    }
