"""Making and changing groups, for an admin, single sign-on and SCIM alike.

Call these in the tenant's scope, once the caller's right to do so is checked.
"""

import unicodedata
from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from profiles.audit import log
from profiles.tenants.actor import announce_access_change
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Group, GroupMember, Principal
from profiles.tenants.revocation import lock_tenant


def fold(name: str) -> str:
    """Returns a group's name as it is compared: without regard to case, spacing or Unicode form."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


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
    for principal_id in removed:
        announce_access_change(principal_id)
    group.updated_at = timezone.now()
    group.save(update_fields=["updated_at"])
    _record(
        group, "group.members_changed", who, added=sorted(map(str, added)), removed=sorted(map(str, removed))
    )


@transaction.atomic
def delete_group(*, group: Group, who: log.Who) -> None:
    """Deletes the group, and takes back what it was given. Its members keep what they own."""
    lock_tenant()
    for principal_id in GroupMember.objects.filter(group=group).values_list("principal_id", flat=True):
        announce_access_change(principal_id)
    _record(group, "group.deleted", who)
    group.delete()


def _set_name(group: Group, name: str) -> None:
    group.name, group.folded_name = " ".join(name.split()), fold(name)
    if not group.name:
        raise invalid("name", "A group needs a name.")
    if Group.objects.filter(folded_name=group.folded_name).exclude(pk=group.pk).exists():
        raise Refusal("name_taken", f"There is a group named {group.name} already.", status=409)


def _record(group: Group, action: str, who: log.Who, **details: object) -> None:
    log.record(tenant_id=group.tenant_id, who=who, action=action, target=group, name=group.name, **details)
