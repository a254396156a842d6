"""Filters whose choices, like the rows, come from the tenant's scope."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from profiles.admin import member_choices

Choices = dict[str, tuple[str, Q]]


def choice_filter(
    name: str, choices: Callable[[], Choices], *, unset: tuple[str, Callable[[], Q]] | None = None
) -> Any:
    """Makes a list filter. `unset` is what the list shows until something is chosen; by default, all."""

    class Filter(admin.SimpleListFilter):
        title = name
        parameter_name = name.replace(" ", "_")

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            self.offered = choices()
            return [(value, label) for value, (label, _) in self.offered.items()]

        def choices(self, changelist: Any) -> Any:
            first, *others = super().choices(changelist)
            return [first | {"display": unset[0]} if unset else first, *others]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            if (value := self.value()) is None:
                return queryset.filter(unset[1]()) if unset else queryset
            if value not in self.offered:
                raise IncorrectLookupParameters
            return queryset.filter(self.offered[value][1])

    return Filter


def owner_filter(field: str) -> Any:
    """Lists a small tenant's members. In a large one, an owner is found with the page's search."""

    class Filter(admin.SimpleListFilter):
        title = parameter_name = "owner"

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            value = self.value()
            self.chosen = member_choices.named(value) if value else []
            if value is not None and not self.chosen:
                raise IncorrectLookupParameters
            return [(str(each.id), str(each)) for each in member_choices.listed() or self.chosen]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            return queryset.filter(**{f"{field}__in": self.chosen}) if self.chosen else queryset

    return Filter


def age_filter(name: str, field: str) -> Any:
    def choices() -> Choices:
        return {
            str(days): (f"Over {days} days", Q(**{f"{field}__lt": timezone.now() - timedelta(days=days)}))
            for days in (30, 90, 365)
        }

    return choice_filter(name, choices)


HELD = choice_filter("legal hold", lambda: {"yes": ("Held", Q(held=True)), "no": ("Not held", Q(held=False))})
SIZE = choice_filter(
    "size",
    lambda: {
        "100k": ("Over 100 KB", Q(archive_size__gt=100 * 1024)),
        "10m": ("Over 10 MB", Q(archive_size__gt=10 * 1024 * 1024)),
    },
)
