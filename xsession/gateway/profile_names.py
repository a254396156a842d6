"""Profiles as the gateway's models: a client names one by its name or its id."""

from django.db.models import QuerySet

from profiles.models import Profile
from profiles.services import require_allowed, why_blocked
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from xsession.gateway.body import Object


def profile_named(actor: Actor, profiles: QuerySet[Profile], name: str, kind: str = "profile") -> Profile:
    """Finds the profile, and refuses one that the policy blocks."""
    ordered, folded = _own_first(actor, profiles), name.strip().casefold()
    for profile in [
        *(p for p in ordered if p.name == name),
        *(p for p in ordered if folded in (p.name.casefold(), str(p.id))),
    ]:
        require_allowed(actor.principal.id, profile, profile.tenant)
        return profile
    message = f"No {kind} is named {name[:200]!r}. /v1/models lists the names."
    raise Refusal("model_not_found", message, status=404, extra={"fields": {"model": [message]}})


def model_list(actor: Actor, profiles: QuerySet[Profile]) -> Object:
    allowed = [profile for profile in _own_first(actor, profiles) if not why_blocked(profile, profile.tenant)]
    by_name = {profile.name: profile for profile in reversed(allowed)}
    names = sorted(by_name)
    page = {"has_more": False, "first_id": min(names, default=None), "last_id": max(names, default=None)}
    return {"object": "list", "data": [model_of(by_name[name]) for name in names], **page}


def model_of(profile: Profile) -> Object:
    """Describes a profile in OpenAI's words, and then in Anthropic's."""
    return {
        "id": profile.name,
        "object": "model",
        "created": int(profile.created_at.timestamp()),
        "owned_by": "xsession",
        "context_window": profile.context_window,
        "type": "model",
        "display_name": profile.name,
        "created_at": profile.created_at,
    }


def _own_first(actor: Actor, profiles: QuerySet[Profile]) -> list[Profile]:
    """Of two with one name, an allowed one comes first, then the caller's own, and then the older."""
    return sorted(
        profiles.select_related("tenant").order_by("created_at"),
        key=lambda each: (bool(why_blocked(each, each.tenant)), each.owner_id != actor.principal.id),
    )
