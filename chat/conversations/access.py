"""The only way from an id to a conversation. Missing and someone else's look the same."""

from uuid import UUID

from django.db.models import QuerySet

from chat.conversations import sharing
from chat.models import Conversation, Message, Turn
from chat.models.locks import lock_conversation
from profiles.tenants import prepared
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.scopes import Scope


def own_conversations(actor: Actor) -> QuerySet[Conversation]:
    actor.require(Scope.CONVERSATIONS_READ)
    return Conversation.objects.filter(owner=actor.principal).exclude(status=Conversation.Status.DELETING)


@prepared.select
def _own(principal_id: UUID, conversation_id: UUID) -> QuerySet[Conversation]:
    found = Conversation.objects.filter(owner_id=principal_id, pk=conversation_id)
    return found.exclude(status=Conversation.Status.DELETING)


def access_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    actor.require(Scope.CONVERSATIONS_READ)
    return _only(_own(actor.principal.id, conversation_id))


def conversation_to_change(*, actor: Actor, conversation_id: UUID) -> Conversation:
    """Reads with no lock, for the slow work before a change. `lock_active_conversation` follows it."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    return _active(_only(_own(actor.principal.id, conversation_id)))


def _only(found: list[Conversation]) -> Conversation:
    if not found:
        raise not_found("conversation")
    return found[0]


def shared_conversations(actor: Actor) -> QuerySet[Conversation]:
    """The conversations of others that the actor may read. An archived one is hidden."""
    actor.require(Scope.CONVERSATIONS_READ)
    shared = Conversation.objects.filter(
        sharing.shared_with(actor.principal.id, Conversation), status=Conversation.Status.ACTIVE
    )
    return shared.filter(owner__is_active=True).exclude(owner=actor.principal)


def readable_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    """The actor's own conversation, or one shared with them. `readers.py` says what they see of it."""
    for found in (own_conversations, shared_conversations):
        for conversation in found(actor).filter(pk=conversation_id):
            return conversation
    raise not_found("conversation")


def readable_active_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    return _active(readable_conversation(actor=actor, conversation_id=conversation_id))


def lock_own_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    actor.require(Scope.CONVERSATIONS_WRITE)
    conversation = lock_conversation(conversation_id)
    if conversation is None or conversation.owner_id != actor.principal.id:
        raise not_found("conversation")
    if conversation.status == Conversation.Status.DELETING:
        raise not_found("conversation")
    return conversation


def lock_active_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    return _active(lock_own_conversation(actor=actor, conversation_id=conversation_id))


def access_active_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    return _active(access_conversation(actor=actor, conversation_id=conversation_id))


def _active(conversation: Conversation) -> Conversation:
    if conversation.status == Conversation.Status.ARCHIVED:
        raise Refusal("conversation_archived", "This conversation is archived. Restore it first.", status=409)
    if conversation.status != Conversation.Status.ACTIVE:
        raise Refusal("conversation_busy", f"This conversation is {conversation.status}.", status=409)
    return conversation


def access_turn(*, actor: Actor, turn_id: UUID) -> Turn:
    for turn in Turn.objects.filter(pk=turn_id, conversation__owner=actor.principal):
        return turn
    raise not_found("turn")


def access_message(*, actor: Actor, message_id: UUID) -> Message:
    active = Message.objects.filter(conversation__status=Conversation.Status.ACTIVE)
    for message in active.filter(pk=message_id, conversation__owner=actor.principal):
        return message
    raise not_found("message")
