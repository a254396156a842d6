"""Making a conversation, and changing its settings."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction

from chat.context import admission, compaction, snapshot
from chat.conversations import inventory, sharing
from chat.conversations.access import lock_active_conversation, lock_own_conversation
from chat.conversations.ledger import check_size
from chat.conversations.project_access import usable_projects
from chat.index.writer import index_title
from chat.models import Conversation, Share
from chat.projects.defaults import starting_values
from chat.projects.instructions import instructions_of
from chat.search.choices import settings_of
from chat.sessions.services import attach
from chat.stream import events
from chat.tools.servers import check_choice
from profiles.services import default_profile, usable_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid
from profiles.tenants.scopes import Scope


@transaction.atomic
def create_conversation(*, actor: Actor, values: Mapping[str, Any]) -> Conversation:
    actor.require(Scope.CONVERSATIONS_WRITE)
    conversation = Conversation(tenant_id=actor.tenant_id, owner=actor.principal)
    conversation.find_rules = actor.principal.find_rules
    conversation.memory = settings_of(actor.principal.id).memory
    _apply(conversation, starting_values(conversation.owner_id, values))
    if conversation.profile_id is None:
        conversation.profile = default_profile(actor.principal.id)
    if instructions_of(conversation):
        admission.admit_verbatim(conversation, [])
    conversation.save(force_insert=True)
    if conversation.title:
        index_title(conversation)
    if conversation.session_id:
        attach(actor=actor, conversation=conversation)
    return conversation


def update_conversation(*, actor: Actor, conversation_id: UUID, changes: Mapping[str, Any]) -> Conversation:
    """Changes its settings. A live turn goes on with the profile that it started with."""
    with transaction.atomic():
        conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
        budget_changed = change_settings(actor, conversation, changes)
    if budget_changed:
        compaction.check_if_idle(conversation.id)
    return conversation


def change_settings(actor: Actor, conversation: Conversation, changes: Mapping[str, Any]) -> bool:
    """Applies changes to a locked conversation. Returns whether the model or the instructions changed."""
    before, session_id = (conversation.profile_id, instructions_of(conversation)), conversation.session_id
    inventory.before_change(conversation, changes)
    _apply(conversation, changes)
    conversation.save(update_fields=changes.keys())
    if "title" in changes:
        index_title(conversation)
    events.emit(conversation, "conversation.updated", conversation)
    if budget_changed := (conversation.profile_id, instructions_of(conversation)) != before:
        admission.admit_verbatim(conversation, snapshot.pins_of(conversation))
    if conversation.profile_id != before[0]:
        # Another model may well manage the summary that the last one could not.
        compaction.reset_failures(conversation)
    if conversation.session_id != session_id:
        attach(actor=actor, conversation=conversation)
    return budget_changed


@transaction.atomic
def share_conversation(*, actor: Actor, conversation_id: UUID, **share: Any) -> Share:
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    writers = sharing.writers_of(conversation)
    granted = sharing.grant(actor=actor, target=conversation, **share)
    sharing.recheck(conversation, writers_changed=sharing.writers_of(conversation) != writers)
    return granted


@transaction.atomic
def unshare_conversation(*, actor: Actor, conversation_id: UUID, share_id: UUID) -> None:
    """Revokes a share, which ends its readers' sockets and its writers' turns. Their forks stay theirs."""
    conversation = lock_own_conversation(actor=actor, conversation_id=conversation_id)
    writers = sharing.writers_of(conversation)
    sharing.revoke(actor=actor, target=conversation, share_id=share_id)
    sharing.recheck(conversation, writers_changed=sharing.writers_of(conversation) != writers)


def _apply(conversation: Conversation, values: Mapping[str, Any]) -> None:
    profile_id = values.get("profile_id")
    if profile_id and not usable_profiles(conversation.owner_id).filter(pk=profile_id).exists():
        raise invalid("profile", "No such profile.")
    project_id = values.get("project_id")
    moved = project_id != conversation.project_id
    if project_id and moved and not usable_projects(conversation.owner_id).filter(pk=project_id).exists():
        raise invalid("project", "No such project.")
    if values.get("tool_servers"):
        check_choice(conversation, values["tool_servers"])
    check_size(values.get("system_prompt", ""), what="system prompt", code="system_prompt_too_large")
    for name, value in values.items():
        setattr(conversation, name, value)
