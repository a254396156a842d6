"""The only way from an id to a conversation. Missing and someone else's look the same."""

from uuid import UUID

from django.db.models import Q, QuerySet

from chat.models import Conversation, Message, Share, Turn
from profiles.tenants import prepared
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.scopes import Scope


def own_conversations(actor: Actor) -> QuerySet[Conversation]:
    actor.require(Scope.CONVERSATIONS_READ)
    return Conversation.objects.filter(owner=actor.principal).exclude(status=Conversation.Status.DELETING)


def access_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    for conversation in own_conversations(actor).filter(pk=conversation_id):
        return conversation
    raise not_found("conversation")


def shared_conversations(actor: Actor) -> QuerySet[Conversation]:
    """Other people's that the actor may read. An archived one is hidden until it is restored."""
    actor.require(Scope.CONVERSATIONS_READ)
    shares = Share.objects.filter(Q(principal=actor.principal) | Q(principal=None))
    shared = Conversation.objects.filter(
        pk__in=shares.values("conversation"), status=Conversation.Status.ACTIVE
    )
    return shared.filter(owner__is_active=True).exclude(owner=actor.principal)


def readable_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    """A reader gets the path's messages, files and tool calls, the socket and a fork, and nothing else."""
    for found in (own_conversations, shared_conversations):
        for conversation in found(actor).filter(pk=conversation_id):
            return conversation
    raise not_found("conversation")


def readable_active_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    return _active(readable_conversation(actor=actor, conversation_id=conversation_id))


@prepared.select
def _locked(conversation_id: UUID) -> QuerySet[Conversation]:
    return Conversation.objects.select_for_update(no_key=True).filter(pk=conversation_id)


def lock_conversation(conversation_id: UUID | str) -> Conversation | None:
    """Every change to a conversation takes this lock first, and that of a job after it."""
    return next(iter(_locked(UUID(str(conversation_id)))), None)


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
