"""The constraint list: rules found in what a user says, and a person's changes to them."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from django.db import transaction

from chat.context import snapshot
from chat.context.budgets import budget_of
from chat.conversations import inventory, ledger
from chat.conversations.access import lock_active_conversation
from chat.core import constraints
from chat.core.budget import RULES_SHARE
from chat.core.tokens import estimate_text
from chat.models import Conversation, Message, Rule
from chat.stream import events
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found


def find_in(conversation: Conversation, message: Message) -> list[str]:
    """The rules that a message states. It is slow on a long one, so call it with no lock held."""
    if not conversation.find_rules:
        return []
    return constraints.stated_in(replace(ledger.to_core(message), content=message.content))


def record_rules(conversation: Conversation, message: Message, texts: Sequence[str]) -> None:
    """Stores what `find_in` found in the message at the end of the path."""
    if not texts:
        return
    earlier = [snapshot.core_rule(rule) for rule in snapshot.rules_of(conversation)]
    if added := constraints.adopt(texts, earlier, seq=message.seq, number=conversation.last_rule + 1):
        Rule.objects.bulk_create(_row(conversation, rule, message.id) for rule in added)
        conversation.last_rule = added[-1].number
        conversation.save(update_fields=["last_rule"])


def access_rule(*, actor: Actor, rule_id: UUID) -> Rule:
    for rule in Rule.objects.filter(pk=rule_id, conversation__owner=actor.principal, dropped=False):
        return rule
    raise not_found("constraint")


@transaction.atomic
def add_rule(*, actor: Actor, conversation_id: UUID, text: str) -> Rule:
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    _admit(conversation, text)
    conversation.last_rule += 1
    conversation.save(update_fields=["last_rule"])
    replaces = _reversed(conversation, text, conversation.last_rule)
    rule = _row(
        conversation, constraints.Rule(conversation.last_rule, text, conversation.last_seq, True, replaces)
    )
    rule.save(force_insert=True)
    events.emit(conversation, "constraint.created", rule)
    return rule


@transaction.atomic
def edit_rule(*, actor: Actor, rule_id: UUID, text: str) -> Rule:
    conversation, rule = _locked(actor, rule_id)
    _admit(conversation, text)
    inventory.before_change(rule, {"text": text})
    rule.text, rule.edited = text, True
    # What it reversed stays reversed: rewording a rule should not bring an old one back.
    rule.replaces = sorted({*rule.replaces, *_reversed(conversation, text, rule.number)})
    rule.save(update_fields=["text", "edited", "replaces"])
    events.emit(conversation, "constraint.updated", rule)
    return rule


@transaction.atomic
def drop_rule(*, actor: Actor, rule_id: UUID) -> None:
    """A rule that it had reversed holds again."""
    conversation, rule = _locked(actor, rule_id)
    inventory.before_delete(rule)
    rule.dropped = True
    rule.save(update_fields=["dropped"])
    events.emit(conversation, "constraint.dropped", rule)


def _locked(actor: Actor, rule_id: UUID) -> tuple[Conversation, Rule]:
    conversation_id = access_rule(actor=actor, rule_id=rule_id).conversation_id
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    return conversation, access_rule(actor=actor, rule_id=rule_id)


def _admit(conversation: Conversation, text: str) -> None:
    size = estimate_text(text)
    limit = budget_of(conversation, snapshot.current_profile(conversation)).share(RULES_SHARE) // 2
    if size > limit:
        raise Refusal(
            "constraint_too_large",
            f"This rule is about {size:,} tokens, and one rule may take {limit:,}. Use the system prompt.",
            status=413,
            extra={"size": size, "limit": limit, "unit": "tokens"},
        )


def _reversed(conversation: Conversation, text: str, number: int) -> tuple[int, ...]:
    holding = constraints.standing([snapshot.core_rule(rule) for rule in snapshot.rules_of(conversation)])
    return constraints.reversed_by(text, [rule for rule in holding if rule.number < number])


def _row(conversation: Conversation, rule: constraints.Rule, message_id: UUID | None = None) -> Rule:
    return Rule(
        tenant_id=conversation.tenant_id,
        conversation_id=conversation.id,
        number=rule.number,
        message_id=message_id,
        seq=rule.seq,
        text=rule.text,
        edited=rule.edited,
        replaces=list(rule.replaces),
    )
