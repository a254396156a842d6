"""Choosing a member in the admin: from a list in a small tenant, and by typing in a large one."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet

from profiles.tenants.models import Principal

MOST_LISTED = 30
MOST_SUGGESTED = 5


def everyone() -> QuerySet[Principal]:
    """All principals, with former members: what they own is still kept."""
    return Principal.objects.select_related("user").order_by("user__email", "service_name")


def listed() -> list[Principal] | None:
    """Everyone, or None if they are too many to list."""
    return list(everyone()) if Principal.objects.count() <= MOST_LISTED else None


def named(typed: str) -> list[Principal]:
    """Finds principals by id, address or a service's name. Two accounts may have one address."""
    with suppress(ValueError):
        return list(everyone().filter(pk=UUID(typed)))
    return list(everyone().filter(Q(user__email__iexact=typed) | Q(service_name__iexact=typed)))


class MemberField(forms.CharField):
    """Gives a principal's id, or one of the keys of `others`. Make it in the form's `__init__`."""

    def __init__(self, *, others: Mapping[str, str], typing_help: str, **options: Any) -> None:
        self.others, self.choices = others, listed()
        if self.choices is None:
            options["help_text"] = f"{typing_help} {options.get('help_text', '')}".strip()
        else:
            members = [(each.id, str(each)) for each in self.choices]
            options["widget"] = forms.Select(choices=[*others.items(), *members])
        super().__init__(max_length=320, **options)

    def prepare_value(self, value: Any) -> Any:
        if self.choices is None and isinstance(value, UUID):
            name = str(everyone().get(pk=value))
            return name if len(named(name)) == 1 else value
        return value

    def clean(self, value: Any) -> UUID | str | None:
        typed: str = super().clean(value)
        if not typed or typed.lower() in self.others:
            return typed.lower() or None
        found = named(typed)
        if len(found) > 1:
            each = "; ".join(f"{one.id} (added {one.created_at:%Y-%m-%d})" for one in found[:MOST_SUGGESTED])
            raise forms.ValidationError(f"{len(found)} members have this name. Give the id of one: {each}.")
        if not found:
            raise forms.ValidationError(f"No member has this address or name.{_suggestions(typed)}")
        return found[0].id


def _suggestions(typed: str) -> str:
    near = Q(user__email__icontains=typed) | Q(user__name__icontains=typed) | Q(service_name__icontains=typed)
    names = ", ".join(map(str, everyone().filter(near)[:MOST_SUGGESTED]))
    return names and f" Did you mean {names}?"


class FewValuesFilter(admin.AllValuesFieldListFilter):
    """Lists a column's values while they are few, and after that only the one that is chosen."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        first = list(self.lookup_choices[: MOST_LISTED + 1])
        self.lookup_choices: Any = first if len(first) <= MOST_LISTED else self.lookup_val or []

    def has_output(self) -> bool:
        return bool(self.lookup_choices or self.used_parameters)
