"""Service principals: a principal with no person, a client of its own, and one standing grant."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from allauth.idp.oidc.models import Client
from django.db import transaction
from django.db.models import QuerySet

from profiles.identity.oauth import clients, grants
from profiles.tenants import members, revocation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.models import Grant, Principal, Token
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
    *,
    actor: Actor,
    name: str,
    role: str,
    scopes: Iterable[str] | None = None,
    find_rules: bool = True,
    turns_at_once: int | None = None,
) -> tuple[Grant, str]:
    """Makes a service, with no scope that its maker lacks, and returns its grant and its secret."""
    actor.require(Scope.TENANT_WRITE)
    allowed = ROLE_SCOPES[role] & actor.scopes
    chosen = sorted(map(str, allowed if scopes is None else set(scopes)))
    check_scopes(chosen, allowed)
    if not chosen:
        raise invalid("scopes", f"This token has none of the scopes of the {role} role.")
    revocation.lock_credential(actor)
    client, secret = clients.make_client(
        name=name, public=False, grant_types=["client_credentials"], scopes=chosen, redirect_uris=[]
    )
    principal = Principal.objects.create(
        tenant_id=actor.tenant_id,
        service_name=name,
        role=role,
        find_rules=find_rules,
        turns_at_once=turns_at_once,
    )
    grant = Grant.objects.create(
        tenant_id=actor.tenant_id,
        principal=principal,
        client_id=client.id,
        name=name,
        scopes=chosen,
        secret_shown_to=actor.principal.id,
        made_with=actor.token_id,
    )
    actor.audit("service.created", principal, name=name, role=role, scopes=chosen, client_id=client.id)
    return grant, secret


@transaction.atomic
def change_service(*, actor: Actor, service_id: UUID, changes: Mapping[str, Any]) -> Grant:
    """Changes its name, role, scopes, `find_rules` or `turns_at_once`. Taking a scope revokes its tokens."""
    actor.require(Scope.TENANT_WRITE)
    revocation.lock_credential(actor)
    grant = access_service(service_id)
    principal, before = grant.principal, _terms(grant)
    after = before | dict(changes)
    allowed = ROLE_SCOPES[after["role"]]
    after["scopes"] = sorted(map(str, set(changes.get("scopes") or allowed & set(grant.scopes))))
    check_scopes(after["scopes"], allowed & (actor.scopes | set(grant.scopes)))
    if not after["scopes"]:
        raise invalid("scopes", f"It has none of the scopes of the {after['role']} role. Choose some.")
    if after == before:
        return grant
    grant.name, grant.scopes = after["name"], after["scopes"]
    grant.save(update_fields=["name", "scopes"])
    principal.service_name = after["name"]
    principal.find_rules, principal.turns_at_once = after["find_rules"], after["turns_at_once"]
    principal.save(update_fields=["service_name", "find_rules", "turns_at_once"])
    client = Client.objects.get(pk=grant.client_id)
    client.name = grant.name
    client.set_default_scopes(grant.scopes)
    client.save()
    if set(before["scopes"]) - set(grant.scopes):
        revocation.revoke_tokens(Token.objects.filter(principal=principal), who=actor.who)
    members.set_role(member=principal, role=after["role"], who=actor.who)
    changed = {name: value for name, value in after.items() if value != before[name]}
    actor.audit(
        "service.changed",
        principal,
        **{"name": grant.name} | changed,
        before={name: before[name] for name in changed},
    )
    return grant


def _terms(grant: Grant) -> dict[str, Any]:
    return {
        "name": grant.name,
        "role": grant.principal.role,
        "scopes": grant.scopes,
        "find_rules": grant.principal.find_rules,
        "turns_at_once": grant.principal.turns_at_once,
    }


@transaction.atomic
def renew_secret(*, actor: Actor, service_id: UUID) -> tuple[Grant, str]:
    """Replaces the secret. The old one stops working, and so does all that was made with it."""
    actor.require(Scope.TENANT_WRITE)
    revocation.lock_credential(actor)
    grant = access_service(service_id)
    check_scopes(grant.scopes, actor.scopes)
    secret, stored = clients.new_secret()
    Client.objects.filter(pk=grant.client_id).update(secret=stored)
    revocation.revoke_tokens(Token.objects.filter(grant=grant), who=actor.who)
    # A caller that came from the old secret has just ended. It must not cut the service loose from its maker.
    if not (actor.token and revocation.is_revoked(actor.token.id)):
        grant.secret_shown_to, grant.made_with = actor.principal.id, actor.token_id
    grant.secret_revoked = False
    grant.save(update_fields=["secret_shown_to", "made_with", "secret_revoked"])
    actor.audit("service.secret_renewed", grant.principal, name=grant.name)
    return grant, secret


@transaction.atomic
def remove_service(*, actor: Actor, service_id: UUID) -> None:
    """Ends the service's access. What it owns is kept."""
    actor.require(Scope.TENANT_WRITE)
    grant = access_service(service_id)
    grants.end(grant, who=actor.who)
    Client.objects.filter(pk=grant.client_id).delete()
    members.deactivate(grant.principal)
    revocation.revoke_all(grant.principal, who=actor.who)
    actor.audit("service.removed", grant.principal, name=grant.name)
