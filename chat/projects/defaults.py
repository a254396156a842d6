"""A project's default model and tool servers. They are a choice, and give nobody access to either."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from chat.conversations.project_access import usable_projects
from chat.models import Project, ToolServer
from profiles.services import usable_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid


def check_choice(actor: Actor, project: Project, values: Mapping[str, Any]) -> None:
    """An editor may add only what they can use themselves, and may keep what another editor chose."""
    me, profile_id = actor.principal.id, values.get("profile_id")
    changed = profile_id != project.profile_id
    if profile_id and changed and not usable_profiles(me).filter(pk=profile_id).exists():
        raise invalid("profile", "No such profile.")
    added = set(values.get("tool_servers", ())) - set(project.tool_servers)
    if added and ToolServer.usable_by(me).filter(pk__in=added).count() != len(added):
        raise invalid("tool_servers", "No such tool server.")


def starting_values(principal_id: UUID, values: Mapping[str, Any]) -> dict[str, Any]:
    """A new conversation's values, with those of its project's defaults that its owner may use."""
    project_id, filled = values.get("project_id"), dict(values)
    for project in usable_projects(principal_id).filter(pk=project_id) if project_id else ():
        if not values.get("profile_id"):
            usable = usable_profiles(principal_id).filter(pk__in=[project.profile_id])
            filled["profile_id"] = usable.values_list("pk", flat=True).first()
        servers = ToolServer.usable_by(principal_id).filter(pk__in=project.tool_servers)
        ids = {str(id) for id in servers.values_list("pk", flat=True)}
        filled.setdefault("tool_servers", [id for id in project.tool_servers if id in ids])
    return filled
