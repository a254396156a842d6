"""The groups that an identity provider keeps. It sees no others.

A group may have thousands of members, so they never pass through the library's models on the way out, and
a PATCH reads only those that it names.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from scim2_models import InvalidValueException, MutabilityException, PatchOperation, Path
from scim2_models.path import AttrPath

from profiles.scim import directory, filters, schema
from profiles.scim.access import audit, who_of
from profiles.scim.filters import Column, Condition
from profiles.tenants import groups, revocation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Group, GroupMember, Principal
from profiles.tenants.scopes import Role

LONGEST_NAME = 256
MEMBERS = AttrPath("members")
MEMBER_COLUMNS = {
    "value": filters.identifier("pk"),
    "display": filters.text("user__email", schema.fold),
    "type": filters.constant("User"),
}


class Groups(filters.Searchable):
    model = schema.Group
    COLUMNS = {
        "id": filters.identifier("pk"),
        "displayname": filters.text("folded_name", groups.fold),
        "externalid": filters.text("external_id"),
        "meta.resourcetype": filters.constant("Group"),
        "meta.created": filters.time("created_at"),
        "meta.lastmodified": filters.time("updated_at"),
    }

    def rows(self) -> QuerySet[Group]:
        return Group.objects.filter(source=Group.Source.SCIM)

    def column(self, name: str) -> Column:
        if name not in self.COLUMNS:
            raise filters.unsupported(name)
        return self.COLUMNS[name]

    def any_entry(self, name: str, condition: Condition) -> Q:
        if name != "members":
            raise filters.unsupported(name)
        places = GroupMember.objects.filter(principal__in=_users().filter(condition(MEMBER_COLUMNS)))
        return Q(pk__in=places.values("group"))


GROUPS = Groups()


def access_group(group_id: str) -> Group:
    for group in GROUPS.rows().filter(pk__in=filters.ids_among([group_id])):
        return group
    raise not_found("group")


def as_resource(group: Group) -> Any:
    """The group with one sample member, which `fill_members` replaces in the answer."""
    return schema.Group.model_validate(
        {
            "id": str(group.id),
            "displayName": group.name,
            "externalId": group.external_id or None,
            "members": [{"value": "-", "$ref": "Users/-", "type": "User", "display": "-"}],
            "meta": {"resourceType": "Group", "created": group.created_at, "lastModified": group.updated_at},
        }
    )


def fill_members(resources: list[dict[str, Any]], base_url: str) -> None:
    """Lists the members of each group that has its sample, with the sub-attributes that the sample has."""
    wanted = {UUID(each["id"]): each for each in resources if each.get("members")}
    found = defaultdict(list)
    places = GroupMember.objects.filter(group__in=wanted, principal__in=_users()).order_by("pk")
    for group_id, member_id, email in places.values_list("group", "principal", "principal__user__email"):
        whole = {"value": str(member_id), "$ref": f"{base_url}/Users/{member_id}", "display": email}
        sample = wanted[group_id]["members"][0]
        found[group_id].append({name: whole.get(name, value) for name, value in sample.items()})
    for group_id, resource in wanted.items():
        resource["members"] = found[group_id]


@dataclass
class MemberChange:
    """The sum of a request's operations on a group's members."""

    group: Group
    add: set[UUID] = field(default_factory=set)
    remove: set[UUID] = field(default_factory=set)

    def put_in(self, ids: set[UUID]) -> None:
        self.add |= ids
        self.remove -= ids

    def take_out(self, ids: set[UUID]) -> None:
        self.remove |= ids
        self.add -= ids

    def matching(self, condition: Q = filters.EVERYTHING) -> set[UUID]:
        """Those among the members so far who meet the condition."""
        inside = Exists(GroupMember.objects.filter(group=self.group, principal=OuterRef("pk")))
        return set(_users().filter(condition, inside | Q(pk__in=self.add)).values_list("pk", flat=True))

    def replace_with(self, ids: set[UUID]) -> None:
        self.take_out(self.matching())
        self.put_in(ids)


@transaction.atomic
def create_group(*, actor: Actor, resource: Any) -> Group:
    revocation.lock_credential(actor)
    _check_names(resource)
    group = groups.create_group(
        name=resource.display_name,
        source=Group.Source.SCIM,
        who=who_of(actor),
        external_id=resource.external_id or "",
    )
    _change_members(actor, MemberChange(group, add=_ids(resource.members or [])))
    return group


@transaction.atomic
def replace_group(*, actor: Actor, group_id: str, resource: Any) -> Group:
    """Replaces its names, and its members if the resource mentions them."""
    revocation.lock_credential(actor)
    change = MemberChange(access_group(group_id))
    _set_names(actor, change.group, resource)
    if "members" in resource.model_fields_set:
        change.replace_with(_ids(resource.members or []))
        _change_members(actor, change)
    return change.group


@transaction.atomic
def patch_group(*, actor: Actor, group_id: str, patch: Any) -> Group:
    revocation.lock_credential(actor)
    change = MemberChange(access_group(group_id))
    others = []
    for operation in _one_attribute_each(patch.operations):
        binding = operation.path and operation.path.resolve()
        if binding and binding.field_name == "members":
            _add_operation(change, operation, sub_attribute=binding.sub_field_name)
        else:
            others.append(operation)
    resource = as_resource(change.group)
    if others and patch.model_copy(update={"operations": others}).patch(resource):
        _set_names(actor, change.group, resource)
    _change_members(actor, change)
    return change.group


@transaction.atomic
def delete_group(*, actor: Actor, group_id: str) -> None:
    revocation.lock_credential(actor)
    groups.delete_group(group=access_group(group_id), who=who_of(actor))


def _users() -> QuerySet[Principal]:
    """A deleted user keeps their places, for the retention policies of those groups, but is not shown."""
    return directory.people().filter(directory.NOT_DELETED)


def _one_attribute_each(operations: list[Any]) -> Iterator[Any]:
    """Makes `members` in the value of an operation on the whole group an operation of its own."""
    for operation in operations:
        if (operation.path and operation.path.model is None) or not isinstance(operation.value, dict):
            yield operation
            continue
        rest = {}
        for name, value in operation.value.items():
            if name.lower().rpartition(":")[2] == "members":
                yield operation.model_copy(
                    update={"path": Path[schema.Group]("members"), "value": value or []}
                )
            else:
                rest[name] = value
        yield operation.model_copy(update={"value": rest})


def _add_operation(change: MemberChange, operation: Any, *, sub_attribute: str | None) -> None:
    if sub_attribute:
        raise MutabilityException(detail="A member is added or removed whole.")
    given = operation.value if isinstance(operation.value, list) else [operation.value]
    given = [] if operation.value is None else given
    removing = operation.op == PatchOperation.Op.remove
    if (selection := operation.path.value_filter) is not None:
        if operation.op != PatchOperation.Op.add:
            change.take_out(change.matching(GROUPS.query(selection, within=MEMBERS, entry=MEMBER_COLUMNS)))
    elif removing and operation.value is not None:
        change.take_out(filters.ids_among([_value(each) for each in given]))
    elif operation.op != PatchOperation.Op.add:
        change.replace_with(set())
    if not removing:
        change.put_in(_ids(given))


def _value(member: Any) -> Any:
    if isinstance(member, dict):
        member = {name.lower(): value for name, value in member.items()}.get("value")
    if not isinstance(value := getattr(member, "value", member), str):
        raise InvalidValueException(detail="Each member needs a value, which is a user's id.")
    return value


def _ids(given: list[Any]) -> set[UUID]:
    values = [_value(each) for each in given]
    ids = filters.ids_among(values)
    known = set(Principal.objects.filter(pk__in=ids).values_list("pk", flat=True))
    for value in values:
        if filters.as_id(value) not in known:
            raise InvalidValueException(
                detail=f"No user has the id {value[:100]!r}. A group holds only users."
            )
    return ids


def _change_members(actor: Actor, change: MemberChange) -> None:
    """Passes over owners, and users who are gone: a refusal would stop the whole group's sync."""
    present = GroupMember.objects.filter(group=change.group)
    owners = set(Principal.objects.filter(role=Role.OWNER, is_active=True).values_list("pk", flat=True))
    add = set(_users().filter(pk__in=change.add).values_list("pk", flat=True))
    groups.change_members(
        group=change.group, who=who_of(actor), add=add - owners, remove=change.remove - owners
    )
    if owners & (add | change.remove):
        inside = set(present.filter(principal__in=owners).values_list("principal", flat=True))
        if passed := (owners & add) - inside | (inside & change.remove):
            audit(actor, "scim.owner_passed_over", change.group, owners=sorted(map(str, passed)))


def _check_names(resource: Any) -> None:
    for name, value in {"displayName": resource.display_name, "externalId": resource.external_id}.items():
        if len(value or "") > LONGEST_NAME:
            raise invalid(name, f"{name} has at most {LONGEST_NAME} characters.")
    others = Group.objects.exclude(source=Group.Source.SCIM)
    if other := others.filter(folded_name=groups.fold(resource.display_name)).first():
        message = f"The team has a group named {other.name} that SCIM does not keep. An admin can rename it."
        raise Refusal("name_taken", message, status=409)


def _set_names(actor: Actor, group: Group, resource: Any) -> None:
    _check_names(resource)
    groups.rename_group(group=group, name=resource.display_name, who=who_of(actor))
    if (external_id := resource.external_id or "") != group.external_id:
        group.external_id, group.updated_at = external_id, timezone.now()
        group.save(update_fields=["external_id", "updated_at"])
        audit(actor, "scim.group_changed", group, name=group.name, attributes=["externalId"])
