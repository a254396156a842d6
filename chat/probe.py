"""Tries an endpoint before it is saved as a profile."""

import asyncio
import threading
from uuid import UUID

from chat import runtime
from chat.calls import adapter
from chat.core.messages import Message, Request
from chat.provider import Endpoint, ModelInfo, ProviderError
from profiles import services, tenant_policy
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.scopes import Scope

SECONDS = 20
# A probe holds one of the web threads while it waits.
_at_once = threading.BoundedSemaphore(4)


def probe(
    *,
    actor: Actor,
    base_url: str,
    api_key: str | None = None,
    profile: UUID | None = None,
    model: str = "",
    protocol: str = "",
    kind: str = "",
) -> tuple[str, list[ModelInfo]]:
    """Returns the cleaned URL and its models. With `model`, also asks that one for a few tokens."""
    actor.require(Scope.PROFILES_WRITE)
    base_url = services.checked_base_url(base_url)
    tenant_policy.require_may_set_up(actor, url=base_url)
    if api_key is None and profile:
        stored = services.access_profile(actor=actor, profile_id=profile)
        protocol, kind = protocol or stored.protocol, kind or stored.kind
        services.require_editor(actor, stored)
        services.require_same_host(stored, base_url)
        api_key = services.api_key_of(stored)
    if not _at_once.acquire(blocking=False):
        raise Refusal(
            "rate_limited",
            "Other connections are being tested. Try again.",
            status=429,
            headers={"Retry-After": "5"},
        )
    try:
        endpoint = Endpoint(base_url, model, api_key or "", protocol=protocol or "chat")
        return base_url, runtime.submit(_try(endpoint, embeds=kind == "embedding")).result()
    except ProviderError as error:
        raise Refusal(error.code, error.message) from None
    except TimeoutError:
        raise Refusal(
            "provider_timeout", f"The endpoint gave no answer in {SECONDS} s. Check the URL."
        ) from None
    finally:
        _at_once.release()


async def _try(endpoint: Endpoint, *, embeds: bool) -> list[ModelInfo]:
    async with asyncio.timeout(SECONDS):
        if not endpoint.model:
            return await adapter(endpoint).list_models(endpoint)
        try:
            if embeds:
                await adapter(endpoint).embed(endpoint, ["OK"])
            else:
                request = Request((Message("user", "Say OK."),), max_output_tokens=16)
                await adapter(endpoint).complete(endpoint, request, purpose="turn")
        except ProviderError as error:
            # A reasoning model spends so few tokens before it has said anything; it did answer.
            if not (error.partial and error.partial.finish_reason):
                raise
        try:
            return await adapter(endpoint).list_models(endpoint)
        except ProviderError:
            # Some endpoints chat but list nothing.
            return []
