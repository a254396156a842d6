"""Who may use and change a tool server, and each change to one."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from chat.models import Conversation, Project, ToolLink, ToolServer
from chat.stream import events
from profiles import tenant_policy
from profiles.addresses import BadAddress, normalise_base_url, origin
from profiles.guard import EndpointRefused
from profiles.sealed import store_secret
from profiles.tenants import groups
from profiles.tenants.actor import Actor
from profiles.tenants.errors import forbidden, invalid, not_found
from profiles.tenants.given_out import set_audience
from profiles.tenants.models import Tenant
from profiles.tenants.scopes import Scope

SECRETS = {"token": "sealed_token", "oauth_client_secret": "sealed_client_secret"}


def usable_servers(principal_id: UUID) -> QuerySet[ToolServer]:
    return ToolServer.usable_by(principal_id)


def chosen_servers(conversation: Conversation) -> list[ToolServer]:
    """The conversation's servers that both its owner and whoever acts may still use, in its order."""
    if not conversation.tool_servers:
        return []
    found = usable_servers(conversation.owner_id).filter(pk__in=conversation.tool_servers)
    if not conversation.acts_for_owner:
        found &= usable_servers(conversation.acting_id)
    return sorted(found, key=lambda server: conversation.tool_servers.index(str(server.id)))


def check_choice(conversation: Conversation, server_ids: list[str]) -> None:
    """Its owner may add only what they can use, and may keep what they had through a group."""
    added = set(server_ids) - set(conversation.tool_servers)
    if added and usable_servers(conversation.owner_id).filter(pk__in=added).count() != len(added):
        raise invalid("tool_servers", "No such tool server.")


def why_blocked(server: ToolServer, tenant: Tenant) -> str:
    """Says why the tenant's policy lets nothing be sent to the server. Empty if it is allowed."""
    if not tenant.personal_tool_servers and not server.given_out:
        return tenant_policy.NO_PERSONAL_SERVERS
    return tenant_policy.why_host_is_blocked(tenant, server.url)


def require_allowed(server: ToolServer) -> None:
    """Reads the policy afresh, and refuses a server that it blocks."""
    if reason := why_blocked(server, Tenant.objects.get()):
        raise tenant_policy.blocked(reason)


def may_edit(actor: Actor, server: ToolServer) -> bool:
    if Scope.PROFILES_WRITE not in actor.scopes:
        return False
    # Colleagues send their text to a shared one, so having made it gives no say over it.
    return Scope.TENANT_WRITE in actor.scopes if server.given_out else server.owner_id == actor.principal.id


def access_server(*, actor: Actor, server_id: UUID, to_edit: bool = False) -> ToolServer:
    found = usable_servers(actor.principal.id).filter(pk=server_id)
    server = (found.select_for_update(no_key=True) if to_edit else found).first()
    if server is None:
        raise not_found("tool server")
    if to_edit and not may_edit(actor, server):
        raise forbidden("Only an admin can change a shared tool server.")
    return server


@transaction.atomic
def create_server(*, actor: Actor, values: Mapping[str, Any]) -> ToolServer:
    actor.require(Scope.PROFILES_WRITE)
    server = ToolServer(tenant_id=actor.tenant_id, owner=actor.principal)
    _apply(actor, server, values)
    server.save(force_insert=True)
    _audit(actor, "tool_server.created", server)
    return server


@transaction.atomic
def update_server(*, actor: Actor, server_id: UUID, changes: Mapping[str, Any]) -> ToolServer:
    server = access_server(actor=actor, server_id=server_id, to_edit=True)
    was_given_out = server.given_out
    if changed := _apply(actor, server, changes):
        server.save()
        links = ToolLink.objects.filter(server=server)
        if was_given_out and not server.given_out:
            _unchoose(server, Conversation.objects.exclude(owner_id=server.owner_id))
            links.exclude(principal_id=server.owner_id).delete()
        # A grant is for one address, and must not be sent to another.
        if {"url", "oauth_client_id"} & set(changed):
            links.delete()
        _audit(actor, "tool_server.changed", server, fields=changed)
    return server


@transaction.atomic
def delete_server(*, actor: Actor, server_id: UUID) -> None:
    server = access_server(actor=actor, server_id=server_id, to_edit=True)
    remove_server(server)
    _audit(actor, "tool_server.deleted", server)


def remove_server(server: ToolServer) -> None:
    """Deletes it, and takes it out of every conversation and project, in the caller's transaction."""
    _unchoose(server, Conversation.objects.all())
    choosing = Project.objects.filter(tool_servers__icontains=str(server.id)).order_by("pk")
    for project in choosing.select_for_update(no_key=True):
        project.tool_servers.remove(str(server.id))
        project.save(update_fields=["tool_servers"])
    ToolServer.objects.filter(pk=server.pk).delete()


def _audit(actor: Actor, action: str, server: ToolServer, **details: object) -> None:
    actor.audit(
        action,
        server,
        name=server.name,
        host=origin(server.url),
        approval=server.approval,
        shared=server.shared,
        groups=groups.for_audit(server),
        **details,
    )


def _unchoose(server: ToolServer, conversations: QuerySet[Conversation]) -> None:
    choosing = conversations.filter(tool_servers__icontains=str(server.id)).order_by("pk")
    for conversation in choosing.select_for_update(no_key=True):
        conversation.tool_servers.remove(str(server.id))
        conversation.disabled_tools.pop(str(server.id), None)
        conversation.save(update_fields=["tool_servers", "disabled_tools"])
        if conversation.status == Conversation.Status.ACTIVE:
            events.emit(conversation, "conversation.updated", conversation)


def _checked_url(text: str) -> str:
    try:
        url = normalise_base_url(text, keep_route=True)
        settings.XSESSION_ENDPOINT_POLICY.check_url(url)
    except (BadAddress, EndpointRefused) as error:
        raise invalid("url", str(error)) from None
    return url


def _apply(actor: Actor, server: ToolServer, values: Mapping[str, Any]) -> list[str]:
    """Checks the values and sets them. Returns the names of those that changed."""
    values = dict(values)
    secrets = {name: values.pop(name) for name in SECRETS if name in values}
    if "url" in values:
        values["url"] = _checked_url(values["url"])
        for name, column in SECRETS.items():
            # Otherwise whoever may edit a server could read its secrets, by pointing it at their own.
            if (
                getattr(server, column)
                and name not in secrets
                and origin(values["url"]) != origin(server.url)
            ):
                raise invalid(name, "The host changed, so enter this again (or an empty one to remove it).")
    audience = set_audience(actor, server, values, "tool server")
    changed = [name for name, value in values.items() if getattr(server, name) != value]
    tenant_policy.require_may_set_up(actor, servers=True, url=values["url"] if "url" in changed else None)
    for name in changed:
        setattr(server, name, values[name])
    for name, secret in secrets.items():
        store_secret(server, SECRETS[name], secret)
    return [*changed, *audience, *secrets]
