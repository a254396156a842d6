from allauth.idp.oidc.models import Client
from django.db import models

from profiles.sealed import SealedField
from profiles.tenants.models import Principal, PublicRow, User


class SignInProvider(PublicRow):
    """A tenant's OpenID Connect provider."""

    issuer = models.CharField(max_length=2000)
    client_id = models.CharField(max_length=500)
    sealed_secret = SealedField(blank=True)
    scopes = models.CharField(max_length=500, default="openid email profile")
    groups_claim = models.CharField(max_length=200, default="groups")
    # Whether a new value in the claim makes a group, whose name every member can see.
    create_groups = models.BooleanField(default=True)
    group_roles = models.JSONField(default=dict)
    default_role = models.CharField(max_length=16, blank=True)
    domains = models.JSONField(default=list)
    configured_by = models.UUIDField(null=True)  # the principal that last saved it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_provider_a_tenant")]


class Subject(PublicRow):
    """Who a member is at a provider. Under another issuer the same name is someone else."""

    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    issuer = models.CharField(max_length=2000)
    name = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "name", "issuer"], name="one_member_a_subject")
        ]


class SecondFactor(models.Model):
    """Like the password, it belongs to the person and not to a tenant."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    sealed_secret = SealedField(blank=True)
    last_step = models.BigIntegerField(default=0)
    recovery_digests = models.JSONField(default=list)


class DeviceCode(models.Model):
    """A program's request in the device flow. It has no tenant until a person's answer makes a grant."""

    digest = models.CharField(max_length=64, primary_key=True)
    user_code = models.CharField(max_length=9, unique=True)
    client = models.ForeignKey(Client, models.CASCADE, related_name="+")
    scopes = models.JSONField(default=list)
    resources = models.JSONField(default=list)
    expires_at = models.DateTimeField()
    polled_at = models.DateTimeField(null=True)
    answered = models.BooleanField(default=False)
    # Both are set if the answer was yes.
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    grant_id = models.UUIDField(null=True)
