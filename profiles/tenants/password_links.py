"""Set-password links, which are signed and not stored.

A reset link names the present password, so using it ends it. A joining link, which `adduser` prints for an
address that has an account, names the waiting membership instead: whoever holds that account can neither
enter the membership nor spoil the link.
"""

from dataclasses import astuple, dataclass, field, replace
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.utils import timezone

from profiles.audit import log
from profiles.tenants import attempts, mails, members, revocation, sponsors
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.errors import Refusal, forbidden, not_found
from profiles.tenants.models import Principal, Sponsorship, User
from profiles.tenants.passwords import password_changed, set_checked_password
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import require_not_suspended

LINK_SECONDS = 3 * 24 * 3600
FORGOTTEN_LIFETIME = timedelta(hours=1)
MAILED_TO_A_MEMBER = [(5, timedelta(hours=1))]


@dataclass(frozen=True)
class _Signed:
    user: str
    fingerprint: str = ""
    """Of the password to replace. Empty in a joining link."""
    issuer: str = ""
    """The admin's principal. Empty for the operator."""
    issuer_fingerprint: str = ""
    made_with: str = ""
    """The admin's token."""
    opens: list[str] = field(default_factory=list)
    """The waiting memberships that it opens, by `_stamp`. A joining link's own is the first."""
    forgotten: bool = False
    """Mailed to whoever said that they had forgotten the password."""
    makes_operator: bool = False
    links_ended: str = ""
    """The account's `links_ended_at` when the link was made."""


@dataclass(frozen=True)
class Link:
    user: User
    issuer: Principal | None
    opens: list[Principal]
    joining: bool
    forgotten: bool
    makes_operator: bool

    @property
    def makes_new_account(self) -> bool:
        """Whether a password goes to a new account: this one's second factor or rank may be another's."""
        return self.joining and (self.user.second_factor_at is not None or self.user.is_operator)


@transaction.atomic
def operator_password_link(user: User) -> str:
    """Makes a reset link. It also opens the memberships that wait for the account now."""
    members.record_everywhere(user, "member.password_link_made", log.OPERATOR)
    return _url(user, _Signed(user.id.hex, _fingerprint(user), opens=list(map(_stamp, _waiting(user)))))


@transaction.atomic
def link_for_added_member(member: Principal) -> str:
    """Makes the link that `adduser` prints."""
    user = _person(member)
    if member.awaiting_link_since is None:
        return operator_password_link(user)
    # Someone who was added to several tenants before choosing a password needs only the last link.
    others = [] if user.has_usable_password() else [each for each in _waiting(user) if each != member]
    log.record(
        tenant_id=member.tenant_id,
        who=log.OPERATOR,
        action="member.password_link_made",
        target=member,
        email=user.email,
    )
    return _url(user, _Signed(user.id.hex, opens=list(map(_stamp, [member, *others]))))


def forgotten_password_link(user: User) -> str:
    """Makes a short-lived reset link. It opens no membership: one that waits needs the operator's link."""
    return _url(user, _Signed(user.id.hex, _fingerprint(user), forgotten=True))


def link_for_new_operator(user: User) -> str:
    """Makes a reset link whose use also makes the account an operator's."""
    return _url(user, _Signed(user.id.hex, _fingerprint(user), makes_operator=True))


def end_links(user: User) -> None:
    """Voids every set-password link that has been made for the account."""
    user.links_ended_at = timezone.now()
    user.save(update_fields=["links_ended_at"])


@transaction.atomic
def member_password_link(*, actor: Actor, member_id: UUID) -> str | None:
    """Makes an admin's reset link for a colleague. With mail it goes only to them, and this returns None."""
    actor.require(Scope.TENANT_WRITE)
    member = members.access_member(member_id)
    user = _require_authority(actor, member)
    if member == actor.principal:
        # A token or a single sign-on could otherwise set the password without knowing it.
        raise forbidden("For your own account, use Change password, or ask another admin for a link.")
    issuer = actor.principal
    link = _url(
        user,
        _Signed(
            user.id.hex,
            _fingerprint(user),
            issuer=issuer.id.hex,
            issuer_fingerprint=_fingerprint(issuer.user) if issuer.user else "",
            made_with=actor.token.id.hex if actor.token else "",
        ),
    )
    if mailed := settings.XSESSION_MAIL_ENABLED:
        if sponsors.changed_address_lately(user):
            raise forbidden(
                f"The team changed this member's address within the last {sponsors.COUNTS_FOR.days} days, so "
                "no link is mailed to it yet. The server's operator can run `xsession reset-password`."
            )
        counters = {f"links mailed to {member.id}": MAILED_TO_A_MEMBER}
        attempts.count(counters, message="This member has been mailed five links within the hour.")
        letter = mails.admins_password_link(member, issuer, link, timedelta(seconds=LINK_SECONDS))
        mails.send(letter, cause=issuer)
    actor.audit("member.password_link_made", member, email=user.email, mailed=mailed)
    return None if mailed else link


def find_link(token: str) -> Link:
    """Reads a link, and refuses one that has been used, has expired or has lost its authority."""
    try:
        signed = _Signed(*_signer().unsign_object(token, max_age=LINK_SECONDS))
        if signed.forgotten:
            _signer().unsign(token, max_age=FORGOTTEN_LIFETIME)
    except signing.BadSignature:
        raise _dead() from None
    user = User.objects.filter(pk=signed.user).first()
    if user is None or signed.links_ended != _links_ended(user):
        raise _dead()
    waiting, joining = {_stamp(member): member for member in _waiting(user)}, not signed.fingerprint
    if not (signed.opens[0] in waiting if joining else signed.fingerprint == _fingerprint(user)):
        raise _dead()
    opens = [waiting[stamp] for stamp in signed.opens if stamp in waiting]
    if joining:
        require_not_suspended(opens[0].tenant)
    issuer = _issuer(signed, user) if signed.issuer else None
    return Link(user, issuer, opens, joining, signed.forgotten, signed.makes_operator)


@transaction.atomic
def set_password_by_link(*, token: str, password: str, address: str) -> User:
    """Sets the password, and ends all that the earlier one made. Returns the account."""
    link = _lock_link(token)
    user = User(email=link.user.email) if link.makes_new_account else link.user
    replaced = link.user.password if link.user.has_usable_password() else ""
    who = log.Who(None, user.email, address)
    set_checked_password(user, password, link_from=link.issuer.tenant_id if link.issuer else None)
    _open(link, user, who)
    if link.makes_operator:
        user.is_operator = True
        user.save(update_fields=["is_operator"])
        end_links(user)
    for member in sorted(members.memberships(user), key=lambda member: member.tenant_id):
        with tenant_scope(member.tenant_id):
            if replaced or link.joining or link.makes_operator:
                _end_earlier_access(member, who)
            if link.issuer:
                sponsors.record(
                    member=member,
                    sponsor_id=link.issuer.id,
                    kind=Sponsorship.Kind.PASSWORD,
                    replaced_password=replaced,
                )
    password_changed(user, address=address, **_issued_by(link))
    if link.makes_operator:
        members.record_everywhere(user, "operator.added", log.OPERATOR)
    return user


@transaction.atomic
def join_as_signed_in(*, token: str, user: User, address: str) -> Principal:
    """Opens a joining link's membership to an account that keeps its password."""
    link = _lock_link(token)
    if not link.joining or user.email != link.user.email:
        raise forbidden(f"Sign in as {link.user.email} to use this link.")
    _open(link, user, log.Who(None, user.email, address))
    return link.opens[0]


def _lock_link(token: str) -> Link:
    """Reads the link with its account locked, so that two people cannot both use it."""
    User.objects.select_for_update(no_key=True).filter(pk=find_link(token).user.pk).first()
    return find_link(token)


def _open(link: Link, user: User, who: log.Who) -> None:
    for member in sorted(link.opens, key=lambda member: member.tenant_id):
        with tenant_scope(member.tenant_id):
            revocation.lock_tenant()
            if member.user != user:
                if Principal.objects.filter(user=user).exists():
                    raise forbidden("Another account of yours has this place. Sign in to that one.")
                member.reset_at = timezone.now()
            member.user, member.awaiting_link_since = user, None
            member.save(update_fields=["user", "awaiting_link_since", "reset_at"])
            log.record(
                tenant_id=member.tenant_id, who=who, action="member.joined", target=member, email=user.email
            )
    with all_tenants():
        if user != link.user and not Principal.objects.filter(user=link.user).exists():
            link.user.delete()


def _end_earlier_access(member: Principal, who: log.Who) -> None:
    """Cookies end with the password's hash. The operator's tokens owe nothing to a password, and stay."""
    counts = revocation.revoke_all(member, who=who, keep_operators=True)
    Principal.objects.filter(pk=member.pk).update(reset_at=timezone.now())
    announce_access_change(member.id)
    if any(counts.values()):
        log.record(
            tenant_id=member.tenant_id,
            who=who,
            action="member.credentials_revoked",
            target=member,
            email=who.label,
            tokens_revoked=counts["tokens_revoked"],
            grants_revoked=counts["grants_revoked"],
        )


def _issuer(signed: _Signed, user: User) -> Principal:
    """Since the link was made, the admin may have lost the role, or the person joined another tenant."""
    with all_tenants():
        issuer = Principal.objects.filter(pk=signed.issuer, is_active=True).select_related("user").first()
    if issuer is None or (issuer.user and signed.issuer_fingerprint not in ("", _fingerprint(issuer.user))):
        raise _dead()
    with tenant_scope(issuer.tenant_id):
        require_not_suspended(issuer.tenant)
        member = members.active_members().filter(user=user).first()
        if member is None or (signed.made_with and revocation.is_revoked(signed.made_with)):
            raise _dead()
    _require_authority(Actor(issuer), member)
    return issuer


def _require_authority(actor: Actor, member: Principal) -> User:
    members.require_rank(actor, member.role)
    user = _person(member)
    if user.is_operator:
        raise forbidden("This is an operator's account, so only `xsession reset-password` can reset it.")
    if members.belongs_elsewhere(member):
        raise Refusal(
            "belongs_elsewhere",
            "This account is also used in another tenant, so only the server's operator can reset its "
            "password, with `xsession reset-password`."
            + " They can also use “Forgot your password?” on the sign-in page."
            * settings.XSESSION_MAIL_ENABLED,
            status=403,
        )
    if member.awaiting_link_since:
        raise forbidden("This member has yet to use the operator's link. `xsession adduser` prints another.")
    return user


def _issued_by(link: Link) -> dict[str, object]:
    if link.issuer is None:
        return {"link_issuer": "forgotten password" if link.forgotten else log.OPERATOR.label}
    return {"link_issuer": str(link.issuer), "link_issuer_id": link.issuer.id}


def _person(member: Principal) -> User:
    if member.user is None:
        raise not_found("member")
    return member.user


def _waiting(user: User) -> list[Principal]:
    with all_tenants():
        waiting = members.active_members().filter(user=user, awaiting_link_since__isnull=False)
        return list(waiting.select_related("tenant"))


def _stamp(member: Principal) -> str:
    """Names one wait of one membership, so that a link does not open it again after a later removal."""
    return f"{member.id.hex}{member.awaiting_link_since:%y%m%d%H%M%S%f}"


def _url(user: User, signed: _Signed) -> str:
    token = _signer().sign_object(astuple(replace(signed, links_ended=_links_ended(user))))
    return f"{settings.XSESSION_PUBLIC_URL}/password/{token}/"


def _links_ended(user: User) -> str:
    return f"{user.links_ended_at:%y%m%d%H%M%S%f}" if user.links_ended_at else ""


def _fingerprint(user: User) -> str:
    return user.get_session_auth_hash()[:12]


def _dead() -> Refusal:
    return Refusal("bad_link", "This link has been used or has expired. Ask for a new one.", status=404)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="xsession.password", sep=".")
