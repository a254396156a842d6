"""The figures on the admin's front page."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any

from django.db.models import Count, F, Q, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from archive.models import Archive
from archive.policies import review
from archive.retention.models import Hold, Policy, Review
from chat.models import Conversation, Turn
from profiles.audit.models import Entry

DAYS = 30
FAILURE_DAYS = 7
SERIES = {
    "conversation.archived": "archived",
    "conversation.restored": "restored",
    "conversation.deleted": "deleted",
}
SHOWN = 6


@dataclass(frozen=True)
class Failure:
    time: datetime
    what: str
    why: str
    conversation_id: object


def figures() -> dict[str, Any]:
    stored = Archive.objects.filter(status=Archive.Status.STORED)
    waiting = Review.objects.filter(review.due())
    return {
        "live": Conversation.objects.filter(status=Conversation.Status.ACTIVE).aggregate(
            count=Count("pk"), messages=Sum("last_seq", default=0)
        ),
        "stored": stored.aggregate(
            count=Count("pk"), bytes=Sum("size", default=0), unpacked=Sum("unpacked_size", default=0)
        ),
        "queue": waiting.aggregate(
            count=Count("pk"), approvals=Count("pk", filter=Q(requested_seq=F("conversation__last_seq")))
        ),
        "holds": Hold.objects.filter(lifted_at=None).count(),
        "policies": Policy.objects.filter(enabled=True).count(),
        "largest": stored.values("owner_id", "owner__user__email", "owner__service_name")
        .annotate(count=Count("pk"), bytes=Sum("size"))
        .order_by("-bytes")[:SHOWN],
        "failures": _failures(),
        "failure_days": FAILURE_DAYS,
        "chart": _chart(),
    }


def _failures() -> list[Failure]:
    """Lists recent failures. A turn shows only its code: a provider's message can quote the chat."""
    since = timezone.now() - timedelta(days=FAILURE_DAYS)
    moves = Archive.objects.filter(failed_at__gte=since).order_by("-failed_at")
    turns = Turn.objects.filter(
        conversation__updated_at__gte=since,
        pk=F("conversation__last_turn"),
        status__in=[Turn.Status.FAILED, Turn.Status.INTERRUPTED],
    )
    return [
        *(
            Failure(
                move.failed_at or since,
                "Archiving" if move.status == Archive.Status.FAILED else "Restoring",
                move.error_message,
                move.conversation_id,
            )
            for move in moves.defer("spans")[:SHOWN]
        ),
        *(
            Failure(
                turn.ended_at or turn.created_at,
                "A turn",
                turn.error_code or turn.status,
                turn.conversation_id,
            )
            for turn in turns.order_by("-created_at")[:SHOWN]
        ),
    ]


def _chart() -> dict[str, Any]:
    """Stacked bars, one a day. Positions are percentages, so the drawing fits any width."""
    first = timezone.localdate() - timedelta(days=DAYS - 1)
    rows = Entry.objects.filter(action__in=SERIES, created_at__gte=datetime.combine(first, time(), UTC))
    daily = rows.values_list(TruncDate("created_at"), "action").annotate(Count("pk"))
    counts = {(day, SERIES[action]): count for day, action, count in daily}
    dates = [first + timedelta(days=number) for number in range(DAYS)]
    tallest = max(sum(counts.get((day, name), 0) for name in SERIES.values()) for day in dates)
    top = max(tallest + tallest % 2, 2)
    left, step, floor, room = 8, 92 / DAYS, 88, 84
    bars = []
    for number, day in enumerate(dates):
        y = float(floor)
        for name in SERIES.values():
            if count := counts.get((day, name)):
                height = room * count / top
                y -= height
                x = left + number * step
                bars.append({"x": x, "y": y, "height": height, "name": name, "day": day, "count": count})
    return {
        "days": DAYS,
        "bars": bars,
        "width": step * 0.7,
        "levels": [(floor - room * half / 2, top * half // 2) for half in range(3)],
        "first": first,
        "totals": [(name, sum(counts.get((day, name), 0) for day in dates)) for name in SERIES.values()],
    }
