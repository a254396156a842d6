"""Saved prompts. Any member may share one with the tenant, or give it to groups."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from chat.conversations import inventory
from chat.models import Prompt
from profiles.tenants import groups
from profiles.tenants.actor import Actor
from profiles.tenants.errors import forbidden, not_found
from profiles.tenants.scopes import Scope


def usable_prompts(actor: Actor) -> QuerySet[Prompt]:
    me = actor.principal.id
    return Prompt.objects.filter(Q(owner_id=me) | Q(shared=True) | groups.given_to(me, Prompt))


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
    was_shared = _reaches_others(prompt)
    for name in values.keys() - {"groups"}:
        setattr(prompt, name, values[name])
    prompt.save()
    if "groups" in values:
        groups.give(prompt, values["groups"])
    if was_shared or _reaches_others(prompt):
        actor.audit("prompt.changed", prompt, shared=prompt.shared, groups=groups.for_audit(prompt))
    return prompt


@transaction.atomic
def delete_prompt(*, actor: Actor, prompt_id: UUID) -> None:
    prompt = access_prompt(actor=actor, prompt_id=prompt_id, to_edit=True)
    inventory.before_delete(prompt)
    if _reaches_others(prompt):
        actor.audit("prompt.deleted", prompt)
    prompt.delete()


def _reaches_others(prompt: Prompt) -> bool:
    return prompt.shared or prompt.groups.exists()
