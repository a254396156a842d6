"""What deleting a tenant would remove, and what stands in its way. It changes nothing."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Max
from django.utils import timezone

from archive.cases.models import Case
from archive.holds.stops import Stop, newest, stops_for_member, too_young_stop
from archive.models import Archive
from archive.retention.models import GatewayRecord, GroupDeparture, Hold, KeptCopy, Policy, Review
from archive.tenancy.people import accounts_only_in
from archive.tenancy.server_exports import exports_of
from chat.conversations import inventory
from chat.models import Blob, Conversation, LogicalSession, Message, Project, Prompt, ToolServer, Webhook
from profiles.audit.models import Entry
from profiles.models import Profile
from profiles.tenants.members import active_members
from profiles.tenants.models import GroupMember, Token
from profiles.tenants.scoping import tenant_scope

TOO_YOUNG = "least_age"


@dataclass(frozen=True)
class Preview:
    counts: dict[str, int]
    stops: list[Stop]


def preview_deletion(tenant_id: UUID) -> Preview:
    with tenant_scope(tenant_id):
        rows: dict[str, Any] = {
            "members": active_members(),
            "accounts": accounts_only_in(tenant_id),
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
    policies = Policy.objects.filter(least_age_days__gt=0)
    if days := policies.filter(member=None, group_id=None).aggregate(days=Max("least_age_days"))["days"]:
        dated = (model._default_manager.all() for model, kind in inventory.CONTENT.items() if kind.dated)
        written = newest(
            (Conversation.objects.all(), "updated_at"), *((rows, "created_at") for rows in dated)
        )
        if written and (until := written + timedelta(days=days)) > timezone.now():
            return [too_young_stop(until)]
    covered = {
        *policies.exclude(member=None).values_list("member", flat=True),
        *GroupMember.objects.filter(group__in=policies.values("group_id")).values_list(
            "principal", flat=True
        ),
        *GroupDeparture.objects.filter(policy__in=policies).values_list("member", flat=True),
    }
    return [stop for member in covered for stop in stops_for_member(member) if stop.code == TOO_YOUNG]
