"""The tenant's members as SCIM users: which are shown, what they look like, and how they are found."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from profiles.scim import filters
from profiles.scim.filters import Column, Condition
from profiles.scim.models import LONGEST_VALUE, ScimUser, ScimValue
from profiles.scim.schema import ENTERPRISE, FullUser, fold
from profiles.tenants.errors import not_found
from profiles.tenants.models import Group, GroupMember, Principal

NOT_DELETED = Q(is_active=True) | Q(scim=None) | Q(scim__deleted=False)
EXACT = ("externalid", f"{ENTERPRISE}:manager.value".lower())
"""The attributes whose letter case counts."""
NOT_INDEXED = ("addresses", "x509certificates", "password", "schemas", "meta.location", "meta.version")
NO_NAME = "-"
"""Stands for a given or family name that an account lacks. Okta requires both of every user."""


def people() -> QuerySet[Principal]:
    """Present and former members. No service, and nobody who was erased."""
    return Principal.objects.filter(user__isnull=False).select_related("user", "scim")


def shown() -> QuerySet[Principal]:
    """Those that SCIM shows. A former member gives way to a later one with their address."""
    same_address = Principal.objects.filter(user__email=OuterRef("user__email"))
    successor = same_address.filter(Q(is_active=True) | Q(created_at__gt=OuterRef("created_at")))
    return people().filter(NOT_DELETED).filter(Q(is_active=True) | Q(scim__isnull=False) | ~Exists(successor))


def access_user(user_id: str) -> Principal:
    for member in shown().filter(pk__in=filters.ids_among([user_id])):
        return member
    raise not_found("user")


def record_of(member: Principal) -> ScimUser | None:
    return getattr(member, "scim", None)


def attributes_of(member: Principal) -> dict[str, Any]:
    """What the provider said or, until it says something, what the account holds."""
    if record := record_of(member):
        attributes = dict(record.attributes)
        # A provider may remove `active`, which leaves the member as they are.
        return attributes | {"active": member.is_active} if "active" in attributes else attributes
    assert member.user is not None
    email, name = member.user.email, member.user.name
    given, _, family = name.rpartition(" ") if " " in name else (name, "", "")
    parts = {"givenName": given or NO_NAME, "familyName": family or NO_NAME}
    attributes = {
        "userName": email,
        "name": parts,
        "active": member.is_active,
        "emails": [{"value": email, "type": "work", "primary": True}],
    }
    if name:
        attributes |= {"displayName": name, "name": {"formatted": name, **parts}}
    return attributes


def as_resources(members: list[Principal]) -> list[Any]:
    groups = defaultdict(list)
    places = GroupMember.objects.filter(principal__in=members, group__source=Group.Source.SCIM)
    for member_id, group_id, name in places.order_by("pk").values_list("principal", "group", "group__name"):
        groups[member_id].append({"value": str(group_id), "display": name})
    resources = []
    for member in members:
        record = record_of(member)
        changed = record.updated_at if record else member.created_at
        meta = {"resourceType": "User", "created": member.created_at, "lastModified": changed}
        ours = {"id": str(member.id), "meta": meta, "groups": groups.get(member.id)}
        resources.append(FullUser.model_validate(attributes_of(member) | ours))
    return resources


def index(record: ScimUser) -> None:
    """Writes the record's values again, for filters."""
    ScimValue.objects.filter(user=record).delete()
    ScimValue.objects.bulk_create(
        ScimValue(
            tenant_id=record.tenant_id,
            user=record,
            attribute=name,
            value=_comparable(name, entry.get("value") or ""),
            type=_comparable("type", entry.get("type") or ""),
            primary=bool(entry.get("primary")),
        )
        for name, entry in _entries(record.attributes)
    )


def size_of(attributes: dict[str, Any]) -> int:
    return len(json.dumps(attributes, ensure_ascii=False).encode())


def _entries(attributes: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    for key, value in attributes.items():
        if (name := f"{prefix}{key}".lower()) in NOT_INDEXED:
            continue
        if isinstance(value, list):
            yield from ((name, entry) for entry in value)
        elif isinstance(value, dict):
            yield from _entries(value, name + (":" if key == ENTERPRISE else "."))
        elif isinstance(value, str):
            yield name, {"value": value}


def _comparable(name: str, value: str) -> str:
    return (value if name in EXACT else fold(value))[:LONGEST_VALUE]


class Users(filters.Searchable):
    model = FullUser
    OWN = {
        "id": filters.identifier("pk"),
        "active": filters.flag("is_active"),
        "meta.resourcetype": filters.constant("User"),
        "meta.created": filters.time("created_at"),
        "meta.lastmodified": filters.time("changed_at"),
    }
    OF_THE_ACCOUNT = {
        "username": filters.text("user__email", fold),
        "displayname": filters.text_in_any_case("user__name"),
        "name.formatted": filters.text_in_any_case("user__name"),
    }

    def rows(self) -> QuerySet[Principal]:
        return shown().alias(changed_at=Coalesce("scim__updated_at", "created_at"))

    def named(self, user_name: str) -> Q:
        return self.column("username")("eq", user_name)

    def column(self, name: str) -> Column:
        if name in self.OWN:
            return self.OWN[name]
        if name in (*NOT_INDEXED, "name", "meta"):
            raise filters.unsupported(name)

        def compare(operator: str, value: Any) -> Q:
            found = _with_value(name, _value_column(name)(operator, value))
            if of_account := self.OF_THE_ACCOUNT.get(name):
                found |= Q(scim=None) & of_account(operator, value)
            return found

        return compare

    def any_entry(self, name: str, condition: Condition) -> Q:
        if name in NOT_INDEXED:
            raise filters.unsupported(name)
        if name == "groups":
            group = {"value": filters.identifier("group"), "display": filters.text_in_any_case("group__name")}
            places = GroupMember.objects.filter(condition(group), group__source=Group.Source.SCIM)
            return Q(pk__in=places.values("principal"))
        stored = {"value": _value_column(name), "type": filters.text("type", fold)}
        found = _with_value(name, condition(stored | {"primary": filters.flag("primary")}))
        if name == "emails":
            fixed = {"type": filters.constant("work"), "primary": filters.constant(True)}
            found |= Q(scim=None) & condition(fixed | {"value": filters.text("user__email", fold)})
        return found


def _value_column(name: str) -> Column:
    return filters.text("value", lambda value: _comparable(name, value))


def _with_value(name: str, condition: Q) -> Q:
    return Q(pk__in=ScimValue.objects.filter(condition, attribute=name).values("user"))


USERS = Users()
