from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from profiles.admin.base import ReadOnlyAdmin, acting
from profiles.admin.member_choices import FewValuesFilter
from profiles.audit.export import FORMATS
from profiles.audit.models import Chain, Entry
from profiles.tenants.audit_trail import about, export_entries
from profiles.tenants.models import Invitation, Principal, Token

admin.site.unregister(Group)


@admin.register(Principal)
class MemberAdmin(ReadOnlyAdmin):
    fields = list_display = ("who", "role", "is_active", "entered_at", "created_at")
    list_filter = ("role", "is_active")
    list_select_related = ("user",)
    search_fields = ("user__email", "user__name", "service_name")
    ordering = ("user__email",)

    @admin.display(description="member or service", ordering="user__email")
    def who(self, principal: Principal) -> str:
        return str(principal)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        member = self.row(request, object_id)
        links = [("Offboarding", reverse("admin:offboarding_offboarding_member", args=[member.pk]))]
        if member.user:
            links.append(("Erasure", reverse("admin:erasure_erasure_member", args=[member.pk])))
        return super().change_view(request, object_id, form_url, {"links": links})


@admin.register(Invitation)
class InvitationAdmin(ReadOnlyAdmin):
    fields = list_display = ("email", "role", "invited_by", "expires_at")
    list_select_related = ("invited_by__user",)
    ordering = ("-created_at",)


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ("name", "principal", "prefix", "last_used_at", "expires_at", "revoked_at")
    fields = ("id", *list_display, "scopes", "created_at")
    list_select_related = ("principal__user",)
    ordering = ("-created_at",)


@admin.register(Entry)
class EntryAdmin(ReadOnlyAdmin):
    section, position = "Audit", 50
    explanation = "Who did what, and why. Rows are only ever added, and hold no message text."
    list_display = ("number", "time", "action", "actor", "subject", "why")
    list_display_links = ("number", "action")
    fields = (
        *("seq", "time", "action", "actor", "address", "object_type", "object_id"),
        *("reason", "details", "hash"),
    )
    readonly_fields = ("time",)
    list_filter = ("action", "created_at", ("actor", FewValuesFilter), "object_type")
    date_hierarchy = "created_at"
    search_fields = ("actor", "action", "object_id", "details", "reason", "address")
    search_help_text = "A person, an address, a reason, or the id of anything."
    ordering = ("-seq",)

    @admin.display(description="No.", ordering="seq")
    def number(self, entry: Entry) -> int:
        return entry.seq

    @admin.display(description="Time (UTC)")
    def time(self, entry: Entry) -> str:
        return f"{entry.created_at:%Y-%m-%d %H:%M:%S}"

    @admin.display(description="Object")
    def subject(self, entry: Entry) -> str:
        history = self.url("changelist") + "?" + urlencode({"q": entry.object_id})
        return format_html('<a href="{}">{} {}</a>', history, entry.object_type, entry.object_id[:8])

    @admin.display(description="Reason")
    def why(self, entry: Entry) -> str:
        return Truncator(entry.reason).chars(120)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Entry], search_term: str
    ) -> tuple[QuerySet[Entry], bool]:
        found, _ = super().get_search_results(request, queryset, search_term)
        return found | queryset.filter(about(search_term)) if search_term else found, False

    def subject_id(self, row: Any) -> str:
        return str(row.object_id)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(request, {"chain": Chain.objects.first()})

    def get_urls(self) -> list[URLPattern]:
        export = self.admin_site.admin_view(require_POST(self.export_view))
        return [path("export/", export, name="audit_entry_export"), *super().get_urls()]

    def export_view(self, request: HttpRequest) -> Any:
        """Takes the list's own query string, so the file holds what the page shows."""
        format = request.POST.get("format", "")
        try:
            rows = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            raise Http404 from None
        if format not in FORMATS:
            raise Http404
        return export_entries(actor=acting(request), rows=rows, format=format, filters=request.GET.dict())
