"""What erasing a member would remove, what stops it, and what would remain. It gives counts, and no text."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Sum

from archive.erasure import account, scope
from archive.erasure.models import Erasure
from archive.holds.gate import APPROVAL_REQUIRED
from archive.holds.safeguard import NOT_INDEPENDENT, can_second, departure_warning
from archive.holds.stops import Stop
from archive.models import Archive
from archive.retention.models import Safeguard
from chat.conversations import inventory
from chat.models import (
    Conversation,
    Job,
    Message,
    Project,
    ProjectFile,
    Rating,
    SessionReport,
    Share,
    ToolServer,
)
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.given_out import GIVEN_OUT
from profiles.tenants.models import Grant, Principal, Token
from profiles.tenants.scopes import Role, Scope

NOT_ONESELF = "Nobody can erase themselves. Ask another admin."
LABELS = {
    "chat.Rule": "standing rules",
    "chat.LogicalSession": "sessions",
    "chat.ToolRun": "tool calls",
    "archive.Omission": "notes on what an import left out",
    "tenants.Grant": "apps' grants",
    "cases.Hit": "cases' hits",
}
BACKUPS = "Backups made before now hold everything. Restoring one brings the person back: erase them again."
AUDIT = (
    "Audit rows keep their email address and network addresses, since the chain's hashes cover them, and "
    "the names that they gave to profiles, tokens and tool servers. The log holds no message text."
)
DOWNLOADS = (
    "Case exports, exports and journals that were downloaded hold their text, as does whatever was imported "
    "from those. So may the model providers and tool servers that were sent it."
)
QUOTES = (
    "What other people, or the model in other people's turns, quoted of them stays. So do their edits to "
    "others' instructions, rules and sessions, and what admins wrote of them in cases, holds and reasons."
)
POSTGRESQL = "PostgreSQL keeps deleted rows in its files and its WAL until it writes over them."


@dataclass(frozen=True)
class Count:
    kind: str
    label: str
    count: int


@dataclass(frozen=True)
class Note:
    code: str
    message: str


@dataclass(frozen=True)
class Preview:
    member: UUID
    erasure: Erasure | None
    failures: int
    """How often in a row its job has failed. It is tried again for ever."""
    removes: list[Count]
    affects_others: list[Note]
    stops: list[Stop]
    remains: list[Note]


def preview(*, actor: Actor, member: Principal) -> Preview:
    erasure = Erasure.objects.filter(member=member).first()
    job = Job.objects.filter(subject_id=erasure.id).first() if erasure else None
    begun = erasure is not None and erasure.status in (Erasure.Status.RUNNING, Erasure.Status.DONE)
    return Preview(
        member=member.id,
        erasure=erasure,
        failures=job.failures if job else 0,
        removes=_removed(member.id),
        affects_others=[] if begun else [*_effects(member.id), *_departure(member)],
        stops=[] if begun else [*scope.stops_for(member.id), *_approvals(actor, member, erasure)],
        remains=_remains(member, erasure),
    )


def counts(member_id: UUID) -> dict[str, int]:
    return {each.kind: each.count for each in _removed(member_id)}


def _removed(member_id: UUID) -> list[Count]:
    outside = scope.kinds_outside_conversations()
    found: dict[Any, int] = {
        model: (scope.rows_of if model in outside else inventory.owned_by)(model, member_id).count()
        for model in inventory.CONTENT
    }
    stored = inventory.owned_by(Archive, member_id).filter(status=Archive.Status.STORED)
    found[Archive] = stored.count()
    found[Message] += stored.aggregate(sum=Sum("message_count"))["sum"] or 0
    for model in (Profile, ToolServer, Token, Grant):
        found[model] = account.settings_of(model, member_id).count()
    return [
        Count(model._meta.model_name, LABELS.get(model._meta.label, model._meta.verbose_name_plural), count)
        for model, count in found.items()
        if count
    ]


def _effects(member_id: UUID) -> list[Note]:
    forks = scope.forks_of_others(member_id).values("pk")
    shared_projects = Share.objects.filter(project__owner=member_id).values("project")
    effects = (
        (
            "written_in",
            scope.written_in(member_id).exclude(pk__in=forks),
            "This person's messages and the answers to them will read [Erased]. So will later excerpts by "
            "the history tools, and the title where they wrote the first message. Their files go, and so do "
            "rules from their messages and summaries that cover them. Other people's conversations that "
            "change",
        ),
        (
            "shared_conversations",
            inventory.owned_by(Conversation, member_id).filter(several_authors=True),
            "Conversations of theirs that go with what others wrote in them",
        ),
        (
            "shared_projects",
            Project.objects.filter(pk__in=shared_projects),
            "Shared projects that go with everyone's files, while others' chats in them stay",
        ),
        (
            "others_files",
            inventory.owned_by(ProjectFile, member_id).exclude(uploader=member_id).exclude(uploader=None),
            "Other people's files that go with their projects",
        ),
        (
            "others_reports",
            SessionReport.objects.filter(session__creator=member_id).exclude(author=member_id),
            "Other people's reports that go with their sessions",
        ),
        (
            "others_ratings",
            Rating.objects.filter(conversation__owner=member_id).exclude(principal=member_id),
            "Other people's ratings and comments that go with their conversations",
        ),
        (
            "attached_conversations",
            Conversation.objects.filter(logical_session__creator=member_id).exclude(owner=member_id),
            "Other people's conversations that stay, and lose their session",
        ),
        (
            "progress",
            scope.sessions_with_their_progress(member_id).exclude(creator=member_id),
            "Other people's sessions whose progress is emptied, since this person wrote it last",
        ),
        (
            "uploads",
            ProjectFile.objects.filter(uploader=member_id).exclude(project__owner=member_id),
            "Files that go from other people's projects",
        ),
        (
            "shared_profiles",
            Profile.objects.filter(GIVEN_OUT, owner=member_id),
            "Shared model profiles that go with their keys, so that the team needs others",
        ),
        (
            "shared_tool_servers",
            ToolServer.objects.filter(GIVEN_OUT, owner=member_id),
            "Shared tool servers that go",
        ),
    )
    return [Note(code, f"{what}: {count:,}.") for code, rows, what in effects if (count := rows.count())]


def _departure(member: Principal) -> list[Note]:
    is_admin = member.is_active and member.role in (Role.OWNER, Role.ADMIN)
    return [Note("second_admin", warning)] if is_admin and (warning := departure_warning()) else []


def _approvals(actor: Actor, member: Principal, erasure: Erasure | None) -> list[Stop]:
    if member == actor.principal:
        return [Stop("own_erasure", NOT_ONESELF)]
    if member.role == Role.OWNER and actor.principal.role != Role.OWNER:
        return [Stop("forbidden", "Only an owner can erase an owner.")]
    approved = erasure and erasure.status != Erasure.Status.REQUESTED
    if approved or not Safeguard.objects.filter(second_admin=True).exists():
        return []
    if erasure is None:
        return [Stop(APPROVAL_REQUIRED, "Here an erasure needs two admins: one asks, and another approves.")]
    if erasure.requested_by == actor.principal or Scope.TENANT_WRITE not in actor.scopes:
        return [Stop(APPROVAL_REQUIRED, f"{erasure.requested_by} has asked. Another admin must approve.")]
    return [] if can_second(actor, erasure.requested_by_id) else [Stop(APPROVAL_REQUIRED, NOT_INDEPENDENT)]


def _remains(member: Principal, erasure: Erasure | None) -> list[Note]:
    forks = scope.forks_of_others(member.id).count()
    notes = {
        "audit": AUDIT,
        "usage": "Usage totals stand, under a member with no name.",
        "backups": BACKUPS,
        "forks": f"Other people's forks keep the text and files that they copied. Such forks: {forks:,}.",
        "exports": DOWNLOADS,
        "quotes": QUOTES,
        # Said of everyone, since an admin may not learn where else a person is a member.
        "account": "Their account, with its name and address, stays only if another tenant has it.",
    }
    if connection.vendor == "postgresql":
        notes["database"] = POSTGRESQL
    elif erasure and erasure.needs_compaction:
        notes["database"] = (
            "The database's file is too large to be rewritten while people work, so fragments of their text "
            "may lie in its unused space. The operator removes them with `xsession compact`."
        )
    return [Note(code, message) for code, message in notes.items()]
