"""A step's calls: recording them, and running those of the built-in tools. The conversation is locked."""

import json
from typing import Any

from chat.context import budgets, file_tool, history_tools, offering
from chat.core.budget import RESULT_SHARE, Budget
from chat.core.messages import ToolCall
from chat.models import Conversation, Message, ToolRun
from chat.sessions import agent_tools
from chat.sessions.services import attach
from chat.stream import events
from chat.tools import results, runs, sending
from chat.tools.arguments import parse_arguments
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

LONGEST_DESCRIPTION = 300


def record_calls(
    conversation: Conversation, profile: Profile, step: Message, calls: tuple[ToolCall, ...]
) -> None:
    """The model's mistakes come back as results, so that it can do better."""
    offered = offering.offering(conversation, profile, budgets.budget_of(conversation, profile))
    for position, call in enumerate(calls):
        if call.name in offered.client:
            continue
        run = runs.new_run(
            conversation,
            turn_id=step.turn_id,
            message_id=step.id,
            position=position,
            name=call.name[:200],
            arguments=call.arguments,
        )
        entry, arguments = offered.callable.get(call.name), parse_arguments(call.arguments)
        if entry is None and call.name not in offered.built_in:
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
    elif run.name in agent_tools.TOOLS:
        text = _for_sessions(conversation, run, arguments)
    else:
        read = file_tool.read if run.name == file_tool.TOOL.name else history_tools.READERS[run.name]
        text = read(conversation, arguments, budget.share(RESULT_SHARE))
    runs.settle(run, results.error(text) if text.startswith("Error:") else results.text(text))


def _for_sessions(conversation: Conversation, run: ToolRun, arguments: dict[str, Any]) -> str:
    """A conversation that has no session is attached to the first one that its model starts."""
    actor = Actor(conversation.owner)
    if run.name != "session_start" and conversation.session_id and not arguments.get("session_id"):
        arguments = arguments | {"session_id": conversation.session_id}
    try:
        answer = agent_tools.call(actor=actor, name=run.name, arguments=arguments)
    except Refusal as refusal:
        return f"Error: {refusal.message}"
    if run.name == "session_start" and not conversation.session_id:
        conversation.session_id = answer["session_id"]
        conversation.save(update_fields=["session_id"])
        attach(actor=actor, conversation=conversation)
        events.emit(conversation, "conversation.updated", conversation)
    return json.dumps(answer, ensure_ascii=False)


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
