"""Who may move or delete a conversation: its owner, or an admin who gives a reason."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from archive.models import Archive
from chat.conversations.access import as_seen_by, lock_own_conversation, visible_to
from chat.models import Conversation
from chat.models.locks import lock_conversation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.scopes import Scope


def own_archives(actor: Actor) -> QuerySet[Archive]:
    actor.require(Scope.CONVERSATIONS_READ)
    mine = Archive.objects.filter(owner=actor.principal).select_related("conversation")
    return mine.exclude(conversation__status=Conversation.Status.DELETING)


def access_archive(*, actor: Actor, archive_id: UUID) -> Archive:
    for archive in own_archives(actor).filter(pk=archive_id):
        return archive
    raise not_found("archive")


def readable_archives(actor: Actor) -> QuerySet[Archive]:
    """The actor's own, and those that a session's share shows them. `readers.py` says what they see."""
    viewer_id = actor.principal.id
    shown = Exists(visible_to(viewer_id).filter(pk=OuterRef("conversation")))
    own = Exists(own_archives(actor).filter(pk=OuterRef("pk")))
    return Archive.objects.filter(Q(own) | Q(shown, status__in=Archive.CURRENT)).prefetch_related(
        Prefetch("conversation", as_seen_by(viewer_id, Conversation.objects.all()))
    )


def readable_archive(*, actor: Actor, archive_id: UUID) -> Archive:
    for archive in readable_archives(actor).filter(pk=archive_id):
        return archive
    raise not_found("archive")


def lock_for(*, actor: Actor, conversation_id: UUID, reason: str | None) -> Conversation:
    """Locks a conversation for its owner or, with a reason, for an admin of the tenant."""
    if reason is None:
        return lock_own_conversation(actor=actor, conversation_id=conversation_id)
    actor.require(Scope.TENANT_WRITE)
    if not reason.strip():
        raise invalid("reason", "Give a reason. It goes into the audit log.")
    conversation = lock_conversation(conversation_id)
    if conversation is None or conversation.status == Conversation.Status.DELETING:
        raise not_found("conversation")
    return conversation


def lock_archive_for(*, actor: Actor, archive_id: UUID, reason: str | None) -> Archive:
    """The archive as it is once its conversation is locked."""
    found = Archive.objects.filter(pk=archive_id)
    for conversation_id in (found if reason is not None else found.filter(owner=actor.principal)).values_list(
        "conversation_id", flat=True
    ):
        conversation = lock_for(actor=actor, conversation_id=conversation_id, reason=reason)
        archive = found.get()
        archive.conversation = conversation
        return archive
    raise not_found("archive")
