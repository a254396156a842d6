"""Adding, changing, deactivating and reactivating members for an identity provider."""

import uuid
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone
from scim2_models import Context

from profiles.scim import directory
from profiles.scim.access import audit, who_of
from profiles.scim.directory import USERS
from profiles.scim.models import ScimUser
from profiles.tenants import accounts, email_changes, groups, members, revocation, sponsors
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden, invalid
from profiles.tenants.models import Group, GroupMember, Invitation, Principal, Sponsorship, User
from profiles.tenants.names import tidy_name
from profiles.tenants.scopes import Role

LONGEST_NAME = 256
LARGEST_USER_BYTES = 32 * 1024
NOT_KEPT = ("schemas", "id", "meta", "groups", "password")


@transaction.atomic
def create_user(*, actor: Actor, resource: Any) -> Principal:
    """Adds a member with an account of their own, even if another tenant has one with that address.

    Someone whom this tenant knows gets their membership back instead, with what it owns.
    """
    attributes = {"active": True} | _attributes(resource)
    address = _address(attributes)
    tenant = revocation.lock_tenant()
    revocation.lock_credential(actor)
    _require_free_name(attributes["userName"])
    if member := _deleted_earlier(attributes):
        _leave_groups(actor, member)
    elif address:
        member = directory.shown().filter(scim=None, user__email=address).first()
    if member:
        _refuse_owner(member)
        _apply(actor, member, attributes)
        return member
    # A mail server refuses the domain `.invalid`.
    address = address or f"{uuid.uuid4().hex[:12]}@no-address.invalid"
    user = accounts.create_user(email=address, name=_name(attributes))
    member = Principal.objects.create(tenant=tenant, user=user, role=Role.MEMBER, is_active=False)
    if attributes["active"]:
        _activate(actor, member, as_before=False)
    _store(ScimUser(tenant=tenant, principal=member, deactivated=not member.is_active), attributes)
    audit(actor, "scim.user_created", member, email=user.email, active=member.is_active)
    return member


@transaction.atomic
def update_user(*, actor: Actor, user_id: str, change: Callable[[Any], Any]) -> Principal:
    """Stores what `change` makes of the user's resource. A request that changes nothing writes nothing."""
    member = _lock(actor, user_id)
    [current] = directory.as_resources([member])
    before = _attributes(current)
    attributes = _attributes(change(current))
    if attributes != before:
        _refuse_owner(member)
        if attributes["userName"] != before["userName"]:
            _require_free_name(attributes["userName"], besides=member)
        _apply(actor, member, attributes)
    return member


@transaction.atomic
def delete_user(*, actor: Actor, user_id: str) -> None:
    """Deactivates the member, and hides them from SCIM. Nothing is deleted."""
    member = _lock(actor, user_id)
    _refuse_owner(member)
    _apply(actor, member, directory.attributes_of(member) | {"active": False}, deleted=True)


def _lock(actor: Actor, user_id: str) -> Principal:
    """Locks the account and then the tenant, as a change of password or address does."""
    User.objects.select_for_update(no_key=True).filter(pk=str(directory.access_user(user_id).user_id)).first()
    revocation.lock_credential(actor)
    return directory.access_user(user_id)


def _apply(actor: Actor, member: Principal, attributes: dict[str, Any], *, deleted: bool = False) -> None:
    before, active = directory.attributes_of(member), attributes.get("active", member.is_active)
    record = directory.record_of(member) or ScimUser(tenant_id=member.tenant_id, principal=member)
    if active and not (member.is_active or record.deactivated):
        _require_invitation(member)
    if active:
        # The account of someone who is deactivated is left alone, so that a taken address cannot stop that.
        _update_account(actor, member, attributes, before if member.is_active else {})
    if active and not member.is_active:
        _activate(actor, member, as_before=record.deactivated and not record.deleted)
        record.deactivated = False
    elif member.is_active and not active:
        members.deactivate(member)
        counts: dict[str, Any] = revocation.revoke_all(member, who=who_of(actor))
        audit(actor, "member.removed", member, email=str(member), **counts)
        record.deactivated = True
    record.deleted = deleted
    _store(record, attributes)
    # Only the names of attributes: the log outlives an erasure.
    changed = sorted(name for name in {*before, *attributes} if before.get(name) != attributes.get(name))
    action = "scim.user_deleted" if deleted else "scim.user_changed"
    audit(actor, action, member, email=str(member), attributes=changed)


def _require_invitation(member: Principal) -> None:
    """Keeps out someone whom an admin removed: providers repeat `active: true` in routine updates."""
    if not Invitation.objects.filter(email=str(member), expires_at__gt=timezone.now()).exists():
        raise forbidden(
            f"An admin removed {member} from the team. Have an admin invite them again, or unassign them."
        )


def _activate(actor: Actor, member: Principal, *, as_before: bool) -> None:
    """Admits the person as a plain member or, `as_before`, with the role and the groups that they had."""
    assert member.user is not None
    role = member.role if as_before else Role.MEMBER
    members.admit(
        tenant=member.tenant,
        user=member.user,
        role=role,
        who=who_of(actor),
        awaiting_link=member.awaiting_link_since is not None,
        keep_groups=as_before,
        via_token=actor.token_id,
    )
    Principal.objects.filter(pk=member.pk).update(sessions_ended_at=timezone.now())
    member.is_active, member.role = True, role
    sponsors.record(member=member, sponsor_id=actor.principal.id, kind=Sponsorship.Kind.PROVIDER)


def _update_account(actor: Actor, member: Principal, now: dict[str, Any], before: dict[str, Any]) -> None:
    """Gives a changed name or address to the account, if the account is this tenant's alone."""
    assert member.user is not None
    ours = not (member.user.is_operator or member.awaiting_link_since or members.belongs_elsewhere(member))
    if _given_address(now) != _given_address(before) and _address(now) not in ("", member.user.email):
        if ours and not _opens_by_address(member):
            email_changes.change_for_tenant(actor=actor, member=member, email=_address(now))
        else:
            audit(actor, "scim.address_kept", member, email=str(member))
    if ours and (name := _name(now)) and name not in (_name(before), member.user.name):
        member.user.name = name
        member.user.save(update_fields=["name"])
        audit(actor, "member.renamed", member, email=str(member))


def _opens_by_address(member: Principal) -> bool:
    """Whether choosing the member's address would give SCIM's token more than SCIM can grant.

    A password can be reset by mail, and a first single sign-on takes the account by its address.
    """
    assert member.user is not None
    return member.user.has_usable_password() or (member.role != Role.MEMBER and not member.entered_at)


def _store(record: ScimUser, attributes: dict[str, Any]) -> None:
    record.attributes, record.updated_at = attributes, timezone.now()
    record.save()
    directory.index(record)


def _attributes(resource: Any) -> dict[str, Any]:
    dumped = resource.model_dump(scim_ctx=Context.RESOURCE_QUERY_RESPONSE)
    attributes = {name: value for name, value in dumped.items() if name not in NOT_KEPT and value != []}
    if not attributes.get("userName", "").strip():
        raise invalid("userName", "A user needs a userName.")
    for name in ("userName", "externalId"):
        if len(attributes.get(name, "")) > LONGEST_NAME:
            raise invalid(name, f"{name} has at most {LONGEST_NAME} characters.")
    if directory.size_of(attributes) > LARGEST_USER_BYTES:
        raise invalid("user", f"A user's attributes have at most {LARGEST_USER_BYTES:,} bytes.")
    return attributes


def _given_address(attributes: dict[str, Any]) -> str:
    """The primary email, or else the one for work, or else the first, or else a userName that is one."""
    emails = [each for each in attributes.get("emails", []) if each.get("value", "").strip()]
    if emails:
        return str(
            max(emails, key=lambda each: (bool(each.get("primary")), each.get("type") == "work"))["value"]
        )
    try:
        return accounts.clean_email(attributes.get("userName", ""))
    except Refusal:
        return ""


def _address(attributes: dict[str, Any]) -> str:
    given = _given_address(attributes)
    return given and accounts.clean_email(given)


def _name(attributes: dict[str, Any]) -> str:
    parts = {part: text for part, text in attributes.get("name", {}).items() if text != directory.NO_NAME}
    whole = f"{parts.get('givenName', '')} {parts.get('familyName', '')}"
    names = (attributes.get("displayName", ""), whole, parts.get("formatted", ""))
    return next(filter(None, map(tidy_name, names)), "")[:150]


def _require_free_name(user_name: str, besides: Principal | None = None) -> None:
    taken = directory.shown().filter(USERS.named(user_name))
    if (taken.exclude(pk=besides.pk) if besides else taken).exists():
        raise Refusal("name_taken", f"There is a user with the userName {user_name} already.", status=409)


def _deleted_earlier(attributes: dict[str, Any]) -> Principal | None:
    """The deleted user of that userName. With another externalId it is another person who has the name."""
    external_id = attributes.get("externalId")
    deleted = directory.people().filter(USERS.named(attributes["userName"])).exclude(directory.NOT_DELETED)
    for member in deleted.order_by("-created_at"):
        if not external_id or directory.attributes_of(member).get("externalId") in (None, external_id):
            return member
    return None


def _leave_groups(actor: Actor, member: Principal) -> None:
    """The provider takes the user for a new one, and would never remove them from their earlier groups."""
    places = GroupMember.objects.filter(principal=member, group__source=Group.Source.SCIM)
    for place in places.select_related("group"):
        groups.change_members(group=place.group, who=who_of(actor), remove=[member.id])


def _refuse_owner(member: Principal) -> None:
    if member.is_active and member.role == Role.OWNER:
        raise forbidden(f"{member} is an owner, and SCIM cannot change, deactivate or delete an owner.")
