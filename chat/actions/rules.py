"""Makes a conversation's rule hold beyond it. The conversation keeps its own copy."""

from uuid import UUID

from django.db import transaction

from chat.context.personal_rules import add_personal_rule
from chat.context.rules import access_rule
from chat.conversations.access import lock_active_conversation
from chat.core.rules.quotes import plain
from chat.projects import projects
from chat.projects.access import Right, lock_project
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid

# What a project's own route takes, so that its form can still be saved.
MOST_OF_PROJECT, LONGEST_OF_PROJECT = 200, 2000


@transaction.atomic
def widen_rule(*, actor: Actor, rule_id: UUID, scope: str) -> None:
    """Makes a rule hold in the "project", or in all of the owner's conversations ("personal")."""
    rule = access_rule(actor=actor, rule_id=rule_id)
    conversation = lock_active_conversation(actor=actor, conversation_id=rule.conversation_id)
    if scope == "personal":
        add_personal_rule(actor=actor, text=rule.text)
        return
    if conversation.project_id is None:
        raise invalid("scope", "This conversation is in no project.")
    project = lock_project(actor=actor, project_id=conversation.project_id, to=Right.EDIT)
    rules = [*(text for text in project.rules if plain(text) != plain(rule.text)), rule.text]
    if len(rules) > MOST_OF_PROJECT or len(rule.text) > LONGEST_OF_PROJECT:
        raise invalid(
            "scope", f"A project takes {MOST_OF_PROJECT} rules of up to {LONGEST_OF_PROJECT:,} characters."
        )
    projects.save_project(actor=actor, project_id=project.id, values={"rules": rules})
