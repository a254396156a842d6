"""What every admin page shares. Its rows are already narrowed to the tenant, by the request's scope."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from profiles.tenants.actor import actor_of
from profiles.tenants.scopes import Scope


def may_review(request: HttpRequest) -> bool:
    actor = actor_of(request)
    return actor is not None and Scope.AUDIT_READ in actor.scopes


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """Changes go through the services, which audit them."""

    actions = None

    def has_module_permission(self, request: HttpRequest) -> bool:
        return may_review(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may_review(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
