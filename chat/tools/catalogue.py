"""The tools of a conversation's servers, as they were last listed. Nothing here calls a server."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from chat.core.messages import Tool
from chat.models import Conversation, ToolLink, ToolServer
from chat.tools.links import links_of
from chat.tools.servers import chosen_servers

SESSION_ARGUMENT = "logical_session_id"
LONGEST_NAME = 64


@dataclass
class Entry:
    link: ToolLink
    listed: dict[str, Any]
    """MCP's Tool object."""
    enabled: bool = True
    alias: str = ""
    """Its name for the model."""

    @property
    def server(self) -> ToolServer:
        return self.link.server

    @property
    def name(self) -> str:
        return str(self.listed["name"])

    @property
    def description(self) -> str:
        return str(self.listed.get("description", ""))

    @property
    def read_only(self) -> bool:
        return self.listed.get("annotations", {}).get("readOnlyHint") is True

    @property
    def needs_approval(self) -> bool:
        approval = self.server.approval
        return approval == ToolServer.Approval.ASK or (
            approval != ToolServer.Approval.NEVER and not self.read_only
        )

    @property
    def visibility(self) -> list[str]:
        """Who may call it, by the MCP Apps specification."""
        named = self._ui.get("visibility")
        return [who for who in ("model", "app") if not isinstance(named, list) or who in named]

    @property
    def app_uri(self) -> str:
        uri = self._ui.get("resourceUri") or self.listed.get("_meta", {}).get("ui/resourceUri")
        return uri if isinstance(uri, str) and uri.startswith("ui://") else ""

    @property
    def _ui(self) -> dict[str, Any]:
        return _object(self.listed.get("_meta", {}).get("ui"))

    @property
    def properties(self) -> dict[str, Any]:
        return _object(self.listed["inputSchema"].get("properties"))

    def for_model(self) -> Tool:
        schema = self.listed["inputSchema"] | {"properties": dict(self.properties)}
        schema["properties"].pop(SESSION_ARGUMENT, None)
        if SESSION_ARGUMENT in schema.get("required", ()):
            schema["required"] = [name for name in schema["required"] if name != SESSION_ARGUMENT]
        return Tool(self.alias, self.description, schema)

    def with_session(self, arguments: dict[str, Any], session_id: str) -> dict[str, Any]:
        """Fills in the session's id, in the place of whatever the caller put in that argument."""
        if SESSION_ARGUMENT not in self.properties:
            return arguments
        rest = {name: value for name, value in arguments.items() if name != SESSION_ARGUMENT}
        if session_id or _allows_null(self.properties[SESSION_ARGUMENT]):
            return rest | {SESSION_ARGUMENT: session_id or None}
        return rest

    def lacks_session(self, arguments: dict[str, Any]) -> bool:
        required = self.listed["inputSchema"].get("required", ())
        return SESSION_ARGUMENT in required and SESSION_ARGUMENT not in arguments


def links_for(conversation: Conversation) -> list[ToolLink]:
    servers = chosen_servers(conversation)
    links = links_of(conversation.acting_id, servers)
    return [links[server.id] for server in servers]


def entries_of(link: ToolLink, conversation: Conversation | None = None) -> list[Entry]:
    off = set(conversation.disabled_tools.get(str(link.server_id), ())) if conversation else set()
    unique = {listed["name"]: listed for listed in link.tools}
    return [Entry(link, listed, enabled=name not in off) for name, listed in unique.items()]


def named(entries: Iterable[Entry], reserved: Collection[str]) -> dict[str, Entry]:
    """Gives each tool a unique alias.

    Those that are off or away keep theirs, so no call goes to a namesake.
    """
    entries = list(entries)
    uses = Counter([*reserved, *(_legal(entry.name) for entry in entries)])
    aliases: dict[str, Entry] = {}
    for entry in entries:
        alias = _legal(entry.name)
        if uses[alias] > 1:
            alias = f"{_legal(entry.server.name.lower())[:20]}__{alias}"
        if len(alias) > LONGEST_NAME or alias in aliases or (alias != _legal(entry.name) and alias in uses):
            digest = hashlib.sha256(f"{entry.server.id}{entry.name}".encode()).hexdigest()[:8]
            alias = f"{alias[: LONGEST_NAME - 9]}_{digest}"
        entry.alias, aliases[alias] = alias, entry
    return aliases


def _legal(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name) or "_"


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _allows_null(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return schema is True
    if isinstance(options := schema.get("anyOf") or schema.get("oneOf"), list):
        return any(map(_allows_null, options))
    if "type" not in schema:
        return not {"$ref", "enum", "const", "allOf"} & schema.keys()
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return "null" in kinds or schema.get("nullable") is True
