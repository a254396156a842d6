"""What a person allowed an app. allauth runs the protocol and keeps codes and refresh tokens; each
access token that it makes becomes a `Token` of the grant, like a personal one."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from allauth.idp.oidc.models import Client
from allauth.idp.oidc.models import Token as ProtocolToken
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from profiles.audit import log
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.models import Grant, Token
from profiles.tenants.resources import resource_path
from profiles.tenants.scopes import ROLE_SCOPES, Scope
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.tokens import digest


def live_grants() -> QuerySet[Grant]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    return Grant.objects.filter(unexpired, revoked_at=None, principal__is_active=True)


def own_grants(actor: Actor) -> QuerySet[Grant]:
    return live_grants().filter(principal=actor.principal, expires_at__isnull=False)


@transaction.atomic
def consent(*, actor: Actor, grant_id: str, client: Client, scopes: Iterable[str]) -> None:
    """It lapses unless the app fetches its token in time."""
    grant = Grant.objects.create(
        id=UUID(grant_id),
        tenant_id=actor.tenant_id,
        principal=actor.principal,
        client_id=client.id,
        name=client.name,
        scopes=sorted(actor.scopes.intersection(scopes)),
        expires_at=timezone.now() + timedelta(seconds=settings.IDP_OIDC_DEVICE_CODE_EXPIRES_IN),
    )
    actor.audit("grant.created", grant, name=grant.name, client_id=client.id, scopes=grant.scopes)


def adopt(issued: ProtocolToken, *, grant_type: str, address: str) -> list[str]:
    """Moves allauth's new access token into its grant's tenant, and returns the scopes that it has."""
    which = Q(pk=issued.get_grant_id()) if issued.user_id else Q(principal__user=None)
    with all_tenants():
        found = live_grants().select_for_update(of=("self",)).select_related("principal")
        grant = found.filter(which, client_id=issued.client_id).first()
    if grant is None:
        raise Refusal("invalid_grant", "This grant has been revoked or has expired.")
    scopes = sorted(
        map(str, ROLE_SCOPES[grant.principal.role] & set(grant.scopes) & set(issued.get_scopes()))
    )
    if not scopes:
        raise Refusal("invalid_scope", "The grant or the role allows none of these scopes.")
    now = timezone.now()
    ProtocolToken.objects.filter(Q(type=issued.type, hash=issued.hash) | Q(expires_at__lt=now)).delete()
    grant.last_used_at = now
    if issued.user_id:
        grant.expires_at = issued.expires_at
        for refresh in _protocol_tokens(grant).filter(type=ProtocolToken.Type.REFRESH_TOKEN):
            # A grant outlives a change of password, as a personal token does.
            refresh.data.pop("user_auth_hash", None)
            refresh.save()
            grant.expires_at = refresh.expires_at
    with tenant_scope(grant.tenant_id):
        grant.save()
        Token.objects.filter(grant=grant, prefix="", expires_at__lt=now).delete()
        token = Token.objects.create(
            tenant_id=grant.tenant_id,
            principal=grant.principal,
            grant=grant,
            name=grant.name,
            digest=issued.hash,
            scopes=scopes,
            resources=sorted({resource_path(uri) or "" for uri in issued.get_resources()}),
            expires_at=issued.expires_at,
        )
    _record(grant, "grant.token_issued", address, token=token.id, grant_type=grant_type, scopes=scopes)
    return scopes


@transaction.atomic
def revoke_grant(*, actor: Actor, grant_id: UUID) -> None:
    """One's own or, for an admin, that of any person in the tenant."""
    actor.require(Scope.TOKENS_WRITE)
    anyones = live_grants().filter(principal__user__isnull=False)
    grant = (anyones if Scope.TENANT_WRITE in actor.scopes else own_grants(actor)).filter(pk=grant_id).first()
    if grant is None:
        raise not_found("grant")
    end(grant)
    actor.audit("grant.revoked", grant, name=grant.name)


@transaction.atomic
def revoke_by_client(*, client_id: str, secret: str, address: str) -> None:
    """RFC 7009: a refresh token ends its grant, and an access token only itself."""
    refresh = ProtocolToken.objects.filter(client_id=client_id).lookup(
        ProtocolToken.Type.REFRESH_TOKEN, secret
    )
    if refresh:
        end_by_protocol(refresh.get_grant_id(), reason="The app gave it up.", address=address)
        return
    with all_tenants():
        found = Token.objects.filter(digest=digest(secret), grant__client_id=client_id, revoked_at=None)
        token = found.select_related("grant").first()
        found.update(revoked_at=timezone.now())
    if token and token.grant:
        announce_access_change(token.principal_id)
        _record(token.grant, "grant.token_revoked", address, token=token.id)


@transaction.atomic
def end_by_protocol(grant_id: str, *, reason: str, address: str) -> None:
    with all_tenants():
        grant = live_grants().filter(pk=grant_id).first()
    if grant:
        end(grant)
        _record(grant, "grant.revoked", address, reason=reason)


def end(grant: Grant) -> None:
    # A refresh takes its locks in the same order.
    _protocol_tokens(grant).delete()
    with tenant_scope(grant.tenant_id):
        Grant.objects.filter(pk=grant.pk).update(revoked_at=timezone.now())
    revoke_tokens(grant)


def revoke_tokens(grant: Grant) -> None:
    with tenant_scope(grant.tenant_id):
        Token.objects.filter(grant=grant, revoked_at=None).update(revoked_at=timezone.now())
    announce_access_change(grant.principal_id)


def _protocol_tokens(grant: Grant) -> QuerySet[ProtocolToken]:
    found: QuerySet[ProtocolToken] = ProtocolToken.objects.filter(client_id=grant.client_id)
    return found.filter(data__grant_id=grant.id.hex)


def _record(grant: Grant, action: str, address: str, *, reason: str = "", **details: object) -> None:
    who = log.Who(grant.principal_id, f"app: {grant.name}", address)
    log.record(tenant_id=grant.tenant_id, who=who, action=action, target=grant, reason=reason, **details)
