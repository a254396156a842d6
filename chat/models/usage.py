"""Monthly quotas, and the running totals that they are checked against. Costs are in billionths."""

from django.db import models

from profiles.tenants.models import Principal, TenantRow


class Meter(TenantRow):
    """The sum of one principal's `ModelCall` rows in one month, kept in the transaction of each."""

    principal = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    month = models.DateField()
    tokens = models.PositiveBigIntegerField(default=0)
    cost_nanos = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "month", "principal"], name="one_meter")]


class Quota(TenantRow):
    """A null is no limit. A principal's own quota takes the place of the one for `MEMBERS`."""

    TENANT = "tenant"
    MEMBERS = "members"

    # One of the two above, or a principal's id.
    subject = models.CharField(max_length=36)
    tokens = models.PositiveBigIntegerField(null=True)
    cost_nanos = models.PositiveBigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "subject"], name="one_quota")]
