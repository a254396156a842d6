"""Letting teammates read a conversation. `chat/conversations/access.py` says what a reader can reach."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.conversations.access import access_conversation, lock_active_conversation, lock_own_conversation
from chat.models import Share
from chat.stream.hub import recheck_sockets
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.models import Principal


def shares_of(*, actor: Actor, conversation_id: UUID) -> QuerySet[Share]:
    return Share.objects.filter(
        conversation=access_conversation(actor=actor, conversation_id=conversation_id)
    )


@transaction.atomic
def share(*, actor: Actor, conversation_id: UUID, principal_id: UUID | None) -> Share:
    """With one member or, with none, with the tenant. Sharing again changes nothing."""
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    teammates = Principal.objects.filter(is_active=True).exclude(pk=actor.principal.id)
    if principal_id and not teammates.filter(pk=principal_id).exists():
        raise invalid("member", "No such teammate.")
    made, new = Share.objects.get_or_create(
        tenant_id=actor.tenant_id, conversation=conversation, principal_id=principal_id
    )
    if new:
        actor.audit("conversation.shared", conversation, member=principal_id or "tenant")
    return made


@transaction.atomic
def revoke(*, actor: Actor, conversation_id: UUID, share_id: UUID) -> None:
    """It closes the readers' sockets. Forks that they made stay theirs."""
    conversation = lock_own_conversation(actor=actor, conversation_id=conversation_id)
    found = Share.objects.filter(conversation=conversation, pk=share_id).first()
    if found is None:
        raise not_found("share")
    found.delete()
    recheck_sockets(conversation.id)
    actor.audit("conversation.unshared", conversation, member=found.principal_id or "tenant")
