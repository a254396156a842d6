import uuid
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django_scopes import ScopedManager

from profiles.tenants.scopes import Role


class User(AbstractBaseUser):
    """A person's sign-in. It may enter several tenants, as a different principal in each."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    second_factor_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "email"


class Tenant(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    slug = models.SlugField(max_length=64, unique=True, allow_unicode=True)
    name = models.CharField(max_length=150)
    require_second_factor = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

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

    class Meta:
        verbose_name = "member"
        constraints = [models.UniqueConstraint(fields=["tenant", "user"], name="one_principal_for_a_person")]

    def __str__(self) -> str:
        return self.user.email if self.user else self.service_name


class Invitation(PublicRow):
    email = models.EmailField()
    role = models.CharField(max_length=16, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "email"], name="one_invitation_an_address")]

    def __str__(self) -> str:
        return self.email


class Grant(PublicRow):
    """An OAuth client's leave to act as a principal. A service's has no expiry."""

    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    client_id = models.CharField(max_length=100, db_index=True)
    name = models.CharField(max_length=100)
    scopes = models.JSONField(default=list)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class Token(PublicRow):
    """A personal token or, if it has no prefix, the OAuth access token of a grant."""

    grant = models.ForeignKey(Grant, models.PROTECT, null=True, related_name="+")
    resources = models.JSONField(default=list, help_text="Where it is taken. Empty means everywhere.")
    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField(default=list)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
