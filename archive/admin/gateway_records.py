from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from archive.admin import filters
from archive.holds import gateway_records
from archive.retention.models import GatewayRecord
from profiles.admin.base import ReadOnlyAdmin, acting, may_manage
from profiles.admin.forms import ReasonForm, ask


@admin.register(GatewayRecord)
class GatewayRecordAdmin(ReadOnlyAdmin):
    section, position = "Retention", 15
    explanation = "Calls through the gateway that have no session. To read them, open a case."
    list_display = ("time", "owner", "route", "model", "outcome", "recorded_for")
    readonly_fields = fields = list_display
    list_filter = (filters.owner_filter("owner"),)
    search_fields = ("owner__user__email", "owner__service_name")
    ordering = ("-created_at",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows: QuerySet[Any] = super().get_queryset(request).select_related("owner__user")
        return rows.defer("content", "reasoning", "tool_calls")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.switch_view)
        return [path("recording/", view, name="retention_gatewayrecord_switch"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(request, {"records_all": gateway_records.records_all()})

    def switch_view(self, request: HttpRequest) -> HttpResponse:
        if not may_manage(request):
            raise PermissionDenied
        on, form = "stop" not in request.GET, ReasonForm(request.POST or None)
        if not form.is_valid():
            label = "Record every call" if on else "Stop recording"
            explanation = "Members can see this setting. Calls under a legal hold are recorded either way."
            return ask(self, request, title=label, explanation=explanation, form=form, submit=label)
        gateway_records.set_record_gateway(actor=acting(request), on=on, reason=form.cleaned_data["reason"])
        messages.success(request, "Every call is now recorded." if on else "The recording has stopped.")
        return redirect(self.url("changelist"))

    def name_of(self, row: GatewayRecord) -> str:
        return f"A call by {row.owner}"

    @admin.display(description="Time (UTC)", ordering="created_at")
    def time(self, row: GatewayRecord) -> str:
        return f"{row.created_at:%Y-%m-%d %H:%M:%S}"

    def recorded_for(self, row: GatewayRecord) -> str:
        return "a legal hold" if row.for_hold else "the tenant"
