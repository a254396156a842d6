"""The stock Django admin, entered by role in the session's tenant."""

from typing import Any

from django.contrib import admin
from django.contrib.admin import apps
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


class AdminConfig(apps.AdminConfig):
    default_site = "xsession.admin_site.TenantAdminSite"


class TenantAdminSite(admin.AdminSite):
    site_title = site_header = "xsession admin"

    def has_permission(self, request: HttpRequest) -> bool:
        from profiles.tenants.admin_base import may_review

        return may_review(request)

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """There is one sign-in, with one set of checks and rate limits."""
        from django.contrib.auth.views import redirect_to_login

        if not request.user.is_authenticated:
            return redirect_to_login(request.GET.get("next", "/admin/"))
        if not self.has_permission(request):
            raise PermissionDenied
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return redirect("account_change_password")
