"""Making users and tenants: the first-run link, and the operator's commands."""

from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from profiles.audit import log
from profiles.audit.models import Chain, Entry
from profiles.tenants import members
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.models import Principal, Tenant, User
from profiles.tenants.passwords import set_checked_password
from profiles.tenants.scopes import Role
from profiles.tenants.scoping import all_tenants, tenant_scope

SETUP_LINK_SECONDS = 24 * 3600
TENANT_DELETED = "tenant.deleted"


def clean_email(text: str) -> str:
    email = text.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise invalid("email", f"{text.strip()!r} is not an email address.") from None
    if len(email) > 254:
        raise invalid("email", "An email address has at most 254 characters.")
    return email


def clean_slug(text: str) -> str:
    slug = slugify(text, allow_unicode=True)[:64]
    if not slug:
        raise invalid("tenant", "A tenant's name needs a letter or a digit.")
    return slug


def has_account(email: str) -> bool:
    return User.objects.filter(email=email).exists()


def create_user(*, email: str, name: str = "") -> User:
    """Makes an account that has no password yet."""
    user = User(email=email, name=name)
    user.set_unusable_password()
    user.save()
    return user


def access_user(email: str, *, tenant: str | None = None) -> User:
    """The account that the operator means. The tenant is needed only if the address has several."""
    if tenant and (user := find_member(email=email, tenant=tenant).user):
        return user
    accounts = list(User.objects.filter(email=clean_email(email)))
    if not accounts:
        raise Refusal("not_found", f"Nobody has the address {email.strip()}. Run `xsession adduser` first.")
    if len(accounts) > 1:
        with all_tenants():
            homes = members.active_members().filter(user__in=accounts).values_list("tenant__slug", flat=True)
            choices = ", ".join(sorted(homes)) or "none, so run `xsession adduser` first"
        raise Refusal("ambiguous", f"This address has several accounts. Name one with --tenant: {choices}.")
    return accounts[0]


def find_member(*, email: str, tenant: str) -> Principal:
    with all_tenants():
        found = members.active_members().filter(
            user__email=clean_email(email), tenant__slug=clean_slug(tenant)
        )
        member = found.first()
    if member is None:
        raise Refusal("not_found", f"{email} is not a member of {tenant}. Run `xsession adduser` first.")
    return member


def deleted_tenants() -> QuerySet[Entry]:
    """All that is left of deleted tenants: a chain of one audit row each."""
    with all_tenants():
        short = Chain.objects.filter(seq=1).values("pk")
        return Entry.objects.filter(tenant_id__in=short, action=TENANT_DELETED)


def needs_setup() -> bool:
    with all_tenants():
        return not Tenant.objects.exists()


def setup_link() -> str:
    return f"{settings.XSESSION_PUBLIC_URL}/setup/{_setup_signer().sign('first')}/"


def check_setup_token(token: str) -> None:
    try:
        _setup_signer().unsign(token, max_age=SETUP_LINK_SECONDS)
    except signing.BadSignature:
        raise Refusal(
            "bad_link", "This setup link is wrong or too old. Restart the server for a new one.", status=404
        ) from None
    if not needs_setup():
        raise Refusal("bad_link", "This server is set up already. Sign in instead.", status=404)


@transaction.atomic
def complete_setup(
    *, token: str, email: str, name: str, password: str, tenant_name: str, address: str
) -> User:
    check_setup_token(token)
    user = User(email=clean_email(email), name=name.strip())
    set_checked_password(user, password)
    who = log.Who(None, user.email, address)
    members.admit(tenant=_create_tenant(tenant_name, who), user=user, role=Role.OWNER, who=who)
    return user


@transaction.atomic
def add_user(*, email: str, tenant: str, role: str | None) -> Principal:
    """Adds a person for the operator. With no role, a new tenant gets an owner, and a member keeps theirs.

    If the address has an account, anyone may be holding it, so the membership waits for its link.
    """
    email = clean_email(email)
    with all_tenants():
        existing = Tenant.objects.filter(slug=clean_slug(tenant)).first()
    home = existing or _create_tenant(tenant, log.OPERATOR)
    with tenant_scope(home.id):
        here = Principal.objects.filter(user__email=email).order_by("-is_active", "-created_at").first()
        if here and here.is_active:
            members.set_role(member=here, role=role or here.role, who=log.OPERATOR)
            return here
    user = here.user if here else User.objects.filter(email=email).order_by("-created_at").first()
    return members.admit(
        tenant=home,
        user=user or create_user(email=email),
        role=role or (Role.MEMBER if existing else Role.OWNER),
        who=log.OPERATOR,
        awaiting_link=user is not None,
    )


def _create_tenant(name: str, who: log.Who) -> Tenant:
    tenant = Tenant.objects.create(slug=clean_slug(name), name=name.strip()[:150])
    log.record(tenant_id=tenant.id, who=who, action="tenant.created", target=tenant, slug=tenant.slug)
    return tenant


def _setup_signer() -> signing.TimestampSigner:
    """Its salt changes with each deletion, or deleting the only tenant would revive the used link."""
    return signing.TimestampSigner(salt=f"xsession.setup{deleted_tenants().count() or ''}", sep=".")
