"""What a tool server reports for a session that it issued, by the `session_manage` convention."""

import asyncio
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from chat import runtime
from chat.models import LogicalSession, ToolServer
from chat.sessions.issued import TOOL, state_in
from chat.sessions.services import attached_conversations
from chat.sessions.values import checked_id
from chat.tools import remote, results
from chat.tools.links import links_of
from chat.tools.problems import ToolProblem
from chat.tools.servers import access_server, usable_servers
from profiles.tenants.actor import Actor
from profiles.tenants.scopes import Scope

MOST_CONVERSATIONS = 100
MOST_SERVERS = 20


@dataclass(frozen=True)
class Report:
    server: ToolServer
    state: dict[str, Any] | None = None
    """None if the server does not know the id, or could not be asked."""
    message: str = ""


def reports_on(*, actor: Actor, session: LogicalSession) -> list[Report]:
    """Asks tool servers about a session: only those that the actor's attached conversations use."""
    attached = attached_conversations(actor=actor, session=session).order_by("-updated_at")
    ids = {
        id for chosen in attached.values_list("tool_servers", flat=True)[:MOST_CONVERSATIONS] for id in chosen
    }
    servers = usable_servers(actor.principal.id).filter(pk__in=ids).order_by("name")[:MOST_SERVERS]
    return _ask(actor, list(servers), session.key)


def report_of(*, actor: Actor, server_id: UUID, session_id: str) -> Report:
    """Asks one tool server about a session's id, which need not be registered here."""
    actor.require(Scope.CONVERSATIONS_READ)
    server = access_server(actor=actor, server_id=server_id)
    reports = _ask(actor, [server], checked_id(session_id, field="session_id"))
    return reports[0] if reports else Report(server, message="This server keeps no logical sessions.")


def _ask(actor: Actor, servers: list[ToolServer], key: str) -> list[Report]:
    async def ask_all() -> list[Report | None]:
        return await asyncio.gather(*(_ask_one(actor, server, key) for server in servers))

    return [report for report in remote.wait_for(actor.tenant_id, ask_all()) if report] if servers else []


async def _ask_one(actor: Actor, server: ToolServer, key: str) -> Report | None:
    source = remote.Remote(server, actor.principal.id)
    try:
        await source.ready()
        if not await runtime.in_database(_about_to_ask, actor, server):
            return None
        result = await source.ask(TOOL, {"action": "get", "session_id": key})
    except ToolProblem as problem:
        return Report(server, message=problem.message)
    state = state_in(result)
    if result.get("isError"):
        return Report(server, message=str(state.get("message") or results.text_of(result))[:1000])
    return Report(server, state or {"text": results.text_of(result)})


def _about_to_ask(actor: Actor, server: ToolServer) -> bool:
    link = links_of(actor.principal.id, [server])[server.id]
    if keeps_sessions := any(tool["name"] == TOOL for tool in link.tools):
        actor.audit("tool_server.session_read", server, tool=TOOL)
    return keeps_sessions
