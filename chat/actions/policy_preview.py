"""What a policy would stop, for the admin to see before saving it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count

from chat.models import Conversation, ToolServer
from chat.tools import servers
from profiles import services
from profiles.models import Profile, ProfileGroup
from profiles.tenant_policy import FIELDS
from profiles.tenants.actor import Actor
from profiles.tenants.models import GroupMember, Principal, Tenant
from profiles.tenants.scopes import ROLE_SCOPES, Scope

MOST_LISTED = 200


@dataclass(frozen=True)
class Stopped:
    row: Profile | ToolServer
    url: str
    reason: str
    conversations: int | None = None


@dataclass(frozen=True)
class Preview:
    profiles: list[Stopped]
    profile_count: int
    tool_servers: list[Stopped]
    tool_server_count: int
    conversation_count: int
    members_without_model: int


def preview_policy(*, actor: Actor, changes: Mapping[str, Any]) -> Preview:
    """Lists what is blocked once the changes are saved. It saves nothing, and calls no endpoint."""
    actor.require(Scope.TENANT_WRITE)
    tenant = Tenant.objects.get()
    for name in changes.keys() & FIELDS:
        setattr(tenant, name, changes[name])
    active = Conversation.objects.filter(status=Conversation.Status.ACTIVE)
    chats = dict(active.values_list("profile_id").annotate(Count("pk")).order_by())
    allowed, profiles = [], []
    for profile in Profile.objects.select_related("owner__user").order_by("-shared", "name"):
        if reason := services.why_blocked(profile, tenant):
            profiles.append(Stopped(profile, profile.base_url, reason, chats.get(profile.id, 0)))
        elif profile.kind == Profile.Kind.CHAT:
            allowed.append(profile)
    profiles.sort(key=lambda each: -(each.conversations or 0))
    tool_servers = [
        Stopped(server, server.url, reason)
        for server in ToolServer.objects.select_related("owner__user").order_by("-shared", "name")
        if (reason := servers.why_blocked(server, tenant))
    ]
    return Preview(
        profiles[:MOST_LISTED],
        len(profiles),
        tool_servers[:MOST_LISTED],
        len(tool_servers),
        sum(each.conversations or 0 for each in profiles),
        len(_left_without(allowed)),
    )


def _left_without(allowed: list[Profile]) -> set[UUID]:
    """The members and services who may chat, and can use none of these profiles."""
    if any(profile.shared for profile in allowed):
        return set()
    roles = [role for role, scopes in ROLE_SCOPES.items() if Scope.CONVERSATIONS_WRITE in scopes]
    served = {profile.owner_id for profile in allowed if not profile.for_groups}
    if for_groups := [profile.id for profile in allowed if profile.for_groups]:
        groups = ProfileGroup.objects.filter(profile__in=for_groups).values("group")
        served.update(GroupMember.objects.filter(group__in=groups).values_list("principal_id", flat=True))
        # An admin can use every group's.
        roles = [role for role in roles if Scope.TENANT_WRITE not in ROLE_SCOPES[role]]
    return set(Principal.objects.filter(is_active=True, role__in=roles).values_list("pk", flat=True)) - served
