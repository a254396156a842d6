"""May this principal call a model now? One query without a quota, and two with, however long the history."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, get_args
from uuid import UUID

from django.conf import settings
from django.db.models import Expression, Q, QuerySet, Sum, Value
from django.utils import timezone

from chat.models import Meter, Quota
from chat.usage import group_pools
from chat.usage.meter import month_of
from profiles.money import from_nanos, plain
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal
from profiles.tenants.groups import groups_of
from profiles.tenants.models import Tenant

WARN_PERCENT = 80
State = Literal["ok", "warning", "exceeded"]
Subject = Literal["cap", "member", "group", "tenant"]
ORDER = get_args(Subject)
"""Of limits that are equally near their end."""
CAP = "cap"
"""The operator's limit on the whole tenant. It is no `Quota` row, so no route of the tenant's reaches it."""


@dataclass(frozen=True)
class Limit:
    subject: Subject
    measure: str
    """`tokens` or `cost_nanos`."""
    limit: int
    used: int
    group: UUID | None = None
    group_name: str = ""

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
        if nearest.group:
            quota = (
                f"The monthly quota of {nearest.amount(nearest.limit)} for your group “{nearest.group_name}”"
            )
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
def _quotas(member: str, member_id: UUID) -> QuerySet[Quota, tuple[str, int | None, int | None, str | None]]:
    """Each with the name of its group, if it is a group's."""
    applying = Q(subject__in=[Quota.TENANT, Quota.MEMBERS, member]) | Q(group__in=groups_of(member_id))
    quotas = Quota.objects.filter(applying).values_list("subject", "tokens", "cost_nanos", "group__name")
    capped = Tenant.objects.exclude(token_cap=None, cost_cap_nanos=None)
    return quotas.union(capped.values_list(Value(CAP), "token_cap", "cost_cap_nanos", Value("")), all=True)


def allowance_of(principal_id: UUID) -> Allowance:
    month = month_of(timezone.now())
    resets_at = datetime.combine((month + timedelta(days=31)).replace(day=1), time(), UTC)
    if not (wanted := list(_unmeasured(principal_id, month))):
        return Allowance([], resets_at)
    meters = Meter.objects.filter(month=month)
    if all(limit.subject == "member" for limit, _ in wanted):
        meters = meters.filter(principal_id=principal_id)
    sums = {f"used_{number}": counted for number, (_, counted) in enumerate(wanted)}
    used = meters.aggregate(**sums)
    limits = [replace(limit, used=used[name]) for (limit, _), name in zip(wanted, sums, strict=True)]
    return Allowance(
        sorted(limits, key=lambda limit: (-limit.percent, ORDER.index(limit.subject))), resets_at
    )


def _unmeasured(principal_id: UUID, month: date) -> Iterator[tuple[Limit, Expression]]:
    """The limits that apply, each with the aggregate over the month's meters that says how much is used."""
    member = str(principal_id)
    quotas = {row[0]: row[1:] for row in _quotas(member, principal_id)}
    if member in quotas:
        quotas.pop(Quota.MEMBERS, None)
    for subject, (tokens, cost_nanos, group_name) in quotas.items():
        for measure, most in (("tokens", tokens), ("cost_nanos", cost_nanos)):
            if most is None:
                continue
            if group_name:
                group_id = UUID(subject)
                yield (
                    Limit("group", measure, most, 0, group_id, group_name),
                    group_pools.spent_in(group_id, measure, month),
                )
            elif subject in (CAP, Quota.TENANT):
                yield Limit("cap" if subject == CAP else "tenant", measure, most, 0), Sum(measure, default=0)
            else:
                own = Sum(measure, filter=Q(principal_id=principal_id), default=0)
                yield Limit("member", measure, most, 0), own
