"""What stops content from being deleted: a legal hold, a policy's least age, or a keep-until date."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import BooleanField, Exists, ExpressionWrapper, Max, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from archive.retention.models import Authorship, FormerOwner, GroupDeparture, Hold, KeptCopy, Policy, Review
from chat.conversations import inventory
from chat.models import (
    Conversation,
    LogicalSession,
    Message,
    Project,
    ProjectFile,
    Prompt,
    Rating,
    SessionReport,
    Share,
)
from profiles.tenants.models import GroupMember, MembershipPeriod


@dataclass(frozen=True)
class Reach:
    """The people and the conversations that some content is part of. What covers one of them covers it."""

    people: set[UUID]
    conversations: QuerySet[Conversation]

    def holds(self, *, lifted_since: datetime | None = None) -> QuerySet[Hold]:
        """The holds in force and, with `lifted_since`, those that were then."""
        whole_tenant = Q(conversation_id=None, member=None)
        return Hold.objects.filter(
            Q(member__in=self.people) | Q(conversation_id__in=self.conversations.values("pk")) | whole_tenant,
            Q(lifted_at=None) | Q(lifted_at__gt=lifted_since) if lifted_since else Q(lifted_at=None),
        )

    def least_age(self) -> timedelta | None:
        """The longest that a policy sets, be it scheduled or paused.

        A group's goes on covering someone who has left, until all that they wrote in the group has that age.
        """
        in_group = GroupMember.objects.filter(group=OuterRef("group_id"), principal__in=self.people)
        departures = GroupDeparture.objects.filter(policy=OuterRef("pk"), member__in=self.people)
        covers = Q(member=None, group_id=None) | Q(member__in=self.people) | Q(Exists(in_group))
        # One query, so that someone who leaves meanwhile is seen as one or the other.
        policies = Policy.objects.filter(least_age_days__gt=0).values_list(
            "least_age_days",
            ExpressionWrapper(covers, BooleanField()),
            Subquery(departures.order_by("-created_at").values("created_at")[:1]),
        )
        now = timezone.now()
        ages = ((timedelta(days=days or 0), covered, left_at) for days, covered, left_at in policies)
        return max(
            (age for age, covered, left_at in ages if covered or (left_at and left_at + age > now)),
            default=None,
        )

    def too_young_until(self, written_at: datetime | None) -> datetime | None:
        """When content that was written then reaches the least age, or None if it has."""
        if written_at and (age := self.least_age()) and written_at + age > timezone.now():
            return written_at + age
        return None


@dataclass(frozen=True)
class Stop:
    code: str
    """`legal_hold`, `least_age` or `kept`."""
    message: str
    """For an admin: a member is never told what a hold covers."""
    hold: Hold | None = None


def anything_is_kept() -> bool:
    """Whether the tenant has a hold or a least age at all, which is quicker to ask than what they cover."""
    return (
        Hold.objects.filter(lifted_at=None).exists() or Policy.objects.filter(least_age_days__gt=0).exists()
    )


def reach_of(
    *,
    people: set[UUID | None],
    conversation_id: UUID | None = None,
    project_id: UUID | None = None,
    session_id: UUID | None = None,
) -> Reach:
    """The reach of content that these people made in a conversation, a project or a session."""
    return _reach(
        people,
        Conversation.objects.filter(Q(pk=conversation_id)),
        Project.objects.filter(Q(pk=project_id)),
        LogicalSession.objects.filter(Q(pk=session_id)),
        only_conversations=not (project_id or session_id),
    )


def reach_of_conversation(conversation: Conversation) -> Reach:
    return reach_of(people={conversation.owner_id}, conversation_id=conversation.id)


def former_owners(ids: Iterable[Any]) -> set[UUID]:
    """Those from whom an admin handed over any of these rows. What covers them still covers the rows."""
    return set(FormerOwner.objects.filter(object_id__in=ids).values_list("member", flat=True))


def last_written(conversation: Conversation) -> datetime:
    """When it last gained a message, or a copy of something that was changed in it."""
    copied = newest((KeptCopy.objects.filter(conversation=conversation), "created_at"))
    return max(conversation.updated_at, copied or conversation.updated_at)


def stops_for_member(member_id: UUID) -> list[Stop]:
    """Says what stops the deletion of all of a member's content. An empty list means that nothing does.

    To act on the answer, call `lock_safeguard` first, in the same transaction.
    """
    elsewhere = Conversation.objects.filter(several_authors=True).values("pk")
    wrote_in = Message.objects.filter(conversation__in=elsewhere, author_id=member_id)
    conversations = Conversation.objects.filter(
        Q(owner=member_id)
        | Q(pk__in=wrote_in.values("conversation"))
        | Q(pk__in=Authorship.objects.filter(member=member_id).values("conversation"))
        | Q(pk__in=Rating.objects.filter(principal=member_id).exclude(comment="").values("conversation"))
    ).exclude(status=Conversation.Status.DELETING)
    uploaded_to = ProjectFile.objects.filter(uploader=member_id).values("project")
    reported_on = SessionReport.objects.filter(author=member_id).values("session")
    reach = _reach(
        {member_id, *former_owners(Prompt.objects.filter(owner=member_id).values("pk"))},
        conversations,
        Project.objects.filter(Q(owner=member_id) | Q(pk__in=uploaded_to)),
        LogicalSession.objects.filter(Q(creator=member_id) | Q(pk__in=reported_on)),
    )
    stops = [
        Stop("legal_hold", f"A legal hold is in force: {hold}.", hold)
        for hold in reach.holds().select_related("member__user").order_by("created_at")
    ]
    if reach.least_age() and (until := reach.too_young_until(_last_written(member_id, conversations))):
        stops.append(too_young_stop(until))
    kept = Review.objects.filter(conversation__in=conversations, keep_until__gt=timezone.localdate())
    if day := kept.aggregate(day=Max("keep_until"))["day"]:
        stops.append(Stop("kept", f"An admin keeps one of the conversations until {day}."))
    return stops


def too_young_stop(until: datetime) -> Stop:
    message = f"A policy's least age keeps the newest of this content until {until:%Y-%m-%d %H:%M} UTC."
    return Stop("least_age", message)


def newest(*columns: tuple[QuerySet[Any], str]) -> datetime | None:
    """The latest time in any of the columns."""
    times = (rows.aggregate(time=Max(name))["time"] for rows, name in columns)
    return max(filter(None, times), default=None)


def _last_written(member_id: UUID, conversations: QuerySet[Conversation]) -> datetime | None:
    # What a conversation holds is as old as its last message, and moving content writes none.
    dated = [model for model, content in inventory.CONTENT.items() if content.dated]
    return newest(
        (conversations, "updated_at"),
        (ProjectFile.objects.filter(uploader=member_id), "created_at"),
        *((inventory.owned_by(model, member_id), "created_at") for model in dated),
    )


def _reach(
    people: set[UUID | None],
    conversations: QuerySet[Conversation],
    projects: QuerySet[Project],
    sessions: QuerySet[LogicalSession],
    *,
    only_conversations: bool = False,
) -> Reach:
    columns: list[tuple[QuerySet[Any], str]] = []
    if not only_conversations:
        left = KeptCopy.objects.filter(
            Q(left_project_id__in=projects.values("pk")) | Q(session_id__in=sessions.values("pk"))
        ).values("conversation")
        conversations = Conversation.objects.filter(
            Q(pk__in=conversations.values("pk"))
            | Q(project__in=projects)
            | Q(logical_session__in=sessions)
            | Q(pk__in=left)
        )
        writers = Share.objects.filter(Q(project__in=projects) | Q(session__in=sessions), access="write")
        shared_by_then = writers.filter(group=OuterRef("group"), created_at__lte=OuterRef("left_at"))
        in_groups = Q(group__in=writers.values("group"))
        columns += [
            (projects, "owner"),
            (ProjectFile.objects.filter(project__in=projects), "uploader"),
            (sessions, "creator"),
            (SessionReport.objects.filter(session__in=sessions), "author"),
            (writers, "principal"),
            (GroupMember.objects.filter(in_groups), "principal"),
            (MembershipPeriod.objects.filter(in_groups, Exists(shared_by_then)), "principal"),
            (FormerOwner.objects.filter(object_id__in=projects.values("pk")), "member"),
            (FormerOwner.objects.filter(object_id__in=sessions.values("pk")), "member"),
        ]
    columns += [
        (conversations, "owner"),
        (FormerOwner.objects.filter(object_id__in=conversations.values("pk")), "member"),
        (Message.objects.filter(conversation__in=conversations.filter(several_authors=True)), "author_id"),
        (Authorship.objects.filter(conversation__in=conversations), "member"),
        (Rating.objects.filter(conversation__in=conversations).exclude(comment=""), "principal"),
        # A copy goes with its conversation, and may be all that is left of someone's comment in it.
        (KeptCopy.objects.filter(conversation__in=conversations), "owner"),
    ]
    first, *others = (rows.values_list(name, flat=True) for rows, name in columns)
    return Reach({id for id in (*people, *first.union(*others)) if id}, conversations)
