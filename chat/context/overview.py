"""What fills a conversation's window, and what the user should know about it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from chat.calls import endpoint_of, profile_for
from chat.context import admission, personal_rules, snapshot
from chat.context.recall import preview
from chat.context.snapshot import Snapshot
from chat.context.tool_pictures import with_pictures
from chat.conversations import ledger
from chat.core.budget import COMMIT_AT, COMPACT_AT, PREPARE_AT, TooLarge
from chat.core.constraints import standing
from chat.core.memory import Context
from chat.core.request import Built, add_recall, build, verbatim_size
from chat.models import Conversation, Summary
from chat.provider import encode

Notice = dict[str, str]

NO_TOOLS: Notice = {
    "code": "tools_unsupported",
    "message": "This model's endpoint refused tools, so it answered without them. "
    "It cannot use tool servers, or look up messages that were compacted.",
}


def built_or_refused(conversation: Conversation, state: Snapshot) -> Built:
    try:
        return build(state.context, state.budget)
    except TooLarge as error:
        raise admission.too_large(error, conversation, state.pins, state.budget) from None


def next_request(conversation: Conversation, *, recall: bool = True) -> dict[str, Any]:
    """The Chat Completions body of the next model call."""
    profile = profile_for(conversation.owner_id, conversation.profile_id)
    state = snapshot.read_snapshot(conversation, profile)
    if not recall:
        state = replace(state, context=replace(state.context, recall_tools=()))
    endpoint = replace(endpoint_of(profile, with_key=False), protocol="chat")
    built = built_or_refused(conversation, state)
    built = add_recall(built, preview(conversation, state.context, built))
    return encode(with_pictures(conversation, built.request), endpoint)


def notices_of(state: Snapshot, built: Built) -> Iterator[Notice]:
    yield from state.notices
    if built.summary_left_out:
        yield notice("summary_left_out", "The summary was left out to make room. Rules and pins were kept.")
    if built.left_out:
        yield notice(
            "messages_left_out",
            "Some older messages were left out to fit the window, and no summary covers them. "
            "Rules and pins were kept, and every message is still stored.",
        )
    if built.rules_left_out or len(state.rules) >= 2 * snapshot.RULES_READ:
        yield notice(
            "constraints_left_out",
            "The rules have outgrown their share of the window, so some were left out. "
            "Drop or shorten the ones that you no longer need.",
        )


def notice(code: str, message: str) -> Notice:
    return {"code": code, "message": message}


def describe(conversation: Conversation) -> dict[str, Any]:
    state = snapshot.read_snapshot(conversation, snapshot.current_profile(conversation))
    budget = state.budget
    rows = {rule.number: rule for rule in state.rules}
    return {
        "context_window": budget.context_window,
        "output_reserve": budget.output_reserve,
        "safety_reserve": budget.safety_reserve,
        "input_limit": budget.input_limit,
        "thresholds": {"prepare": PREPARE_AT, "commit": COMMIT_AT, "compact": COMPACT_AT},
        "correction": budget.correction.ratio,
        "summary": state.summary.text if state.summary else None,
        "summary_id": state.summary.id if state.summary else None,
        "summary_through_seq": state.summary.through_seq if state.summary else None,
        "last_compaction": Summary.objects.filter(conversation=conversation).order_by("-created_at").first(),
        "constraints": [rows[rule.number] for rule in standing(state.context.rules) if rule.number in rows],
        "personal_rules": personal_rules.of(conversation.owner_id),
        "pins": [
            {"id": pin.id, "seq": pin.seq, "tokens": verbatim_size("", [ledger.to_core(pin)])}
            for pin in state.pins
        ],
        **_measures(conversation, state),
    }


def _measures(conversation: Conversation, state: Snapshot) -> dict[str, Any]:
    try:
        built = build(state.context, state.budget)
        notices = list(notices_of(state, built))
    except TooLarge as error:
        # No request can be built, so the meter is full and the notice says what to do.
        refusal = admission.too_large(error, conversation, state.pins, state.budget)
        built, notices = build(Context(gap=True), state.budget), [notice(refusal.code, refusal.message)]
    left_out = {rule.number for rule in built.rules_left_out}
    return {
        "estimated_tokens": built.demand,
        "pressure": built.pressure,
        "level": built.level,
        "parts": built.parts,
        "first_seq": built.first_seq or None,
        "constraints_left_out": [rule.id for rule in state.rules if rule.number in left_out],
        "notices": notices,
    }
