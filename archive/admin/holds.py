from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from archive.admin import filters, listing, titles
from archive.holds import holds
from archive.retention.models import Hold
from chat.models import Conversation
from profiles.admin.base import acting, may_manage
from profiles.admin.forms import ReasonForm, ask, row_action
from profiles.admin.member_choices import MemberField
from profiles.tenants.actor import Actor

TENANT = "tenant"


class HoldForm(ReasonForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["covers"] = MemberField(
            others={"": "Choose…", TENANT: "The whole tenant"},
            typing_help=f"A member's email address, a service's name, or “{TENANT}” for the whole tenant.",
            help_text="To hold one conversation, choose it under Conversations or in the review queue.",
        )
        self.order_fields(["covers"])


@row_action(
    "Lift the hold",
    explanation="What it covers can be deleted again, unless another hold covers it. Where a second admin "
    "is required, this asks for the lifting or, if another admin has asked, approves it.",
    applies=lambda hold: not hold.lifted_at,
)
def lift(actor: Actor, hold: Hold, reason: str) -> str:
    lifted = holds.lift_hold(actor=actor, hold_id=hold.id, reason=reason).lifted_at
    return "lifted." if lifted else "still in force, until a second admin lifts it too."


@row_action(
    "Keep the hold",
    explanation="The request to lift it is turned down.",
    applies=lambda hold: hold.lift_requested_by and not hold.lifted_at,
)
def keep(actor: Actor, hold: Hold, reason: str) -> str:
    holds.keep_hold(actor=actor, hold_id=hold.id, reason=reason)
    return "kept in force."


@admin.register(Hold)
class HoldAdmin(titles.TitledAdmin):
    section, position = "Retention", 13
    explanation = "While a hold stands, nobody can delete what it covers: not its owner, and not an admin."
    list_display = ("covers", "reason", "placed_by", "placed", "state")
    readonly_fields = fields = (*list_display, "conversation_id", "lifted_by")
    list_filter = (
        filters.choice_filter(
            "state",
            lambda: {"lifted": ("Lifted", ~Q(lifted_at=None)), "all": ("All", Q())},
            unset=("In force", lambda: Q(lifted_at=None)),
        ),
    )
    search_fields = ("reason", "member__user__email")
    actions = (lift, keep)
    ordering = ("-created_at",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        title = Conversation.objects.filter(pk=OuterRef("conversation_id")).values("title")
        holds: QuerySet[Any] = (
            super().get_queryset(request).annotate(title=titles.column(request, Subquery(title)))
        )
        return holds.select_related("member__user", "placed_by__user", "lift_requested_by__user")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return may_manage(request)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not may_manage(request):
            raise PermissionDenied
        form = HoldForm(request.POST or None)
        if not form.is_valid():
            explanation = "It also covers conversations that are started later."
            label = "Place a legal hold"
            return ask(self, request, title=label, explanation=explanation, form=form, submit=label)
        covers = form.cleaned_data["covers"]
        member_id = None if covers == TENANT else covers
        holds.place_hold(actor=acting(request), member_id=member_id, reason=form.cleaned_data["reason"])
        messages.success(request, "The hold is in force.")
        return redirect(self.url("changelist"))

    def name_of(self, row: Any) -> str:
        return self.covers(row)

    def covers(self, hold: Any) -> str:
        return f"Conversation: {hold.title}" if hold.title else str(hold)

    @admin.display(ordering="created_at")
    def placed(self, hold: Hold) -> str:
        return f"{hold.created_at:%Y-%m-%d}"

    def state(self, hold: Hold) -> str:
        if hold.lifted_at:
            return listing.badges((f"Lifted {hold.lifted_at:%Y-%m-%d}", ""))
        asked = [(f"Lifting asked by {hold.lift_requested_by}", "warning")] if hold.lift_requested_by else []
        return listing.badges(("In force", "danger"), *asked)
