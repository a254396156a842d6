"""May this principal call a model now? One query without a quota, and two with, however long the history."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Literal
from uuid import UUID

from django.conf import settings
from django.db.models import Q, QuerySet, Sum, Value
from django.utils import timezone

from chat.models import Meter, Quota
from chat.usage.meter import month_of
from profiles.money import from_nanos, plain
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Tenant

WARN_PERCENT = 80
State = Literal["ok", "warning", "exceeded"]
Subject = Literal["member", "tenant", "cap"]
CAP = "cap"
"""The operator's limit on the whole tenant. It is no `Quota` row, so no route of the tenant's reaches it."""


@dataclass(frozen=True)
class Limit:
    subject: Subject
    measure: str
    """`tokens` or `cost_nanos`."""
    limit: int
    used: int

    @property
    def percent(self) -> int:
        return self.used * 100 // self.limit if self.limit else 100

    def amount(self, value: int) -> str:
        if self.measure == "tokens":
            return f"{value:,} tokens"
        return f"{plain(from_nanos(value))} {settings.XSESSION_CURRENCY}"


@dataclass(frozen=True)
class Allowance:
    limits: list[Limit]
    """The nearest to being used up comes first."""
    resets_at: datetime

    @property
    def state(self) -> State:
        percent = self.limits[0].percent if self.limits else 0
        return "exceeded" if percent >= 100 else "warning" if percent >= WARN_PERCENT else "ok"

    @property
    def message(self) -> str:
        if self.state == "ok":
            return ""
        nearest = self.limits[0]
        whose = "Your" if nearest.subject == "member" else "Your team's"
        kind, who = ("cap", "the server's operator") if nearest.subject == CAP else ("quota", "an admin")
        quota = f"{whose} monthly {kind} of {nearest.amount(nearest.limit)}"
        resets = f"It resets on 1 {self.resets_at:%B %Y} at 00:00 UTC"
        if self.state == "warning":
            return f"{quota} is {nearest.percent}% used. {resets}."
        return f"{quota} is used up. {resets}, or {who} can raise it."


def require_allowance(principal_id: UUID) -> Allowance:
    """Refuses if a quota is used up. The result's `message` is the warning, if there is one."""
    allowance = allowance_of(principal_id)
    if allowance.state == "exceeded":
        wait = math.ceil((allowance.resets_at - timezone.now()).total_seconds())
        raise Refusal(
            "quota_exceeded",
            allowance.message,
            status=429,
            extra={"resets_at": f"{allowance.resets_at:%Y-%m-%dT%H:%M:%SZ}"},
            headers={"Retry-After": str(max(1, wait))},
        )
    return allowance


@prepared.select
def _quotas(member: str) -> QuerySet[Quota, tuple[str, int | None, int | None]]:
    quotas = Quota.objects.filter(subject__in=[Quota.TENANT, Quota.MEMBERS, member])
    capped = Tenant.objects.exclude(token_cap=None, cost_cap_nanos=None)
    return quotas.values_list("subject", "tokens", "cost_nanos").union(
        capped.values_list(Value(CAP), "token_cap", "cost_cap_nanos"), all=True
    )


def allowance_of(principal_id: UUID) -> Allowance:
    month = month_of(timezone.now())
    resets_at = datetime.combine((month + timedelta(days=31)).replace(day=1), time(), UTC)
    quotas = {
        subject: Quota(tokens=tokens, cost_nanos=cost) for subject, tokens, cost in _quotas(str(principal_id))
    }
    if not quotas:
        return Allowance([], resets_at)
    meters, own = Meter.objects.filter(month=month), Q(principal_id=principal_id)
    used = (meters if quotas.keys() & {Quota.TENANT, CAP} else meters.filter(own)).aggregate(
        tenant_tokens=Sum("tokens", default=0),
        tenant_cost_nanos=Sum("cost_nanos", default=0),
        member_tokens=Sum("tokens", filter=own, default=0),
        member_cost_nanos=Sum("cost_nanos", filter=own, default=0),
    )
    applying: dict[Subject, Quota | None] = {
        "cap": quotas.get(CAP),
        "member": quotas.get(str(principal_id)) or quotas.get(Quota.MEMBERS),
        "tenant": quotas.get(Quota.TENANT),
    }
    limits = [
        Limit(subject, measure, limit, used[f"{'tenant' if subject == CAP else subject}_{measure}"])
        for subject, quota in applying.items()
        for measure in ("tokens", "cost_nanos")
        if quota and (limit := getattr(quota, measure)) is not None
    ]
    return Allowance(sorted(limits, key=lambda limit: -limit.percent), resets_at)
