"""The only way from an id to a conversation. Missing and someone else's look the same.

Its owner may do everything. A writer may send, stop, decide calls and answer, and sees what a reader sees.
"""

from uuid import UUID

from django.db.models import BooleanField, Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet

from chat.conversations import sharing
from chat.conversations.sharing import Access
from chat.models import Conversation, LogicalSession, Message, Share, Turn
from chat.models.locks import lock_conversation
from profiles.tenants import prepared
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden, not_found
from profiles.tenants.scopes import Scope

Status = Conversation.Status
NO_LONGER_SHARED = "Whoever started this may no longer write in this conversation."


def own_conversations(actor: Actor) -> QuerySet[Conversation]:
    actor.require(Scope.CONVERSATIONS_READ)
    return Conversation.objects.filter(owner=actor.principal).exclude(status=Status.DELETING)


@prepared.select
def _own(principal_id: UUID, conversation_id: UUID) -> QuerySet[Conversation]:
    found = Conversation.objects.filter(owner_id=principal_id, pk=conversation_id)
    return found.exclude(status=Status.DELETING)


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


def _session_shares(principal_id: UUID, access: Access) -> QuerySet[Share]:
    return sharing.granted_to(principal_id, access).filter(conversations=True, session__isnull=False)


def _through_session(principal_id: UUID, access: Access = Access.READ) -> Q:
    """A session's share opens its creator's conversations, and never those that others attached to it."""
    shares = _session_shares(principal_id, access)
    return Q(Exists(shares.filter(session=OuterRef("logical_session"), session__creator=OuterRef("owner"))))


def _given(principal_id: UUID, access: Access = Access.READ) -> Q:
    shares = sharing.granted_to(principal_id, access).filter(conversation=OuterRef("pk"))
    return Q(Exists(shares)) | _through_session(principal_id, access)


def as_seen_by(principal_id: UUID, conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Adds what `readers.Mask` and the API need to know of the viewer. It checks no access."""
    shared = sharing.granted_to(principal_id).filter(session=OuterRef("logical_session"))
    made = LogicalSession.objects.filter(pk=OuterRef("logical_session"), creator_id=principal_id)
    return conversations.annotate(
        viewer_may_write=ExpressionWrapper(
            Q(owner_id=principal_id) | _given(principal_id, Access.WRITE), BooleanField()
        ),
        viewer_has_session=ExpressionWrapper(Q(Exists(shared)) | Q(Exists(made)), BooleanField()),
    )


def viewer_may_write(conversation: Conversation) -> bool:
    """What `as_seen_by` found out. A row that did not come through it was read for its owner."""
    return getattr(conversation, "viewer_may_write", True)


def viewer_has_session(conversation: Conversation) -> bool:
    return getattr(conversation, "viewer_has_session", False)


def _others(principal_id: UUID) -> QuerySet[Conversation]:
    others = Conversation.objects.filter(owner__is_active=True).exclude(owner_id=principal_id)
    return as_seen_by(principal_id, others)


def shared_conversations(actor: Actor) -> QuerySet[Conversation]:
    """The conversations of others that the actor may read. An archived one is hidden."""
    actor.require(Scope.CONVERSATIONS_READ)
    principal_id = actor.principal.id
    # Lists of ids, so that the database starts from the shares and not from every conversation.
    in_sessions = Conversation.objects.filter(
        logical_session__in=_session_shares(principal_id, Access.READ).values("session"),
        owner=F("logical_session__creator"),
    )
    opened = sharing.shared_with(principal_id, Conversation) | Q(pk__in=in_sessions.values("pk"))
    return _others(principal_id).filter(opened | Q(offered_to=principal_id), status=Status.ACTIVE)


def shared_to_write(actor: Actor) -> QuerySet[Conversation]:
    return shared_conversations(actor).filter(_given(actor.principal.id, Access.WRITE))


def offered_conversations(actor: Actor) -> QuerySet[Conversation]:
    actor.require(Scope.CONVERSATIONS_READ)
    return _others(actor.principal.id).filter(offered_to=actor.principal, status=Status.ACTIVE)


def visible_to(principal_id: UUID) -> QuerySet[Conversation]:
    """Others' conversations that the principal may see, to be narrowed by an id or a session.

    Unlike a conversation's own share, a session's also shows what is archived.
    """
    live = Q(status=Status.ACTIVE) & (_given(principal_id) | Q(offered_to=principal_id))
    return _others(principal_id).filter(live | _through_session(principal_id)).exclude(status=Status.DELETING)


def visible_conversation(principal_id: UUID, conversation_id: UUID) -> Conversation:
    """The principal's own conversation, or one that `visible_to` has."""
    found = _own(principal_id, conversation_id) or list(visible_to(principal_id).filter(pk=conversation_id))
    # A handover may have made it the principal's own between those two reads.
    return _only(found or _own(principal_id, conversation_id))


def readable_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    """The actor's own conversation, or one shared with them. `readers.py` says what they see of it."""
    actor.require(Scope.CONVERSATIONS_READ)
    return visible_conversation(actor.principal.id, conversation_id)


def readable_active_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    return _active(readable_conversation(actor=actor, conversation_id=conversation_id))


def may_write(principal_id: UUID, conversation: Conversation) -> bool:
    """Whether the principal is its owner or, as things stand now, one of its writers."""
    if conversation.owner_id == principal_id:
        return True
    return visible_to(principal_id).filter(_given(principal_id, Access.WRITE), pk=conversation.id).exists()


def require_writer(conversation: Conversation) -> None:
    """Refuses queued work whose starter has since lost the conversation."""
    if not may_write(conversation.acting_id, conversation):
        raise forbidden(NO_LONGER_SHARED)


def named_writers(conversation: Conversation) -> set[UUID]:
    """Its owner, and those whom a share names as writers. One with a group or the tenant names nobody."""
    shares = sharing.shares_opening(conversation).filter(access=Access.WRITE).exclude(principal=None)
    return {conversation.owner_id, *shares.values_list("principal_id", flat=True)}


def writable_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    """Reads with no lock, for the slow work of its owner or a writer. `lock_for_writer` follows it."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    conversation = visible_conversation(actor.principal.id, conversation_id)
    if not viewer_may_write(conversation):
        raise not_found("conversation")
    conversation.acting_as = actor.principal.id
    return _active(conversation)


def lock_for_writer(*, actor: Actor, conversation_id: UUID, active: bool = True) -> Conversation:
    """Locks it for its owner or a writer. The work that is queued on this row is then the actor's."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    conversation = lock_conversation(conversation_id)
    if not conversation or conversation.status == Status.DELETING:
        raise not_found("conversation")
    if not may_write(actor.principal.id, conversation):
        raise not_found("conversation")
    conversation.acting_as = actor.principal.id
    return _active(conversation) if active else conversation


def lock_own_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    actor.require(Scope.CONVERSATIONS_WRITE)
    conversation = lock_conversation(conversation_id)
    if conversation is None or conversation.owner_id != actor.principal.id:
        raise not_found("conversation")
    if conversation.status == Status.DELETING:
        raise not_found("conversation")
    return conversation


def lock_active_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    return _active(lock_own_conversation(actor=actor, conversation_id=conversation_id))


def access_active_conversation(*, actor: Actor, conversation_id: UUID) -> Conversation:
    return _active(access_conversation(actor=actor, conversation_id=conversation_id))


def _active(conversation: Conversation) -> Conversation:
    if conversation.status == Status.ARCHIVED:
        raise Refusal("conversation_archived", "This conversation is archived. Restore it first.", status=409)
    if conversation.status != Status.ACTIVE:
        raise Refusal("conversation_busy", f"This conversation is {conversation.status}.", status=409)
    return conversation


def access_turn(*, actor: Actor, turn_id: UUID) -> Turn:
    """A turn of a conversation that the actor owns or may write in."""
    for turn in Turn.objects.filter(pk=turn_id).select_related("conversation"):
        if may_write(actor.principal.id, turn.conversation):
            return turn
    raise not_found("turn")


def access_message(*, actor: Actor, message_id: UUID) -> Message:
    active = Message.objects.filter(conversation__status=Status.ACTIVE)
    for message in active.filter(pk=message_id, conversation__owner=actor.principal):
        return message
    raise not_found("message")
