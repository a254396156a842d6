"""The groups that single sign-on keeps: at each sign-in, the member is in those that the claim names."""

from collections.abc import Sequence

from profiles.audit import log
from profiles.tenants import groups
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Group, GroupMember, Principal

LONGEST_VALUE = 256
MOST_NEW = 200
"""At one sign-in. Entra ID sends no more than this."""
MOST_KEPT = 1000
"""Sign-ins make no more groups once the tenant has this many from single sign-on."""


def any_kept() -> bool:
    return Group.objects.filter(source=Group.Source.SSO).exists()


def follow_claim(*, member: Principal, values: Sequence[str], create: bool, who: log.Who) -> None:
    """Adds and removes the member and, with `create`, makes a group for each new value.

    Call it with the tenant locked.
    """
    claimed = {
        value.casefold(): value for value in values if len(value) <= LONGEST_VALUE and value.isprintable()
    }
    kept = list(Group.objects.filter(source=Group.Source.SSO).order_by("pk"))
    known = {group.external_id.casefold() for group in kept}
    new = [value for folded, value in claimed.items() if folded not in known]
    room = max(0, min(MOST_NEW, MOST_KEPT - len(kept))) if create else 0
    kept += filter(None, (_create(value, who) for value in new[:room]))
    present = set(GroupMember.objects.filter(principal=member).values_list("group_id", flat=True))
    for group in kept:
        wanted = group.external_id.casefold() in claimed
        if wanted and group.id not in present:
            groups.change_members(group=group, who=who, add=[member.id])
        elif group.id in present and not wanted:
            groups.change_members(group=group, who=who, remove=[member.id])


def _create(value: str, who: log.Who) -> Group | None:
    """Makes the value's group. One of another source may have its name, and must not gain members by it."""
    for name in (value, f"{value[:200]} (single sign-on)"):
        try:
            return groups.create_group(name=name, source=Group.Source.SSO, who=who, external_id=value)
        except Refusal:
            continue
    return None
