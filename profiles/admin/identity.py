from allauth.idp.oidc.models import Client, Token
from django.contrib import admin

from profiles.admin.base import ReadOnlyAdmin
from profiles.tenants.models import Grant

# Their rows belong to no tenant.
admin.site.unregister([Client, Token])


@admin.register(Grant)
class GrantAdmin(ReadOnlyAdmin):
    list_display = ("name", "principal", "last_used_at", "expires_at", "revoked_at")
    fields = ("id", *list_display, "client_id", "scopes", "created_at")
    list_select_related = ("principal__user",)
    ordering = ("-created_at",)
