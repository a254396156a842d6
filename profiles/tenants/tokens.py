"""Bearer tokens. Only their hash is stored."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from profiles.audit import log
from profiles.tenants import prepared, revocation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.models import Principal, Token
from profiles.tenants.scopes import ROLE_SCOPES, Scope
from profiles.tenants.scoping import all_tenants
from profiles.tenants.suspension import require_not_suspended

LAST_USED_PRECISION = timedelta(minutes=5)


def digest(secret: str) -> str:
    """Hashes a secret for storage. A fast hash is enough: the secret is 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()


@prepared.select
def _usable(hashed: str, now: datetime) -> QuerySet[Token]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=now)
    usable = Token.objects.filter(unexpired, revoked_at=None, principal__is_active=True)
    return usable.select_related("principal__user", "principal__tenant").filter(digest=hashed)


def actor_for_token(secret: str, *, address: str) -> Actor | None:
    with all_tenants():
        now = timezone.now()
        token = next(iter(_usable(digest(secret), now)), None)
        if token is None:
            return None
        require_not_suspended(token.principal.tenant)
        if token.last_used_at is None or now - token.last_used_at > LAST_USED_PRECISION:
            with transaction.atomic():
                Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return Actor(token.principal, address, token)


def own_tokens(actor: Actor) -> QuerySet[Token]:
    return Token.objects.filter(principal=actor.principal, revoked_at=None).exclude(prefix="")


@transaction.atomic
def create_token(
    *, actor: Actor, name: str, scopes: Iterable[str] | None = None, expires_at: datetime | None = None
) -> tuple[Token, str]:
    """Makes a personal token. One made with a token gets no more scopes or time, and ends with it."""
    actor.require(Scope.TOKENS_WRITE)
    scopes = actor.scopes if scopes is None else set(scopes)
    check_scopes(scopes, actor.scopes)
    revocation.lock_credential(actor)
    if actor.token and actor.token.expires_at:
        expires_at = min(expires_at or actor.token.expires_at, actor.token.expires_at)
    return issue_token(
        principal=actor.principal,
        who=actor.who,
        name=name,
        scopes=scopes,
        expires_at=expires_at,
        maker=actor.token,
    )


@transaction.atomic
def issue_token(
    *,
    principal: Principal,
    who: log.Who,
    name: str,
    scopes: Iterable[str] | None = None,
    expires_at: datetime | None = None,
    maker: Token | None = None,
) -> tuple[Token, str]:
    allowed = ROLE_SCOPES[principal.role]
    chosen = sorted(map(str, allowed if scopes is None else set(scopes)))
    check_scopes(chosen, allowed)
    if expires_at and expires_at <= timezone.now():
        raise invalid("expires_at", "The expiry must be in the future.")
    secret = "xs_" + secrets.token_urlsafe(32)
    token = Token.objects.create(
        tenant_id=principal.tenant_id,
        principal=principal,
        name=name,
        prefix=secret[:7],
        digest=digest(secret),
        scopes=chosen,
        expires_at=expires_at,
        made_with=maker.id if maker else None,
        by_operator=maker.by_operator if maker else who == log.OPERATOR,
        grant_id=maker.grant_id if maker else None,
        resources=maker.resources if maker else [],
    )
    log.record(
        tenant_id=token.tenant_id,
        who=who,
        action="token.created",
        target=token,
        name=name,
        member=str(principal),
        scopes=chosen,
        expires_at=expires_at,
        made_with=token.made_with,
    )
    return token, secret


@transaction.atomic
def revoke_token(*, actor: Actor, token_id: UUID) -> None:
    """Revokes one's own token or, for an admin, anyone's in the tenant, with all that was made with it."""
    actor.require(Scope.TOKENS_WRITE)
    tokens = (
        Token.objects.filter(revoked_at=None) if Scope.TENANT_WRITE in actor.scopes else own_tokens(actor)
    )
    token = tokens.filter(pk=token_id).first()
    if token is None:
        raise not_found("token")
    count = revocation.revoke_tokens(Token.objects.filter(pk=token.pk), who=actor.who)
    actor.audit("token.revoked", token, name=token.name, tokens_revoked=count)


def check_scopes(chosen: Iterable[str], allowed: frozenset[str]) -> None:
    if beyond := sorted(set(chosen) - allowed):
        raise invalid(
            "scopes", f"Not allowed here: {', '.join(beyond)}. Choose from {', '.join(sorted(allowed))}."
        )
