"""The stock Django admin, entered by role in the session's tenant.

Django loads this module before any model, hence the imports inside the methods.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.apps import apps as app_registry
from django.contrib import admin, messages
from django.contrib.admin import apps
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver, path
from django.utils.encoding import escape_uri_path
from django.views.decorators.http import require_POST

# The first looks a row up by its id in any tenant; the portal has its own pages for the others.
UNUSED_PAGES = {"view_on_site", "password_change", "password_change_done", "logout", "app_list"}


class AdminConfig(apps.AdminConfig):
    default_site = "xsession.admin_site.TenantAdminSite"


class TenantAdminSite(admin.AdminSite):
    site_title = site_header = "xsession admin"
    index_title = "Overview"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        from profiles.admin.base import may_review

        return may_review(request)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        stock = [url for url in super().get_urls() if getattr(url, "name", None) not in UNUSED_PAGES]
        return [
            path("tenant/", self.admin_view(require_POST(self.switch_tenant)), name="switch_tenant"),
            path("logout/", self.admin_view(lambda request: redirect("account_logout")), name="logout"),
            *stock,
        ]

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            from profiles.admin.base import acting

            # PostgreSQL cannot even compare with such a text.
            if "%00" in request.get_full_path():
                raise Http404
            here = str(acting(request).tenant_id)
            if request.POST.get("page_tenant", here) != here:
                messages.error(request, "Nothing was changed: you switched tenants after opening that page.")
                return redirect("admin:index")
            return view(request, *args, **kwargs)

        guarded = super().admin_view(checked, cacheable)

        @wraps(guarded)
        def entering(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            from profiles.tenants.actor import actor_of

            # Before the check of the role, which may be another in the tenant that the link names.
            if request.method == "GET" and "tenant" in request.GET and actor_of(request):
                query = request.GET.copy()
                self._enter(request, query.pop("tenant")[-1])
                return redirect(escape_uri_path(request.path) + f"?{query.urlencode()}" * bool(query))
            return guarded(request, *args, **kwargs)

        return entering

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        from profiles.admin.base import acting, may_manage
        from profiles.tenants.operators import operator_of
        from profiles.tenants.scopes import ROLE_SCOPES, Scope
        from profiles.tenants.signin import reachable

        me = acting(request).principal
        return {
            "site_title": self.site_title,
            "is_popup": False,
            "me": me,
            "may_manage": may_manage(request),
            "is_operator": operator_of(request) is not None,
            "other_tenants": [
                each.tenant
                for each in reachable(cast(Any, request.user), request.session)
                if each != me and Scope.AUDIT_READ in ROLE_SCOPES[each.role]
            ],
            "menu": self._menu(request),
        }

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The menu stands in for Django's list by application."""
        return []

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        from archive.policies.overview import figures

        return super().index(request, figures())

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Sends a visitor to the portal's sign-in, so that there is one set of checks and limits."""
        from django.contrib.auth.views import redirect_to_login

        from profiles.tenants.operators import operator_of

        if not request.user.is_authenticated:
            return redirect_to_login(request.GET.get("next", "/admin/"))
        if not self.has_permission(request):
            if operator_of(request):
                return redirect("operator:tenants")
            raise PermissionDenied
        return redirect("admin:index")

    def switch_tenant(self, request: HttpRequest) -> HttpResponse:
        self._enter(request, request.POST.get("tenant", ""))
        return redirect("admin:index")

    def _enter(self, request: HttpRequest, tenant: str) -> None:
        from profiles.tenants import signin
        from profiles.tenants.errors import Refusal

        try:
            signin.switch_tenant(request=request, user=cast(Any, request.user), tenant=tenant)
        except Refusal:
            raise Http404 from None

    def _menu(self, request: HttpRequest) -> list[dict[str, Any]]:
        registered = map(self.get_model_admin, filter(self.is_registered, app_registry.get_models()))
        pages: list[Any] = [page for page in registered if page.has_view_permission(request)]
        return [
            {
                "section": page.section,
                "name": page.menu_name,
                "url": (url := page.url("changelist")),
                "current": request.path.startswith(url),
            }
            for page in sorted(pages, key=lambda page: (page.position, page.section, page.menu_name))
        ]
