"""Looking at servers' tools and resources, and switching tools for a conversation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction

from chat.context import offering
from chat.conversations.access import access_conversation, lock_active_conversation
from chat.models import Conversation, ToolLink
from chat.stream import events
from chat.tools import catalogue, remote
from chat.tools.app_hosts import keep_allowed_sources
from chat.tools.catalogue import Entry
from chat.tools.links import links_of
from chat.tools.servers import access_server, chosen_servers
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.scopes import Scope


@dataclass(frozen=True)
class Listing:
    link: ToolLink
    tools: list[Entry]


def server_tools(*, actor: Actor, server_id: UUID) -> Listing:
    """Asks the server now, and so is also the test of a connection."""
    actor.require(Scope.PROFILES_READ)
    server = access_server(actor=actor, server_id=server_id)
    remote.wait_for(actor.tenant_id, remote.refresh_all([server], actor.principal.id, None))
    link = links_of(actor.principal.id, [server])[server.id]
    return Listing(link, catalogue.entries_of(link))


def conversation_tools(*, actor: Actor, conversation_id: UUID, refresh: bool) -> list[Listing]:
    """Lists its servers' tools. A server that has none on record, or had a problem, is asked now."""
    conversation = access_conversation(actor=actor, conversation_id=conversation_id)
    links = catalogue.links_for(conversation)
    if stale := [link.server for link in links if refresh or link.problem_code or not link.tools]:
        remote.wait_for(actor.tenant_id, remote.refresh_all(stale, actor.principal.id, conversation.id))
    return listings(conversation)


def listings(conversation: Conversation) -> list[Listing]:
    links = catalogue.links_for(conversation)
    entries = offering.aliased(conversation, links).values()
    return [Listing(link, [entry for entry in entries if entry.link is link]) for link in links]


def list_if_new(*, actor: Actor, conversation_id: UUID, server_id: UUID) -> None:
    actor.require(Scope.CONVERSATIONS_WRITE)
    link = _link(access_conversation(actor=actor, conversation_id=conversation_id), server_id)
    if not link.tools:
        remote.wait_for(
            actor.tenant_id, remote.Remote(link.server, actor.principal.id, conversation_id).ready()
        )


def entry_named(conversation: Conversation, server_id: UUID, name: str) -> Entry:
    for entry in catalogue.entries_of(_link(conversation, server_id), conversation):
        if entry.name == name:
            return entry
    raise Refusal("unknown_tool", f"This server has no tool named {name}.")


def switch_tools(
    *, actor: Actor, conversation_id: UUID, server: UUID, enabled: Mapping[str, bool]
) -> Conversation:
    """Switches tools on or off, from the next call on, in a live turn too."""
    list_if_new(actor=actor, conversation_id=conversation_id, server_id=server)
    with transaction.atomic():
        conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
        off = set(conversation.disabled_tools.get(str(server), ()))
        listed = {tool["name"] for tool in _link(conversation, server).tools}
        # A mistyped name would leave on a tool that its user believes to be off.
        for name in enabled.keys() - listed - off:
            raise invalid("enabled", f"This server has no tool named {name[:200]!r}.")
        conversation.disabled_tools[str(server)] = sorted(
            name for name in off | enabled.keys() if not enabled.get(name, False)
        )
        conversation.save(update_fields=["disabled_tools"])
        events.emit(conversation, "conversation.updated", conversation)
    return conversation


def read_resource(*, actor: Actor, conversation_id: UUID, server: UUID, uri: str) -> dict[str, Any]:
    actor.require(Scope.CONVERSATIONS_WRITE)
    conversation = access_conversation(actor=actor, conversation_id=conversation_id)
    source = remote.Remote(_link(conversation, server).server, actor.principal.id, conversation.id)
    resource = remote.wait_for(actor.tenant_id, source.read_resource(uri))
    keep_allowed_sources(resource, actor.principal.tenant.allowed_hosts)
    return resource


def _link(conversation: Conversation, server_id: UUID) -> ToolLink:
    for server in chosen_servers(conversation):
        if server.id == server_id:
            return links_of(conversation.owner_id, [server])[server.id]
    raise invalid("server", "This conversation has not chosen that tool server.")
