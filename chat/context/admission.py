"""Refuses, with the sizes, what could not reach the model whole."""

from collections.abc import Sequence

from chat.context import snapshot
from chat.context.budgets import budget_of
from chat.context.offering import offering
from chat.context.personal_rules import with_personal
from chat.conversations import ledger
from chat.core.budget import Budget, TooLarge
from chat.core.memory import Context
from chat.core.request import check_turn, to_unpin, verbatim_limit, verbatim_size
from chat.files.for_model import with_files
from chat.models import Conversation, Message
from chat.projects.instructions import instructions_of
from profiles.models import Profile
from profiles.tenants.errors import Refusal


def admit_message(conversation: Conversation, profile: Profile | None, message: Message) -> None:
    """Refuses a user's message that could not reach the model whole. Call it with no lock held."""
    ledger.check_size(message.content, what="message", code="turn_too_large")
    budget = budget_of(conversation, profile)
    pins = snapshot.pins_of(conversation) if conversation.head_id else []
    rules = snapshot.rules_of(conversation)
    offered = offering(conversation, profile, budget)
    context = Context(
        system=offered.system(instructions_of(conversation)),
        tools=offered.tools,
        pins=[ledger.to_core(pin) for pin in pins],
        rules=with_personal(conversation, [snapshot.core_rule(rule) for rule in rules]),
        recall_tools=offered.recall,
    )
    try:
        check_turn(with_files(conversation, [message], profile, budget)[0], context, budget)
    except TooLarge as error:
        raise too_large(error, conversation, pins, budget) from None


def too_large(
    error: TooLarge, conversation: Conversation, pins: Sequence[Message], budget: Budget
) -> Refusal:
    """Pins that outgrew their share, when the window was lowered under them, are the likelier cause."""
    return _verbatim_refusal(instructions_of(conversation), pins, budget) or Refusal(
        "turn_too_large",
        f"{error} Shorten it, send it in parts, or choose a model with a larger window.",
        status=413,
        extra={"size": error.tokens, "limit": error.limit, "unit": "tokens"},
    )


def admit_verbatim(conversation: Conversation, pins: Sequence[Message]) -> None:
    budget = budget_of(conversation, snapshot.current_profile(conversation))
    if refusal := _verbatim_refusal(instructions_of(conversation), pins, budget):
        raise refusal


def admit_pin(conversation: Conversation, message: Message) -> None:
    limit = verbatim_limit(budget_of(conversation, snapshot.current_profile(conversation)))
    taken = verbatim_size(instructions_of(conversation), map(ledger.to_core, snapshot.pins_of(conversation)))
    size, room = verbatim_size("", [ledger.to_core(message)]), max(limit - taken, 0)
    if size > room:
        raise Refusal(
            "pin_too_large",
            f"This message is about {size:,} tokens. Pins and the system prompt may take {limit:,}, "
            f"of which {room:,} are free.",
            status=413,
            extra={"size": size, "limit": room, "unit": "tokens"},
        )


def _verbatim_refusal(system_prompt: str, pins: Sequence[Message], budget: Budget) -> Refusal | None:
    limit, window = verbatim_limit(budget), f"a window of {budget.context_window:,} tokens"
    if (size := verbatim_size(system_prompt, [])) > limit:
        return Refusal(
            "system_prompt_too_large",
            f"The system prompt is about {size:,} tokens, and in {window} it may take {limit:,}.",
            status=413,
            extra={"size": size, "limit": limit, "unit": "tokens"},
        )
    quoted = [ledger.to_core(pin) for pin in pins]
    if not (chosen := to_unpin(system_prompt, quoted, budget)):
        return None
    size, ids = verbatim_size(system_prompt, quoted), {pin.seq: str(pin.id) for pin in pins}
    names = ", ".join(f"message {pin.seq} (“{' '.join(pin.content[:40].split())}”)" for pin in chosen)
    return Refusal(
        "pins_too_large",
        f"The pins and the system prompt are about {size:,} tokens, and in {window} they may take {limit:,}. "
        f"Unpin {names}.",
        status=413,
        extra={"size": size, "limit": limit, "unit": "tokens", "unpin": [ids[pin.seq] for pin in chosen]},
    )
