"""Invitation links, which are mailed if the server has mail, and which an admin can pass on by any means."""

import secrets
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from profiles.audit import log
from profiles.tenants import accounts, attempts, mails, members, revocation, sponsors
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Invitation, Principal, Sponsorship, User
from profiles.tenants.passwords import set_checked_password
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import require_not_suspended
from profiles.tenants.tokens import digest

LIFETIME = timedelta(days=7)
MAILED_BY_A_TENANT = [(500, attempts.DAY)]
MAILED_TO_AN_ADDRESS = [(5, attempts.DAY)]


@transaction.atomic
def invite(*, actor: Actor, email: str, role: str) -> tuple[Invitation, str, bool]:
    """Returns the invitation, its link, and whether that is mailed. It replaces the address's earlier one."""
    members.require_rank(actor, role)
    email = accounts.clean_email(email)
    mailed = settings.XSESSION_MAIL_ENABLED and _may_mail(actor, email)
    revocation.lock_credential(actor)
    if members.active_members().filter(user__email=email).exists():
        raise invalid("email", f"{email} is a member already.")
    members.require_seat()
    secret = secrets.token_urlsafe(32)
    invitation, _ = Invitation.objects.update_or_create(
        tenant_id=actor.tenant_id,
        email=email,
        defaults={
            "role": role,
            "digest": digest(secret),
            "invited_by": actor.principal,
            "made_with": actor.token_id,
            "expires_at": timezone.now() + LIFETIME,
        },
    )
    link = f"{settings.XSESSION_PUBLIC_URL}/invite/{secret}/"
    if mailed:
        mails.send(mails.invitation(invitation, link, LIFETIME), cause=actor.principal)
    actor.audit("invitation.created", invitation, email=email, role=role)
    return invitation, link, mailed


def _may_mail(actor: Actor, email: str) -> bool:
    """An admin chooses the address and some of the words, so without a limit the server would send spam."""
    counters = {
        f"invitations from {actor.tenant_id}": MAILED_BY_A_TENANT,
        f"invitations from {actor.tenant_id} to {email}": MAILED_TO_AN_ADDRESS,
    }
    try:
        attempts.count(counters, message="")
    except Refusal:
        return False
    return True


@transaction.atomic
def revoke_invitation(*, actor: Actor, invitation_id: UUID) -> None:
    actor.require(Scope.TENANT_WRITE)
    invitation = Invitation.objects.filter(pk=invitation_id).first()
    if invitation is None:
        raise not_found("invitation")
    Invitation.objects.filter(pk=invitation.pk).delete()
    actor.audit("invitation.revoked", invitation, email=invitation.email)


def find_invitation(token: str) -> Invitation:
    with all_tenants():
        live = Invitation.objects.filter(digest=digest(token), expires_at__gt=timezone.now())
        invitation = live.select_related("tenant").first()
    if invitation is None:
        raise Refusal(
            "bad_link", "This invitation has been used or has expired. Ask for a new one.", status=404
        )
    require_not_suspended(invitation.tenant)
    return invitation


@transaction.atomic
def join_as_new_user(*, token: str, name: str, password: str, address: str) -> Principal:
    """Makes a new account, even if the address has one: an invitation never changes an existing account."""
    invitation = find_invitation(token)
    user = User(email=invitation.email, name=name.strip())
    set_checked_password(user, password, link_from=invitation.tenant_id)
    return _admit(invitation, user, address)


@transaction.atomic
def join_as_signed_in(*, token: str, user: User, address: str) -> Principal:
    invitation = find_invitation(token)
    if user.email != invitation.email:
        raise Refusal(
            "sign_in_first", f"Sign in as {invitation.email} to accept this invitation.", status=403
        )
    return _admit(invitation, user, address)


def _admit(invitation: Invitation, user: User, address: str) -> Principal:
    with tenant_scope(invitation.tenant_id):
        inviter = invitation.invited_by
        member = members.admit(
            tenant=invitation.tenant,
            user=user,
            role=invitation.role,
            who=log.Who(None, user.email, address),
            link_issuer=str(inviter),
            link_issuer_id=inviter.id,
        )
        sponsors.record(member=member, sponsor_id=inviter.id, kind=Sponsorship.Kind.INVITATION)
    return member
