from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from archive.holds import safeguard
from archive.retention.models import Safeguard
from profiles.admin.base import ReadOnlyAdmin, acting, may_manage
from profiles.admin.forms import ReasonForm, ask
from profiles.tenants.errors import Refusal


@admin.register(Safeguard)
class SafeguardAdmin(ReadOnlyAdmin):
    """One page, since a tenant has one rule."""

    section, position, heading = "Retention", 14, "Second admin"
    explanation = (
        "With this rule, nobody deletes a conversation alone. The first to try, be it an admin or its owner, "
        "puts a request in the review queue, and another person, an admin, approves it. "
        "Lifting a legal hold and ending the rule take two admins too."
    )

    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if url.name == "retention_safeguard_changelist"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.method == "POST" and not may_manage(request):
            raise PermissionDenied
        form = ReasonForm(request.POST or None)
        if form.is_valid():
            change = safeguard.end_second_admin if "end" in request.POST else safeguard.require_second_admin
            try:
                messages.success(request, change(actor=acting(request), reason=form.cleaned_data["reason"]))
            except Refusal as refusal:
                form.add_error(None, refusal.message)
            else:
                return redirect(request.path)
        return ask(
            self,
            request,
            template="admin/retention/safeguard.html",
            title=self.heading,
            explanation=self.explanation,
            form=form,
            rule=Safeguard.objects.first(),
            admins=safeguard.count_admins(),
        )
