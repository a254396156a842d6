"""What a provider's word is worth: a place in its own tenant, and never an account that exists already."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from profiles.audit import log
from profiles.identity.models import SignInProvider, Subject
from profiles.tenants import accounts, members
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Invitation, Principal, Tenant, User
from profiles.tenants.scopes import Role
from profiles.tenants.scoping import tenant_scope

MAPPED_ROLES = (Role.ADMIN, Role.AUDITOR, Role.MEMBER)
"""The first that applies is taken. Not owner: any admin can set the provider up."""


@dataclass(frozen=True)
class Arrival:
    issuer: str
    subject: str
    email: str
    name: str
    group_role: str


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
    if provider.domains and email.rpartition("@")[2] not in provider.domains:
        raise _refusal(f"This team does not take addresses at {email.rpartition('@')[2]}.")
    groups = _groups(claims, provider.groups_claim)
    roles = {role for group, role in provider.group_roles.items() if group.casefold() in groups}
    name = "".join(filter(str.isprintable, str(claims.get("name") or "")))[:150]
    return Arrival(provider.issuer, subject, email, name, next((r for r in MAPPED_ROLES if r in roles), ""))


@transaction.atomic
def admit(*, provider: SignInProvider, arrival: Arrival, address: str, proven: User | None = None) -> User:
    """`proven` has signed in with their own password, and has agreed to the link."""
    with tenant_scope(provider.tenant_id):
        tenant = Tenant.objects.select_for_update(no_key=True).get()
        subjects = Subject.objects.select_related("principal__user")
        known = subjects.filter(issuer=arrival.issuer, name=arrival.subject).first()
        user = known.principal.user if known else accounts.find_user(arrival.email)
        member = Principal.objects.filter(user=user).first() if user else None
        role = _role(provider, arrival, member)
        if user is None:
            user = User(email=arrival.email, name=arrival.name)
            user.set_unusable_password()
            user.save()
        elif not known and user != proven:
            raise NeedsProof
        if not user.is_active:
            raise _refusal("This account is switched off.")
        who = log.Who(None, f"{user.email} by single sign-on", address)
        if member and member.is_active:
            members.set_role(member=member, role=role, who=who)
        else:
            member = members.admit(tenant=tenant, user=user, role=role, who=who)
        if not known:
            link = Subject.objects.create(
                tenant=tenant, principal=member, issuer=arrival.issuer, name=arrival.subject
            )
            log.record(tenant_id=tenant.id, who=who, action="sso.linked", target=link, subject=link.name)
        log.record(tenant_id=tenant.id, who=who, action="sso.accepted", target=member, role=role)
    return user


def _role(provider: SignInProvider, arrival: Arrival, member: Principal | None) -> str:
    if member and member.is_active and (member.role == Role.OWNER or not provider.group_roles):
        return member.role
    invitations = Invitation.objects.filter(expires_at__gt=timezone.now(), role__in=MAPPED_ROLES)
    invited = invitations.filter(email=arrival.email).first()
    if member and not member.is_active and not invited:
        raise _refusal("You were removed from this team. An admin can invite you again.")
    role = arrival.group_role if provider.group_roles else invited and invited.role
    if not (role := role or provider.default_role):
        raise _refusal(f"{arrival.email} has no group or invitation that gives a role in this team.")
    return role


def _groups(claims: dict[str, Any], claim: str) -> set[str]:
    """A name with dots is tried whole, as Auth0 needs, and then as a path, as Keycloak does."""
    value: Any = claims
    for part in [claim] if claim in claims else claim.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return {
        str(group).casefold() for group in ([value] if not isinstance(value, list | dict) else value) if group
    }


def _refusal(message: str) -> Refusal:
    return Refusal("sso_refused", message, status=403)
