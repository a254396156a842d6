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
from chat.core.rules import find_rules
from chat.core.rules.quotes import plain
from chat.core.tokens import estimate_text
from chat.models import Conversation, Message, Rule
from chat.stream import events
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, not_found

MOST_REVIEWED = 200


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
    added = constraints.adopt(texts, earlier, seq=message.seq, number=conversation.last_rule + 1)
    _store(conversation, [_row(conversation, rule, message.id) for rule in added])


def record_nominated(conversation: Conversation, nominations: Sequence[constraints.Nomination]) -> None:
    """Stores what `constraints.nominated` accepted from messages on the path. The caller has the lock."""
    if not nominations or not conversation.find_rules:
        return
    said = ledger.path(conversation).filter(seq__in=[each.seq for each in nominations])
    messages = dict(said.values_list("seq", "id"))
    dropped = Rule.objects.filter(conversation=conversation, dropped=True).order_by("-number")
    added = constraints.adopt_nominated(
        [each for each in nominations if each.seq in messages],
        [snapshot.core_rule(rule) for rule in snapshot.rules_of(conversation)],
        number=conversation.last_rule + 1,
        dropped=[snapshot.core_rule(rule) for rule in dropped[: snapshot.RULES_READ]],
    )
    _store(conversation, [_row(conversation, rule, messages[rule.seq]) for rule in added])


def _store(conversation: Conversation, rows: Sequence[Rule]) -> None:
    if rows:
        Rule.objects.bulk_create(rows)
        conversation.last_rule = rows[-1].number
        conversation.save(update_fields=["last_rule"])
    for row in rows:
        events.emit(conversation, "constraint.created", row)


def standing_rules(conversation: Conversation) -> list[Rule]:
    """Those that are sent, in the order in which they were said."""
    rows = {row.number: row for row in snapshot.rules_of(conversation)}
    return [rows[rule.number] for rule in constraints.standing([*map(snapshot.core_rule, rows.values())])]


def doubtful_rules(conversation: Conversation) -> list[Rule]:
    """The oldest standing rules that an earlier version found, and that today's finder would not."""
    found = [r for r in standing_rules(conversation) if r.message_id and not (r.edited or r.nominated)]
    found = found[:MOST_REVIEWED]
    messages = Message.objects.filter(pk__in={rule.message_id for rule in found}).values_list("id", "content")
    today: dict[UUID | None, list[str]] = {
        id: find_rules(content) for id, content in messages.iterator(chunk_size=5)
    }
    return [rule for rule in found if not constraints.overlaps(rule.text, today.get(rule.message_id, ()))]


def access_rule(*, actor: Actor, rule_id: UUID) -> Rule:
    for rule in Rule.objects.filter(pk=rule_id, conversation__owner=actor.principal, dropped=False):
        return rule
    raise not_found("constraint")


@transaction.atomic
def add_rule(*, actor: Actor, conversation_id: UUID, text: str) -> Rule:
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    _admit(conversation, text)
    number = conversation.last_rule + 1
    replaces = _replaced(conversation, text, number)
    rule = _row(conversation, constraints.Rule(number, text, conversation.last_seq, True, replaces))
    _store(conversation, [rule])
    return rule


@transaction.atomic
def edit_rule(*, actor: Actor, rule_id: UUID, text: str) -> Rule:
    conversation, rule = _locked(actor, rule_id)
    _admit(conversation, text)
    inventory.before_change(rule, {"text": text})
    rule.text, rule.edited = text, True
    # What it reversed stays reversed: rewording a rule should not bring an old one back.
    rule.replaces = sorted({*rule.replaces, *_replaced(conversation, text, rule.number)})
    rule.save(update_fields=["text", "edited", "replaces"])
    events.emit(conversation, "constraint.updated", rule)
    return rule


@transaction.atomic
def drop_rule(*, actor: Actor, rule_id: UUID) -> None:
    """Drops it, and its earlier sayings. A rule that it had reversed holds again."""
    conversation, rule = _locked(actor, rule_id)
    sayings, replaced = [rule], set(rule.replaces)
    for earlier in reversed(snapshot.rules_of(conversation) if replaced else []):
        if earlier.number in replaced and plain(earlier.text) == plain(rule.text):
            sayings.append(earlier)
            replaced.update(earlier.replaces)
    for each in sayings:
        inventory.before_delete(each)
        each.dropped = True
        each.save(update_fields=["dropped"])
        events.emit(conversation, "constraint.dropped", each)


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


def _replaced(conversation: Conversation, text: str, number: int) -> tuple[int, ...]:
    earlier = (rule for rule in standing_rules(conversation) if rule.number < number)
    return constraints.replaced_by(text, [snapshot.core_rule(rule) for rule in earlier])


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
        nominated=rule.nominated,
    )
