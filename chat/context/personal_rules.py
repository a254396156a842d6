"""A person's rules for all their conversations. They are read for each request, and stored in none."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.conversations import inventory
from chat.core.constraints import Rule, standing
from chat.core.rules.quotes import plain
from chat.models import Conversation, PersonalRule
from profiles.tenants import prepared
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope

MOST = 50
LONGEST = 1000


def owned_by(owner_id: UUID) -> QuerySet[PersonalRule]:
    return PersonalRule.objects.filter(owner=owner_id).order_by("created_at")


of = prepared.select(owned_by)


def with_personal(conversation: Conversation, rules: Sequence[Rule]) -> list[Rule]:
    """The owner's rules come first, so that what a conversation says overrides them.

    A writer's turn has no one's: not the owner's, and not the writer's, which would show in the answer.
    """
    personal = of(conversation.owner_id) if conversation.acts_for_owner else []
    said = {plain(rule.text) for rule in standing(rules)} if personal else set()
    texts = [rule.text for rule in personal if plain(rule.text) not in said]
    return [*(Rule(at - len(texts), text, edited=True) for at, text in enumerate(texts)), *rules]


def access_personal_rule(*, actor: Actor, rule_id: UUID) -> PersonalRule:
    for rule in owned_by(actor.principal.id).filter(pk=rule_id):
        return rule
    raise not_found("personal rule")


@transaction.atomic
def add_personal_rule(*, actor: Actor, text: str) -> PersonalRule:
    """One that is there already moves to the end, so that it wins over those added since."""
    actor.require(Scope.CONVERSATIONS_WRITE)
    if len(text) > LONGEST:
        raise invalid("text", f"A rule for all your chats may have {LONGEST:,} characters. Shorten it.")
    others = 0
    for rule in of(actor.principal.id):
        if plain(rule.text) == plain(text):
            _delete(rule)
        else:
            others += 1
    if others >= MOST:
        raise invalid(
            "text", f"You have {MOST} rules for all your chats, which is the most. Remove one first."
        )
    return PersonalRule.objects.create(tenant_id=actor.tenant_id, owner=actor.principal, text=text)


@transaction.atomic
def import_personal_rule(owner: Principal, text: str) -> bool:
    """Adds one from an export. Returns False if it is here already, or is more than a person could add."""
    present = {plain(rule.text) for rule in of(owner.id)}
    if not text.strip() or plain(text) in present or len(text) > LONGEST or len(present) >= MOST:
        return False
    PersonalRule.objects.create(tenant_id=owner.tenant_id, owner=owner, text=text)
    return True


@transaction.atomic
def remove_personal_rule(*, actor: Actor, rule_id: UUID) -> None:
    actor.require(Scope.CONVERSATIONS_WRITE)
    _delete(access_personal_rule(actor=actor, rule_id=rule_id))


def _delete(rule: PersonalRule) -> None:
    inventory.before_delete(rule)
    rule.delete()
