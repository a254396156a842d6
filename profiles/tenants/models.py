import uuid
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django_scopes import ScopedManager

from profiles.tenants.scopes import Role


class User(AbstractBaseUser):
    """A person's sign-in. It may enter several tenants, as a different principal in each.

    An address can have several accounts; `passwords` says why.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(db_index=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    second_factor_at = models.DateTimeField(null=True)
    # Set by the operator's command. It opens the admin's pages about tenants, and none of their text.
    is_operator = models.BooleanField(default=False)
    # Set-password links that were made before this are void.
    links_ended_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "email"


class Tenant(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    slug = models.SlugField(max_length=64, unique=True, allow_unicode=True)
    name = models.CharField(max_length=150)
    require_second_factor = models.BooleanField(default=False)
    require_sso = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    # The policy on where text may be sent. An empty list allows any host.
    personal_profiles = models.BooleanField(default=True)
    personal_tool_servers = models.BooleanField(default=True)
    allowed_hosts = models.JSONField(default=list, blank=True)

    # Only the operator sets these. A null cap is no limit.
    suspended_at = models.DateTimeField(null=True)
    deleting_since = models.DateTimeField(null=True)
    storage_cap_bytes = models.PositiveBigIntegerField(null=True)
    member_cap = models.PositiveIntegerField(null=True)
    # For a calendar month. The cost is in billionths.
    token_cap = models.PositiveBigIntegerField(null=True)
    cost_cap_nanos = models.PositiveBigIntegerField(null=True)

    objects: ClassVar[models.Manager[Self]] = ScopedManager(tenant="id")

    def __str__(self) -> str:
        return self.name


class TenantRow(models.Model):
    # No index of its own: it narrows nothing, and SQLite's planner would prefer it to one that does.
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False, editable=False)

    objects: ClassVar[models.Manager[Self]] = ScopedManager(tenant="tenant_id")

    class Meta:
        abstract = True


class PublicRow(TenantRow):
    """A tenant's row whose id is shown to clients."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class Principal(PublicRow):
    """A person in one tenant, or a service if it has no user. It owns things, so it is never deleted."""

    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    service_name = models.CharField(max_length=150, blank=True)
    role = models.CharField(max_length=16, choices=Role)
    is_active = models.BooleanField(default=True)
    entered_at = models.DateTimeField(null=True)
    # Set while the operator's link is unused. Until then the account's browsers cannot enter.
    awaiting_link_since = models.DateTimeField(null=True)
    # When a link last ended what an earlier password had made. Older ties to a provider are void.
    reset_at = models.DateTimeField(null=True)
    # Browsers that signed in before this cannot enter. SCIM sets it when it gives a membership back.
    sessions_ended_at = models.DateTimeField(null=True)
    # The default for its new conversations. A service that relays strangers' words may turn it off.
    find_rules = models.BooleanField(default=True)
    # A service's own limit, in the place of XSESSION_TURNS_PER_USER.
    turns_at_once = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name = "member"
        constraints = [models.UniqueConstraint(fields=["tenant", "user"], name="one_principal_for_a_person")]

    def __str__(self) -> str:
        return self.user.email if self.user else self.service_name


class Group(PublicRow):
    """A named set of members, to which things can be given."""

    class Source(models.TextChoices):
        ADMIN = "admin"
        SSO = "sso"
        SCIM = "scim"

    name = models.CharField(max_length=256)
    # The name as it is compared, so that two groups cannot differ only in letter case.
    folded_name = models.CharField(max_length=768, editable=False)
    # Who keeps its members.
    source = models.CharField(max_length=8, choices=Source, default=Source.ADMIN)
    # Its value in single sign-on's claim, or SCIM's `externalId`.
    external_id = models.CharField(max_length=256, blank=True)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "folded_name"], name="one_group_a_name")]

    def __str__(self) -> str:
        return self.name


class GroupMember(TenantRow):
    group = models.ForeignKey(Group, models.CASCADE, related_name="+", db_index=False)
    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "principal"], name="once_in_a_group")]


class MembershipPeriod(TenantRow):
    """One stretch of time that a principal spent in a group. It gives no access: `GroupMember` does."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="+")
    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    joined_at = models.DateTimeField()
    left_at = models.DateTimeField(null=True)
    # They were out of the tenant by then, so this was one of their last groups.
    left_tenant = models.BooleanField(default=False)


class Invitation(PublicRow):
    email = models.EmailField()
    role = models.CharField(max_length=16, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    made_with = models.UUIDField(null=True)  # the inviter's token
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "email"], name="one_invitation_an_address")]

    def __str__(self) -> str:
        return self.email


class Grant(PublicRow):
    """An OAuth client's permission to act as a principal. A service's has no expiry."""

    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    client_id = models.CharField(max_length=100, db_index=True)
    name = models.CharField(max_length=100)
    scopes = models.JSONField(default=list)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    # A service's secret ends with the principal that was shown it, and with the token that asked for it.
    secret_shown_to = models.UUIDField(null=True)
    made_with = models.UUIDField(null=True)
    secret_revoked = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class Token(PublicRow):
    """A personal token or, if it has no prefix, the OAuth access token of a grant."""

    grant = models.ForeignKey(Grant, models.PROTECT, null=True, related_name="+")
    resources = models.JSONField(default=list, help_text="Where it is taken. Empty means everywhere.")
    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    made_with = models.UUIDField(null=True)  # the token that asked for this one
    by_operator = models.BooleanField(default=False)  # from `xsession token`, or made with one that is
    made_webhook = models.BooleanField(default=False)  # its row then stays, to show a revocation
    prefix = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField(default=list)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class Sponsorship(PublicRow):
    """A member came in by something that the sponsor made, and that the sponsor could have used too."""

    class Kind(models.TextChoices):
        INVITATION = "invitation"
        PASSWORD = "password"
        PROVIDER = "provider"
        ADDRESS = "address"

    member = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    sponsor = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    # The hash that a set-password link replaced. It opens nothing: whoever gives it is told who did that.
    replaced_password = models.CharField(max_length=128, blank=True)


class Attempt(models.Model):
    """One counted try, such as a wrong password. It comes before any tenant is known."""

    counter = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["counter", "created_at"], name="attempts_of_a_counter")]
