from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, OuterRef, QuerySet, Subquery, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from archive.admin import listing, titles
from archive.policies import policies
from archive.policies.policies import MOST_DAYS
from archive.retention.models import Policy
from profiles.admin.base import ReadOnlyAdmin, acting, may_manage
from profiles.admin.forms import PlainForm, ask, row_action
from profiles.admin.member_choices import MemberField
from profiles.tenants.actor import Actor
from profiles.tenants.models import Group

PREVIEW_ROWS = 10
DELETED_GROUP = "A deleted group"


class PolicyForm(PlainForm):
    name = forms.CharField(max_length=100)
    archive_after_days = forms.IntegerField(
        label="Archive after days idle",
        help_text="Since the last message or restore. Leave it empty to archive nothing.",
        min_value=1,
        max_value=MOST_DAYS,
        required=False,
    )
    review_after_days = forms.IntegerField(
        label="Queue for review after days archived",
        help_text="0 queues every archive at once. Leave it empty to queue nothing.",
        min_value=0,
        max_value=MOST_DAYS,
        required=False,
    )
    least_age_days = forms.IntegerField(
        label="Least age in days",
        help_text="Nothing younger can be deleted, and changes keep the earlier value. It applies even while "
        "the policy is paused. Leave it empty for none.",
        min_value=1,
        max_value=MOST_DAYS,
        required=False,
    )
    enabled = forms.BooleanField(label="Run it on the schedule", initial=True, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["member_id"] = MemberField(
            label="Covers",
            others={"": "Everyone"},
            typing_help="A member's email address or a service's name. Leave it empty for everyone.",
            required=False,
        )
        groups = dict(Group.objects.order_by("folded_name").values_list("pk", "name"))
        if present := self.initial.get("group_id"):
            # Without it, saving the form would widen a deleted group's policy to everyone.
            groups.setdefault(present, DELETED_GROUP)
        if groups or self.data.get("group_id"):
            self.fields["group_id"] = forms.TypedChoiceField(
                label="Only the group",
                choices=[("", "No group"), *groups.items()],
                coerce=UUID,
                empty_value=None,
                required=False,
                help_text="Its least age goes on covering someone who leaves it, for that many days.",
            )
        self.order_fields(["name", "member_id", "group_id"])

    def clean(self) -> None:
        if self.cleaned_data.get("member_id") and self.cleaned_data.get("group_id"):
            self.add_error("group_id", policies.MEMBER_OR_GROUP)
        if all(self.cleaned_data.get(name) is None for name in policies.SPANS) and not self.errors:
            raise forms.ValidationError(policies.NO_SPAN)


def preview(request: HttpRequest, policy: Policy) -> dict[str, Any]:
    """What the policy would touch now: the totals, and the first few rows."""
    idle, old = policies.to_archive(policy), policies.to_review(policy)
    return {
        "idle": idle.aggregate(count=Count("pk"), messages=Sum("last_seq", default=0)),
        "old": old.aggregate(count=Count("pk"), bytes=Sum("size", default=0)),
        "titles_shown": titles.are_shown(request),
        "idle_rows": idle.select_related("owner__user")[:PREVIEW_ROWS],
        "old_rows": old.select_related("owner__user", "conversation")[:PREVIEW_ROWS],
    }


@row_action("Run now", explanation="It archives and queues what its preview shows.", form=PlainForm)
def run(actor: Actor, policy: Policy) -> str:
    archived, queued = policies.run_now(actor=actor, policy=policy)
    return f"run: {archived} being archived, {queued} queued for review."


@row_action("Remove the policy", explanation="What it archived or queued stays as it is.", danger=True)
def remove(actor: Actor, policy: Policy, reason: str) -> str:
    policies.remove_policy(actor=actor, policy_id=policy.id, reason=reason)
    return "removed."


@admin.register(Policy)
class PolicyAdmin(ReadOnlyAdmin):
    section, position = "Retention", 12
    explanation = (
        "A policy archives what is idle, queues old archives for review, and can set a least age before "
        "which nothing is deleted. It never deletes."
    )
    list_display = ("name", "covers", "archives_after", "queues_after", "least_age", "state", "last_run_at")
    readonly_fields = fields = list_display[1:]
    list_select_related = ("member__user",)
    actions = (run, remove)
    ordering = ("name",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return may_manage(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        name = Subquery(Group.objects.filter(pk=OuterRef("group_id")).values("name"))
        rows: QuerySet[Any] = super().get_queryset(request).annotate(group_name=name)
        return rows

    def get_urls(self) -> list[URLPattern]:
        edit = self.admin_site.admin_view(self.edit_view)
        return [path("<str:object_id>/edit/", edit, name="retention_policy_edit"), *super().get_urls()]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return self.edit_view(request)

    def edit_view(self, request: HttpRequest, object_id: str | None = None) -> HttpResponse:
        if not may_manage(request):
            raise PermissionDenied
        policy = self.row(request, object_id) if object_id else None
        form = PolicyForm(request.POST or None, initial=policy and vars(policy))
        if form.is_valid() and "confirmed" in request.POST:
            saved = policies.save_policy(
                actor=acting(request), policy_id=policy and policy.id, **form.cleaned_data
            )
            messages.success(request, "The policy is saved.")
            return redirect(self.url("change", saved.id))
        return ask(
            self,
            request,
            template="admin/retention/policy_form.html",
            title="Change a policy" if policy else "Add a policy",
            explanation=self.explanation,
            form=form,
            preview=form.is_valid() and preview(request, Policy(**form.cleaned_data)),
        )

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        policy = self.row(request, object_id)
        links = [("Change", self.url("edit", policy.id))] if may_manage(request) else []
        context = {
            "preview": preview(request, policy),
            "links": links,
            "titles_hidden": not titles.are_shown(request),
        }
        return super().change_view(request, object_id, form_url, context)

    def covers(self, policy: Policy) -> str:
        if policy.group_id:
            return f"The group {name}" if (name := vars(policy)["group_name"]) else DELETED_GROUP
        return str(policy.member or "Everyone")

    def archives_after(self, policy: Policy) -> str:
        return (
            "never"
            if policy.archive_after_days is None
            else f"{policies.days(policy.archive_after_days)} idle"
        )

    def queues_after(self, policy: Policy) -> str:
        return (
            "never"
            if policy.review_after_days is None
            else f"{policies.days(policy.review_after_days)} archived"
        )

    def least_age(self, policy: Policy) -> str | None:
        return policies.days(policy.least_age_days) if policy.least_age_days else None

    def state(self, policy: Policy) -> str:
        return listing.badges(("Scheduled", "") if policy.enabled else ("Paused", "warning"))
