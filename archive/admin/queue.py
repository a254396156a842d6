from datetime import date
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from archive.admin import filters, listing
from archive.policies import review
from archive.retention.models import Review
from chat.models import Conversation
from profiles.admin.forms import ReasonForm, row_action
from profiles.tenants.actor import Actor


class KeepForm(ReasonForm):
    until = forms.DateField(label="Keep until", widget=forms.DateInput({"type": "date"}))
    field_order = ["until", "reason"]

    def clean_until(self) -> date:
        until: date = self.cleaned_data["until"]
        if until <= timezone.localdate():
            raise forms.ValidationError("Choose a date after today.")
        return until


@row_action(
    "Keep until a date",
    explanation="Nobody can delete it before that day, when it comes back to the queue. A request to "
    "delete it is turned down.",
    form=KeepForm,
    applies=lambda row: not row.is_kept,
)
def keep(actor: Actor, row: Review, until: date, reason: str) -> str:
    review.keep(actor=actor, conversation_id=row.conversation_id, until=until, reason=reason)
    return f"kept until {until}."


@row_action("Stop keeping", explanation="It can be deleted again.", applies=lambda row: row.is_kept)
def stop_keeping(actor: Actor, row: Review, reason: str) -> str:
    review.stop_keeping(actor=actor, conversation_id=row.conversation_id, reason=reason)
    return "no longer kept."


STATE = filters.choice_filter(
    "state",
    lambda: {
        "approval": ("Awaiting approval", Q(requested_seq=F("conversation__last_seq"))),
        "kept": ("Kept for now", ~review.due()),
        "all": ("All", Q()),
    },
    unset=("To decide", review.due),
)


@admin.register(Review)
class QueueAdmin(listing.ConversationListing):
    position, heading, via = 10, "Review queue", "conversation__"
    explanation = "What a policy has queued, and what someone asked to delete. Only a person decides."
    list_display = ("conversation_title", "owned_by", "age", "size", "reason", "state")
    readonly_fields = fields = ("identifier", *list_display[1:], "message_count", "queued")
    list_filter = (
        STATE,
        filters.HELD,
        filters.age_filter("age", "conversation__updated_at"),
        filters.SIZE,
        filters.owner_filter("conversation__owner"),
    )
    actions = (keep, stop_keeping, listing.restore, listing.hold, listing.delete)
    ordering = ("created_at",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).select_related("requested_by__user")

    def name_of(self, row: Review) -> str:
        asked = f", which {row.requested_by} asked to delete" if row.awaits_approval else ""
        return super().name_of(row) + asked

    @admin.display(ordering="-conversation__updated_at")
    def age(self, row: Review) -> str:
        """Since its last message."""
        return listing.days_since(row.conversation.updated_at)

    def queued(self, row: Review) -> str:
        return f"{row.created_at:%Y-%m-%d %H:%M} UTC"

    def state(self, row: Any) -> str:
        marks = [
            (row.held, "Legal hold", "danger"),
            (row.awaits_approval, f"Deletion asked by {row.requested_by}", "warning"),
            (row.requested_by and not row.awaits_approval, "Used since the request", ""),
            (row.is_kept, f"Kept until {row.keep_until}", ""),
            (row.conversation.status != Conversation.Status.ARCHIVED, "Not archived", ""),
        ]
        return listing.badges(*[mark[1:] for mark in marks if mark[0]] or [("To decide", "")])
