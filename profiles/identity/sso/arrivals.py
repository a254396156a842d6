"""Admitting someone whom a provider vouches for: to its own tenant, and never into an existing account."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from profiles.audit import log
from profiles.identity.models import SignInProvider, Subject
from profiles.identity.sso import claimed_groups, protocol
from profiles.scim.models import ScimUser
from profiles.tenants import accounts, members, revocation, sponsors
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Invitation, Principal, Sponsorship, Token, User
from profiles.tenants.scopes import Role
from profiles.tenants.scoping import tenant_scope

MAPPED_ROLES = (Role.ADMIN, Role.AUDITOR, Role.MEMBER)
"""The first that applies is taken. Not owner: any admin can set the provider up."""
ANY_DOMAIN = "*"
TOO_MANY_GROUPS = (
    "The provider sent none of your groups, because you are in too many. An admin can have it send only the "
    "groups that are assigned to this application, or use app roles."
)


@dataclass(frozen=True)
class Arrival:
    issuer: str
    subject: str
    email: str
    name: str
    group_role: str
    groups: Sequence[str] | None = None
    """None if the provider left them out because there are too many."""


class NeedsProof(Exception):
    """The address has an account, and only that account can tie itself to the provider."""


def read_claims(provider: SignInProvider, claims: dict[str, Any]) -> Arrival:
    subject = str(claims["sub"])
    if not 0 < len(subject) <= 255 or not subject.isprintable():
        raise _refusal("The provider sent no usable subject.")
    if not isinstance(claims.get("email"), str):
        raise _refusal("The provider sent no email address. An admin should allow it the scope email.")
    email = accounts.clean_email(claims["email"])
    if str(claims.get("email_verified")).lower() == "false":
        raise _refusal(f"The provider has not verified {email}. Verify it there first.")
    _check_domain(provider, claims, email)
    groups = _groups(claims, provider.groups_claim)
    folded = {group.casefold() for group in groups or ()}
    roles = {role for group, role in provider.group_roles.items() if group.casefold() in folded}
    name = "".join(filter(str.isprintable, str(claims.get("name") or "")))[:150]
    role = next((each for each in MAPPED_ROLES if each in roles), "")
    return Arrival(provider.issuer, subject, email, name, role, groups)


@transaction.atomic
def admit(
    *,
    provider: SignInProvider,
    arrival: Arrival,
    address: str,
    proven: User | None = None,
    separate: bool = False,
) -> User:
    """Lets the person into the provider's tenant, and returns their account.

    If their address has an account that the subject is not tied to, they must either have signed in to it
    with its password (`proven`), or have asked for a `separate` one. An unused account from SCIM needs
    neither.
    """
    with tenant_scope(provider.tenant_id):
        tenant = revocation.lock_tenant()
        subjects = Subject.objects.filter(issuer=arrival.issuer, name=arrival.subject)
        subjects.filter(created_at__lt=F("principal__reset_at")).delete()
        known = subjects.select_related("principal__user").first()
        same_address = Principal.objects.filter(user__email=arrival.email).order_by("-is_active")
        member = known.principal if known else same_address.first()
        invitations = Invitation.objects.filter(expires_at__gt=timezone.now(), role__in=MAPPED_ROLES)
        invitation = invitations.filter(email=arrival.email).first()
        role = _role(provider, arrival, member, invitation)
        user = known.principal.user if known else proven
        if user is None and member and _is_unclaimed(member):
            user = member.user
            if provider.configured_by:
                sponsors.record(
                    member=member, sponsor_id=provider.configured_by, kind=Sponsorship.Kind.PROVIDER
                )
        if user is None:
            if accounts.has_account(arrival.email) and not separate:
                raise NeedsProof
            user = accounts.create_user(email=arrival.email, name=arrival.name)
        if not user.is_active:
            raise _refusal("This account is switched off.")
        who = log.Who(None, f"{user.email} by single sign-on", address)
        if member and member.is_active and member.user == user:
            members.set_role(member=member, role=role, who=who)
        else:
            member = members.admit(tenant=tenant, user=user, role=role, who=who)
            if provider.configured_by:
                sponsors.record(
                    member=member, sponsor_id=provider.configured_by, kind=Sponsorship.Kind.PROVIDER
                )
            if invitation:
                sponsors.record(
                    member=member, sponsor_id=invitation.invited_by_id, kind=Sponsorship.Kind.INVITATION
                )
        if not known:
            link = Subject.objects.create(
                tenant=tenant, principal=member, issuer=arrival.issuer, name=arrival.subject
            )
            log.record(tenant_id=tenant.id, who=who, action="sso.linked", target=link, subject=link.name)
        if arrival.groups is not None:
            claimed_groups.follow_claim(
                member=member, values=arrival.groups, create=provider.create_groups, who=who
            )
        elif misses_groups(provider, arrival):
            log.record(tenant_id=tenant.id, who=who, action="sso.groups_left_out", target=member)
        log.record(tenant_id=tenant.id, who=who, action="sso.accepted", target=member, role=role)
    return user


def misses_groups(provider: SignInProvider, arrival: Arrival) -> bool:
    """Whether the provider left the groups out, in a tenant that has a use for them."""
    with tenant_scope(provider.tenant_id):
        return arrival.groups is None and (
            provider.create_groups or bool(provider.group_roles) or claimed_groups.any_kept()
        )


def is_member(provider: SignInProvider, arrival: Arrival) -> bool:
    """Whether the address is a member's already, so that no separate account can join with it."""
    with tenant_scope(provider.tenant_id):
        return members.active_members().filter(user__email=arrival.email).exists()


def _check_domain(provider: SignInProvider, claims: dict[str, Any], email: str) -> None:
    if not provider.domains or ANY_DOMAIN in provider.domains:
        return
    if provider.issuer != protocol.GOOGLE:
        if (domain := email.rpartition("@")[2]) not in provider.domains:
            raise _refusal(f"This team does not take addresses at {domain}.")
    # A private Google account can have a company's address, and keeps it after its owner has left.
    elif not (domain := str(claims.get("hd") or "").lower()):
        raise _refusal(f"{email} is a private Google account. Choose the one that your organisation manages.")
    elif domain not in provider.domains:
        raise _refusal(f"This team does not take Google accounts of {domain[:253]}.")


def _scim_record(member: Principal | None) -> ScimUser | None:
    """What SCIM has said about the member, unless it has deleted them since."""
    return ScimUser.objects.filter(principal=member, deleted=False).first() if member else None


def _is_unclaimed(member: Principal) -> bool:
    """Whether SCIM provisioned the member, and nobody has had a way into the account yet."""
    user = member.user
    if not (user and member.is_active and _scim_record(member)) or member.role == Role.OWNER:
        return False
    used = member.entered_at or user.has_usable_password() or user.is_operator
    return not (used or any(kind.objects.filter(principal=member).exists() for kind in (Subject, Token)))


def _role(
    provider: SignInProvider, arrival: Arrival, member: Principal | None, invitation: Invitation | None
) -> str:
    if member and member.is_active:
        if member.awaiting_link_since:
            raise _refusal("Use the link that the server's operator made for you first.")
        if member.role == Role.OWNER or not provider.group_roles or arrival.groups is None:
            return member.role
        if _scim_record(member):
            return arrival.group_role or provider.default_role or Role.MEMBER
    elif (record := _scim_record(member)) and not record.attributes.get("active", True):
        raise _refusal("You were deactivated in your organisation’s directory. Ask its admin.")
    elif member and not invitation:
        raise _refusal("You were removed from this team. An admin can invite you again.")
    by_groups = provider.group_roles and arrival.groups is not None
    if role := arrival.group_role if by_groups else invitation and invitation.role:
        return role
    if not provider.default_role:
        if provider.group_roles and arrival.groups is None:
            raise _refusal(f"{TOO_MANY_GROUPS} Until then, you need an invitation.")
        raise _refusal(f"{arrival.email} has no group or invitation that gives a role in this team.")
    # At a public provider, "everyone else" is the whole world.
    if not (member or invitation or provider.domains):
        raise _refusal(
            "This team takes no newcomer by single sign-on until an admin lists its email domains."
        )
    return provider.default_role


def _groups(claims: dict[str, Any], claim: str) -> list[str] | None:
    """Reads the groups, or returns None where Entra ID says that there were too many to send.

    A claim with dots is tried whole, for Auth0, and then as a path, for Keycloak.
    """
    value: Any = claims
    for part in [claim] if claim in claims else claim.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    elsewhere = claims.get("_claim_names")
    left_out = isinstance(elsewhere, dict) and claim in elsewhere
    if not value and (left_out or (claim == "groups" and str(claims.get("hasgroups")).lower() == "true")):
        return None
    listed = value if isinstance(value, list | dict) else [value]
    return [name for group in listed if group and (name := str(group).strip())]


def _refusal(message: str) -> Refusal:
    return Refusal("sso_refused", message, status=403)
