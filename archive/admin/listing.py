"""What the list of conversations and the review queue share. Neither shows more of one than its title."""

import re
from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html_join

from archive.admin import titles
from archive.deletion import delete_conversation
from archive.holds import holds
from archive.holds.gate import APPROVAL_REQUIRED
from archive.holds.safeguard import NOT_INDEPENDENT
from archive.models import Archive
from archive.policies import review
from archive.policies.policies import days
from archive.retention.models import Review
from chat.models import Conversation
from profiles.admin.forms import row_action
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal


def conversation_of(row: Conversation | Review) -> Conversation:
    return row.conversation if isinstance(row, Review) else row


def days_since(time: datetime) -> str:
    return days(count) if (count := (timezone.now() - time).days) else "under a day"


def badges(*marks: tuple[str, str]) -> str:
    """Renders badges, each from a text and a tone."""
    return format_html_join(" ", '<span class="badge {1}">{0}</span>', marks)


@row_action(
    "Restore",
    explanation="It goes back to its owner's list, exactly as it was. A keep-until date stays.",
    applies=lambda row: conversation_of(row).status == Conversation.Status.ARCHIVED,
)
def restore(actor: Actor, row: Any, reason: str) -> str:
    review.restore(actor=actor, conversation_id=conversation_of(row).id, reason=reason)
    return "being restored."


@row_action("Place a legal hold", explanation="Nobody can delete it until the hold is lifted.")
def hold(actor: Actor, row: Any, reason: str) -> str:
    holds.place_hold(actor=actor, conversation_id=conversation_of(row).id, reason=reason)
    return "put on legal hold."


@row_action(
    "Delete for good",
    explanation="Its messages and its archive are removed, and cannot be brought back. The audit trail "
    "stays. Where a second admin is required, this asks for the deletion or, if someone else has asked, "
    "approves it.",
    applies=lambda row: not (row.held or row.kept),
    danger=True,
)
def delete(actor: Actor, row: Any, reason: str) -> str:
    try:
        delete_conversation(actor=actor, conversation_id=conversation_of(row).id, reason=reason)
    except Refusal as refusal:
        if refusal.code != APPROVAL_REQUIRED or refusal.message == NOT_INDEPENDENT:
            raise
        return "waiting in the review queue for a second admin's approval."
    return "deleted."


class ConversationListing(titles.TitledAdmin):
    section = "Retention"
    via: ClassVar[str] = ""
    """The path from a row to its conversation's columns."""
    search_fields = ("id",)
    search_help_text = "An owner, a session's id, a conversation's id or, while titles are shown, a title."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        id, owner = OuterRef(f"{self.via}id"), OuterRef(f"{self.via}owner_id")
        archive = Archive.objects.filter(conversation=id, status__in=Archive.CURRENT, stored_at__isnull=False)
        rows = (
            super()
            .get_queryset(request)
            .exclude(**{f"{self.via}status": Conversation.Status.DELETING})
            .annotate(
                shown_title=titles.column(request, f"{self.via}title"),
                held=Exists(holds.holds_on(conversation_id=id, owner_id=owner)),
                kept=Exists(Review.objects.filter(conversation=id, keep_until__gt=timezone.localdate())),
                # An archive keeps the id after its session is deleted.
                session_key=Coalesce(
                    Subquery(archive.exclude(session_id="").values("session_id")), f"{self.via}session_id"
                ),
                archive_size=Subquery(archive.values("size")),
                archived_at=Subquery(archive.values("stored_at")),
            )
        )
        listed: QuerySet[Any] = rows.select_related(f"{self.via}owner__user")
        return listed.defer(f"{self.via}system_prompt")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        try:
            named = Q(**{f"{self.via}id": UUID(search_term.strip())}) | Q(session_key=search_term.strip())
            return queryset.filter(named), False
        except ValueError:
            for word in search_term.split()[:10]:
                matches = Q(**{f"{self.via}owner__user__email__icontains": word})
                matches |= Q(**{f"{self.via}owner__service_name__icontains": word})
                matches |= Q(session_key__icontains=word)
                if re.fullmatch("[0-9a-fA-F]{8}", word):
                    matches |= Q(**{f"{self.via}id__istartswith": word})
                if titles.are_shown(request):
                    matches |= Q(**{f"{self.via}title__icontains": word})
                queryset = queryset.filter(matches)
            return queryset, False

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        read = reverse("admin:chat_conversation_read", args=[self.subject_id(self.row(request, object_id))])
        return super().change_view(request, object_id, form_url, {"links": [("Read it", read)]})

    def name_of(self, row: Any) -> str:
        return f"{self.conversation_title(row)} ({self.owned_by(row)})"

    def subject_id(self, row: Any) -> str:
        return str(conversation_of(row).id)

    @admin.display(description="Conversation")
    def conversation_title(self, row: Any) -> str:
        return titles.label(row.shown_title, conversation_of(row).id)

    @admin.display(description="Id")
    def identifier(self, row: Any) -> str:
        return self.subject_id(row)

    @admin.display(description="Owner")
    def owned_by(self, row: Any) -> str:
        return str(conversation_of(row).owner)

    @admin.display(description="Session")
    def session(self, row: Any) -> str | None:
        return row.session_key or None

    @admin.display(description="Messages")
    def message_count(self, row: Any) -> str:
        return f"{conversation_of(row).last_seq:,}"

    @admin.display(description="Size", ordering="archive_size")
    def size(self, row: Any) -> str | None:
        return None if row.archive_size is None else filesizeformat(row.archive_size)
