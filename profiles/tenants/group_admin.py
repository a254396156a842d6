"""An admin's changes to groups. What single sign-on or SCIM keeps is not changed by hand."""

from collections.abc import Collection, Mapping
from typing import Any
from uuid import UUID

from django.db import transaction

from profiles.tenants import groups
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Group, GroupMember, Principal
from profiles.tenants.revocation import lock_tenant
from profiles.tenants.scopes import Scope

KEEPERS = {Group.Source.SSO.value: "Single sign-on", Group.Source.SCIM.value: "SCIM"}


def access_group(group_id: UUID) -> Group:
    for group in Group.objects.filter(pk=group_id):
        return group
    raise not_found("group")


@transaction.atomic
def create_group(
    *,
    actor: Actor,
    name: str,
    source: str = Group.Source.ADMIN,
    external_id: str = "",
    members: Collection[UUID] = (),
) -> Group:
    actor.require(Scope.TENANT_WRITE)
    if source == Group.Source.SCIM:
        raise invalid("source", "Only the identity provider makes a SCIM group. Choose admin or sso.")
    _check_claim_value(source, external_id)
    group = groups.create_group(name=name, source=source, who=actor.who, external_id=external_id)
    if members:
        _change_members(actor, group, "members", add=members)
    return group


@transaction.atomic
def update_group(*, actor: Actor, group_id: UUID, changes: Mapping[str, Any]) -> None:
    group = _lock(actor, group_id)
    wanted = {name: value for name, value in changes.items() if getattr(group, name, None) != value}
    if "source" in wanted:
        raise invalid("source", "Who keeps a group cannot be changed. Make another group.")
    if wanted and group.source == Group.Source.SCIM:
        raise _kept_elsewhere(group)
    if "name" in wanted:
        groups.rename_group(group=group, name=wanted["name"], who=actor.who)
    present = GroupMember.objects.filter(group=group).values_list("principal_id", flat=True)
    if "members" in wanted:
        _change_members(actor, group, "members", add=wanted["members"], remove=set(present))
    if "external_id" in wanted:
        _check_claim_value(group.source, wanted["external_id"])
        before, group.external_id = group.external_id, wanted["external_id"]
        group.save(update_fields=["external_id"])
        # They came in by the old value. Those who have the new one join at their next sign-in.
        groups.change_members(group=group, who=actor.who, remove=set(present))
        actor.audit("group.claim_changed", group, name=group.name, before=before, after=group.external_id)


@transaction.atomic
def add_member(*, actor: Actor, group_id: UUID, member_id: UUID) -> Principal:
    _change_members(actor, _lock(actor, group_id), "member", add=[member_id])
    return Principal.objects.get(pk=member_id)


@transaction.atomic
def remove_member(*, actor: Actor, group_id: UUID, member_id: UUID) -> None:
    group = _lock(actor, group_id)
    if not GroupMember.objects.filter(group=group, principal=member_id).exists():
        raise not_found("member of this group")
    _change_members(actor, group, "member", remove=[member_id])


@transaction.atomic
def delete_group(*, actor: Actor, group_id: UUID) -> None:
    """Deletes a group of any source, since a provider that was disconnected leaves its groups behind."""
    groups.delete_group(group=_lock(actor, group_id), who=actor.who)


def _lock(actor: Actor, group_id: UUID) -> Group:
    actor.require(Scope.TENANT_WRITE)
    lock_tenant()
    return access_group(group_id)


def _change_members(
    actor: Actor, group: Group, field: str, *, add: Collection[UUID] = (), remove: Collection[UUID] = ()
) -> None:
    if group.source != Group.Source.ADMIN:
        raise _kept_elsewhere(group)
    active = Principal.objects.filter(pk__in=add, is_active=True).values_list("pk", flat=True)
    if unknown := set(add) - set(active):
        raise invalid(field, f"No such member: {min(unknown)}.")
    groups.change_members(group=group, who=actor.who, add=add, remove=remove)


def _check_claim_value(source: str, value: str) -> None:
    if source == Group.Source.SSO and not value:
        raise invalid("external_id", "Give the group's value in single sign-on's groups claim.")
    if source == Group.Source.ADMIN and value:
        raise invalid("external_id", "Only a group with the source sso has a claim value.")


def _kept_elsewhere(group: Group) -> Refusal:
    message = f"{KEEPERS[group.source]} keeps this group. Make the change at the identity provider."
    return Refusal("group_kept_elsewhere", message, status=409)
