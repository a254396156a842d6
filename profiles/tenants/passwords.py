"""Set-password links. A link is signed over the present password, so using it ends it."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core import signing
from django.core.exceptions import ValidationError
from django.db import transaction

from profiles.audit import log
from profiles.tenants import members
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.errors import Refusal, forbidden, invalid, not_found
from profiles.tenants.models import Principal, User
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import all_tenants, tenant_scope

LINK_SECONDS = 3 * 24 * 3600


@dataclass(frozen=True)
class _Link:
    user: str
    fingerprint: str
    issuer: str
    """The admin's principal; empty for the operator."""


def set_checked_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise invalid("password", " ".join(error.messages)) from None
    user.set_password(password)
    user.save()


@transaction.atomic
def operator_password_link(user: User) -> str:
    record_everywhere(user, "member.password_link_made", log.OPERATOR)
    return _link(user, issuer="")


@transaction.atomic
def member_password_link(*, actor: Actor, member_id: UUID) -> str:
    actor.require(Scope.TENANT_WRITE)
    member = members.access_member(member_id)
    user = _require_authority(actor, member)
    if member == actor.principal:
        # A token or a single sign-on could otherwise set the password without knowing it.
        raise forbidden("For your own account, use Change password, or ask another admin for a link.")
    actor.audit("member.password_link_made", member, email=user.email)
    return _link(user, issuer=actor.principal.id.hex)


def user_for_password_link(token: str) -> User:
    dead = Refusal("bad_link", "This link has been used or has expired. Ask for a new one.", status=404)
    try:
        link = _Link(*_signer().unsign_object(token, max_age=LINK_SECONDS))
    except signing.BadSignature:
        raise dead from None
    user = User.objects.filter(pk=link.user).first()
    if user is None or link.fingerprint != _fingerprint(user):
        raise dead
    if link.issuer:
        # Since the link was made, the person may have joined another tenant, or the admin lost the role.
        with all_tenants():
            issuer = members.active_members().filter(pk=link.issuer).first()
        if issuer is None:
            raise dead
        with tenant_scope(issuer.tenant_id):
            member = members.active_members().filter(user=user).first()
        if member is None:
            raise dead
        _require_authority(Actor(issuer), member)
    return user


@transaction.atomic
def set_password_by_link(*, token: str, password: str, address: str) -> User:
    user = user_for_password_link(token)
    set_checked_password(user, password)
    password_changed(user, address=address)
    return user


@transaction.atomic
def password_changed(user: User, *, address: str) -> None:
    record_everywhere(user, "member.password_set", log.Who(None, user.email, address))
    for member in members.memberships(user):
        announce_access_change(member.id)


def _require_authority(actor: Actor, member: Principal) -> User:
    members.require_rank(actor, member.role)
    if member.user is None:
        raise not_found("member")
    with all_tenants():
        # A former membership counts: whoever holds the password could be invited back into it.
        elsewhere = Principal.objects.filter(user=member.user).exclude(pk=member.pk).exists()
    if elsewhere:
        raise Refusal(
            "belongs_elsewhere",
            "This account is also used in another tenant, so only the server's operator can reset its "
            "password, with `xsession reset-password`.",
            status=403,
        )
    return member.user


def record_everywhere(user: User, action: str, who: log.Who) -> None:
    # One order for all writers, since each row locks a tenant's chain.
    for member in sorted(members.memberships(user), key=lambda member: member.tenant_id):
        log.record(tenant_id=member.tenant_id, who=who, action=action, target=member, email=user.email)


def _link(user: User, *, issuer: str) -> str:
    token = _signer().sign_object([user.id.hex, _fingerprint(user), issuer])
    return f"{settings.XSESSION_PUBLIC_URL}/password/{token}/"


def _fingerprint(user: User) -> str:
    return user.get_session_auth_hash()[:12]


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="xsession.password", sep=".")
