"""A step's tool calls: checking and recording them, and running those of the built-in tools."""

import copy
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from chat.context import budgets, file_tool, history_tools, offering, table_tool
from chat.context.client_request import ClientRequest
from chat.conversations import ledger, readers
from chat.core.budget import RESULT_SHARE, Budget
from chat.core.messages import ToolCall
from chat.index import writer
from chat.models import Conversation, Message, ToolRun, Turn
from chat.sessions import agent_tools
from chat.sessions.issued import session_in
from chat.sessions.services import attach
from chat.stream import events
from chat.tools import results, runs, sending
from chat.tools.arguments import parse_arguments
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

LONGEST_DESCRIPTION = 300
READERS = {
    file_tool.TOOL.name: file_tool.read,
    table_tool.TOOL.name: table_tool.query,
    **history_tools.READERS,
}


@dataclass(frozen=True)
class Planned:
    runs: list[ToolRun]
    """Unsaved, and without the calls that a gateway client runs itself."""
    load: list[str]
    """The tools to keep among those that are loaded on demand."""


@dataclass(frozen=True)
class BuiltInAnswer:
    text: str
    load: Sequence[str] = ()
    session_ids: Sequence[str] = ()
    """Those that the text names, which the conversation's readers must not see."""
    message: tuple[Message, writer.Prepared] | None = None

    @property
    def result(self) -> results.Result:
        return results.error(self.text) if self.text.startswith("Error:") else results.text(self.text)


def plan(conversation: Conversation, profile: Profile, step: Message, calls: tuple[ToolCall, ...]) -> Planned:
    """Aims each call at its tool. The model's mistakes come back as results, so that it can do better."""
    planned = []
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
        planned.append(run)
    return Planned(
        planned, [call.name for call in calls if offered.on_demand and call.name in offered.callable]
    )


def record(conversation: Conversation, planned: Planned) -> None:
    for run in planned.runs:
        runs.record(conversation, run)
    _load(conversation, planned.load)


def awaits_client(conversation: Conversation) -> bool:
    """Whether the last step called a tool that the gateway's client runs."""
    client = ClientRequest.of(conversation)
    if client is None:
        return False
    steps = ledger.path(conversation).filter(role=Message.Role.ASSISTANT).values_list("tool_calls", flat=True)
    return not {tool.name for tool in client.tools}.isdisjoint(call["name"] for call in steps.last() or ())


def read_built_in(conversation: Conversation, profile: Profile, run: ToolRun) -> BuiltInAnswer | None:
    """Runs a built-in tool that only reads, with no lock held. None for one that writes."""
    arguments, budget = parse_arguments(run.arguments) or {}, budgets.budget_of(conversation, profile)
    if run.name == offering.FIND:
        answer = _find(conversation, profile, budget, arguments)
    elif run.name not in agent_tools.TOOLS:
        answer = BuiltInAnswer(READERS[run.name](conversation, arguments, budget.share(RESULT_SHARE)))
    elif agent_tools.TOOLS[run.name].writes:
        return None
    else:
        answer = _for_sessions(conversation, run, arguments)
    runs.settle(settled := copy.copy(run), answer.result)
    return replace(answer, message=runs.result_message(conversation, settled))


def store_built_in(
    conversation: Conversation, turn: Turn, run: ToolRun, answer: BuiltInAnswer | None
) -> None:
    """Starts and ends a built-in call in one transaction, so that its outcome is never unknown."""
    runs.start(conversation, run)
    answer = answer or _for_sessions(conversation, run, parse_arguments(run.arguments) or {})
    runs.settle(run, answer.result)
    for session_id in answer.session_ids:
        readers.remember_session_id(conversation, session_id)
    _load(conversation, answer.load)
    store_result(conversation, turn, run, answer.message)


def store_result(
    conversation: Conversation,
    turn: Turn,
    run: ToolRun,
    result: tuple[Message, writer.Prepared] | None = None,
) -> None:
    turn.tool_calls += 1
    turn.save(update_fields=["tool_calls"])
    readers.remember_session_id(conversation, session_in(run) or "")
    runs.end(conversation, run, result)


def _for_sessions(conversation: Conversation, run: ToolRun, arguments: dict[str, Any]) -> BuiltInAnswer:
    """Runs a session tool. A conversation with no session is attached to the first that its model starts."""
    actor = Actor(conversation.owner)
    takes_id = "session_id" in agent_tools.TOOLS[run.name].tool.parameters["required"]
    if takes_id and conversation.session_id and not arguments.get("session_id"):
        arguments = arguments | {"session_id": conversation.session_id}
    try:
        answer = agent_tools.call(actor=actor, name=run.name, arguments=arguments)
    except Refusal as refusal:
        return BuiltInAnswer(f"Error: {refusal.message}")
    if run.name == "session_start" and not conversation.session_id:
        conversation.session_id = answer["session_id"]
        conversation.save(update_fields=["session_id"])
        attach(actor=actor, conversation=conversation)
        events.emit(conversation, "conversation.updated", conversation)
    named = [each.get("session_id", "") for each in (answer, *answer.get("sessions", ()))]
    return BuiltInAnswer(json.dumps(answer, ensure_ascii=False), session_ids=named)


def _load(conversation: Conversation, aliases: Sequence[str]) -> None:
    if aliases:
        offering.load(conversation, list(aliases))
        conversation.save(update_fields=["loaded_tools"])


def _find(
    conversation: Conversation, profile: Profile, budget: Budget, arguments: dict[str, Any]
) -> BuiltInAnswer:
    query = arguments.get("query")
    query = " ".join(map(str, query)) if isinstance(query, list) else query
    if not isinstance(query, str) or not query.strip():
        return BuiltInAnswer('Error: "query" must be the names of tools, or words that describe one.')
    found = offering.search(offering.offering(conversation, profile, budget).callable, query)
    if not found:
        return BuiltInAnswer("No tool matches. Try other words, or an exact name.")
    offering.load(conversation, [entry.alias for entry in found])
    loaded = {tool.name for tool in offering.offering(conversation, profile, budget).tools}
    lines = ["You can now call these tools:"]
    for entry in found:
        lines.append(f"- {entry.alias}: {' '.join(entry.description.split())[:LONGEST_DESCRIPTION]}")
        if entry.alias not in loaded:
            schema = json.dumps(entry.for_model().parameters, ensure_ascii=False)
            lines.append(f"  There is no room to list it among your tools. Call it by name, with: {schema}")
    return BuiltInAnswer("\n".join(lines), [entry.alias for entry in found])
