"""Connecting a person to a server with OAuth, and disconnecting."""

import hashlib
import secrets
import time
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction

from chat import calls
from chat.models import ToolLink, ToolServer
from chat.tools import client, links, remote
from chat.tools.problems import ToolProblem
from chat.tools.servers import access_server, require_allowed
from profiles.guard import EndpointRefused
from profiles.sealed import read_secret
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.scopes import Scope

CALLBACK_PATH = "tool-servers/callback/"
FLOW_SECONDS = 900


def start_connecting(*, actor: Actor, server_id: UUID) -> str:
    """Returns the address to send the person's browser to."""
    actor.require(Scope.PROFILES_WRITE)
    server = access_server(actor=actor, server_id=server_id)
    require_allowed(server)
    state = f"{actor.tenant_id}.{secrets.token_urlsafe(32)}"
    address, flow = remote.wait_for(actor.tenant_id, _begin(actor, server, state))
    try:
        settings.XSESSION_ENDPOINT_POLICY.check_url(address.partition("?")[0])
    except EndpointRefused as error:
        raise ToolProblem("endpoint_refused", str(error)) from None
    with transaction.atomic():
        link = links.lock_link(actor.principal.id, server)
        links.write_json(link, "sealed_flow", flow | {"until": time.time() + FLOW_SECONDS})
        link.flow_digest = _digest(state)
        link.save(update_fields=["sealed_flow", "flow_digest"])
    return address


def tenant_in(state: str) -> str:
    return state.partition(".")[0]


def finish_connecting(*, actor: Actor, state: str, code: str, iss: str = "") -> ToolServer:
    """Stores the grant. Only whoever started the flow can, so no one is lured into lending their account."""
    actor.require(Scope.PROFILES_WRITE)
    with transaction.atomic():
        mine = ToolLink.objects.filter(principal=actor.principal, flow_digest=_digest(state))
        link = mine.select_for_update().first()
        flow = links.read_json(link, "sealed_flow") if link else {}
        mine.update(sealed_flow="", flow_digest="")
    if link is None or flow.get("until", 0) < time.time():
        raise Refusal(
            "oauth_failed",
            "This authorization is used, expired or someone else's. Connect to the server again.",
        )
    if not code:
        raise Refusal("oauth_denied", "Access was not granted, so the server is not connected.")
    server = access_server(actor=actor, server_id=link.server_id)
    require_allowed(server)
    grant = remote.wait_for(actor.tenant_id, _finish(flow, code, iss))
    with transaction.atomic():
        # A change of the server's address removes its links, and this flow was for the old one.
        if links.lock_link(actor.principal.id, server).pk != link.pk:
            raise Refusal("oauth_failed", "The server was changed meanwhile. Connect to it again.")
        links.write_json(link, "sealed_grant", grant)
        link.refreshing_until, link.problem_code, link.problem_message = None, "", ""
        link.save(update_fields=["sealed_grant", "refreshing_until", "problem_code", "problem_message"])
        actor.audit("tool_server.connected", server, name=server.name)
    return server


@transaction.atomic
def disconnect(*, actor: Actor, server_id: UUID) -> ToolServer:
    actor.require(Scope.PROFILES_WRITE)
    server = access_server(actor=actor, server_id=server_id)
    mine = ToolLink.objects.filter(principal=actor.principal, server=server)
    if mine.exclude(sealed_grant="", sealed_flow="").delete()[0]:
        actor.audit("tool_server.disconnected", server, name=server.name)
    return server


async def _begin(actor: Actor, server: ToolServer, state: str) -> tuple[str, dict[str, Any]]:
    challenge = await remote.Remote(server, actor.principal.id).challenge()
    from chat.tools.client import oauth

    registered = {
        "client_id": server.oauth_client_id,
        "client_secret": read_secret(server, "sealed_client_secret"),
    }
    return await oauth.begin(
        calls.session(),
        url=server.url,
        challenge=challenge,
        redirect_uri=f"{settings.XSESSION_PUBLIC_URL}/{CALLBACK_PATH}",
        state=state,
        client=registered if server.oauth_client_id else {},
    )


async def _finish(flow: dict[str, Any], code: str, issuer: str) -> dict[str, Any]:
    await client.load()
    from chat.tools.client import oauth

    return await oauth.finish(calls.session(), flow, code=code, issuer=issuer)


def _digest(state: str) -> str:
    return hashlib.sha256(state.encode()).hexdigest()
