"""What a person chose for their memory: the default of new chats, and a model for embeddings."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from chat.models import Conversation, MemorySettings
from profiles.services import embedding_profiles, require_allowed
from profiles.tenants import prepared
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid
from profiles.tenants.scopes import Scope


@prepared.select
def _stored(principal_id: UUID) -> QuerySet[MemorySettings]:
    return MemorySettings.objects.filter(pk=principal_id)


def settings_of(principal_id: UUID) -> MemorySettings:
    """The person's memory settings: unsaved defaults, if they have chosen nothing."""
    return next(iter(_stored(principal_id)), None) or MemorySettings(principal_id=principal_id)


@transaction.atomic
def change_settings(*, actor: Actor, changes: Mapping[str, Any]) -> MemorySettings:
    """Saves a person's choices. Background work then indexes, or forgets, archives and vectors."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    rows = MemorySettings.objects.select_for_update()
    chosen, _ = rows.get_or_create(principal=actor.principal, tenant_id=actor.tenant_id)
    chosen.memory = changes.get("memory", chosen.memory)
    if "embedding_profile_id" in changes:
        profile_id = changes["embedding_profile_id"]
        profile = embedding_profiles(actor.principal.id).filter(pk=profile_id).first()
        if profile_id and profile is None:
            raise invalid("embedding_profile", "No such profile of the kind `embedding`.")
        if profile and profile.id != chosen.embedding_profile_id:
            require_allowed(actor.principal.id, profile, actor.principal.tenant)
        chosen.embedding_profile, chosen.embedding_url = profile, profile.base_url if profile else ""
        chosen.embedding_error, chosen.embedding_failures, chosen.embed_at = "", 0, timezone.now()
    chosen.save()
    actor.audit("memory.changed", actor.principal, memory=chosen.memory, profile=chosen.embedding_profile_id)
    return chosen


def not_left_out(conversation: str = "") -> Q:
    """The conversations whose text may leave them, for another chat's recall or for an embedding model.

    `conversation` is the lookup that leads to them, with its two underscores.
    """
    remembering = [Conversation.Memory.CONVERSATION, Conversation.Memory.PERSONAL]
    return Q(**{f"{conversation}recallable": True, f"{conversation}memory__in": remembering})


def chose_personal(person: str) -> Q:
    """Whether the person in that column has personal memory, as their default or in a live chat."""
    personal = Conversation.Memory.PERSONAL
    by_default = MemorySettings.objects.filter(memory=personal).values("pk")
    in_a_chat = Conversation.objects.filter(memory=personal, status=Conversation.Status.ACTIVE).values(
        "owner"
    )
    return Q(**{f"{person}__in": by_default.union(in_a_chat)})
