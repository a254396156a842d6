"""The one path by which a conversation is deleted."""

from uuid import UUID

from django.db import transaction

from chat.access import lock_own_conversation
from chat.jobs import queue
from chat.models import Event, Job, Message, Rule, Summary, Turn
from chat.stream.hub import recheck_sockets
from profiles.tenants.actor import Actor


@transaction.atomic
def delete_conversation(*, actor: Actor, conversation_id: UUID) -> None:
    """A live turn loses its lease, and so ends. Usage rows and the audit trail stay."""
    conversation = lock_own_conversation(actor=actor, conversation_id=conversation_id)
    for job in Job.objects.filter(conversation=conversation):
        queue.request_stop(job)
        queue.finish(job)
    for model in (Event, Rule, Summary, Message, Turn):
        model.objects.filter(conversation=conversation).delete()
    recheck_sockets(conversation.id)
    actor.audit("conversation.deleted", conversation, messages=conversation.last_seq)
    conversation.delete()
