import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html, format_html_join

from archive.admin import listing
from archive.cases import services, signing
from archive.cases.entries import title_of
from archive.cases.export import download
from archive.cases.models import Case
from chat.search.query import LONGEST
from profiles.admin import member_choices
from profiles.admin.base import ReadOnlyAdmin, acting, may_review
from profiles.admin.forms import ReasonForm, ask, row_action
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

HITS_ON_A_PAGE = 50
REFRESH_SECONDS = 2


class CaseForm(ReasonForm):
    name = forms.CharField(max_length=200)
    members = forms.CharField(
        label="People",
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 2}),
        help_text="Email addresses or services' names, with commas between them. Empty for everyone.",
    )
    query = forms.CharField(
        label="Words",
        required=False,
        max_length=LONGEST,
        help_text='All must be in one message, file or other text. Put a phrase in "quotes". Empty for any.',
    )
    since = forms.DateField(label="First day", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(
        label="Last day",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="Days are in UTC.",
    )
    field_order = ("name", "reason")

    def clean_members(self) -> list[UUID]:
        """An address that has had several accounts stands for all of them."""
        ids = []
        for line in self.cleaned_data["members"].splitlines():
            for typed in [line.strip()] if member_choices.named(line.strip()) else re.split("[,;]", line):
                words = typed.split()
                names = re.findall(r"<(.+?)>", typed) or (words if typed.count("@") > 1 else [typed.strip()])
                for name in filter(None, names):
                    if not (found := member_choices.named(name)):
                        raise forms.ValidationError(f"No member has the address or name “{name}”.")
                    ids += [each.id for each in found]
        return ids


def marked(text: str, matches: Sequence[Sequence[int]]) -> str:
    """Renders a text with its matches highlighted."""
    edges = [0, *(edge for match in matches for edge in match), len(text)]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    found = format_html_join("", "{}<mark>{}</mark>", zip(pieces[::2], pieces[1::2], strict=False))
    return format_html("{}{}", found, pieces[-1])


@row_action(
    "Delete the case",
    explanation="The case and its list of hits are removed. What it found, and the audit trail, stay.",
    danger=True,
)
def delete(actor: Actor, case: Case, reason: str) -> str:
    services.delete_case(actor=actor, case_id=case.id, reason=reason)
    return "deleted."


@admin.register(Case)
class CaseAdmin(ReadOnlyAdmin):
    section, position = "Retention", 13
    explanation = "A case searches everyone's chats, archives, files and projects, and exports what it finds."
    list_display = ("name", "opened_by", "opened", "state", "hits")
    list_select_related = ("opened_by__user",)
    search_fields = ("name", "reason")
    actions = (delete,)
    ordering = ("-created_at",)

    @admin.display(ordering="created_at")
    def opened(self, case: Case) -> str:
        return f"{case.created_at:%Y-%m-%d}"

    def state(self, case: Case) -> str:
        if case.status == Case.Status.SEARCHING:
            return listing.badges((f"Searching, {case.progress:.0%}", "warning"))
        state = (case.get_status_display(), "danger" * (case.status == Case.Status.FAILED))
        return listing.badges(state, *[("Not all searched", "warning")] * bool(case.problem_count))

    @admin.display(ordering="hit_count")
    def hits(self, case: Case) -> str:
        return f"{case.hit_count:,}"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return may_review(request)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("<str:object_id>/hits/<uuid:hit_id>/", view(self.hit_view), name="cases_case_hit"),
            path("<str:object_id>/export/", view(self.export_view), name="cases_case_export"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form = CaseForm(request.POST or None)
        if form.is_valid():
            try:
                case = services.open_case(actor=acting(request), **form.cleaned_data)
            except Refusal as refusal:
                form.add_error(None, refusal.message)
            else:
                return redirect(self.url("change", case.id))
        explanation = "A case keeps nothing from being deleted. Place a legal hold first."
        return ask(self, request, title="Open a case", explanation=explanation, form=form, submit="Search")

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Shows the search's progress and, once it has ended, a page of hits."""
        case, page = self.row(request, object_id), None
        if request.method == "POST":
            raise PermissionDenied
        searching = case.status == Case.Status.SEARCHING
        if case.hit_count and not searching:
            hits = services.list_hits(actor=acting(request), case_id=case.id).order_by("number")
            page = Paginator(hits, HITS_ON_A_PAGE).get_page(request.GET.get("page"))
        response = ask(
            self,
            request,
            template="admin/cases/case.html",
            title=case.name,
            case=case,
            state=self.state(case),
            people=member_choices.everyone().filter(pk__in=case.members),
            signer=signing.fingerprint(),
            row_actions=self.actions_for(request, case),
            page=page,
            hits=[
                (
                    hit,
                    title_of(hit.kind, seq=hit.seq, role=hit.role, kept=hit.kept),
                    marked(hit.snippet, hit.matches),
                )
                for hit in page or ()
            ],
        )
        if searching:
            response["Refresh"] = str(REFRESH_SECONDS)
        return response

    def hit_view(self, request: HttpRequest, object_id: str, hit_id: UUID) -> HttpResponse:
        case, given = self.row(request, object_id), request.GET.get("after", "")
        after = int(given) if given.isdecimal() and len(given) < 18 else None
        try:
            context = services.read_hit(actor=acting(request), case_id=case.id, hit_id=hit_id, after=after)
        except Refusal as refusal:
            if refusal.status == 404:
                raise Http404 from None
            messages.error(request, refusal.message)
            return redirect(self.url("change", case.id))
        hit, authors = context.hit, {shown.entry.author_id for shown in context.entries} - {None}
        names = member_choices.everyone().in_bulk(authors)
        cards = [
            {
                "shown": shown,
                "heading": title_of(entry.kind, seq=entry.seq, role=entry.role, kept=entry.kept),
                "author": names.get(entry.author_id),
                "parts": [(part, marked(part.text, part.matches)) for part in shown.parts],
            }
            for shown in context.entries
            for entry in [shown.entry]
        ]
        return ask(
            self,
            request,
            template="admin/cases/hit.html",
            title=(hit.conversation.title if hit.conversation else hit.name) or title_of(hit.subject_kind),
            back=self.url("change", case.id) + f"?page={(hit.number - 1) // HITS_ON_A_PAGE + 1}",
            list_name=case.name,
            context=context,
            cards=cards,
        )

    def export_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        case = self.row(request, object_id)
        if request.method == "POST":
            try:
                return download(*services.export_case(actor=acting(request), case_id=case.id))
            except Refusal as refusal:
                messages.error(request, refusal.message)
        return redirect(self.url("change", case.id))
