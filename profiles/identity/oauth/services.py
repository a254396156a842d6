"""Service principals: a principal with no person, a client of its own, and one standing grant."""

from collections.abc import Iterable
from uuid import UUID

from allauth.idp.oidc.models import Client
from django.db import transaction
from django.db.models import QuerySet

from profiles.identity.oauth import clients, grants
from profiles.tenants import members
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.models import Grant, Principal
from profiles.tenants.scopes import ROLE_SCOPES, Scope
from profiles.tenants.tokens import check_scopes


def service_grants() -> QuerySet[Grant]:
    return grants.live_grants().filter(principal__user=None).select_related("principal")


def access_service(service_id: UUID) -> Grant:
    grant = service_grants().filter(principal_id=service_id).first()
    if grant is None:
        raise not_found("service")
    return grant


@transaction.atomic
def create_service(
    *, actor: Actor, name: str, role: str, scopes: Iterable[str] | None = None
) -> tuple[Grant, str]:
    """It gets no scope that its maker lacks."""
    actor.require(Scope.TENANT_WRITE)
    allowed = ROLE_SCOPES[role] & actor.scopes
    chosen = sorted(map(str, allowed if scopes is None else set(scopes)))
    check_scopes(chosen, allowed)
    if not chosen:
        raise invalid("scopes", f"This token has none of the scopes of the {role} role.")
    client, secret = clients.make_client(
        name=name, public=False, grant_types=["client_credentials"], scopes=chosen, redirect_uris=[]
    )
    principal = Principal.objects.create(tenant_id=actor.tenant_id, service_name=name, role=role)
    grant = Grant.objects.create(
        tenant_id=actor.tenant_id, principal=principal, client_id=client.id, name=name, scopes=chosen
    )
    actor.audit("service.created", principal, name=name, role=role, scopes=chosen, client_id=client.id)
    return grant, secret


@transaction.atomic
def renew_secret(*, actor: Actor, service_id: UUID) -> tuple[Grant, str]:
    """The old secret stops working, and so do the tokens fetched with it."""
    actor.require(Scope.TENANT_WRITE)
    grant = access_service(service_id)
    check_scopes(grant.scopes, actor.scopes)
    secret, stored = clients.new_secret()
    Client.objects.filter(pk=grant.client_id).update(secret=stored)
    grants.revoke_tokens(grant)
    actor.audit("service.secret_renewed", grant.principal, name=grant.name)
    return grant, secret


@transaction.atomic
def remove_service(*, actor: Actor, service_id: UUID) -> None:
    """What it owns is kept."""
    actor.require(Scope.TENANT_WRITE)
    grant = access_service(service_id)
    grants.end(grant)
    Client.objects.filter(pk=grant.client_id).delete()
    members.deactivate(grant.principal)
    actor.audit("service.removed", grant.principal, name=grant.name)
