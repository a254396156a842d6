"""Setting up a tenant's provider."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from profiles.addresses import BadAddress, normalise_base_url
from profiles.identity.fetch import FetchFailed
from profiles.identity.models import SignInProvider
from profiles.identity.sso import protocol, requirement
from profiles.sealed import store_secret
from profiles.tenants import accounts
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Tenant
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import all_tenants


def any_provider() -> bool:
    with all_tenants():
        return SignInProvider.objects.exists()


def find_provider(team: str) -> SignInProvider:
    """Finds one by the tenant's slug or, as people know it better, its name if only one has it."""
    with all_tenants():
        providers = SignInProvider.objects.select_related("tenant")
        found = list(providers.filter(tenant__slug=accounts.clean_slug(team)))
        if not found and team.isprintable():
            found = list(providers.filter(tenant__name__iexact=team.strip())[:2])
    if len(found) != 1:
        raise Refusal("not_found", "No team of that name has single sign-on. Ask its admin.", status=404)
    return found[0]


def save_provider(*, actor: Actor, fields: Mapping[str, Any]) -> SignInProvider:
    """Saves the provider once its discovery document is read, so that a wrong address shows now."""
    actor.require(Scope.TENANT_WRITE)
    changes = dict(fields)
    secret = changes.pop("client_secret", None)
    try:
        changes["issuer"] = normalise_base_url(changes["issuer"]).removesuffix(protocol.DISCOVERY_PATH)
        protocol.discover(changes["issuer"])
    except (BadAddress, FetchFailed) as problem:
        raise invalid("issuer", str(problem)) from None
    with transaction.atomic():
        tenant = Tenant.objects.select_for_update(no_key=True).get()
        provider = SignInProvider.objects.first() or SignInProvider(tenant=tenant)
        if tenant.require_sso and provider.issuer != changes["issuer"]:
            message = (
                "Nobody is known at another issuer yet. Make single sign-on optional before you change it."
            )
            raise invalid("issuer", message)
        # Otherwise an admin could read the secret, by pointing it at a server of their own.
        if secret is None and provider.sealed_secret and provider.issuer != changes["issuer"]:
            raise invalid("client_secret", "The issuer changed, so enter the client secret again.")
        for name, value in changes.items():
            setattr(provider, name, value)
        if secret is not None:
            store_secret(provider, "sealed_secret", secret)
        provider.configured_by = actor.principal.id
        provider.save()
        actor.audit("sso.configured", provider, secret_changed=secret is not None, **changes)
    return provider


@transaction.atomic
def remove_provider(*, actor: Actor) -> None:
    """Removes the provider, and the requirement to use it.

    Its subjects stay, so that the same issuer lets the same people in again.
    """
    requirement.set_requirement(actor=actor, required=False)
    provider = SignInProvider.objects.first()
    if provider is None:
        raise not_found("provider")
    SignInProvider.objects.all().delete()
    actor.audit("sso.removed", provider, issuer=provider.issuer)
