"""Revoking a credential together with all that was made with it.

A token can make tokens, services, invitations and set-password links. Call these in a transaction, in the
tenant's scope. (A set-password link is not stored: it checks its token when it is used.)
"""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from profiles.audit import log
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Grant, Invitation, Principal, Tenant, Token

IDS_A_QUERY = 500


def lock_tenant() -> Tenant:
    """Makes changes to one tenant's members and credentials happen one at a time."""
    return Tenant.objects.select_for_update(no_key=True).get()


def lock_credential(actor: Actor) -> None:
    """Locks out revocations, so that one under way cannot miss a credential that is being made."""
    lock_tenant()
    if actor.token and is_revoked(actor.token.id):
        raise Refusal("not_authenticated", "This token has been revoked.", status=401)


def is_revoked(token_id: UUID | str) -> bool:
    return Token.objects.filter(pk=token_id, revoked_at__isnull=False).exists()


def revoke_tokens(tokens: QuerySet[Token], *, who: log.Who) -> int:
    """Revokes the tokens and all that was made with them. Returns how many tokens ended."""
    lock_tenant()
    count = 0
    for ids in _with_descendants(tokens):
        count += Token.objects.filter(pk__in=ids).update(revoked_at=timezone.now())
        Invitation.objects.filter(made_with__in=ids).delete()
        count += _revoke_secrets(Grant.objects.filter(made_with__in=ids), who)
    return count


def revoke_all(member: Principal, *, who: log.Who, keep_operators: bool = False) -> dict[str, int]:
    """Revokes every token, grant, invitation and service secret of the member's. Returns counts to log."""
    lock_tenant()
    grants = Grant.objects.filter(principal=member, revoked_at=None).update(revoked_at=timezone.now())
    tokens = Token.objects.filter(principal=member)
    invitations = Invitation.objects.filter(invited_by=member)
    secrets = Grant.objects.filter(secret_shown_to=member.id)
    if keep_operators:
        kept = tokens.filter(by_operator=True).values("pk")
        tokens = tokens.filter(by_operator=False)
        invitations, secrets = invitations.exclude(made_with__in=kept), secrets.exclude(made_with__in=kept)
    invitations.delete()
    count = revoke_tokens(tokens, who=who) + _revoke_secrets(secrets, who)
    return {"tokens_revoked": count, "grants_revoked": grants}


def revoke_service_secrets(member: Principal, *, who: log.Who) -> None:
    """Revokes the service secrets that the member was shown."""
    lock_tenant()
    _revoke_secrets(Grant.objects.filter(secret_shown_to=member.id), who)


def _with_descendants(tokens: QuerySet[Token]) -> Iterator[list[UUID]]:
    """Yields ids in batches. A token's descendants are its principal's, so one query finds any depth."""
    found = dict(tokens.filter(revoked_at=None).values_list("pk", "principal_id"))
    principals, ids = set(found.values()), list(found)
    made = Token.objects.filter(principal__in=principals, revoked_at=None, made_with__isnull=False)
    children = defaultdict(list)
    for child, parent in made.values_list("pk", "made_with"):
        if child not in found:
            children[parent].append(child)
    for token_id in ids:
        ids.extend(children[token_id])
    for principal_id in principals:
        announce_access_change(principal_id)
    for start in range(0, len(ids), IDS_A_QUERY):
        yield ids[start : start + IDS_A_QUERY]


def _revoke_secrets(services: QuerySet[Grant], who: log.Who) -> int:
    """Ends the services' secrets and tokens. A service keeps what it owns, and waits for a new secret."""
    count = 0
    for grant in services.filter(revoked_at=None, secret_revoked=False).select_related("principal"):
        Grant.objects.filter(pk=grant.pk).update(secret_revoked=True)
        count += revoke_tokens(Token.objects.filter(grant=grant), who=who)
        log.record(
            tenant_id=grant.tenant_id,
            who=who,
            action="service.secret_revoked",
            target=grant.principal,
            name=grant.name,
        )
    return count
