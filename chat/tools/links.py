"""The stored side of one person's standing with one server."""

import json
from typing import Any
from uuid import UUID

from django.db import transaction

from chat.models import ToolLink, ToolServer
from chat.tools.problems import ToolProblem
from profiles.sealed import read_secret, store_secret


def links_of(principal_id: UUID, servers: list[ToolServer]) -> dict[UUID, ToolLink]:
    """The person's link with each server, by its id. One that was never asked is empty and unsaved."""
    found = ToolLink.objects.filter(principal_id=principal_id, server__in=servers) if servers else ()
    stored = {link.server_id: link for link in found}
    for server in servers:
        stored.setdefault(
            server.id, ToolLink(tenant_id=server.tenant_id, principal_id=principal_id)
        ).server = server
    return stored


def lock_link(principal_id: UUID, server: ToolServer) -> ToolLink:
    """Fails if the server was removed or moved since it was read: what was learned is of the old one."""
    if (
        not ToolServer.objects.select_for_update(no_key=True)
        .filter(pk=server.pk, url=server.url)
        .values("pk")
    ):
        raise ToolProblem("tool_server_changed", "The server was changed meanwhile.", turned_away=True)
    link, _ = ToolLink.objects.get_or_create(
        tenant_id=server.tenant_id, server=server, principal_id=principal_id
    )
    return link


def note(principal_id: UUID, server: ToolServer, **seen: Any) -> None:
    """Stores what was seen of a server, if it is new. Most listings so cost no write."""
    link = links_of(principal_id, [server])[server.id]
    if any(getattr(link, name) != value for name, value in seen.items()):
        with transaction.atomic():
            ToolLink.objects.filter(pk=lock_link(principal_id, server).pk).update(**seen)


def read_json(link: ToolLink, field: str) -> dict[str, Any]:
    return dict(json.loads(read_secret(link, field) or "{}"))


def write_json(link: ToolLink, field: str, value: dict[str, Any]) -> None:
    store_secret(link, field, json.dumps(value) if value else "")
