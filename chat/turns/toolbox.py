"""A step's calls: recording them, and running those of the built-in tools. The conversation is locked."""

import json
from typing import Any

from chat.context import budgets, recall
from chat.core.budget import RESULT_SHARE, Budget
from chat.core.messages import ToolCall
from chat.models import Conversation, Message, ToolRun
from chat.tools import offering, results, runs, sending
from chat.tools.arguments import parse_arguments
from profiles.models import Profile

LONGEST_DESCRIPTION = 300


def record_calls(
    conversation: Conversation, profile: Profile, step: Message, calls: tuple[ToolCall, ...]
) -> None:
    """The model's mistakes come back as results, so that it can do better."""
    offered = offering.offering(conversation, profile, budgets.budget_of(conversation, profile))
    built_in = {*(recall.READERS if profile.tools else ()), *([offering.FIND] if offered.callable else ())}
    for position, call in enumerate(calls):
        run = runs.new_run(
            conversation,
            turn_id=step.turn_id,
            message_id=step.id,
            position=position,
            name=call.name[:200],
            arguments=call.arguments,
        )
        entry, arguments = offered.callable.get(call.name), parse_arguments(call.arguments)
        if entry is None and call.name not in built_in:
            hint = f" Look for one with {offering.FIND}." if offered.on_demand else ""
            runs.settle(
                run, results.error(f"Error: there is no tool named {json.dumps(call.name[:100])}.{hint}")
            )
        elif arguments is None:
            runs.settle(
                run, results.error("Error: the arguments were invalid. Call it again with one JSON object.")
            )
        elif entry:
            sending.aim_or_refuse(conversation, run, entry, arguments)
        runs.record(conversation, run)
    if offered.on_demand:
        offering.load(conversation, [call.name for call in calls if call.name in offered.callable])


def run_built_in(conversation: Conversation, profile: Profile, run: ToolRun) -> None:
    """They touch only the database, so the call and its result are one transaction."""
    runs.start(conversation, run)
    arguments, budget = parse_arguments(run.arguments) or {}, budgets.budget_of(conversation, profile)
    if run.name == offering.FIND:
        text = _find(conversation, profile, budget, arguments)
    else:
        text = recall.READERS[run.name](conversation, arguments, budget.share(RESULT_SHARE))
    runs.settle(run, results.error(text) if text.startswith("Error:") else results.text(text))


def _find(conversation: Conversation, profile: Profile, budget: Budget, arguments: dict[str, Any]) -> str:
    query = arguments.get("query")
    query = " ".join(map(str, query)) if isinstance(query, list) else query
    if not isinstance(query, str) or not query.strip():
        return 'Error: "query" must be the names of tools, or words that describe one.'
    found = offering.search(offering.offering(conversation, profile, budget).callable, query)
    if not found:
        return "No tool matches. Try other words, or an exact name."
    offering.load(conversation, [entry.alias for entry in found])
    loaded = {tool.name for tool in offering.offering(conversation, profile, budget).tools}
    lines = ["You can now call these tools:"]
    for entry in found:
        lines.append(f"- {entry.alias}: {' '.join(entry.description.split())[:LONGEST_DESCRIPTION]}")
        if entry.alias not in loaded:
            schema = json.dumps(entry.for_model().parameters, ensure_ascii=False)
            lines.append(f"  There is no room to list it among your tools. Call it by name, with: {schema}")
    return "\n".join(lines)
