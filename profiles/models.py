from django.db import models

from profiles.sealed import SealedField
from profiles.tenants.given_out import Givable
from profiles.tenants.models import Group, TenantRow

DEFAULT_WINDOW = 32_768
SMALLEST_WINDOW = 2_048
LARGEST_WINDOW = 1_000_000


class Profile(Givable):
    """A model at an endpoint, and the key to call it with."""

    class Protocol(models.TextChoices):
        CHAT = "chat"
        RESPONSES = "responses"
        ANTHROPIC = "anthropic"

    class Kind(models.TextChoices):
        CHAT = "chat"
        EMBEDDING = "embedding"

    name = models.CharField(max_length=200)
    base_url = models.CharField(max_length=2000)
    model = models.CharField(max_length=200)
    protocol = models.CharField(max_length=16, choices=Protocol, default=Protocol.CHAT)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.CHAT)
    # Writes this profile's summaries and titles.
    summary_profile = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    sealed_key = SealedField(blank=True, editable=False)
    context_window = models.PositiveIntegerField(default=DEFAULT_WINDOW)
    max_output_tokens = models.PositiveIntegerField(null=True, blank=True)
    safety_reserve = models.PositiveIntegerField(null=True, blank=True)
    # A smaller window that the provider turned out to enforce.
    observed_window = models.PositiveIntegerField(null=True, editable=False)
    # For a million tokens.
    input_price = models.DecimalField(max_digits=15, decimal_places=6, null=True, blank=True)
    output_price = models.DecimalField(max_digits=15, decimal_places=6, null=True, blank=True)
    # Null: the input price.
    cached_price = models.DecimalField(max_digits=15, decimal_places=6, null=True, blank=True)
    cache_write_price = models.DecimalField(max_digits=15, decimal_places=6, null=True, blank=True)
    web_search = models.BooleanField(default=False)
    tools = models.BooleanField(default=True)
    images = models.BooleanField(default=True)
    temperature = models.FloatField(null=True, blank=True)
    reasoning_effort = models.CharField(max_length=32, blank=True)
    # Further members of each request's body.
    extra_fields = models.JSONField(default=dict, blank=True)
    groups: "models.ManyToManyField[Group, ProfileGroup]" = models.ManyToManyField(
        Group, through="ProfileGroup", related_name="+"
    )
    is_default = models.BooleanField(default=False)
    # What the endpoint was found to reject, so that later calls do not fail first.
    quirks = models.JSONField(default=list, editable=False)

    class Meta:
        verbose_name = "model profile"
        indexes = [models.Index(fields=["tenant", "shared"], name="profile_shared")]
        constraints = [
            models.UniqueConstraint(
                fields=["tenant"], condition=models.Q(is_default=True), name="one_default_profile"
            ),
            models.CheckConstraint(
                condition=models.Q(is_default=False) | models.Q(shared=True), name="default_profile_is_shared"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class ProfileGroup(TenantRow):
    profile = models.ForeignKey(Profile, models.CASCADE, related_name="+", db_index=False)
    group = models.ForeignKey(Group, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["profile", "group"], name="one_profile_group")]
