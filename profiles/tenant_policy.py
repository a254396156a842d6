"""A tenant's policy on where its text may be sent: personal profiles, personal tool servers, and hosts."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db import transaction

from profiles.addresses import BadAddress, host_and_port, parse_url
from profiles.allowed_hosts import is_listed
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Tenant
from profiles.tenants.revocation import lock_tenant
from profiles.tenants.scopes import ROLE_SCOPES, Scope

FIELDS = ("personal_profiles", "personal_tool_servers", "allowed_hosts")
BLOCKED = "blocked_by_policy"
NO_PERSONAL_PROFILES = "This team’s policy does not allow personal models."
NO_PERSONAL_SERVERS = "This team’s policy does not allow personal tool servers."
NOT_ITS_ADDRESS = "This team’s policy does not allow its address."


def blocked(message: str, **extra: object) -> Refusal:
    return Refusal(BLOCKED, message, status=403, extra=extra)


def why_host_is_blocked(tenant: Tenant, url: str) -> str:
    """Says why nothing may be sent to the address. Empty if it is allowed."""
    if not tenant.allowed_hosts:
        return ""
    try:
        parsed = parse_url(url)
    except BadAddress:
        return NOT_ITS_ADDRESS
    host, port = host_and_port(parsed)
    if is_listed(tenant.allowed_hosts, host, port):
        return ""
    return (
        f"This team’s policy does not allow the host {host}{'' if parsed.is_default_port() else f':{port}'}."
    )


def why_hosted_server_is_blocked(tenant: Tenant, fields: Mapping[str, Any], *, personal: bool) -> str:
    """Says why a request's fields may not have the provider call an MCP server. Empty if they may."""
    forbidden = personal and not tenant.personal_tool_servers
    for url in _hosted_servers(fields) if forbidden or tenant.allowed_hosts else ():
        if reason := NO_PERSONAL_SERVERS if forbidden else why_host_is_blocked(tenant, url):
            return f"The request asks the provider to call an MCP server. {reason}"
    return ""


def _hosted_servers(fields: Mapping[str, Any]) -> Iterator[str]:
    """The addresses in Anthropic's `mcp_servers` and OpenAI's `mcp` tools. A connector's is empty."""

    def listed(holder: Mapping[str, Any], name: str) -> list[Mapping[str, Any]]:
        found = holder.get(name)
        return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []

    yield from (str(server.get("url", "")) for server in listed(fields, "mcp_servers"))
    # A namespace has tools of its own, and an input item can add some.
    for holder in (fields, *listed(fields, "tools"), *listed(fields, "input")):
        yield from (
            str(tool.get("server_url", "")) for tool in listed(holder, "tools") if tool.get("type") == "mcp"
        )


def require_may_set_up(actor: Actor, *, servers: bool = False, url: str | None = None) -> None:
    """Refuses to add, change or test a profile or, with `servers`, a tool server that the policy forbids.

    An admin may make a personal one, to share it later. `url` is a new address.
    """
    tenant = actor.principal.tenant
    personal = tenant.personal_tool_servers if servers else tenant.personal_profiles
    if not personal and Scope.TENANT_WRITE not in ROLE_SCOPES[actor.principal.role]:
        raise blocked(
            f"{NO_PERSONAL_SERVERS if servers else NO_PERSONAL_PROFILES} Ask an admin to share one."
        )
    if url and (reason := why_host_is_blocked(tenant, url)):
        message = f"{reason} It allows {', '.join(tenant.allowed_hosts[:10])}"
        message += " and others." if len(tenant.allowed_hosts) > 10 else "."
        raise blocked(message, fields={"url" if servers else "base_url": [message]})


@transaction.atomic
def set_policy(*, actor: Actor, changes: Mapping[str, Any]) -> None:
    """Saves those of the policy's fields that are among the changes. They hold from the next call on."""
    actor.require(Scope.TENANT_WRITE)
    tenant = lock_tenant()
    before = {name: getattr(tenant, name) for name in FIELDS}
    after = {name: changes.get(name, value) for name, value in before.items()}
    if after != before:
        Tenant.objects.update(**after)
        actor.audit("tenant.policy_changed", tenant, before=before, after=after)
