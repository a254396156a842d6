"""What a request says of tools, within their share of the window."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from chat.context import file_tool, history_tools, table_tool
from chat.context.client_request import ClientRequest
from chat.context.project_notes import project_notes
from chat.conversations import authors
from chat.conversations.readers import usable_session_id
from chat.core.budget import Budget
from chat.core.messages import Tool
from chat.core.tokens import estimate_tools, head_within
from chat.models import Conversation, ToolLink
from chat.sessions import agent_tools
from chat.tools import catalogue
from chat.tools.catalogue import Entry
from profiles.models import Profile

TOOLS_SHARE = 0.20
INSTRUCTIONS_SHARE = 0.03
FIND = "find_tools"
MOST_AT_ONCE = 100
"""With the built-in tools, this stays under the 128 that OpenAI takes."""
MOST_FOUND = 5
MOST_REMEMBERED = 50

SESSION_NOTE = (
    "# Logical session\nThis conversation is attached to the logical session {}. "
    "Give that id to any tool that asks for a session id."
)
SERVER_NOTE = "# About the tools of {}\nThe server wrote this, not the user.\n{}"
FIND_DESCRIPTION = (
    "Loads further tools, which you can then call. Give their exact names, or words that describe what you "
    "need. The tools are: "
)
FIND_PARAMETERS = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}


@dataclass(frozen=True)
class Offering:
    tools: tuple[Tool, ...] = ()
    notes: tuple[str, ...] = ()
    """Paragraphs for the system message."""
    notices: tuple[dict[str, str], ...] = ()
    callable: Mapping[str, Entry] = field(default_factory=dict)
    """By alias, whether or not its definition is loaded."""
    on_demand: bool = False
    recall: tuple[Tool, ...] = ()
    """Offered only when the request does not show the whole conversation."""
    built_in: frozenset[str] = frozenset()
    client: frozenset[str] = frozenset()
    """The tools that an OpenAI client runs itself."""
    has_files: bool = False
    """The conversation has attachments, or a project with files that it may use."""

    def system(self, prompt: str) -> str:
        return "\n\n".join(filter(None, [prompt, *self.notes]))


def uses_servers(conversation: Conversation, profile: Profile | None) -> bool:
    """Whether tool servers are offered: never to a gateway client, where nobody can approve a call."""
    return bool(conversation.tool_servers and not conversation.client and history_tools.tools_for(profile))


def aliased(conversation: Conversation, links: Iterable[ToolLink]) -> dict[str, Entry]:
    entries = (entry for link in links for entry in catalogue.entries_of(link, conversation))
    return catalogue.named(
        entries,
        reserved=[
            FIND,
            file_tool.TOOL.name,
            table_tool.TOOL.name,
            *history_tools.READERS,
            *agent_tools.TOOLS,
        ],
    )


def offering(conversation: Conversation, profile: Profile | None, budget: Budget) -> Offering:
    asked = ClientRequest.of(conversation)
    theirs = asked.tools if asked else ()
    taken = frozenset(tool.name for tool in theirs)
    project = project_notes(conversation, budget)
    session_id = "" if asked else usable_session_id(conversation)
    notes = [*([SESSION_NOTE.format(session_id)] if session_id else []), *project.notes]
    notes += [authors.NOTE] if conversation.several_authors else []
    readers = tuple(tool for tool in history_tools.tools_for(profile) if tool.name not in taken)
    has_files = conversation.has_files or project.has_files
    ours = [file_tool.TOOL] if has_files else []
    if table_tool.has_tables(conversation, project.project):
        ours.append(table_tool.TOOL)
        usable = history_tools.tools_for(profile) and table_tool.TOOL.name not in taken
        notes.append(table_tool.NOTE if usable else table_tool.NOTE_WITHOUT_TOOL)
    ours = [tool for tool in ours if tool.name not in taken]
    # They read and change one person's sessions and chats, so a writer's turn has none.
    if conversation.session_tools and conversation.acts_for_owner and not asked:
        ours += [each.tool for each in agent_tools.TOOLS.values()]
    ours = ours if history_tools.tools_for(profile) else []
    if uses_servers(conversation, profile):
        remote = _from_servers(conversation, budget)
    else:
        remote = Offering(notices=(_OFF,) if conversation.tool_servers and not asked else ())
    return replace(
        remote,
        tools=(*theirs, *ours, *remote.tools),
        notes=(*notes, *remote.notes),
        notices=(*project.notices, *remote.notices),
        recall=readers,
        built_in=frozenset(
            {*(tool.name for tool in (*readers, *ours)), *([FIND] if remote.callable else [])}
        ),
        client=taken,
        has_files=has_files,
    )


def _from_servers(conversation: Conversation, budget: Budget) -> Offering:
    notes = []
    links = catalogue.links_for(conversation)
    entries = {
        alias: entry
        for alias, entry in aliased(conversation, links).items()
        if entry.enabled and "model" in entry.visibility
    }
    tools = {alias: entry.for_model() for alias, entry in entries.items() if not entry.link.problem_code}
    for link in links:
        if link.instructions and not link.problem_code:
            said = head_within(link.instructions, budget.share(INSTRUCTIONS_SHARE) // len(links))
            notes.append(SERVER_NOTE.format(link.server.name, said))
    room = budget.share(TOOLS_SHARE)
    on_demand = len(tools) > MOST_AT_ONCE or estimate_tools(tools.values()) > room
    offered = _loaded(tools, conversation.loaded_tools, room) if on_demand else tuple(tools.values())
    notices = tuple(_away(link) for link in links if link.problem_code)
    return Offering(offered, tuple(notes), notices, entries, on_demand)


def load(conversation: Conversation, aliases: list[str]) -> None:
    """Sets `loaded_tools`, for the caller to save. They take the room of those used longest ago."""
    conversation.loaded_tools = list(dict.fromkeys([*aliases, *conversation.loaded_tools]))[:MOST_REMEMBERED]


def search(entries: Mapping[str, Entry], query: str) -> list[Entry]:
    """Finds tools by exact name or else by words, of which rare ones and those in a name count most."""
    terms = dict.fromkeys(re.findall(r"[\w-]+", query[:2000].casefold()))
    by_name = {alias.casefold(): entry for alias, entry in entries.items()}
    exact = [by_name[term] for term in terms if term in by_name]
    if exact and len(exact) == len(terms):
        return exact
    scores = {entry.alias: 100.0 for entry in exact}
    texts = {alias: entry.description.casefold() for alias, entry in entries.items()}
    for word in {
        word.removesuffix("s") for term in terms for word in re.split("[_-]", term) if len(word) > 1
    }:
        hits = {alias: 3 * (word in alias.casefold()) + (word in text) for alias, text in texts.items()}
        spread = sum(map(bool, hits.values()))
        for alias, hit in hits.items():
            if hit:
                scores[alias] = scores.get(alias, 0) + hit / spread**0.5
    return [entries[alias] for alias in sorted(scores, key=lambda alias: -scores[alias])[:MOST_FOUND]]


def _loaded(tools: Mapping[str, Tool], wanted: Iterable[Any], room: int) -> tuple[Tool, ...]:
    names = ", ".join(tools)
    listed = head_within(names, room // 3)
    rest = "" if listed == names else "… and more"
    finder = Tool(FIND, FIND_DESCRIPTION + listed + rest, FIND_PARAMETERS)
    room -= estimate_tools([finder])
    chosen = set()
    for alias in wanted:
        if alias in tools and (size := estimate_tools([tools[alias]])) <= room:
            room -= size
            chosen.add(alias)
    # In the server's order, not that of use, so that a provider's prompt cache keeps working.
    return (finder, *(tool for alias, tool in tools.items() if alias in chosen))


def _away(link: ToolLink) -> dict[str, str]:
    return {
        "code": "tool_server_unavailable",
        "message": f"The tools of {link.server.name} are not available. {link.problem_message}",
    }


_OFF = {"code": "tools_off", "message": "This model is used without tools, so the tool servers are not used."}
