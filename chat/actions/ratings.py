"""Rating answers, and what admins see of the ratings: counts, and the text that people chose to send."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from chat.conversations import continuations, inventory, readers, tree
from chat.conversations.access import readable_active_conversation
from chat.models import Conversation, Message, Rating
from chat.models.locks import lock_conversation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope


@dataclass(frozen=True)
class Sent:
    """A rating with the exchange that it is about, where an admin may read that."""

    rating: Rating
    question: str | None = None
    answer: str | None = None


def own_ratings(actor: Actor) -> QuerySet[Rating]:
    actor.require(Scope.CONVERSATIONS_READ)
    return _kept().filter(principal=actor.principal)


def access_rating(*, actor: Actor, message_id: UUID) -> Rating:
    for rating in own_ratings(actor).filter(message_id=message_id):
        return rating
    raise not_found("rating")


@transaction.atomic
def rate_answer(*, actor: Actor, message_id: UUID, changes: Mapping[str, Any]) -> Rating:
    """Makes or changes the actor's rating of an answer that they can see."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    answer = _lock_visible_answer(actor, message_id)
    rating = Rating.objects.filter(principal=actor.principal, message_id=answer.id).first() or Rating(
        tenant_id=actor.tenant_id,
        principal=actor.principal,
        conversation_id=answer.conversation_id,
        message_id=answer.id,
        model=answer.model,
    )
    inventory.before_change(rating, changes)
    was_sent = rating.send_text
    for name, value in changes.items():
        setattr(rating, name, value)
    rating.save()
    if rating.send_text != was_sent:
        actor.audit("rating.sent" if rating.send_text else "rating.withdrawn", rating)
    return rating


@transaction.atomic
def remove_rating(*, actor: Actor, message_id: UUID) -> None:
    """Takes a rating back, also once its conversation is archived or no longer shared."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    for rating in _kept().filter(principal=actor.principal, message_id=message_id):
        lock_conversation(rating.conversation_id)
        inventory.before_delete(rating)
        if rating.send_text:
            actor.audit("rating.withdrawn", rating)
        rating.delete()
        return
    raise not_found("rating")


def withdraw_sent(taker: Principal, conversation: Conversation) -> None:
    """Withdraws what a new owner sent as a reader: that was a comment, and would now be the exchange too."""
    for rating in Rating.objects.filter(principal=taker, conversation=conversation, send_text=True):
        rating.send_text = False
        rating.save(update_fields=["send_text"])
        Actor(taker).audit("rating.withdrawn", rating)


def counts_by_model(*, actor: Actor, since: date, until: date) -> list[Any]:
    """The tenant's ratings of a period, as `{model, up, down}`, the most rated model first."""
    actor.require(Scope.AUDIT_READ)
    counts = {value: Count("pk", filter=Q(value=value)) for value in Rating.Value.values}
    counted = _given(since, until).values("model").annotate(**counts)
    return sorted(counted, key=lambda row: (-row["up"] - row["down"], row["model"]))


def sent_ratings(*, actor: Actor, since: date, until: date) -> QuerySet[Rating]:
    actor.require(Scope.TENANT_WRITE)
    return _given(since, until).filter(send_text=True).select_related("principal__user", "conversation")


def with_exchanges(ratings: Sequence[Rating]) -> list[Sent]:
    """Adds the question and the answer to sent ratings. Only a conversation's owner can send those."""
    owners = [rating for rating in ratings if rating.principal_id == rating.conversation.owner_id]
    active = Message.objects.filter(conversation__status=Conversation.Status.ACTIVE)
    answers = active.in_bulk([rating.message_id for rating in owners])
    exchanges = {
        rating.id: _exchange(rating.conversation, answers[rating.message_id])
        for rating in owners
        if rating.message_id in answers
    }
    return [Sent(rating, *exchanges.get(rating.id, ())) for rating in ratings]


def _exchange(conversation: Conversation, answer: Message) -> tuple[str, str]:
    try:
        question = tree.question_of(answer).content
    except Refusal:  # A program can begin a conversation with an answer.
        question = ""
    mask = readers.Mask(conversation)
    [whole] = continuations.joined(continuations.with_continuations(answer))
    return mask.text(question), mask.text(whole.content)


def _kept() -> QuerySet[Rating]:
    return Rating.objects.exclude(conversation__status=Conversation.Status.DELETING)


def _given(since: date, until: date) -> QuerySet[Rating]:
    period = datetime.combine(since, time.min, UTC), datetime.combine(until, time.max, UTC)
    return _kept().filter(created_at__range=period)


def _lock_visible_answer(actor: Actor, message_id: UUID) -> Message:
    message = Message.objects.filter(pk=message_id).first()
    if message is None:
        raise not_found("message")
    lock_conversation(message.conversation_id)
    try:
        conversation = readable_active_conversation(actor=actor, conversation_id=message.conversation_id)
    except Refusal as refusal:
        raise (not_found("message") if refusal.status == 404 else refusal) from None
    if conversation.owner_id != actor.principal.id and not readers.may_see(conversation, message):
        raise not_found("message")
    if message.role != Message.Role.ASSISTANT or message.seq > conversation.last_seq:
        raise Refusal("not_an_answer", "Only an answer that has ended can be rated.", status=409)
    return message
