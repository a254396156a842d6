"""What deleting a tenant would remove, and what stands in its way. It changes nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from archive.cases.models import Case
from archive.erasure.scrubbing import is_small_enough_to_compact
from archive.holds.stops import Stop, newest, too_young_stop
from archive.models import Archive
from archive.retention.models import (
    Authorship,
    FormerOwner,
    GatewayRecord,
    GroupDeparture,
    Hold,
    KeptCopy,
    Policy,
    Review,
)
from archive.tenancy.people import accounts_only_in
from archive.tenancy.server_exports import exports_of
from chat.conversations import inventory
from chat.models import (
    Blob,
    Conversation,
    LogicalSession,
    Message,
    Project,
    ProjectFile,
    Prompt,
    Rating,
    SessionReport,
    ToolServer,
    Webhook,
)
from profiles.audit.models import Entry
from profiles.models import Profile
from profiles.tenants.members import active_members
from profiles.tenants.models import Group, GroupMember, Principal, Token
from profiles.tenants.scoping import tenant_scope

LEFT_IN_POSTGRESQL = (
    "PostgreSQL keeps deleted text in its tables' files until VACUUM FULL, and in its WAL until it writes "
    "over that."
)
MAY_BE_LEFT_IN_SQLITE = (
    "The database may be too large to rewrite while other tenants wait, which leaves fragments of the text "
    "in its file. Run `xsession compact` afterwards."
)


@dataclass(frozen=True)
class Preview:
    counts: dict[str, int]
    stops: list[Stop]


def preview_deletion(tenant_id: UUID) -> Preview:
    with tenant_scope(tenant_id):
        rows: dict[str, Any] = {
            "members": active_members(),
            "accounts": accounts_only_in(tenant_id),
            "groups": Group.objects,
            "conversations": Conversation.objects,
            "messages": Message.objects,
            "archives": Archive.objects.filter(status__in=Archive.CURRENT),
            "files": Blob.objects,
            "projects": Project.objects,
            "prompts": Prompt.objects,
            "sessions": LogicalSession.objects,
            "profiles": Profile.objects,
            "tool_servers": ToolServer.objects,
            "tokens": Token.objects.filter(revoked_at=None),
            "webhooks": Webhook.objects,
            "cases": Case.objects,
            "kept_copies": KeptCopy.objects,
            "gateway_records": GatewayRecord.objects,
            "audit_rows": Entry.objects,
        }
        counts = {name: found.count() for name, found in rows.items()}
        return Preview(counts | {"exports_on_the_server": len(exports_of(tenant_id))}, stops())


def what_may_be_left() -> str:
    """Says which traces a deletion on this database may leave, if any, and what clears them."""
    if connection.vendor == "postgresql":
        return LEFT_IN_POSTGRESQL
    return "" if is_small_enough_to_compact() else MAY_BE_LEFT_IN_SQLITE


def stops() -> list[Stop]:
    """What keeps any content of the tenant in scope. To act on the answer, call `lock_safeguard` first."""
    holds = Hold.objects.filter(lifted_at=None).select_related("member__user").order_by("created_at")
    found = [Stop("legal_hold", f"A legal hold is in force: {hold}.", hold) for hold in holds]
    found += _least_age_stops()
    kept = Review.objects.filter(keep_until__gt=timezone.localdate())
    if day := kept.aggregate(day=Max("keep_until"))["day"]:
        found.append(Stop("kept", f"An admin keeps one of the conversations until {day}."))
    return found


def _least_age_stops() -> list[Stop]:
    """It runs under the write lock, so its queries are for a policy, and not for each member of a group."""
    ends = []
    for policy in Policy.objects.filter(least_age_days__gt=0):
        age = timedelta(days=policy.least_age_days or 0)
        if written := _last_written(_covered_by(policy, age)):
            ends.append(written + age)
    return [too_young_stop(max(ends))] if ends and max(ends) > timezone.now() else []


def _covered_by(policy: Policy, age: timedelta) -> QuerySet[Principal]:
    if policy.group_id is None:
        return Principal.objects.filter(Q(pk=policy.member_id) if policy.member_id else Q())
    present = GroupMember.objects.filter(group=policy.group_id)
    left = GroupDeparture.objects.filter(policy=policy, created_at__gt=timezone.now() - age)
    return Principal.objects.filter(Q(pk__in=present.values("principal")) | Q(pk__in=left.values("member")))


def _last_written(people: QuerySet[Principal]) -> datetime | None:
    """The time of the newest content that these people own, wrote in, or had until an offboarding."""
    handed_over = FormerOwner.objects.filter(member__in=people).values("object_id")
    shared = Conversation.objects.filter(several_authors=True)
    wrote_in = (
        Message.objects.filter(conversation__in=shared, author_id__in=people.values("pk")),
        Authorship.objects.filter(member__in=people),
        Rating.objects.filter(principal__in=people).exclude(comment=""),
    )
    theirs = Q(owner__in=people) | Q(pk__in=handed_over)
    for rows in wrote_in:
        theirs |= Q(pk__in=rows.values("conversation"))
    dated = [
        ProjectFile.objects.filter(Q(uploader__in=people) | Q(project__in=handed_over)),
        SessionReport.objects.filter(session__in=handed_over),
        *(
            model._default_manager.filter(Q(**{f"{kind.owner}__in": people}) | Q(pk__in=handed_over))
            for model, kind in inventory.CONTENT.items()
            if kind.dated
        ),
    ]
    return newest(
        (Conversation.objects.filter(theirs), "updated_at"), *((rows, "created_at") for rows in dated)
    )
