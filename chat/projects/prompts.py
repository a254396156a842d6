"""Saved prompts. Any member may share one with the tenant."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from chat.conversations import inventory
from chat.models import Prompt
from profiles.tenants.actor import Actor
from profiles.tenants.errors import forbidden, not_found
from profiles.tenants.scopes import Scope


def usable_prompts(actor: Actor) -> QuerySet[Prompt]:
    return Prompt.objects.filter(Q(owner=actor.principal) | Q(shared=True))


def may_edit(actor: Actor, prompt: Prompt) -> bool:
    if Scope.CONVERSATIONS_WRITE not in actor.scopes:
        return False
    return prompt.owner_id == actor.principal.id or Scope.TENANT_WRITE in actor.scopes


def access_prompt(*, actor: Actor, prompt_id: UUID, to_edit: bool = False) -> Prompt:
    prompt = usable_prompts(actor).filter(pk=prompt_id).first()
    if prompt is None:
        raise not_found("prompt")
    if to_edit and not may_edit(actor, prompt):
        raise forbidden("Only its owner or an admin can change a shared prompt.")
    return prompt


@transaction.atomic
def save_prompt(*, actor: Actor, prompt_id: UUID | None, values: Mapping[str, Any]) -> Prompt:
    actor.require(Scope.CONVERSATIONS_WRITE)
    prompt = Prompt(tenant_id=actor.tenant_id, owner=actor.principal)
    if prompt_id:
        prompt = access_prompt(actor=actor, prompt_id=prompt_id, to_edit=True)
    inventory.before_change(prompt, values)
    was_shared = prompt.shared
    for name, value in values.items():
        setattr(prompt, name, value)
    prompt.save()
    if was_shared or prompt.shared:
        actor.audit("prompt.changed", prompt, shared=prompt.shared)
    return prompt


@transaction.atomic
def delete_prompt(*, actor: Actor, prompt_id: UUID) -> None:
    prompt = access_prompt(actor=actor, prompt_id=prompt_id, to_edit=True)
    inventory.before_delete(prompt)
    if prompt.shared:
        actor.audit("prompt.deleted", prompt)
    prompt.delete()
