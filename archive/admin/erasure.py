from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from archive.admin import listing
from archive.erasure import services
from archive.erasure.models import Erasure
from archive.erasure.preview import preview
from archive.holds.gate import APPROVAL_REQUIRED
from profiles.admin.base import ReadOnlyAdmin, acting, may_manage
from profiles.admin.forms import PlainForm, ReasonForm, ask
from profiles.admin.member_choices import MemberField
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Principal

Status = Erasure.Status
TONES = {Status.REQUESTED.value: "warning", Status.STOPPED.value: "danger"}


class WhoForm(PlainForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["member"] = MemberField(others={"": "Choose…"}, typing_help="Their email address.")


class ConfirmForm(ReasonForm):
    def __init__(self, *args: Any, member: Principal) -> None:
        super().__init__(*args)
        self.member = member
        if member.user:
            label = f"To confirm, type {member.user.email}"
            self.fields["address"] = forms.CharField(label=label, help_text="An erasure cannot be undone.")

    def clean_address(self) -> str:
        if self.cleaned_data["address"].lower() != str(self.member):
            raise forms.ValidationError("That is not this member's address.")
        return str(self.member)


@admin.register(Erasure)
class ErasureAdmin(ReadOnlyAdmin):
    section, position = "Retention", 16
    explanation = "An erasure removes a person and all that they wrote, for good. You first see what will go."
    list_display = ("member", "state", "requested_by", "approved_by", "created_at", "ended_at")
    list_select_related = ("member__user", "requested_by__user", "approved_by__user")
    ordering = ("-created_at",)

    def state(self, erasure: Erasure) -> str:
        return listing.badges((erasure.get_status_display(), TONES.get(erasure.status, "")))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return may_manage(request)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.member_view)
        return [path("member/<uuid:member_id>/", view, name="erasure_erasure_member"), *super().get_urls()]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not may_manage(request):
            raise PermissionDenied
        form = WhoForm(request.POST or None)
        if form.is_valid():
            return redirect(self.url("member", form.cleaned_data["member"]))
        explanation = "Nothing is removed until you have seen what will go, and confirmed it."
        submit = "Show what will go"
        return ask(self, request, title="Erase a member", explanation=explanation, form=form, submit=submit)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        return self.member_view(request, self.row(request, object_id).member_id)

    def subject_id(self, row: Any) -> str:
        return str(row.member_id)

    def member_view(self, request: HttpRequest, member_id: Any) -> HttpResponse:
        """The preview, with the form that asks for the erasure, approves it or takes it up again."""
        actor = acting(request)
        if request.method == "POST" and not may_manage(request):
            raise PermissionDenied
        try:
            member = services.access_erasable(actor=actor, member_id=member_id)
        except Refusal as refusal:
            if refusal.status == 404:
                raise Http404 from None
            messages.error(request, refusal.message)
            return redirect(self.url("changelist"))
        form = ConfirmForm(request.POST or None, member=member)
        try:
            if "decline" in request.POST:
                reason = request.POST.get("reason", "") if "reason" not in form.errors else ""
                services.decline_erasure(actor=actor, member_id=member.id, reason=reason.strip())
                messages.success(request, "The request is turned down.")
                return redirect(self.url("changelist"))
            if form.is_valid():
                services.erase_member(actor=actor, member_id=member.id, reason=form.cleaned_data["reason"])
                messages.success(request, "Their access has ended, and the erasure is under way.")
                return redirect(request.path)
        except Refusal as refusal:
            level = messages.WARNING if refusal.code == APPROVAL_REQUIRED else messages.ERROR
            messages.add_message(request, level, refusal.message)
            return redirect(request.path)
        shown = preview(actor=actor, member=member)
        status = shown.erasure.status if shown.erasure else ""
        codes = {stop.code for stop in shown.stops}
        submit = ""
        if codes == {APPROVAL_REQUIRED} and not status:
            submit = "Ask for the erasure"
        elif not codes:
            labels = {"": "Erase", Status.REQUESTED: "Approve and erase", Status.STOPPED: "Go on erasing"}
            submit = labels.get(status, "")
        return ask(
            self,
            request,
            template="admin/erasure/member.html",
            title=f"Erase {member}" if member.user else str(member),
            preview=shown,
            form=form,
            submit=submit,
            may_decline=status == Status.REQUESTED,
        )
