"""What every admin page shares. Its rows are already narrowed to the tenant, by the request's scope."""

from typing import Any, ClassVar, cast

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from profiles.tenants.actor import Actor, actor_of
from profiles.tenants.scopes import Scope


def may_review(request: HttpRequest) -> bool:
    actor = actor_of(request)
    return actor is not None and Scope.AUDIT_READ in actor.scopes


def may_manage(request: HttpRequest) -> bool:
    actor = actor_of(request)
    return actor is not None and Scope.TENANT_WRITE in actor.scopes


def acting(request: HttpRequest) -> Actor:
    """The request's actor. The admin site lets nobody in without one."""
    return cast(Actor, actor_of(request))


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """The base of every admin page. Make changes with `row_action` and a service, which audits them.

    It shows the audit log in place of Django's history, which has no tenant.
    tests/xsession/access/test_admin_site.py finds each page and walks it as each kind of caller.
    """

    section: ClassVar[str] = "Team"
    """The heading that it stands under in the menu."""
    position: ClassVar[int] = 100
    heading: ClassVar[str] = ""
    explanation: ClassVar[str] = ""

    actions: Any = None
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    empty_value_display = "–"

    def has_module_permission(self, request: HttpRequest) -> bool:
        return may_review(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may_review(request)

    def has_manage_permission(self, request: HttpRequest) -> bool:
        return may_manage(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @property
    def menu_name(self) -> str:
        name = self.heading or str(self.opts.verbose_name_plural)
        return name[0].upper() + name[1:]

    def url(self, page: str, *args: object) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{page}", args=args)

    def row(self, request: HttpRequest, object_id: str) -> Any:
        found = self.get_object(request, unquote(object_id))
        if found is None:
            raise Http404
        return found

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Allows only the page's own filters. With any column, a prompt could be read letter by letter."""
        offered = [each[0] if isinstance(each, tuple) else each for each in self.list_filter]
        names = [getattr(each, "parameter_name", each) for each in offered] + [self.date_hierarchy]
        if not any(lookup == name or lookup.startswith(f"{name}__") for name in names):
            raise IncorrectLookupParameters
        return super().lookup_allowed(lookup, value, request)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        try:
            listed = super().get_changelist_instance(request)
        except OverflowError:
            raise IncorrectLookupParameters from None
        if not (listed.query or listed.get_filters_params()):
            # Django offers to "Show all" unless the two counts are the same.
            listed.full_result_count = listed.result_count
        return listed

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        context = {"title": self.menu_name, "explanation": self.explanation, **(extra_context or {})}
        response = super().changelist_view(request, context)
        shown = getattr(response, "context_data", None) or {}
        if shown.get("action_form") and not shown["cl"].multi_page:
            rows, field = shown["cl"].result_list, shown["action_form"].fields["action"]
            offered = {"", *(action["name"] for row in rows for action in self.actions_for(request, row))}
            field.choices = [choice for choice in field.choices if choice[0] in offered]
        return response

    def response_action(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
        try:
            queryset.filter(pk__in=request.POST.getlist(ACTION_CHECKBOX_NAME))
        except (ValidationError, ValueError):
            raise Http404 from None
        return super().response_action(request, queryset)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        row = self.row(request, object_id)
        # Django would otherwise let "save as new" through on the permission to add.
        if request.method == "POST" and not self.has_change_permission(request, row):
            raise PermissionDenied
        context = {
            "title": self.name_of(row),
            "subtitle": None,
            "list_name": self.menu_name,
            "row_actions": self.actions_for(request, row),
            **(extra_context or {}),
        }
        return super().change_view(request, object_id, form_url, context)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        subject = self.subject_id(self.row(request, object_id))
        return redirect(reverse("admin:audit_entry_changelist", query={"q": subject}))

    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        return None

    log_change = log_deletions = log_addition

    def name_of(self, row: Any) -> str:
        return str(row)

    def subject_id(self, row: Model) -> str:
        """The id by which the audit log knows the row."""
        return str(row.pk)

    def actions_for(self, request: HttpRequest, row: Any) -> list[dict[str, Any]]:
        """The list's actions that apply to this row, as buttons on its own page."""
        return [
            {"name": name, "label": label, "danger": getattr(action, "danger", False)}
            for action, name, label in filter(None, self.get_actions(request).values())
            if getattr(action, "applies", bool)(row)
        ]
