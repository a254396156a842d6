"""What a member owns: what can be handed over, and what stays theirs. It shows nothing that is private."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from archive.offboarding.models import Part
from chat.conversations import sharing
from chat.conversations.project_access import usable_projects
from chat.models import (
    Conversation,
    LogicalSession,
    PersonalRule,
    Project,
    Prompt,
    Share,
    ToolLink,
    ToolServer,
    Webhook,
)
from chat.models.projects import PromptGroup
from chat.projects.prompts import usable_prompts
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.given_out import GIVEN_OUT
from profiles.tenants.models import Grant

MOST_NAMES = 20
MODELS: dict[str, Any] = {
    Part.PROJECTS: Project,
    Part.PROFILES: Profile,
    Part.TOOL_SERVERS: ToolServer,
    Part.PROMPTS: Prompt,
    Part.SESSIONS: LogicalSession,
}


@dataclass(frozen=True)
class Owned:
    kind: str
    label: str
    count: int
    part: str | None
    """The part that hands it over, or None if nothing does."""
    names: list[str]
    note: str


def owner_column(model: Any) -> str:
    return "creator" if model is LogicalSession else "owner"


def shared_things(model: Any, member_id: UUID) -> QuerySet[Any]:
    return _all(model, member_id).filter(_is_shared(model))


def private_things(model: Any, member_id: UUID) -> QuerySet[Any]:
    return _all(model, member_id).exclude(_is_shared(model))


def conversations_of(member_id: UUID) -> QuerySet[Conversation]:
    return Conversation.objects.filter(owner=member_id).exclude(status=Conversation.Status.DELETING)


def owned_by(*, actor: Actor, member_id: UUID) -> list[Owned]:
    """The kinds of which the member has any. It names only what the actor could see elsewhere too."""
    found = []

    def add(
        kind: str, label: str, rows: QuerySet[Any], part: str | None, note: str = "", named: Q | None = None
    ) -> None:
        if count := rows.count():
            shown = rows.none() if named is None else rows.filter(named).order_by("name")
            found.append(Owned(kind, label, count, part, [row.name for row in shown[:MOST_NAMES]], note))

    known_key = "They may know a key or a token that they entered. Replace it."
    for part, named, note in (
        (Part.PROJECTS, Q(pk__in=usable_projects(actor.principal.id).values("pk")), ""),
        (Part.PROFILES, Q(), known_key),
        (Part.TOOL_SERVERS, Q(), known_key),
        (Part.PROMPTS, Q(pk__in=usable_prompts(actor).values("pk")), ""),
        (Part.SESSIONS, None, ""),
    ):
        add(part.value, part.label, shared_things(MODELS[part], member_id), part.value, note, named)

    chats, archived = conversations_of(member_id), Q(status=Conversation.Status.ARCHIVED)
    with_chats = Part.CONVERSATIONS.value
    add("conversations", "Conversations", chats.exclude(archived), with_chats)
    add("archives", "Archived conversations", chats.filter(archived), with_chats)
    add("private_projects", "Private projects", private_things(Project, member_id), with_chats)

    for kind, label, rows, note in (
        ("private_profiles", "Personal model profiles", private_things(Profile, member_id), ""),
        ("private_tool_servers", "Personal tool servers", private_things(ToolServer, member_id), ""),
        (
            "tool_grants",
            "Sign-ins at tool servers",
            ToolLink.objects.filter(principal=member_id).exclude(sealed_grant=""),
            "",
        ),
        ("private_sessions", "Private sessions", private_things(LogicalSession, member_id), ""),
        ("private_prompts", "Private prompts", private_things(Prompt, member_id), ""),
        ("personal_rules", "Personal rules", PersonalRule.objects.filter(owner=member_id), ""),
        (
            "webhooks",
            "Webhooks that they set up",
            Webhook.objects.filter(owner=member_id),
            "Each is switched off when they leave. An admin who switches one on again takes it over.",
        ),
        (
            "services",
            "Services whose secret they were shown",
            Grant.objects.filter(secret_shown_to=member_id, revoked_at=None),
            "Each needs a new secret once they have left.",
        ),
    ):
        add(kind, label, rows, None, note)
    return found


def _all(model: Any, member_id: UUID) -> QuerySet[Any]:
    found: QuerySet[Any] = model.objects.filter(**{owner_column(model): member_id})
    return found


def _is_shared(model: Any) -> Q:
    if column := sharing.COLUMNS.get(model):
        return Q(Exists(Share.objects.filter(**{column: OuterRef("pk")})))
    if model is Prompt:
        return Q(shared=True) | Q(Exists(PromptGroup.objects.filter(prompt=OuterRef("pk"))))
    return GIVEN_OUT
