"""Changing the address with which an account signs in.

Set-password links are mailed to that address, so whoever chooses it could take the account. The operator may
change any. A tenant may change one that is its alone, and no link is then mailed for a week.
"""

from django.conf import settings
from django.db import transaction

from profiles.audit import log
from profiles.tenants import accounts, mails, members, password_links, revocation, sponsors
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden, not_found
from profiles.tenants.models import Invitation, Principal, Sponsorship, Token, User
from profiles.tenants.scopes import Role
from profiles.tenants.scoping import all_tenants, tenant_scope

HAS_ACCOUNT = "address_has_account"


@transaction.atomic
def change_for_operator(*, user: User, email: str, who: log.Who, despite_other_account: bool = False) -> User:
    """Changes any account's address. One that another account has is refused, unless that is meant."""
    email, user = accounts.clean_email(email), _locked(user)
    if email == user.email:
        return user
    places = _lock_places(user, email)
    if accounts.has_account(email) and not despite_other_account:
        message = f"Another account has the address {email}. The two would stay apart."
        raise Refusal(HAS_ACCOUNT, message, status=409)
    _change(user, email, places, who, by="the server's operator")
    return user


@transaction.atomic
def change_for_tenant(*, actor: Actor, member: Principal, email: str) -> None:
    """Changes the address of an account that only this tenant has. The caller checks the actor's scope."""
    if member.user is None:
        raise not_found("member")
    email, user = accounts.clean_email(email), _locked(member.user)
    member.user = user
    if email == user.email:
        return
    if user.is_operator or member.awaiting_link_since or members.belongs_elsewhere(member):
        message = (
            "This account is not this team's alone, so only the server's operator can change its address."
        )
        raise Refusal("belongs_elsewhere", message, status=403)
    if member.role == Role.OWNER:
        raise forbidden("Only the server's operator can change an owner's address.")
    places = _lock_places(user, email)
    # An account that nobody has used holds nothing to take.
    if user.has_usable_password() or member.entered_at or Token.objects.filter(principal=member).exists():
        sponsors.record(member=member, sponsor_id=actor.principal.id, kind=Sponsorship.Kind.ADDRESS)
    _change(user, email, places, actor.who, by=str(actor.principal))


def _locked(user: User) -> User:
    return User.objects.select_for_update(no_key=True).get(pk=user.pk)


def _lock_places(user: User, email: str) -> list[Principal]:
    """Locks the tenants that have the account, and refuses an address that one of their members has."""
    with all_tenants():
        places = list(Principal.objects.filter(user=user).select_related("tenant").order_by("tenant_id"))
    for member in places:
        with tenant_scope(member.tenant_id):
            revocation.lock_tenant()
            if member.is_active and members.active_members().filter(user__email=email).exists():
                message = f"{email} is another member of {member.tenant.slug} already."
                raise Refusal("member_already", message, status=409)
    return places


def _change(user: User, email: str, places: list[Principal], who: log.Who, *, by: str) -> None:
    before, user.email = user.email, email
    user.save(update_fields=["email"])
    password_links.end_links(user)
    for member in places:
        member.user = user
        with tenant_scope(member.tenant_id):
            Invitation.objects.filter(email__in=[before, email] if member.is_active else [before]).delete()
    # A suspended tenant's mail waits, and may expire.
    present = (member for member in places if member.is_active)
    active = min(present, key=lambda member: bool(member.tenant.suspended_at), default=None)
    if active and settings.XSESSION_MAIL_ENABLED:
        with tenant_scope(active.tenant_id):
            mails.send(mails.address_changed(active, before, by), cause=active)
    for member in places:
        log.record(
            tenant_id=member.tenant_id,
            who=who,
            action="member.email_changed",
            target=member,
            before=before,
            email=email,
        )
