"""Making and changing groups, for an admin, single sign-on and SCIM alike.

Call these in the tenant's scope, once the caller's right to do so is checked.
"""

import unicodedata
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from profiles.audit import log
from profiles.tenants.actor import announce_access_change
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Group, GroupMember, MembershipPeriod, Principal
from profiles.tenants.names import tidy_name
from profiles.tenants.revocation import lock_tenant
from profiles.tenants.scoping import tenant_scope

LONGEST_NAME = 256

members_changed = Signal()
"""Sent in the transaction that puts the principals `added` into a `group`, and takes `removed` out."""
members_left = Signal()
"""Sent in the tenant's scope, after a commit that took `principal_ids` out of a group or deleted it."""


def fold(name: str) -> str:
    """Returns a group's name as it is compared: without regard to case, spacing or Unicode form."""
    return unicodedata.normalize("NFC", tidy_name(name)).casefold()


def groups_of(principal_id: UUID) -> QuerySet[GroupMember, Any]:
    """The ids of the principal's groups, as a subquery."""
    return GroupMember.objects.filter(principal_id=principal_id).values("group")


def members_of(group_id: UUID) -> QuerySet[GroupMember, Any]:
    """The ids of the group's principals, as a subquery. Some may be inactive."""
    return GroupMember.objects.filter(group_id=group_id).values("principal")


def given_to(principal_id: UUID, model: Any) -> Q:
    """A filter for the rows of a model with `groups` that one of the principal's groups was given."""
    links = model.groups.through.objects.filter(group__in=groups_of(principal_id))
    return Q(pk__in=links.values(model.groups.field.m2m_field_name()))


def ids_given(row: Any) -> set[UUID]:
    """The groups that a row with `groups` is given to."""
    return set(row.groups.values_list("pk", flat=True))


def for_audit(row: Any) -> list[str]:
    return sorted(map(str, ids_given(row)))


def give(row: Any, group_ids: Collection[UUID]) -> None:
    """Gives a row with `groups` to these groups, and to no others."""
    if unknown := set(group_ids) - set(Group.objects.filter(pk__in=group_ids).values_list("pk", flat=True)):
        raise invalid("groups", f"No such group: {min(unknown)}.")
    row.groups.set(group_ids, through_defaults={"tenant_id": row.tenant_id})


@transaction.atomic
def create_group(*, name: str, source: str, who: log.Who, external_id: str = "") -> Group:
    group = Group(tenant=lock_tenant(), source=source, external_id=external_id)
    _set_name(group, name)
    group.save(force_insert=True)
    _record(group, "group.created", who, source=source)
    return group


@transaction.atomic
def rename_group(*, group: Group, name: str, who: log.Who) -> None:
    lock_tenant()
    before = group.name
    _set_name(group, name)
    if group.name != before:
        group.updated_at = timezone.now()
        group.save(update_fields=["name", "folded_name", "updated_at"])
        _record(group, "group.renamed", who, before=before)


@transaction.atomic
def change_members(
    *, group: Group, who: log.Who, add: Collection[UUID] = (), remove: Collection[UUID] = ()
) -> None:
    """Adds and removes principals. One that is already as asked makes no change."""
    lock_tenant()
    if Principal.objects.filter(pk__in=add).count() != len(set(add)):
        raise not_found("member")
    rows = GroupMember.objects.filter(group=group)
    present = set(rows.filter(principal__in={*add, *remove}).values_list("principal_id", flat=True))
    added, removed = set(add) - present, (present & set(remove)) - set(add)
    if not added and not removed:
        return
    GroupMember.objects.bulk_create(
        GroupMember(tenant_id=group.tenant_id, group=group, principal_id=each) for each in added
    )
    rows.filter(principal__in=removed).delete()
    _record_periods(group, added, removed)
    members_changed.send(Group, group=group, added=added, removed=removed)
    announce_leaving(group.tenant_id, removed)
    group.updated_at = timezone.now()
    group.save(update_fields=["updated_at"])
    _record(
        group, "group.members_changed", who, added=sorted(map(str, added)), removed=sorted(map(str, removed))
    )


@transaction.atomic
def delete_group(*, group: Group, who: log.Who) -> None:
    """Deletes the group, and takes back what it was given. Its members keep what they own."""
    lock_tenant()
    announce_leaving(group.tenant_id, set(members_of(group.id).values_list("principal_id", flat=True)))
    # Its shares go before the audit chain is locked, in the order that revoking one takes.
    Group.objects.filter(pk=group.pk).delete()
    _record(group, "group.deleted", who)


@transaction.atomic
def leave_groups(*, member: Principal, who: log.Who) -> None:
    """Takes a former member out of their groups, so that coming back does not bring those with it.

    A SCIM group keeps them: its provider sends only changes, and would not add them again.
    """
    theirs = Group.objects.filter(pk__in=groups_of(member.id)).exclude(source=Group.Source.SCIM)
    for group in theirs.order_by("pk"):
        change_members(group=group, who=who, remove=[member.id])


def _record_periods(group: Group, added: set[UUID], removed: set[UUID]) -> None:
    now = timezone.now()
    ending = MembershipPeriod.objects.filter(group=group, principal__in=removed, left_at=None)
    ending.update(
        left_at=now, left_tenant=Exists(Principal.objects.filter(pk=OuterRef("principal"), is_active=False))
    )
    MembershipPeriod.objects.bulk_create(
        MembershipPeriod(tenant_id=group.tenant_id, group=group, principal_id=each, joined_at=now)
        for each in added
    )


def announce_leaving(tenant_id: UUID, principal_ids: set[UUID]) -> None:
    """Has them lose what they had only through groups that they are no longer in."""

    def send() -> None:
        with tenant_scope(tenant_id):
            members_left.send(Group, principal_ids=principal_ids)

    for principal_id in principal_ids:
        announce_access_change(principal_id)
    if principal_ids:
        # After the commit, so that someone who is moved from one group to another loses nothing.
        transaction.on_commit(send)


def _set_name(group: Group, name: str) -> None:
    group.name, group.folded_name = tidy_name(name), fold(name)
    if not group.name:
        raise invalid("name", "A group needs a name.")
    if len(group.name) > LONGEST_NAME or len(group.folded_name) > 3 * LONGEST_NAME:
        raise invalid("name", f"A group's name has at most {LONGEST_NAME} characters.")
    if Group.objects.filter(folded_name=group.folded_name).exclude(pk=group.pk).exists():
        raise Refusal("name_taken", f"There is a group named {group.name} already.", status=409)


def _record(group: Group, action: str, who: log.Who, **details: Any) -> None:
    log.record(tenant_id=group.tenant_id, who=who, action=action, target=group, name=group.name, **details)
