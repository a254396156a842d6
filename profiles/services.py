"""Who may use and change a model profile, and each change to one."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from profiles import tenant_policy
from profiles.addresses import BadAddress, normalise_base_url, origin
from profiles.guard import EndpointRefused
from profiles.models import Profile
from profiles.sealed import read_secret, store_secret
from profiles.tenants import groups, prepared
from profiles.tenants.actor import Actor
from profiles.tenants.errors import forbidden, invalid, not_found
from profiles.tenants.given_out import GIVEN_OUT, set_audience
from profiles.tenants.models import Principal, Tenant
from profiles.tenants.scopes import ROLE_SCOPES, Scope


def visible_profiles(principal_id: UUID) -> QuerySet[Profile]:
    """The principal's own profiles and those given out to them, of every kind."""
    return Profile.usable_by(principal_id)


def usable_profiles(principal_id: UUID) -> QuerySet[Profile]:
    """The profiles that the principal can chat with."""
    return visible_profiles(principal_id).filter(kind="chat")


def embedding_profiles(principal_id: UUID) -> QuerySet[Profile]:
    return visible_profiles(principal_id).filter(kind="embedding")


@prepared.select
def usable_profile(principal_id: UUID, profile_id: UUID) -> QuerySet[Profile]:
    return usable_profiles(principal_id).filter(pk=profile_id).select_related("tenant")


def why_blocked(profile: Profile, tenant: Tenant) -> str:
    """Says why the tenant's policy lets nothing be sent to the profile. Empty if it is allowed."""
    if not tenant.personal_profiles and not profile.given_out:
        return tenant_policy.NO_PERSONAL_PROFILES
    reason = tenant_policy.why_host_is_blocked(tenant, profile.base_url)
    fields, personal = profile.extra_fields, not profile.given_out
    return reason or tenant_policy.why_hosted_server_is_blocked(tenant, fields, personal=personal)


def first_allowed(profiles: QuerySet[Profile]) -> Profile | None:
    """The first that the policy allows. If there is none, the first, so that its user is told why."""
    found = profiles.select_related("tenant")
    first = found.first()
    if first is None or not why_blocked(first, first.tenant):
        return first
    return next((each for each in found if not why_blocked(each, each.tenant)), first)


def require_allowed(
    principal_id: UUID, profile: Profile, tenant: Tenant, *, for_readers: bool = False
) -> None:
    """Refuses a profile that the policy blocks, and names one of its kind that the principal can use.

    With `for_readers`, others may see the message, so it names only what the whole tenant has.
    """
    if not (reason := why_blocked(profile, tenant)):
        return
    others = visible_profiles(principal_id).filter(kind=profile.kind).order_by("-is_default", "-created_at")
    offer = next((each for each in others if not why_blocked(each, tenant)), None)
    advice = f"You can use {offer.name} instead." if offer else "Ask an admin to share an allowed model."
    name = profile.name
    if for_readers and offer and not offer.shared:
        advice = "Choose another model."
    if for_readers and not profile.shared:
        name = "This model"
        reason = reason if reason == tenant_policy.NO_PERSONAL_PROFILES else tenant_policy.NOT_ITS_ADDRESS
    raise tenant_policy.blocked(
        f"{name} is blocked. {reason} {advice}", allowed_profile=offer and str(offer.id)
    )


def default_profile(principal_id: UUID) -> Profile | None:
    """The tenant's default, or else the newest that this principal may use. An allowed one comes first."""
    return first_allowed(usable_profiles(principal_id).order_by("-is_default", "-created_at"))


def summary_profile_of(principal_id: UUID, profile: Profile) -> Profile:
    """The profile that writes summaries and titles for `profile`: the one that it names, or else itself."""
    if profile.summary_profile_id is None:
        return profile
    named = usable_profile(principal_id, profile.summary_profile_id)
    return next((writer for writer in named if not why_blocked(writer, writer.tenant)), profile)


def may_edit(actor: Actor, profile: Profile) -> bool:
    """A private profile is its owner's to change; one that is given out, only a current admin's."""
    if Scope.PROFILES_WRITE not in actor.scopes:
        return False
    own = profile.owner_id == actor.principal.id
    if not profile.given_out:
        return own
    return Scope.TENANT_WRITE in actor.scopes or (own and _is_admin(actor.principal))


def _is_admin(principal: Principal) -> bool:
    return Scope.TENANT_WRITE in ROLE_SCOPES[principal.role]


def require_editor(actor: Actor, profile: Profile) -> None:
    if not may_edit(actor, profile):
        raise forbidden("Only an admin can change a shared profile.")


def access_profile(*, actor: Actor, profile_id: UUID, to_edit: bool = False) -> Profile:
    found = visible_profiles(actor.principal.id).filter(pk=profile_id)
    profile = (found.select_for_update(no_key=True) if to_edit else found).first()
    if profile is None:
        raise not_found("profile")
    if to_edit:
        require_editor(actor, profile)
    return profile


def api_key_of(profile: Profile) -> str:
    return read_secret(profile, "sealed_key")


def checked_base_url(text: str) -> str:
    try:
        url = normalise_base_url(text)
        settings.XSESSION_ENDPOINT_POLICY.check_url(url)
    except (BadAddress, EndpointRefused) as error:
        raise invalid("base_url", str(error)) from None
    return url


def require_same_host(profile: Profile, base_url: str) -> None:
    """Refuses another host for a stored key, which an editor could so send to their own server."""
    if profile.sealed_key and origin(base_url) != origin(profile.base_url):
        raise invalid("api_key", "The host changed, so enter the key again (or an empty one to remove it).")


@transaction.atomic
def create_profiles(*, actor: Actor, specs: Iterable[Mapping[str, Any]]) -> list[Profile]:
    actor.require(Scope.PROFILES_WRITE)
    profiles = []
    for spec in specs:
        profile = Profile(tenant_id=actor.tenant_id, owner=actor.principal)
        _apply(actor, profile, spec)
        profile.save(force_insert=True)
        actor.audit(
            "profile.created",
            profile,
            name=profile.name,
            host=origin(profile.base_url),
            shared=profile.shared,
            groups=groups.for_audit(profile),
        )
        profiles.append(profile)
    return profiles


@transaction.atomic
def update_profile(*, actor: Actor, profile_id: UUID, changes: Mapping[str, Any]) -> Profile:
    profile = access_profile(actor=actor, profile_id=profile_id, to_edit=True)
    if changed := _apply(actor, profile, changes):
        profile.save()
        actor.audit(
            "profile.changed",
            profile,
            name=profile.name,
            host=origin(profile.base_url),
            shared=profile.shared,
            groups=groups.for_audit(profile),
            fields=changed,
        )
    return profile


@transaction.atomic
def delete_profile(*, actor: Actor, profile_id: UUID) -> None:
    profile = access_profile(actor=actor, profile_id=profile_id, to_edit=True)
    Profile.objects.filter(pk=profile.pk).delete()
    actor.audit("profile.deleted", profile, name=profile.name)


@transaction.atomic
def set_default_profile(*, actor: Actor, profile_id: UUID | None) -> None:
    actor.require(Scope.TENANT_WRITE)
    tenant = Tenant.objects.select_for_update(no_key=True).get()
    if Profile.objects.filter(is_default=True).values_list("pk", flat=True).first() == profile_id:
        return
    Profile.objects.filter(is_default=True).update(is_default=False)
    chosen = Profile.objects.filter(shared=True, kind=Profile.Kind.CHAT)
    if profile_id and not chosen.filter(pk=profile_id).update(is_default=True):
        raise invalid("default_profile", "The default must be a chat model that is shared with the tenant.")
    actor.audit("tenant.default_profile_changed", tenant, profile=profile_id)


def _apply(actor: Actor, profile: Profile, values: Mapping[str, Any]) -> list[str]:
    """Checks the values and sets them. Returns the names of those that changed."""
    values = dict(values)
    api_key = values.pop("api_key", None)
    if "base_url" in values:
        values["base_url"] = checked_base_url(values["base_url"])
        if api_key is None:
            require_same_host(profile, values["base_url"])
    audience = set_audience(actor, profile, values, "profile")
    changed = [name for name, value in values.items() if getattr(profile, name) != value]
    tenant_policy.require_may_set_up(actor, url=values["base_url"] if "base_url" in changed else None)
    for name in changed:
        setattr(profile, name, values[name])
    changed += audience
    if audience or "summary_profile_id" in changed:
        _check_summary_profile(actor, profile)
    if audience or "kind" in changed:
        _drop_as_summary_profile(profile)
    if profile.web_search and profile.protocol == Profile.Protocol.CHAT:
        raise invalid("web_search", "The provider's web search needs the protocol responses or anthropic.")
    if (profile.max_output_tokens or 0) > profile.context_window * 3 // 4:
        raise invalid(
            "max_output_tokens",
            f"The output limit is at most three quarters of the window: {profile.context_window * 3 // 4}.",
        )
    most = profile.context_window * 7 // 8 - (
        profile.max_output_tokens or min(profile.context_window // 4, 32_768)
    )
    if (profile.safety_reserve or 0) > most:
        raise invalid(
            "safety_reserve", f"With this window and output limit, the safety reserve is at most {most}."
        )
    if profile.observed_window and ("context_window" in values or {"base_url", "model"} & set(changed)):
        profile.observed_window = None
        changed.append("observed_window")
    profile.is_default &= profile.shared and profile.kind == Profile.Kind.CHAT
    if {"base_url", "model", "protocol", "tools", "images"} & set(changed):
        profile.quirks = []
    if api_key is not None:
        store_secret(profile, "sealed_key", api_key)
        changed.append("api_key")
    return changed


def _check_summary_profile(actor: Actor, profile: Profile) -> None:
    if profile.summary_profile_id is None:
        return
    chooser_id = actor.principal.id if profile.given_out else profile.owner_id
    others = usable_profiles(chooser_id).exclude(pk=profile.pk)
    writer = others.filter(pk=profile.summary_profile_id).select_for_update(no_key=True).first()
    if writer is None:
        raise invalid("summary_profile", "Choose another chat model that you can use.")
    if profile.given_out and not writer.given_out:
        # Colleagues' histories would go to an address that one person controls.
        raise invalid("summary_profile", "A shared profile's summaries must be written by a shared one.")


def _drop_as_summary_profile(profile: Profile) -> None:
    """Profiles that may no longer name this one go back to writing their own summaries."""
    naming = Profile.objects.filter(summary_profile_id=profile.pk)
    if profile.kind != Profile.Kind.CHAT:
        naming.update(summary_profile=None)
    elif not profile.given_out:
        naming.filter(GIVEN_OUT | ~Q(owner_id=profile.owner_id)).update(summary_profile=None)
