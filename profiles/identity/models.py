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
    group_roles = models.JSONField(default=dict)
    default_role = models.CharField(max_length=16, blank=True)
    domains = models.JSONField(default=list)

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
