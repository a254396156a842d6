from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from archive.admin import listing
from archive.admin.erasure import WhoForm
from archive.holds.safeguard import departure_warning
from archive.offboarding import services
from archive.offboarding.models import SHARED_PARTS, Offboarding, Part
from archive.offboarding.services import Leaver
from profiles.admin.base import ReadOnlyAdmin, acting, may_manage
from profiles.admin.forms import PlainForm, ask
from profiles.admin.member_choices import MemberField, everyone
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.scopes import ROLE_SCOPES, Scope

Status = Offboarding.Status
TONES = {Status.REQUESTED.value: "warning", Status.STOPPED.value: "danger"}
FORMER_SHOWN = 30


class HandOverForm(PlainForm):
    def __init__(self, *args: Any, leaver: Leaver) -> None:
        super().__init__(*args)
        member, owned = leaver.member, {each.part for each in leaver.owns}
        to = MemberField(label="Hand over to", others={"": "Choose…"}, typing_help="Their email address.")
        if to.choices is not None:
            able = (each for each in to.choices if Scope.CONVERSATIONS_WRITE in ROLE_SCOPES[each.role])
            others = [(each.id, str(each)) for each in able if each.is_active and each != member]
            to.widget.choices = [("", "Choose…"), *others]
        self.fields["receiver_id"] = to
        # A form that is sent may name a part of which the last one has just gone.
        owned.update(forms.CheckboxSelectMultiple().value_from_datadict(self.data, self.files, "parts") or ())
        self.fields["parts"] = forms.MultipleChoiceField(
            label="What the receiver gets",
            choices=[choice for choice in Part.choices if choice[0] in owned],
            initial=SHARED_PARTS,
            widget=forms.CheckboxSelectMultiple,
            help_text="Conversations need a second admin's approval." * leaver.second_admin,
            error_messages={"required": "Choose something to hand over."},
        )
        self.fields["reason"] = forms.CharField(
            max_length=500,
            required=False,
            widget=forms.Textarea({"rows": 2}),
            help_text="Needed for conversations, and if the member stays. It goes into the audit log.",
        )
        if member.is_active and member.user:
            warning = departure_warning() if Scope.TENANT_WRITE in ROLE_SCOPES[member.role] else ""
            self.fields["remove"] = forms.BooleanField(
                label="Remove them from the team, which ends their access at once",
                required=False,
                initial=True,
                help_text=warning,
            )


@admin.register(Offboarding)
class OffboardingAdmin(ReadOnlyAdmin):
    heading, position = "Offboarding", 101
    explanation = "See what a leaver owns, and hand it to someone else."
    list_display = ("member", "receiver", "state", "requested_by", "created_at", "ended_at")
    list_select_related = ("member__user", "receiver__user", "requested_by__user")
    ordering = ("-created_at",)

    def state(self, offboarding: Offboarding) -> str:
        return listing.badges((offboarding.get_status_display(), TONES.get(offboarding.status, "")))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return may_manage(request)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.member_view)
        name = "offboarding_offboarding_member"
        return [path("member/<uuid:member_id>/", view, name=name), *super().get_urls()]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not may_manage(request):
            raise PermissionDenied
        form = WhoForm(request.POST or None)
        if form.is_valid():
            return redirect(self.url("member", form.cleaned_data["member"]))
        former = everyone().filter(is_active=False, user__isnull=False)
        return ask(
            self,
            request,
            template="admin/offboarding/who.html",
            title="Offboard a member",
            explanation="Choose a present or a former member. You first see what they own.",
            form=form,
            submit="Show what they own",
            former=former.exclude(pk__in=Offboarding.objects.values("member"))[:FORMER_SHOWN],
        )

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        return self.member_view(request, self.row(request, object_id).member_id)

    def subject_id(self, row: Any) -> str:
        return str(row.member_id)

    def member_view(self, request: HttpRequest, member_id: UUID) -> HttpResponse:
        """What the member owns and the latest hand-over, with the form that starts, approves or stops one."""
        actor = acting(request)
        if request.method == "POST" and not may_manage(request):
            raise PermissionDenied
        try:
            leaver = services.look_at_leaver(actor=actor, member_id=member_id)
        except Refusal:
            raise Http404 from None
        form = HandOverForm(request.POST if "confirmed" in request.POST else None, leaver=leaver)
        try:
            if said := _act(request, actor, leaver, form):
                messages.success(request, said)
                return redirect(request.path)
        except Refusal as refusal:
            messages.error(request, refusal.message)
        latest = leaver.offboarding
        return ask(
            self,
            request,
            template="admin/offboarding/member.html",
            title=f"Offboard {leaver.member}",
            leaver=leaver,
            form=form,
            can_go=[each for each in leaver.owns if each.part],
            stays=[each for each in leaver.owns if not each.part],
            **(_progress(actor, latest) if latest else {}),
        )


def _act(request: HttpRequest, actor: Actor, leaver: Leaver, form: HandOverForm) -> str:
    """Does what the pressed button says, and returns what came of it. Empty if nothing was done."""
    member_id, latest = leaver.member.id, leaver.offboarding
    if "stop" in request.POST:
        services.stop_offboarding(actor=actor, member_id=member_id)
        return "Nothing more is handed over."
    if "approve" in request.POST:
        # By id, since another request may have taken the place of the one that the page showed.
        if not (latest and latest.status == Status.REQUESTED and request.POST["approve"] == str(latest.id)):
            raise Refusal("not_requested", "That request no longer waits for approval.", status=409)
        terms = {name: getattr(latest, name) for name in ("receiver_id", "parts", "reason")}
    elif form.is_valid():
        terms = form.cleaned_data
    else:
        return ""
    started = services.offboard_member(actor=actor, member_id=member_id, **terms).status == Status.RUNNING
    return "The hand-over is under way." if started else "The hand-over starts once another admin approves."


def _progress(actor: Actor, latest: Offboarding) -> dict[str, Any]:
    return {
        "latest": latest,
        "is_open": latest.status in Offboarding.OPEN,
        "may_approve": latest.status == Status.REQUESTED and latest.requested_by != actor.principal,
        "parts": [Part(part).label.lower() for part in latest.parts],
        "handed": [(part.replace("_", " "), count) for part, count in latest.handed.items()],
        "skipped": [(services.CAUSES[cause], count) for cause, count in latest.skipped.items()],
        "problem": services.PROBLEMS.get(latest.problem),
    }
