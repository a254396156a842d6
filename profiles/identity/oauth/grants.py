"""What a person allowed an app. allauth runs the protocol and keeps codes and refresh tokens; each
access token that it makes becomes a `Token` of the grant, like a personal one."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from allauth.idp.oidc.models import Client
from allauth.idp.oidc.models import Token as ProtocolToken
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from profiles.audit import log
from profiles.tenants import invitations, revocation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.models import Grant, Token
from profiles.tenants.resources import resource_path
from profiles.tenants.scopes import ROLE_SCOPES, Scope
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import require_not_suspended
from profiles.tenants.tokens import digest

CONSENT_LIFETIME = timedelta(minutes=10)


def live_grants() -> QuerySet[Grant]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    return Grant.objects.filter(unexpired, revoked_at=None, principal__is_active=True)


def own_grants(actor: Actor) -> QuerySet[Grant]:
    return live_grants().filter(principal=actor.principal, expires_at__isnull=False)


@transaction.atomic
def consent(*, actor: Actor, grant_id: str, client: Client, scopes: Iterable[str]) -> None:
    """Makes the grant that a person agreed to. It lapses unless the app fetches its token in time."""
    grant = Grant.objects.create(
        id=UUID(grant_id),
        tenant_id=actor.tenant_id,
        principal=actor.principal,
        client_id=client.id,
        name=client.name,
        scopes=sorted(actor.scopes.intersection(scopes)),
        expires_at=timezone.now() + CONSENT_LIFETIME,
    )
    actor.audit("grant.created", grant, name=grant.name, client_id=client.id, scopes=grant.scopes)


def adopt(issued: ProtocolToken, *, grant_type: str, address: str) -> list[str]:
    """Moves allauth's new access token into its grant's tenant, and returns the scopes that it has."""
    which = Q(pk=issued.get_grant_id()) if issued.user_id else Q(principal__user=None)
    with all_tenants():
        found = live_grants().select_for_update(of=("self",)).select_related("principal", "tenant")
        grant = found.filter(which, client_id=issued.client_id).first()
    if grant is None:
        raise Refusal("invalid_grant", "This grant has been revoked or has expired.")
    # The caller's transaction is undone, so the refresh token is not spent.
    require_not_suspended(grant.tenant)
    if grant.secret_revoked:
        raise Refusal("invalid_client", "This secret was revoked. An admin can make a new one.", status=401)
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
        _delete_expired_tokens(grant)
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
    """Revokes one's own grant or, for an admin, that of any person in the tenant."""
    actor.require(Scope.TOKENS_WRITE)
    anyones = live_grants().filter(principal__user__isnull=False)
    grant = (anyones if Scope.TENANT_WRITE in actor.scopes else own_grants(actor)).filter(pk=grant_id).first()
    if grant is None:
        raise not_found("grant")
    end(grant, who=actor.who)
    actor.audit("grant.revoked", grant, name=grant.name)


@transaction.atomic
def revoke_by_client(*, client_id: str, secret: str, address: str) -> None:
    """Revokes a token for its app (RFC 7009). A refresh token ends its whole grant."""
    refresh = ProtocolToken.objects.filter(client_id=client_id).lookup(
        ProtocolToken.Type.REFRESH_TOKEN, secret
    )
    if refresh:
        end_by_protocol(refresh.get_grant_id(), reason="The app gave it up.", address=address)
        return
    with all_tenants():
        found = Token.objects.filter(digest=digest(secret), grant__client_id=client_id, revoked_at=None)
        token = found.select_related("grant").first()
    if token and token.grant:
        with tenant_scope(token.tenant_id):
            revocation.revoke_tokens(Token.objects.filter(pk=token.pk), who=_app(token.grant, address))
        _record(token.grant, "grant.token_revoked", address, token=token.id)


@transaction.atomic
def end_by_protocol(grant_id: str, *, reason: str, address: str) -> None:
    with all_tenants():
        grant = live_grants().filter(pk=grant_id).first()
    if grant:
        end(grant, who=_app(grant, address))
        _record(grant, "grant.revoked", address, reason=reason)


def end(grant: Grant, *, who: log.Who) -> None:
    """Revokes the grant, its tokens and all that was made with them."""
    with tenant_scope(grant.tenant_id):
        revocation.lock_tenant()
        # A refresh takes its locks in the same order.
        _protocol_tokens(grant).delete()
        Grant.objects.filter(pk=grant.pk).update(revoked_at=timezone.now())
        revocation.revoke_tokens(Token.objects.filter(grant=grant), who=who)


def _delete_expired_tokens(grant: Grant) -> None:
    """Keeps those that made something which may still work, since revoking the grant must find that."""
    may_make_links = Scope.TENANT_WRITE in grant.scopes
    before = timezone.now() - (invitations.LIFETIME if may_make_links else timedelta())
    made_a_service = Grant.objects.filter(made_with__isnull=False).values("made_with")
    Token.objects.filter(grant=grant, prefix="", expires_at__lt=before, made_webhook=False).exclude(
        pk__in=made_a_service
    ).delete()


def _app(grant: Grant, address: str) -> log.Who:
    return log.Who(grant.principal_id, f"app: {grant.name}", address)


def _protocol_tokens(grant: Grant) -> QuerySet[ProtocolToken]:
    found: QuerySet[ProtocolToken] = ProtocolToken.objects.filter(client_id=grant.client_id)
    return found.filter(data__grant_id=grant.id.hex)


def _record(grant: Grant, action: str, address: str, *, reason: str = "", **details: object) -> None:
    who = _app(grant, address)
    log.record(tenant_id=grant.tenant_id, who=who, action=action, target=grant, reason=reason, **details)
