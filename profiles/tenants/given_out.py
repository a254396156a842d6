"""Model profiles and tool servers that an admin gives out, to the whole tenant or to groups."""

from typing import Any, Self
from uuid import UUID

from django.db import models
from django.db.models import Exists, Q

from profiles.tenants import groups
from profiles.tenants.actor import Actor
from profiles.tenants.errors import forbidden
from profiles.tenants.models import Principal, PublicRow
from profiles.tenants.scopes import Role, Scope

GIVEN_OUT = Q(shared=True) | Q(for_groups=True)
"""`given_out` as a filter. Whatever it leaves out is personal."""
_ADMINS = (Role.OWNER, Role.ADMIN)


class Givable(PublicRow):
    """Its owner's alone until an admin gives it out. Then only admins change it, whoever made it."""

    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    shared = models.BooleanField(default=False)
    # It stays set when its last group is deleted, so that the team's key does not become a personal one.
    for_groups = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @property
    def given_out(self) -> bool:
        return self.shared or self.for_groups

    @classmethod
    def usable_by(cls, principal_id: UUID) -> "models.QuerySet[Self]":
        """The principal's personal ones, the tenant's and their groups'. An admin has every group's."""
        is_admin = Exists(Principal.objects.filter(pk=principal_id, role__in=_ADMINS))
        return cls.objects.filter(
            Q(owner_id=principal_id, for_groups=False)
            | Q(shared=True)
            | Q(for_groups=True) & (groups.given_to(principal_id, cls) | is_admin)
        )


def set_audience(actor: Actor, row: Givable, values: dict[str, Any], what: str) -> list[str]:
    """Takes `shared` and `groups` out of the values and sets them. Returns the names of what changed.

    The caller saves the row, in the same transaction.
    """
    before = groups.ids_given(row)
    shared, wanted = values.pop("shared", row.shared), set(values.pop("groups", before))
    if Scope.TENANT_WRITE not in actor.scopes:
        if shared and not row.shared:
            raise forbidden(f"Only an admin can share a {what} with the tenant.")
        if wanted - before:
            raise forbidden(f"Only an admin can give a {what} to a group.")
    changed = ["shared"] if shared != row.shared else []
    if wanted != before:
        groups.give(row, wanted)
        changed.append("groups")
    if changed:
        row.shared, row.for_groups = shared, bool(wanted)
        if not row.given_out and not (row.owner.is_active and row.owner.role in _ADMINS):
            # The team's key must not become the private key of someone who is an admin no longer.
            row.owner = actor.principal
            changed.append("owner")
    return changed
