"""A period's usage, added up by day, member, group, profile and purpose."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import CharField, Count, F, Q, QuerySet, Sum
from django.db.models.functions import Cast, Left

from chat.models import ModelCall
from profiles.audit.export import csv_file
from profiles.models import Profile
from profiles.money import from_nanos
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid
from profiles.tenants.models import Group, MembershipPeriod, Principal
from profiles.tenants.scopes import Scope

COUNTS = ("calls", "prompt_tokens", "completion_tokens", "estimated_tokens", "unpriced_tokens")
PARTS = ("cached_tokens", "cache_write_tokens", "reasoning_tokens")
"""Of the prompt and completion tokens."""
SUMS = (*COUNTS, *PARTS, "cost_nanos")


@dataclass(frozen=True)
class Line:
    day: str
    member_id: UUID
    member: str
    profile_id: UUID
    profile: str
    model: str
    purpose: str
    sums: dict[str, int]
    groups: Sequence[tuple[UUID, str]]
    """The id and name of each group that the member was in that day. Empty without `audit:read`."""


def usage_lines(
    *,
    actor: Actor,
    since: date,
    until: date,
    member: UUID | None = None,
    group: UUID | None = None,
    sessions: Collection[str] | None = None,
) -> list[Line]:
    """The usage from `since` through `until`: one's own, or for an admin or auditor the tenant's."""
    actor.require(Scope.PROFILES_READ)
    if member is None and Scope.AUDIT_READ not in actor.scopes:
        member = actor.principal.id
    if group or member != actor.principal.id:
        actor.require(Scope.AUDIT_READ)
    start, end = datetime.combine(since, time.min, UTC), datetime.combine(until, time.max, UTC)
    calls = ModelCall.objects.filter(created_at__range=(start, end))
    periods = MembershipPeriod.objects.filter(Q(left_at=None) | Q(left_at__gte=start), joined_at__lte=end)
    if sessions is not None:
        calls = calls.filter(logical_session_id__in=sessions)
    if group:
        if not Group.objects.filter(pk=group).exists():
            raise invalid("group", "No such group.")
        periods = periods.filter(group=group)
        calls = calls.filter(principal__in=periods.values("principal"))
    # Both databases write a time as text in UTC, and Django's own date function runs in Python on SQLite.
    day = Left(Cast("created_at", CharField()), 10)
    rows = list(
        (calls.filter(principal_id=member) if member else calls)
        .values("principal_id", "profile_id", "model", "purpose", day=day)
        .annotate(**_sums())
        .order_by("day", "principal_id", "profile_id", "model", "purpose")
    )
    people = Principal.objects.select_related("user").in_bulk({row["principal_id"] for row in rows})
    profiles = Profile.objects.only("name").in_bulk({row["profile_id"] for row in rows})
    shown = periods.filter(principal__in=list(people)) if Scope.AUDIT_READ in actor.scopes else periods.none()
    groups_on = _groups_by_day(shown)
    lines = (
        Line(
            day=row["day"],
            member_id=row["principal_id"],
            member=str(people[row["principal_id"]]),
            profile_id=row["profile_id"],
            profile=str(profiles.get(row["profile_id"]) or f"{row['model']} (deleted)"),
            model=row["model"],
            purpose=row["purpose"],
            sums={name: row[f"sum_{name}"] for name in SUMS},
            groups=groups_on(row["principal_id"], row["day"]),
        )
        for row in rows
    )
    return [line for line in lines if line.groups or not group]


def _groups_by_day(periods: QuerySet[MembershipPeriod]) -> Callable[[UUID, str], list[tuple[UUID, str]]]:
    """Returns a function that names the groups that a member was in at any time of a day."""
    by_member = defaultdict(list)
    rows = periods.values_list("principal", "group", "group__name", "joined_at", "left_at")
    for member_id, id, name, joined_at, left_at in rows:
        days = str(joined_at.date()), str(left_at.date() if left_at else date.max)
        by_member[member_id].append(((id, name), *days))

    @cache
    def groups_on(member_id: UUID, day: str) -> list[tuple[UUID, str]]:
        return sorted({group for group, first, last in by_member[member_id] if first <= day <= last})

    return groups_on


def total_of(calls: QuerySet[ModelCall]) -> dict[str, Any]:
    return {name.removeprefix("sum_"): value for name, value in calls.aggregate(**_sums()).items()}


def _sums() -> dict[str, Any]:
    tokens = F("prompt_tokens") + F("completion_tokens")
    columns = ("prompt_tokens", "completion_tokens", *PARTS, "cost_nanos")
    return {
        "sum_calls": Count("*"),
        **{f"sum_{name}": Sum(name, default=0) for name in columns},
        "sum_estimated_tokens": Sum(tokens, filter=Q(estimated=True), default=0),
        "sum_unpriced_tokens": Sum(tokens, filter=Q(cost_nanos=None), default=0),
    }


def overview(lines: Sequence[Line], *, since: date, until: date) -> dict[str, Any]:
    def add_up(keys: Callable[[Line], Iterable[tuple[object, str]]]) -> list[dict[str, Any]]:
        sums: defaultdict[object, Counter[str]] = defaultdict(Counter)
        names = {}
        for line in lines:
            for id, name in keys(line):
                names[id] = name
                sums[id].update(line.sums)
        groups: list[dict[str, Any]] = [{"id": id, "name": names[id], **sums[id]} for id in sums]
        return sorted(groups, key=lambda group: -group["prompt_tokens"] - group["completion_tokens"])

    nothing = dict.fromkeys(SUMS, 0)
    busy = {group["id"]: group for group in add_up(lambda line: [(line.day, line.day)])}
    days = (str(since + timedelta(days=number)) for number in range((until - since).days + 1))
    return {
        "since": since,
        "until": until,
        "currency": settings.XSESSION_CURRENCY,
        "total": next(iter(add_up(lambda line: [("", "")])), nothing),
        "days": [busy.get(day, {"id": day, "name": day, **nothing}) for day in days],
        "members": add_up(lambda line: [(line.member_id, line.member)]),
        "groups": add_up(lambda line: line.groups),
        "profiles": add_up(lambda line: [(line.profile_id, line.profile)]),
        "purposes": add_up(lambda line: [(line.purpose, line.purpose)]),
    }


def as_csv(lines: Sequence[Line]) -> Iterator[str]:
    names = ("day", "member", "profile", "model", "purpose")
    return _csv(names, (([getattr(line, name) for name in names], line.sums) for line in lines))


def as_csv_by_group(lines: Sequence[Line]) -> Iterator[str]:
    """Someone in several groups counts in each, and someone in none under an empty name."""
    sums: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for line in lines:
        for name in [name for _, name in line.groups] or [""]:
            sums[line.day, name, line.profile, line.model, line.purpose].update(line.sums)
    return _csv(("day", "group", "profile", "model", "purpose"), sorted(sums.items()))


def _csv(names: Sequence[str], lines: Iterable[tuple[Sequence[str], Mapping[str, int]]]) -> Iterator[str]:
    rows = (
        [
            *labels,
            *(sums[name] for name in COUNTS),
            from_nanos(sums["cost_nanos"]),
            settings.XSESSION_CURRENCY,
            *(sums[name] for name in PARTS),
        ]
        for labels, sums in lines
    )
    return csv_file((*names, *COUNTS, "cost", "currency", *PARTS), [rows])
